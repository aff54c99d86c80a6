"""Finds secrets that do not directly follow their names: in tables, XML elements and name/value pairs."""

import re
from collections.abc import Iterable, Iterator

from agent_mem.model.secrets.names import Mention, kind_of_name
from agent_mem.model.secrets.values import (
    QUOTED,
    Finding,
    is_documented_secret,
    is_identifier,
    is_quoted_secret,
    is_reference,
    looks_generated,
)

_Cell = tuple[int, str]  # start, text

_VALUE_HEADINGS = ("value", "default", "example", "dev", "development", "staging", "prod", "production")

_CONTENT = r"\s{0,80}+(?:<!\[CDATA\[([^\n]{1,2000}?)\]\]>\s{0,80}+|([^<>]{1,4000}+))</"
# This matches what follows the name in <password>X</password> or in <entry key="password">X</entry>.
# X may be inside a <value> element.
_OWN_ELEMENT = r"""["']?(?: [^<>]{0,300}+)?(?<!/)>(?:\s{0,80}+<value>)?""" + _CONTENT
# This matches what follows the name in <name>password</name><value>X</value>, a property list or an HTML table.
_NEXT_ELEMENT = r"(?i)</(?:name|key|t[dh])>\s{0,80}+<(?:value|string|td)>" + _CONTENT

_QUOTE = r"""(?:\\?["'])?"""
_GAP = r"(?:[\s,`]|\\[nrt]|(?<= )/ |(?<=\s)#[^\n]{0,200}+){1,80}+"
_VALUE_FIELD = rf"(?:--value[ =]|{_QUOTE}(?i:(?:parameter|default)?_?value){_QUOTE} {{0,20}}+[:=] {{0,20}}+)"
_FIELD_VALUE = rf"""(?:{QUOTED}|(?:[|>]-?\s{{1,80}}+)?(?P<bare>[^\s"'`\\]{{1,4000}}+))"""
# This matches another field of the same item, such as `type: text`. It excludes a dash or a brace, which would start
# the next item.
_OTHER_FIELD = (
    rf"""{_QUOTE}(?!(?i:name|key|value))\w{{1,20}}+{_QUOTE} {{0,20}}+[:=] {{0,20}}+(?:"[^"\n]{{0,200}}+"|\w{{1,40}}+)"""
)
_VALUE_AFTER = rf"{_QUOTE}{_GAP}(?:{_OTHER_FIELD}{_GAP}){{0,3}}{_VALUE_FIELD}{_FIELD_VALUE}"
_VALUE_BEFORE = (
    rf"(?:- |\{{|<[\w:]{{1,40}}+)\s{{0,80}}+{_VALUE_FIELD}{_FIELD_VALUE}{_GAP}"
    rf"{_QUOTE}(?i:name|key){_QUOTE} ?[:=] ?{_QUOTE}\Z"
)


def markup(text: str, mentions: Iterable[Mention]) -> Iterator[Finding]:
    """Yields the secrets that go with these mentions of a secret's name."""
    has_table = False
    for start, end, name, form in mentions:
        if form == "element":
            yield from _in_element(text, start, end, name)
        elif form == "pair":
            yield from _in_pair(text, start, end, name)
        else:
            has_table = True
    if has_table:
        yield from _in_tables(text)


def _in_element(text: str, start: int, end: int, name: str) -> Iterator[Finding]:
    if text.startswith("</", end):
        match = re.compile(_NEXT_ELEMENT).match(text, end)
    elif text.startswith(("'", '"'), end):
        is_named = text.endswith(("name=", "key=", "Name=", "Key="), 0, max(0, start - 1))
        match = re.compile(_OWN_ELEMENT).match(text, end) if is_named else None
    else:
        match = re.compile(_OWN_ELEMENT).match(text, end)
        if not match:
            yield from _in_pair(text, start, end, name)
        elif name not in text[match.end() : match.end() + len(name) + 60]:
            # Without its closing tag, <password> is a placeholder in a usage line.
            return
    if not match:
        return
    group = match.lastindex or 0
    value = match[group].rstrip()
    if text.startswith("</t", end):
        is_secret = is_documented_secret(name, value, allows_word=False)
    else:
        is_secret = is_quoted_secret(name, value)
    if is_secret:
        yield match.start(group), match.start(group) + len(value), kind_of_name(name)


