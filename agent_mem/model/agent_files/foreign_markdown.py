"""Parses Markdown that amem did not write into its front matter and the statements under its headings."""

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
_HORIZONTAL_RULE = re.compile(r" {0,3}(?:[-*_=][ \t]*){3,}$")
_FREE_TEXT_KEYS = ("title", "name", "description")
_PRIVATE_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{16,}\s*$|-----END ")
# A shorter heading with nothing under it is an empty section, such as "Open questions".
_MIN_STATEMENT_WORDS = 3


class Header(NamedTuple):
    """Front matter, parsed leniently, because tools and people leave colons unquoted and YAML refuses that."""

    # Each key maps to the value on its own line, followed by the lines under it. Keys are in lower case, and nested
    # keys are treated as top-level ones.
    values: dict[str, list[str]]
    # The line number of each key.
    lines: dict[str, int]
    # The text with blank lines in place of the front matter, so that line numbers do not change.
    body: str

    def word(self, *keys: str) -> str:
        """Returns the value of the first of these keys that has one."""
        words = (_unquoted(" ".join(self.values.get(key, ())).strip()) for key in keys)
        return next((word for word in words if word not in ("", "null", "~")), "")

    def items(self, key: str) -> list[str]:
        """Returns the key's value as a list, whether it is written as `- item` lines or with commas."""
        inline, *listed = self.values.get(key) or [""]
        if not any(item.startswith("- ") for item in listed):
            listed = " ".join((inline, *listed)).strip().removeprefix("[").removesuffix("]").split(",")
        items = (_unquoted(item.strip().removeprefix("- ").strip()) for item in listed)
        return [item for item in items if item not in ("", "null", "~")]


class Statement(NamedTuple):
    line: int
    # The enclosing heading at each level. A level that was skipped has an empty string.
    headings: tuple[str, ...]
    text: str


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def header_of(text: str) -> Header:
    """Parses the front matter of `text`."""
    start = len(text) - len(text.lstrip("\n"))
    found = front_matter(text[start:])
    end = start + found.end if found.values else 0
    header = Header({}, {}, "\n" * text.count("\n", 0, end) + text[end:])
    current: list[str] = []
    in_block_scalar = False
    for number, line in enumerate(text[:end].split("\n"), 1):
        pair = re.match(r"\s*([\w-]+)\s*:(?:\s+(.*))?$", line)
        if pair and not (in_block_scalar and line[0].isspace()):
            value = (pair[2] or "").strip()
            value = value if pair[1].lower() in _FREE_TEXT_KEYS else _without_comment(value)
            in_block_scalar = value in (">", "|", ">-", "|-")
            current = header.values[pair[1].lower()] = ["" if in_block_scalar else value]
            header.lines[pair[1].lower()] = number
        elif line.strip() not in ("", "---") and not line.lstrip().startswith("#"):
            current.append(line.strip() if in_block_scalar else _without_comment(line.strip()))
    return header


def _without_comment(value: str) -> str:
    """Removes a trailing YAML comment. Only a `#` between spaces starts one, as people leave `#tag` unquoted."""
    kept = f" {value}".partition(" # ")[0].strip()
    opener = kept.lstrip("- [")[:1]
    # An odd number of quotes means that the `#` was inside a quoted string.
    return value if opener in ("'", '"') and kept.count(opener) % 2 else kept


def without_own_rules(text: str, name: str) -> str:
    """Replaces what amem or the npm tool wrote into a rule file with blank lines, so that line numbers stay."""
    if block := find_block(text, name):
        text = text[: block.start] + "\n" * text.count("\n", block.start, block.end) + text[block.end :]
    if (kept := without_generated(text)) == text:
        return text
    first_difference = next(
        (at for at, (old, new) in enumerate(zip(text, kept, strict=False)) if old != new), len(kept)
    )
    cut = text.rfind("\n", 0, first_difference) + 1
    return kept[:cut] + "\n" * (text.count("\n") - kept.count("\n")) + kept[cut:]


