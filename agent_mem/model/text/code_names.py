"""Recognises the names of files and the identifiers by which a note can refer to code.

A tool hook runs this on every call, so it uses no regular expression, which would have to be compiled first.
"""

_NOT_IDENTIFIER = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) == "_")}
_AROUND_A_PATH = dict.fromkeys(map(ord, "`\"'“”‘’<>|,;:#(){}=*!?，。"), " ")
_MIN_LENGTH = 6
_DEFINING_WORDS = frozenset(
    {"class", "const", "def", "enum", "fn", "fun", "func", "function", "interface", "struct", "trait", "type"}
)
_MODIFIERS = frozenset(
    {"abstract", "async", "default", "export", "final", "private", "protected", "pub", "public", "static"}
)
_IMPORTING_WORDS = ("from", "import", "use", "using", "package", "include")
# Many folders have a file with one of these stems, so the name alone does not say which is meant.
_COMMON_STEMS = ("__init__", "index", "lib", "main", "mod", "page", "route", "types", "utils")


def distinctive_names(text: str) -> list[str]:
    """Returns the identifiers that are made of several words, such as `parse_date` and `parseDate`."""
    return list(filter(_is_distinctive, dict.fromkeys(text.translate(_NOT_IDENTIFIER).split())))


def _is_distinctive(word: str) -> bool:
    if len(word) < _MIN_LENGTH:
        return False
    has_hump = not word[1:].islower() and not word.isupper() and word[0].isalpha()
    # A note that mentions `ValueError` is not about all the code that raises one.
    return ("_" in word.strip("_") or has_hump) and not word.endswith(("Error", "Exception"))


def defined_names(code: str) -> list[str]:
    """Returns the distinctive identifiers that the code defines, as far as the start of each line shows."""
    return [name for line in code.split("\n") if _is_distinctive(name := _defined_on(line))]


def _defined_on(line: str) -> str:
    head, stop = line[:200], ""
    for char in "=(":
        if char in head:
            head, stop = head.partition(char)[0], char
    words = head.translate(_NOT_IDENTIFIER).split()
    if not words or words[0] in _IMPORTING_WORDS:
        return ""
    own = [word for word in words if word not in _MODIFIERS]
    if len(own) > 1 and own[0] in _DEFINING_WORDS:
        # An indented constant is a local variable.
        return "" if own[0] == "const" and line[0].isspace() else own[1]
    if stop == "(" and words[0] in _MODIFIERS:
        return words[-1]
    return words[0] if stop == "=" and not line[0].isspace() else ""


def enclosing_names(lines: list[str]) -> list[str]:
    """Returns the distinctive names of the functions and classes that the last line is in, judging by indentation."""
    names, depth = [], None
    for line in reversed(lines):
        code = line.lstrip()
        indent = len(line) - len(code)
        # A closing bracket can end a signature of several lines, whose name is further up.
        if code and code[0] not in "){#" and (depth is None or indent < depth):
            names += defined_names(line)
            if not (depth := indent):
                break
    return names


def names_file(text: str, path: str) -> bool:
    """Whether the text has the file's path, or an end of it that is enough to tell the file."""
    for word in text.translate(_AROUND_A_PATH).replace("\\", "/").split():
        named = word.rstrip(".").removeprefix("./")
        is_enough = "/" in named or ("." in named and named.partition(".")[0] not in _COMMON_STEMS)
        if is_enough and f"/{path}".endswith(f"/{named}"):
            return True
    return False