def _in_pair(text: str, start: int, end: int, name: str) -> Iterator[Finding]:
    """Finds the secret in the `value` field next to a `name` or `key` field, as in a Kubernetes `env` item."""
    window_start = max(0, start - 400)
    if "value" not in text[window_start : end + 400].lower():
        return
    match = re.compile(_VALUE_AFTER).match(text, end) or re.compile(_VALUE_BEFORE).search(text, window_start, start)
    if not match:
        return
    group = match.lastindex or 0
    value = match[group]
    if match["bare"]:
        value = value.rstrip(",;.}]")
        # Code that quotes the name would also quote a literal value.
        is_code = text.startswith(("'", '"'), end) and not looks_generated(value)
        if is_code or is_reference(value) or value.endswith(")") or (is_identifier(value) and not name.isupper()):
            return
    if is_quoted_secret(name, value):
        yield match.start(group), match.start(group) + len(value), kind_of_name(name)


def _in_tables(text: str) -> Iterator[Finding]:
    lines = text.split("\n")
    headings: list[str] = []
    line_start = 0
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        if "|" not in line:
            if not _is_divider_row(line):
                headings = []
        elif _is_divider_row(next_line) and not headings:
            cells = _cells(line, line_start)
            headings = [_without_remark(cell) for _, cell in cells]
            # A table of names and values may have its first row where the headings belong.
            yield from _in_row(line, cells, [""] * len(cells))
        elif not _is_divider_row(line):
            yield from _in_row(line, _cells(line, line_start), headings)
        line_start += len(line) + 1


def _is_divider_row(line: str) -> bool:
    return "-" in line and ("|" in line or "+" in line) and not line.strip("|+-: \t\r>")


def _cells(line: str, start: int) -> list[_Cell]:
    """Returns the offset and text of each cell in a row, without its padding and Markdown marks."""
    cells = []
    for cell in line.replace("\\|", "\0\0").split("|"):
        content = cell.strip().strip("*`")
        if content.startswith("_") and content.endswith("_"):
            content = content.strip("_")
        cells.append((start + cell.find(content), content))
        start += len(cell) + 1
    return cells


def _without_remark(cell: str) -> str:
    """Removes a remark in parentheses from a cell, as in "Password (staging)"."""
    return cell.partition(" (")[0].rstrip(":*`")


def _is_secret_name(cell: str) -> bool:
    return len(cell) <= 80 and cell.count(" ") <= 3 and bool(kind_of_name(cell))


def _in_row(line: str, cells: list[_Cell], headings: list[str]) -> Iterator[Finding]:
    """Finds the secrets in a row: under a heading that names a secret, or to the right of a cell that does."""
    is_table = bool(headings) or line.lstrip(" \t>-").startswith("|")
    if not is_table:
        # Shell pipelines, type unions and regular expressions have bars too, so a cell needs one on each side.
        cells = cells[1:-1] if " | " in line else []
    elif not headings:
        cells = [cell for cell in cells[1:] if cell[1]]
    name, name_column = "", 0
    for column, (start, cell) in enumerate(cells):
        heading = headings[column] if column < len(headings) else ""
        is_value_column = heading.lower().endswith(_VALUE_HEADINGS)
        if _is_secret_name(heading) and is_documented_secret(heading, cell, allows_word=True):
            yield start, start + len(cell), kind_of_name(heading)
        elif _is_secret_name(_without_remark(cell)) and not looks_generated(cell.rpartition("_")[2]):
            name, name_column = _without_remark(cell), column
        elif name and (is_value_column or column == name_column + 1):
            allows_word = is_value_column or (is_table and not headings and len(cells) == 2)
            if is_documented_secret(name, cell, allows_word=allows_word):
                yield start, start + len(cell), kind_of_name(name)