def statements(text: str) -> Iterator[Statement]:
    """Yields each top-level bullet and each paragraph.

    A code block, or a list that a colon introduces, stays with the text above it. A heading with nothing under it
    counts as a statement if it is long enough and not at the top level.
    """
    for (first, headings, lines), (_, next_headings, _) in pairwise(chain(split_sections(text), [(0, (), [])])):
        has_subsection = len(next_headings) > len(headings)
        is_lone_heading = len(headings) > 1 and not has_subsection and not "".join(lines).strip()
        if is_lone_heading and len(headings[-1].split()) >= _MIN_STATEMENT_WORDS:
            yield Statement(first - 1, headings[:-1], headings[-1])
        for offset, chunk in _split_chunks(lines):
            if bullet := _BULLET.match(chunk[0]):
                content = chunk[0][bullet.end() :] + "\n" + dedent("\n".join(chunk[1:]))
            else:
                content = "\n".join(chunk)
            if any(char.isalnum() for char in content):
                yield Statement(first + offset, headings, content.strip())


def sections(text: str) -> Iterator[Statement]:
    """Yields all the text under each heading as one statement."""
    for first, headings, lines in split_sections(text):
        if content := "\n".join(lines).strip():
            yield Statement(first + next(at for at, line in enumerate(lines) if line.strip()), headings, content)


def split_sections(text: str) -> Iterator[tuple[int, tuple[str, ...], list[str]]]:
    """Yields each section's first line number, headings and lines. Comments and horizontal rules are blanked out."""
    headings: tuple[str, ...] = ()
    lines: list[str] = []
    first, fence, in_comment = 1, "", False
    # A `<!--` below the line of the last `-->` is never closed, so it is ordinary text.
    last_comment_end = text.count("\n", 0, text.rfind("-->") + 1) + 1
    for number, line in enumerate(text.split("\n"), 1):
        if not fence and (in_comment or (line.lstrip().startswith("<!--") and number <= last_comment_end)):
            _, closed, line = line.partition("-->")
            in_comment = not closed
        level, title = 0, ""
        if not fence and (heading := _HEADING.match(line)):
            level, title = len(heading[1]), (heading[2] or "").rstrip("#").strip() or "#"
            # A `#` that touches the title is part of it, as in "C#".
            title = title + "#" if line.rstrip().endswith(title + "#") else title.strip("#")
        elif not fence and _HORIZONTAL_RULE.match(line):
            # A row of `=` or `-` under a one-line paragraph makes that line a heading.
            follows_single_line = bool(lines and lines[-1].strip()) and not "".join(lines[-2:-1]).strip()
            if follows_single_line and set(line.strip()) in ({"="}, {"-"}) and not _BULLET.match(lines[-1]):
                level = 2 if "-" in line else 1
                title = lines.pop().strip()
            line = ""
        if level:
            yield first, headings, lines
            parents = (*headings, *[""] * 5)[: level - 1]
            first, headings, lines = number + 1, (*parents, title), []
        else:
            fence = fence_after(line, fence)
            lines.append(line)
    yield first, headings, lines


def _split_chunks(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Splits a section into top-level bullets and paragraphs. Yields each one's starting index and its lines."""
    chunk: list[str] = []
    start, fence, after_blank, introduces_list, in_private_key = 0, "", False, False, False
    for at, line in enumerate(lines):
        if not line.strip():
            if chunk:
                chunk.append("")
            after_blank = True
            continue
        bullet = _BULLET.match(line)
        chunk_bullet = _BULLET.match(chunk[0]) if chunk else None
        # A private key can contain blank lines, and redaction only recognises it if it stays in one piece.
        if fence or not chunk or (in_private_key and _PRIVATE_KEY_LINE.match(line)):
            continues = bool(chunk)
        elif bullet:
            continues = len(bullet[1]) > len(chunk_bullet[1]) + 1 if chunk_bullet else introduces_list
        else:
            continues = not after_blank or line[0] in " \t" or line.startswith(("```", "~~~"))
        if not continues:
            if chunk:
                yield start, chunk
            start, chunk, introduces_list, in_private_key = at, [], False, False
        chunk.append(line)
        in_private_key = (in_private_key or "-----BEGIN " in line) and "-----END " not in line
        introduces_list = introduces_list or line.rstrip("*_ \t").endswith(":")
        fence, after_blank = fence_after(line, fence), False
    if chunk:
        yield start, chunk
