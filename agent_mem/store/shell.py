"""Writes the commands that amem suggests, for PowerShell on Windows and for a POSIX shell elsewhere."""

import os
import re
import shlex
from contextlib import suppress

USES_POWERSHELL = os.name == "nt"


def quote(word: str) -> str:
    """Returns the word as one argument of a command."""
    if not USES_POWERSHELL:
        return shlex.quote(word)
    if re.fullmatch(r"[\w./:][\w./:-]*", word):
        return word
    # PowerShell also ends a string at a curly single quote.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def path_from(folder: str, file: str) -> str:
    """Returns the file's path from the folder, with forward slashes. On another drive, the path stays absolute."""
    with suppress(ValueError):
        file = os.path.relpath(file, folder)
    return file.replace(os.sep, "/")


def edit_file(file: str) -> str:
    return f"notepad {_native(file)}" if USES_POWERSHELL else "${EDITOR:-vi} " + quote(file)


def print_file(file: str) -> str:
    return f"Get-Content -Encoding UTF8 -LiteralPath {quote(file)}" if USES_POWERSHELL else f"cat {quote(file)}"


def make_writable(folder: str) -> str:
    return f"attrib -R {_native(f'{folder}/*')} /S /D" if USES_POWERSHELL else f"chmod -R u+w {quote(folder)}"


def add_to_path(folder: str) -> str:
    if USES_POWERSHELL:
        return f"$env:Path = {quote(folder + ';')} + $env:Path"
    return f'export PATH={quote(folder)}:"$PATH"'


def with_local_stdin(text: str) -> str:
    """Rewrites the here-documents and `< FILE` of amem's commands in `text` as pipes, where the shell is PowerShell."""
    # Git Bash sets this variable, and has both forms.
    if not USES_POWERSHELL or "MSYSTEM" in os.environ:
        return text
    text = re.sub(r"(amem [^\n]*) <<'EOF'\n((?s:.*?))\nEOF\b", r"@'\n\2\n'@ | \1", text)
    text = re.sub(r"(amem [^\n,`]*) < ([\w.]*\w)", r"Get-Content -Raw \2 | \1", text)
    return text.replace("with <<'EOF'", "by piping in a here-string, @'...'@")


def _native(path: str) -> str:
    """Quotes a path for one of Windows' own programs, which may take a forward slash for an option."""
    return quote(path.replace("/", "\\"))
