"""Recognises generated text that tells a model nothing, as long as nobody has edited it."""

import re
from collections.abc import Callable

_PROJECT, _CONVENTIONS = "system/project.md", "system/conventions.md"
# The npm tool put this line in every new file of conventions.
_PLACEHOLDER = "Add project-specific coding conventions here."
_NO_STACK = ("", "Not detected", "- Not detected")


def without_filler(path: str, text: str, exists: Callable[[str], bool]) -> str:
    """Returns a pinned file's text without its placeholders and its listing of files. It is empty if that was all.

    `exists` says whether the project has a file or folder of some name.
    """
    if path == _CONVENTIONS:
        lines = [line for line in text.split("\n") if line.strip() != _PLACEHOLDER]
        text = "\n".join(lines).strip()
        return "" if text == "# Conventions" else text
    if path != _PROJECT:
        return text
    sections = re.split(r"\n(?=#)", text.replace("\r\n", "\n"))
    text = "\n".join(_without_generated_part(section, exists) for section in sections).strip()
    is_only_title = text.startswith("# ") and "\n" not in text
    return "" if is_only_title else re.sub(r"\n{3,}", "\n\n", text)


def _without_generated_part(section: str, exists: Callable[[str], bool]) -> str:
    """Returns what is left of a section, which includes any paragraph that someone added below the generated one."""
    heading, _, body = section.partition("\n")
    paragraph, _, rest = body.lstrip("\n").partition("\n\n")
    is_empty_stack = heading == "## Stack" and paragraph.strip() in _NO_STACK
    is_listing = heading == "## Structure" and all(_is_listed_name(line, exists) for line in paragraph.splitlines())
    return rest if is_empty_stack or is_listing else section


def _is_listed_name(line: str, exists: Callable[[str], bool]) -> bool:
    """Whether the line is a bullet with only a name. Words with spaces may be a remark, unless a file has that name."""
    marker, *words = line.split(" ")
    is_count = len(words) == 3 and words[::2] == ["and", "more"]
    return marker in ("-", "*") and (len(words) == 1 or is_count or exists(line[2:].rstrip("/")))


def without_stack(summary: str) -> str:
    """Returns an automatic summary without the sentence on the stack that release 1.0 ended it with."""
    before, found, after = summary.rpartition(" Stack: ")
    return before if found and "`" not in after and after.endswith(".") else summary
