"""Reading Markdown that anyone wrote: its front matter, and the statements under its headings."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from textwrap import dedent
from typing import NamedTuple

from agent_mem.model.agent_files.managed_block import find_block
from agent_mem.model.agent_files.npm_rules import without_generated
from agent_mem.model.markdown.conflict_markers import fence_after
from agent_mem.model.markdown.front_matter import front_matter

_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0]+(.*))?$")
_BULLET = re.compile(r"( {0,3})(?:[-*+•]|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
_RULE = re.compile(r" {0,3}(?:[-*_=][ \t]*){3,}$")
_FREE_TEXT = ("title", "name", "description")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{16,}\s*$|-----END ")
# A shorter heading with nothing under it is an empty section, such as "Open questions".
_WORDS_OF_A_STATEMENT = 3


class Header(NamedTuple):
    """Front matter, read loosely: tools and people leave colons unquoted, which YAML refuses."""

    # A key's own value, then those of the lines under it. Keys are in lower case, and nested ones count as top ones.
    values: dict[str, list[str]]
    lines: dict[str, int]
    # The rest, with blank lines in the front matter's place, so that lines keep their numbers.
    body: str

    def word(self, *keys: str) -> str:
        """The value of the first of these keys that has one."""
        words = (_unquoted(" ".join(self.values.get(key, ())).strip()) for key in keys)
        return next((word for word in words if word not in ("", "null", "~")), "")

    def items(self, key: str) -> list[str]:
        own, *listed = self.values.get(key) or [""]
        if not any(item.startswith("- ") for item in listed):
            listed = " ".join((own, *listed)).strip().removeprefix("[").removesuffix("]").split(",")
        items = (_unquoted(item.strip().removeprefix("- ").strip()) for item in listed)
        return [item for item in items if item not in ("", "null", "~")]


class Statement(NamedTuple):
    line: int
    # By level, and empty for a level that has none.
    headings: tuple[str, ...]
    text: str


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def header_of(text: str) -> Header:
    start = len(text) - len(text.lstrip("\n"))
    found = front_matter(text[start:])
    end = start + found.end if found.values else 0
    header = Header({}, {}, "\n" * text.count("\n", 0, end) + text[end:])
    current: list[str] = []
    in_text = False
    for number, line in enumerate(text[:end].split("\n"), 1):
        pair = re.match(r"\s*([\w-]+)\s*:(?:\s+(.*))?$", line)
        if pair and not (in_text and line[0].isspace()):
            value = (pair[2] or "").strip()
            value = value if pair[1].lower() in _FREE_TEXT else _without_comment(value)
            in_text = value in (">", "|", ">-", "|-")
            current = header.values[pair[1].lower()] = ["" if in_text else value]
            header.lines[pair[1].lower()] = number
        elif line.strip() not in ("", "---") and not line.lstrip().startswith("#"):
            current.append(line.strip() if in_text else _without_comment(line.strip()))
    return header


def _without_comment(value: str) -> str:
    """People write `#tag` and `#123` unquoted, so only a lone # starts one."""
    kept = f" {value}".partition(" # ")[0].strip()
    opener = kept.lstrip("- [")[:1]
    return value if opener in ("'", '"') and kept.count(opener) % 2 else kept


def without_own_rules(text: str, name: str) -> str:
    """With blank lines in place of what amem or the npm tool wrote into a rule file."""
    if block := find_block(text, name):
        text = text[: block.start] + "\n" * text.count("\n", block.start, block.end) + text[block.end :]
    if (kept := without_generated(text)) == text:
        return text
    shared = next((at for at, (old, new) in enumerate(zip(text, kept, strict=False)) if old != new), len(kept))
    cut = text.rfind("\n", 0, shared) + 1
    return kept[:cut] + "\n" * (text.count("\n") - kept.count("\n")) + kept[cut:]


def statements(text: str) -> Iterator[Statement]:
    """Each top bullet and each paragraph. Code, and a list that a colon introduces, stay with the text above."""
    for (first, headings, lines), (_, following, _) in pairwise(chain(_sections(text), [(0, (), [])])):
        is_bare = len(following) <= len(headings) > 1 and not "".join(lines).strip()
        if is_bare and len(headings[-1].split()) >= _WORDS_OF_A_STATEMENT:
            yield Statement(first - 1, headings[:-1], headings[-1])
        for offset, chunk in _chunks(lines):
            if bullet := _BULLET.match(chunk[0]):
                said = chunk[0][bullet.end() :] + "\n" + dedent("\n".join(chunk[1:]))
            else:
                said = "\n".join(chunk)
            if any(char.isalnum() for char in said):
                yield Statement(first + offset, headings, said.strip())


def sections(text: str) -> Iterator[Statement]:
    """All that stands under each heading, as one statement."""
    for first, headings, lines in _sections(text):
        if said := "\n".join(lines).strip():
            yield Statement(first + next(at for at, line in enumerate(lines) if line.strip()), headings, said)


def _sections(text: str) -> Iterator[tuple[int, tuple[str, ...], list[str]]]:
    """The first line's number, the headings, and the lines without comments and rules."""
    headings: tuple[str, ...] = ()
    lines: list[str] = []
    first, fence, in_comment, last_close = 1, "", False, text.count("\n", 0, text.rfind("-->") + 1) + 1
    for number, line in enumerate(text.split("\n"), 1):
        if not fence and (in_comment or (line.lstrip().startswith("<!--") and number <= last_close)):
            _, closed, line = line.partition("-->")
            in_comment = not closed
        level, title = 0, ""
        if not fence and (heading := _HEADING.match(line)):
            level, title = len(heading[1]), (heading[2] or "").rstrip("#").strip() or "#"
            title = title + "#" if line.rstrip().endswith(title + "#") else title.strip("#")
        elif not fence and _RULE.match(line):
            is_alone = bool(lines and lines[-1].strip()) and not "".join(lines[-2:-1]).strip()
            if is_alone and set(line.strip()) in ({"="}, {"-"}) and not _BULLET.match(lines[-1]):
                level, title = 1 + ("-" in line), lines.pop().strip()
            line = ""
        if level:
            yield first, headings, lines
            first, headings, lines = number + 1, (*(*headings, *[""] * 5)[: level - 1], title), []
        else:
            fence = fence_after(line, fence)
            lines.append(line)
    yield first, headings, lines


def _chunks(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    chunk: list[str] = []
    start, fence, after_blank, takes_list, in_key = 0, "", False, False, False
    for at, line in enumerate(lines):
        if not line.strip():
            chunk += [""] * bool(chunk)
            after_blank = True
            continue
        bullet, opened = _BULLET.match(line), _BULLET.match(chunk[0]) if chunk else None
        # A private key has blank lines in it, and is only recognised whole.
        if fence or not chunk or (in_key and _KEY_LINE.match(line)):
            goes_on = bool(chunk)
        elif bullet:
            goes_on = len(bullet[1]) > len(opened[1]) + 1 if opened else takes_list
        else:
            goes_on = not after_blank or line[0] in " \t" or line.startswith(("```", "~~~"))
        if not goes_on:
            if chunk:
                yield start, chunk
            start, chunk, takes_list, in_key = at, [], False, False
        chunk.append(line)
        in_key = (in_key or "-----BEGIN " in line) and "-----END " not in line
        takes_list = takes_list or line.rstrip("*_ \t").endswith(":")
        fence, after_blank = fence_after(line, fence), False
    if chunk:
        yield start, chunk
