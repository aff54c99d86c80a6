"""Reads one Markdown file. Each record of a log becomes an entry, and so does each other bullet or paragraph."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import limits, times
from agent_mem.model.agent_files.foreign_markdown import Header, Statement, header_of, statements, without_own_rules
from agent_mem.model.agent_files.log_fields import fields_of
from agent_mem.model.agent_files.log_records import DATE, LogRecord, log_records
from agent_mem.model.agent_files.written_dates import ISO_DATE, WRITTEN_DATE, WrittenDates, first_date
from agent_mem.model.entry import IMPORTANCES, KINDS, WORDING, Entry
from agent_mem.model.locations import KIND_FILES
from agent_mem.model.markdown.document import Document
from agent_mem.model.path_scopes import anchored
from agent_mem.ops.importing.add_records import CONTENT, ForeignRecord
from agent_mem.ops.importing.source import Source
from agent_mem.store.project.files import relative_to
from agent_mem.workspace.scope_and_expiry import alternatives, scope_list
from agent_mem.workspace.workspace import Workspace

_LEADING = r"(?:[\[(]{0}[\])]:?|\*\*{0}:?\*\*:?|{0}(?::| [-–—]))\s+(?:[-–—] )?"
_LEADING_DATE, _LEADING_WRITTEN_DATE = (re.compile(_LEADING.format(date)) for date in (ISO_DATE, WRITTEN_DATE))
# The top heading of these files is the project's name, which would add nothing to an entry's title.
_PROJECT_FILES = ("claude.md", "agents.md", "gemini.md", "memory.md", "readme.md")
_GENERIC_TITLES = ("memory", "project memory", "notes", *_PROJECT_FILES)
# A heading, file name or front matter value that matches one of these keys sets the entry's kind.
_KIND_NAMES = {name: kind for kind in KINDS for name in (kind, kind + "s") if kind not in ("note", "info")}
_KIND_NAMES |= dict.fromkeys(("lesson", "lessons", "lessons learned"), "learning")
_MAX_LINES = 200_000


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
        header, dates = header_in(text), WrittenDates(text)
        defaults = defaults_of(header, path) | {"source": f"{tool}:{file}"}
        defaults["created"] = (
            written_date(workspace, file, header.word("date", "created"), dates) or defaults["created"]
        )
        scope = _scope_of_rule(workspace, header, path)
        rule_path = (relative_to(workspace.store.project, os.path.realpath(path)) or file) if scope else ""
        entries, prose = _split_off_entries(header.body)
        for line, entry in entries:
            yield ForeignRecord(file, line, defaults | _from_entry(entry))
        logged = {
            record.first: (record, list[dict[str, Any]]())
            for record in (log_records(prose) if split is statements else ())
            if _size(record) < limits.ENTRY_BYTES // 2
        }
        starts = list(logged)
        for statement in split(prose):
            as_before = defaults | fields_of_statement(statement, header, path)
            at = bisect_right(starts, statement.line) - 1
            if at >= 0 and statement.line <= logged[starts[at]][0].last:
                logged[starts[at]][1].append(as_before)
                continue
            fields = defaults | fields_of_statement(statement, header, path, dates)
            record = ForeignRecord(file, statement.line, _not_after(workspace.now, fields, defaults) | {"scope": scope})
            if scope or fields != as_before:
                # The key has the date as it is written, since a later date in the file can change how it is read.
                key = " ".join(("rule" if scope else "dated", rule_path, *statement.headings, statement.text))
                followed = (*CONTENT, *_created_if_written(record.fields, defaults))
                record = record._replace(key=key, fragments=[as_before], followed=followed)
            yield record
        for log_record, fragments in logged.values():
            own = fields_of(log_record, dates)
            # Later parts of a record change, such as its status, so only its start identifies it.
            start = (own.get("problem") or own["text"]).partition("\n")[0]
            key = " ".join(("log", own["title"], *_dates_as_written(log_record), start)).casefold()
            fields = _not_after(workspace.now, defaults | own, defaults)
            fields |= {"tags": [*defaults["tags"], *own.get("tags", ())], "scope": scope}
            followed = (*CONTENT, *_created_if_written(fields, defaults))
            yield ForeignRecord(file, log_record.first, fields, key, fragments=fragments, followed=followed)
        warn_of_doubtful_dates(workspace, file, dates)


def _not_after(now: int, fields: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """A day that has not come, as in "Sunset on 2999-01-01", is what the note is about, and not when it was written."""
    is_to_come = times.from_iso(fields["created"]) > now + times.DAY
    return fields | {"created": defaults["created"]} if is_to_come else fields


def _created_if_written(fields: dict[str, Any], defaults: dict[str, Any]) -> list[str]:
    return ["created"] if fields["created"] != defaults["created"] else []


def _dates_as_written(record: LogRecord) -> list[str]:
    texts = (*record.headings, *(part.text for part in record.parts if part.role == DATE))
    return re.findall(f"{ISO_DATE}|{WRITTEN_DATE}", "\n".join(texts))


def _size(record: LogRecord) -> int:
    return sum(len(part.text.encode(errors="replace")) for part in record.parts)


def header_in(text: str) -> Header:
    if text.count("\n") > _MAX_LINES:
        raise AmemError(f"It has over {_MAX_LINES} lines.")
    return header_of(without_own_rules(text, "it"))


def fragments_of(source: Source, path: str, text: str) -> list[dict[str, Any]]:
    """Returns the fields of the entries that the file gives if each bullet and paragraph is one."""
    with suppress(AmemError):
        header, origin = header_in(text), {"source": f"markdown:{source.display_name(path)}"}
        prose = _split_off_entries(header.body)[1]
        return [origin | fields_of_statement(statement, header, path) for statement in statements(prose)]
    return []


def written_date(workspace: Workspace, file: str, written: str, dates: WrittenDates) -> str:
    with suppress(ValueError):
        return times.iso(times.from_iso(written))
    if not (date := first_date(dates.in_iso(written))) and written and not dates.impossible:
        workspace.warn(f'{file}: "{written[:40]}" is not a date such as 2026-03-06, so the file\'s is used.')
    return date


def warn_of_doubtful_dates(workspace: Workspace, file: str, dates: WrittenDates) -> None:
    if dates.impossible:
        workspace.warn(f"{file}: there is no day {dates.impossible[0]}, so the file's date is used.")
    if dates.guessed:
        (written, read_as), *others = dates.guessed.items()
        more = f", and {len(others)} more like it" if others else ""
        workspace.warn(
            f"{file}: the date {written} is ambiguous, since day and month could be swapped. "
            f"No other date settles it, so it was read month first, as {read_as}{more}."
        )


def date_of_file(path: str) -> str:
    return first_date(os.path.basename(path)) or times.iso(os.stat(path).st_mtime_ns // 10**9 * 1000)


def defaults_of(header: Header, path: str) -> dict[str, Any]:
    """Returns the default fields of a file's records, from its front matter, name and modification time."""
    importance = header.word("importance", "priority").lower()
    return {
        "created": date_of_file(path),
        "kind": _KIND_NAMES.get(header.word("kind", "type").lower() or stem_of(path)),
        "tags": header.items("tags"),
        "importance": importance if importance in IMPORTANCES else None,
        "author": header.word("author"),
        "code_branch": header.word("branch"),
    }


