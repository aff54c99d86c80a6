"""Any Markdown file or folder: an entry for each top bullet and paragraph, titled by the headings above it."""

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
from agent_mem.ops.importing.add_records import Found
from agent_mem.ops.importing.source import Source
from agent_mem.store.recognition import is_store
from agent_mem.workspace.workspace import Workspace

_DATE = r"\d{4}-\d\d-\d\d(?:[ T\xa0]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
_DATE_ON_TOP = re.compile(rf"(?:[\[(]({_DATE})[\])]:?|\*\*({_DATE}):?\*\*:?|({_DATE})(?::| [-–—]))\s+(?:[-–—] )?")
# Their top heading names the project, which would only pad each title.
_PROJECT_FILES = ("claude.md", "agents.md", "gemini.md", "memory.md", "readme.md")
_EMPTY_TITLES = ("memory", "project memory", "notes", *_PROJECT_FILES)
_KIND_NAMES = {name: kind for kind in KINDS for name in (kind, kind + "s") if kind not in ("note", "info")}
_KIND_NAMES |= dict.fromkeys(("lesson", "lessons", "lessons learned"), "learning")
_MOST_LINES = 200_000
_CLAUDE_MD_COPY = "/imported-claude-md.md"


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdc", ".mdx"))


def recognises(source: Source) -> bool:
    return source.is_folder or is_markdown(source.path)


def read(workspace: Workspace, source: Source) -> Iterator[Found]:
    if os.path.join(os.path.realpath(source.path), "").startswith(os.path.join(workspace.store.root, "")):
        raise AmemError(f"{source.name} is in this store already.", "`amem search` finds what it says.")
    has_files = False
    for path, text in source.texts(lambda path: is_markdown(path) and not _is_our_skill(path)):
        has_files = True
        copied = " ".join(" ".join(claude_md_copies(workspace)).split()) if path.endswith("CLAUDE.md") else ""
        for found in read_file(workspace, source, path, text, "markdown"):
            if not copied or " ".join(found.fields["text"].split()) not in copied:
                yield found
    if not has_files and not source.skipped:
        raise AmemError(f"{source.name} has no Markdown files.", "Name a file, or a format with --from.")


def claude_md_copies(workspace: Workspace) -> list[str]:
    """What `init` has kept of CLAUDE.md, wherever that has gone since."""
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
    cut: Callable[[str], Iterable[Statement]] = statements,
) -> Iterator[Found]:
    file = source.name_of(path)
    with source.skipping(file):
        if text.count("\n") > _MOST_LINES:
            raise AmemError(f"It has over {_MOST_LINES} lines.")
        header = header_of(without_own_rules(text, "it"))
        shared = _from_header(header, path) | {"source": f"{tool}:{file}"}
        if written := header.word("date", "created"):
            try:
                shared["created"] = times.iso(times.from_iso(written))
            except ValueError:
                workspace.warn(f'{file}: "{written[:40]}" is not a date such as 2026-03-06, so the file\'s is used.')
        own, prose = _own_entries(header.body)
        for line, entry in own:
            yield Found(file, line, shared | _from_entry(entry))
        title, is_about_project = header.word("title", "name"), os.path.basename(path).lower() in _PROJECT_FILES
        for statement in cut(prose):
            yield Found(file, statement.line, shared | _from_statement(statement, title, is_about_project))


def _from_header(header: Header, path: str) -> dict[str, Any]:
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
    text, (top, *lower) = statement.text, statement.headings or ("",)
    fields: dict[str, Any] = {}
    titles = []
    for heading in filter(None, lower if any(lower) and is_about_project else [top or file_title, *lower]):
        if heading.lower() not in _EMPTY_TITLES and not re.fullmatch(rf"\[?{_DATE}\]?", heading):
            titles.append(heading)
    for heading in statement.headings:
        fields |= {"created": date} if (date := _date_in(heading)) else {}
        fields |= {"kind": _KIND_NAMES[heading.lower()]} if heading.lower() in _KIND_NAMES else {}
    if (dated := _DATE_ON_TOP.match(text)) and (date := _date_in(dated[0])):
        text, fields["created"] = text[dated.end() :], date
    if text[:4].lower() in ("[ ] ", "[x] "):
        fields["kind"] = None
    return fields | {"text": text, "title": " / ".join(titles)[:300]}


def _date_in(text: str) -> str:
    if found := re.search(_DATE, text):
        with suppress(ValueError):
            return times.iso(times.from_iso(found[0]))
    return ""


def _own_entries(text: str) -> tuple[list[tuple[int, Entry]], str]:
    """Entries with an id, and lessons, as another store's file has them; and the text with blanks in their place."""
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
    fields |= {"kind": "lesson" if entry.is_lesson else entry.kind} if entry.is_lesson or entry.kind != "note" else {}
    fields |= {"tags": list(entry.tags), "notes": notes, "merge": {"lesson_text": entry.text}}
    return fields | {"created": times.iso(entry.created), "refs": [ref.path for ref in entry.refs]}
