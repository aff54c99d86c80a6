"""The commands in a shell script, near enough to tell what an agent ran. Nothing is expanded."""

import re

_LONGEST = 20_000
_TOKEN = r"""<<-? *['"]?(\w+)['"]?|#.*|\d*[<>]+&?|[;&|()\n]|(?:"(?:\\.|[^"\\])*"?|'[^']*'?|\\.|[^\s;&|()<>"'\\])+"""


def simple_commands(script: str) -> list[list[str]]:
    """Each as its words, with their quotes. Comments, redirections and here-documents are left out."""
    if not script:
        return []
    script = script[:_LONGEST].replace("\r\n", "\n").replace("\\\n", " ")
    commands: list[list[str]] = [[]]
    pattern, at, delimiter, is_target = re.compile(_TOKEN), 0, "", False
    while match := pattern.search(script, at):
        token, at = match[0], match.end()
        if match[1]:
            delimiter = match[1]
        elif token in ";&|()\n":
            commands.append([])
            if token == "\n" and delimiter:
                end = re.compile(rf"^\t*{delimiter}$", re.MULTILINE).search(script, at)
                at, delimiter = end.end() if end else len(script), ""
        elif token.lstrip("0123456789").startswith(("<", ">")):
            is_target = True
        elif is_target:
            is_target = False
        elif token[0] != "#":
            commands[-1].append(token)
    return [words for words in commands if words]