def _scope_of_rule(workspace: Workspace, header: Header, path: str) -> list[str]:
    """Returns the paths for which Cursor, Devin, Copilot or Claude Code loads the file, if it is such a rule."""
    if header.word("alwaysapply").lower() == "true" or header.word("trigger").lower() == "always_on":
        return []
    keys = ("globs", "applyto", *(["paths"] if "rules" in path.lower().split(os.sep) else []))
    listed = ",".join(item.strip("\"' ") for key in keys for item in header.items(key))
    # A rule in `web/.cursor/rules` names its paths from `web`.
    inside = relative_to(workspace.store.project, os.path.realpath(path))
    folder = os.path.join(workspace.store.project, re.split(r"(?:^|/)\.", inside)[0] if "/." in inside else "")
    # Brackets in an extension, as in `*.[jt]s`, are a choice of letters. Elsewhere they are a name, as in `app/[id]`.
    listed = re.sub(r"(\*\.\w*)\[(\w{2,4})\]", lambda found: f"{found[1]}{{{','.join(found[2])}}}", listed)
    globs = [glob.strip() for glob in alternatives(listed) if glob.strip()]
    if any(glob.startswith("!") for glob in globs):
        workspace.warn(f"{os.path.basename(path)}: a scope cannot exclude paths, so its globs with `!` are left out.")
    return list(
        scope_list(workspace, [os.path.join(folder, anchored(glob).lstrip("/")) for glob in globs if glob[0] != "!"])
    )


def fields_of_statement(
    statement: Statement, header: Header | None = None, path: str = "", dates: WrittenDates | None = None
) -> dict[str, Any]:
    """Returns a statement's text and title, and its date and kind if its headings or its first words have them.

    Without `dates`, only those in ISO form are read.
    """
    text, headings = statement.text, statement.headings
    if dates:
        text = dates.in_iso(text) if _LEADING_WRITTEN_DATE.match(text) else text
        headings = tuple(map(dates.in_iso, headings))
    top, *lower = headings or ("",)
    is_about_project = os.path.basename(path).lower() in _PROJECT_FILES
    file_title = header.word("title", "name") if header else ""
    title_headings = lower if is_about_project and any(lower) else [top or file_title, *lower]
    fields: dict[str, Any] = {}
    titles = []
    for heading in filter(None, title_headings):
        if heading.lower() not in _GENERIC_TITLES and not re.fullmatch(rf"\[?{ISO_DATE}\]?", heading):
            titles.append(heading)
    for heading in headings:
        if date := first_date(heading):
            fields["created"] = date
        if heading.lower() in _KIND_NAMES:
            fields["kind"] = _KIND_NAMES[heading.lower()]
    if (dated := _LEADING_DATE.match(text)) and (date := first_date(dated[0])):
        text, fields["created"] = text[dated.end() :], date
    if text[:4].lower() in ("[ ] ", "[x] "):
        # A checkbox overrides the heading and the file name, so the kind is inferred from the wording.
        fields["kind"] = None
    return fields | {"text": text, "title": " / ".join(titles)[:300]}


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


def stem_of(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0].casefold()
