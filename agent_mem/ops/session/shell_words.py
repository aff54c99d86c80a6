"""A rough shell parser that is just good enough to show which commands an agent ran. It expands nothing."""

import re

_MAX_SCRIPT_LENGTH = 20_000
_READING_COMMANDS = ("cat", "sed", "head", "tail", "nl", "less", "bat", "type")
_LOOKING_COMMANDS = (*_READING_COMMANDS, "amem", "cd", "echo", "find", "grep", "ls", "rg", "sort", "uniq", "wc")
_IN_PLACE = ("-i", "-pi", "-Ei", "--in-place")
# A token is the start of a here-document, a comment, a redirection, a separator or a word.
_TOKEN = r"""<<-? *['"]?(\w+)['"]?|#.*|\d*[<>]+&?|[;&|()\n]|(?:"(?:\\.|[^"\\])*"?|'[^']*'?|\\.|[^\s;&|()<>"'\\])+"""


def simple_commands(script: str) -> list[list[str]]:
    """Splits a script into commands, each a list of words that keep their quotes.

    Comments, redirections and here-documents are left out.
    """
    if not script:
        return []
    script = script[:_MAX_SCRIPT_LENGTH].replace("\r\n", "\n").replace("\\\n", " ")
    commands: list[list[str]] = [[]]
    pattern = re.compile(_TOKEN)
    at, delimiter, is_redirect_target = 0, "", False
    while match := pattern.search(script, at):
        token, at = match[0], match.end()
        if match[1]:
            # A here-document starts on the next line, and ends at this word.
            delimiter = match[1]
        elif token in ";&|()\n":
            commands.append([])
            if token == "\n" and delimiter:
                end = re.compile(rf"^\t*{delimiter}$", re.MULTILINE).search(script, at)
                at = end.end() if end else len(script)
                delimiter = ""
        elif token.lstrip("0123456789").startswith(("<", ">")):
            is_redirect_target = True
        elif is_redirect_target:
            is_redirect_target = False
        elif token[0] != "#":
            commands[-1].append(token)
    return [words for words in commands if words]


def only_shows_text(words: list[str]) -> bool:
    """Whether the command prints what is there already, such as a file or a diff."""
    if files_edited([words]):
        return False
    return words[0] in _LOOKING_COMMANDS or words[:2] in (["git", "diff"], ["git", "log"], ["git", "show"])


def files_read(commands: list[list[str]]) -> list[str]:
    """Returns the files that the commands print, since some agents read files only that way."""
    arguments = (words[1:] for words in commands if words[0] in _READING_COMMANDS)
    return [word.strip("\"'") for words in arguments for word in words if word[0] != "-"]


def files_edited(commands: list[list[str]]) -> list[str]:
    """Returns the last argument of each `sed -i` or `perl -i`, which is a file that it changes."""
    editors = (words for words in commands if words[0] in ("sed", "perl"))
    return [words[-1].strip("\"'") for words in editors if any(word.startswith(_IN_PLACE) for word in words)]


def files_written(script: str) -> list[str]:
    """Returns the files that the script writes text to, as in `cat > FILE`."""
    if ">" not in script:
        return []
    return re.findall(r"""\b(?:cat|echo|printf) [^|&;\n>]{0,500}>>? *["']?([\w./-]+)""", script[:_MAX_SCRIPT_LENGTH])


def lines_read(commands: list[list[str]]) -> list[tuple[int, int]]:
    """Returns the ranges that `sed -n 10,20p` and its like print."""
    scripts = " ".join(word for words in commands if words[0] == "sed" for word in words[1:])
    ranges = re.findall(r"\b(\d{1,9})(?:,(\d{1,9}))?p\b", scripts) if scripts else []
    return [(int(first), int(last or first)) for first, last in ranges]
