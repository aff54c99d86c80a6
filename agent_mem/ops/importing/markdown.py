"""Reads any Markdown file or folder.

Each top-level bullet and each paragraph becomes an entry, titled by the headings above it.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.agent_files.foreign_markdown import Header, Statement, header_of, statements, without_own_rules
from agent_mem.model.entry import IMPORTANCES, KINDS, WORDING, Entry
from agent_mem.model.locations import KIND_FILES
from agent_mem.model.markdown.document import Document
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.source import Source
from agent_mem.store.recognition import is_store
from agent_mem.workspace.workspace import Workspace

_DATE = r"\d{4}-\d\d-\d\d(?:[ T\xa0]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
_LEADING_DATE = re.compile(rf"(?:[\[(]({_DATE})[\])]:?|\*\*({_DATE}):?\*\*:?|({_DATE})(?::| [-–—]))\s+(?:[-–—] )?")
# The top heading of these files is the project's name, which would add nothing to an entry's title.
_PROJECT_FILES = ("claude.md", "agents.md", "gemini.md", "memory.md", "readme.md")
_GENERIC_TITLES = ("memory", "project memory", "notes", *_PROJECT_FILES)
# A heading, file name or front matter value that matches one of these keys sets the entry's kind.
_KIND_NAMES = {name: kind for kind in KINDS for name in (kind, kind + "s") if kind not in ("note", "info")}
_KIND_NAMES |= dict.fromkeys(("lesson", "lessons", "lessons learned"), "learning")
_MAX_LINES = 200_000
_CLAUDE_MD_COPY = "/imported-claude-md.md"


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdc", ".mdx"))


def recognises(source: Source) -> bool:
    return source.is_folder or is_markdown(source.path)


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    if os.path.join(os.path.realpath(source.path), "").startswith(os.path.join(workspace.store.root, "")):
        raise AmemError(f"{source.name} is in this store already.", "`amem search` finds what it says.")
    has_files = False
    for path, text in source.read_files(lambda path: is_markdown(path) and not _is_our_skill(path)):
        has_files = True
        # `init` may have copied CLAUDE.md into the store, and statements that are in that copy are not imported again.
        copied = _one_line(" ".join(claude_md_copies(workspace))) if path.endswith("CLAUDE.md") else ""
        for record in read_file(workspace, source, path, text, "markdown"):
            if not copied or _one_line(record.fields["text"]) not in copied:
                yield record
    if not has_files and not source.skipped:
        raise AmemError(f"{source.name} has no Markdown files.", "Name a file, or a format with --from.")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def claude_md_copies(workspace: Workspace) -> list[str]:
    """Returns the text of each copy that `init` made of CLAUDE.md, even if it has since moved within the store."""
    store = workspace.store
    paths = store.scan() if is_store(store.root) else ()
    return [store.lenient_text(path) for path in paths if path.endswith(_CLAUDE_MD_COPY)]


def _is_our_skill(path: str) -> bool:
    return os.path.join("skills", "agent-mem", "") in path


def read_file(
    workspace: Workspace,
    source: Source,
    path: str,
    text: str,
    tool: str,
    split: Callable[[str], Iterable[Statement]] = statements,
) -> Iterator[ForeignRecord]:
    """Yields the records in one Markdown file.

    `split` cuts the prose into statements, and `tool` is the prefix of each record's `source`.
    """
    file = source.display_name(path)
    with source.skip_on_error(file):
        if text.count("\n") > _MAX_LINES:
            raise AmemError(f"It has over {_MAX_LINES} lines.")
        header = header_of(without_own_rules(text, "it"))
        defaults = _from_header(header, path) | {"source": f"{tool}:{file}"}
        if date := header.word("date", "created"):
            try:
                defaults["created"] = times.iso(times.from_iso(date))
            except ValueError:
                workspace.warn(f'{file}: "{date[:40]}" is not a date such as 2026-03-06, so the file\'s is used.')
        entries, prose = _split_off_entries(header.body)
        for line, entry in entries:
            yield ForeignRecord(file, line, defaults | _from_entry(entry))
        title, is_about_project = header.word("title", "name"), os.path.basename(path).lower() in _PROJECT_FILES
        for statement in split(prose):
            yield ForeignRecord(file, statement.line, defaults | _from_statement(statement, title, is_about_project))


def _from_header(header: Header, path: str) -> dict[str, Any]:
    """Returns the default fields of a file's records, from its front matter, name and modification time."""
    name = os.path.splitext(os.path.basename(path))[0]
    importance = header.word("importance", "priority").lower()
    return {
        "created": _date_in(name) or times.iso(os.stat(path).st_mtime_ns // 10**9 * 1000),
        "kind": _KIND_NAMES.get(header.word("kind", "type").lower() or name.lower()),
        "tags": header.items("tags"),
        "importance": importance if importance in IMPORTANCES else None,
        "author": header.word("author"),
        "code_branch": header.word("branch"),
    }


def _from_statement(statement: Statement, file_title: str, is_about_project: bool) -> dict[str, Any]:
    """Returns a statement's text and title, and its date and kind if its headings or its first words have them."""
    text = statement.text
    top, *lower = statement.headings or ("",)
    title_headings = lower if is_about_project and any(lower) else [top or file_title, *lower]
    fields: dict[str, Any] = {}
    titles = []
    for heading in filter(None, title_headings):
        if heading.lower() not in _GENERIC_TITLES and not re.fullmatch(rf"\[?{_DATE}\]?", heading):
            titles.append(heading)
    for heading in statement.headings:
        if date := _date_in(heading):
            fields["created"] = date
        if heading.lower() in _KIND_NAMES:
            fields["kind"] = _KIND_NAMES[heading.lower()]
    if (dated := _LEADING_DATE.match(text)) and (date := _date_in(dated[0])):
        text, fields["created"] = text[dated.end() :], date
    if text[:4].lower() in ("[ ] ", "[x] "):
        # A checkbox overrides the heading and the file name, so the kind is inferred from the wording.
        fields["kind"] = None
    return fields | {"text": text, "title": " / ".join(titles)[:300]}


def _date_in(text: str) -> str:
    """Returns the first date in the text in ISO form, or "" if there is none or it is invalid."""
    if match := re.search(_DATE, text):
        with suppress(ValueError):
            return times.iso(times.from_iso(match[0]))
    return ""


def _split_off_entries(text: str) -> tuple[list[tuple[int, Entry]], str]:
    """Splits a file that another amem store may have written into its entries and its prose.

    Returns the lessons and the entries that have a written id, each with its line number. In the prose that it also
    returns, blank lines replace those entries, so that line numbers stay the same.
    """
    document = Document(KIND_FILES["note"], text)
    entries, prose, line = [], [], 1
    for block in document.blocks:
        entry = document.read(block) if block.id else None
        if entry and (entry.is_lesson or not block.twins):
            entries.append((line, entry))
            prose.append("\n" * block.raw.count("\n"))
        else:
            prose.append(block.raw)
        line += block.raw.count("\n")
    return entries, "".join(prose)


def _from_entry(entry: Entry) -> dict[str, Any]:
    notes = [{"text": note.text, "author": note.author, "time": times.iso(note.time)} for note in entry.notes]
    fields = {name: getattr(entry, name) for name in ("id", "importance", "author", "state", *WORDING)}
    if entry.is_lesson:
        fields["kind"] = "lesson"
    elif entry.kind != "note":
        fields["kind"] = entry.kind
    fields |= {"tags": list(entry.tags), "notes": notes, "merge": {"lesson_text": entry.text}}
    return fields | {"created": times.iso(entry.created), "refs": [ref.path for ref in entry.refs]}
