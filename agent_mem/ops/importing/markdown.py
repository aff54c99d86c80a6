"""Reads any Markdown file or folder: its decision records, and each other file by itself."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.model.agent_files.decision_record import decision_record, number_of
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.decisions import decisions_as_records
from agent_mem.ops.importing.markdown_file import fragments_of, header_in, read_file, stem_of
from agent_mem.ops.importing.source import Source
from agent_mem.store.recognition import is_store
from agent_mem.workspace.workspace import Workspace

CLAUDE_MD_COPY = "/imported-claude-md.md"


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdc", ".mdx"))


def recognises(source: Source) -> bool:
    return source.is_folder or is_markdown(source.path)


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    files = dict(source.read_files(_is_wanted))
    if not files and not source.skipped:
        unread = f" It has: {shortened(', '.join(source.unread()), 500)}" if source.unread() else ""
        raise AmemError(f"{source.name} has no Markdown files.{unread}", "Name a file, or a format with --from.")
    decisions = {}
    for path, text in files.items():
        with suppress(AmemError):
            if decision := decision_record(stem_of(path), header_in(text)):
                decisions[path] = decision
    folders = {os.path.dirname(path) for path, decision in decisions.items() if decision.number is not None}
    for path in list(files) if source.is_folder else ():
        is_listing = stem_of(path) in ("index", "readme", "toc") and path not in decisions
        if os.path.dirname(path) in folders and (is_listing or _is_template(path)):
            source.leave_unread(path)
            decisions.pop(path, None)
            yield ForeignRecord("", None, {}, fragments=fragments_of(source, path, files.pop(path)))
    yield from decisions_as_records(workspace, source, decisions, files)
    for path in (path for path in files if path not in decisions):
        if os.path.dirname(path) in folders and number_of(stem_of(path)) is not None:
            workspace.warn(f'{source.display_name(path)} has no "Decision" section, so each paragraph became an entry.')
        # `init` may have copied CLAUDE.md into the store, and statements that are in that copy are not imported again.
        copied = _one_line(" ".join(claude_md_copies(workspace))) if path.endswith("CLAUDE.md") else ""
        for record in read_file(workspace, source, path, files[path], "markdown"):
            if not copied or not all(
                _one_line(fields["text"]) in copied for fields in record.fragments or [record.fields]
            ):
                yield record


def only_fragments(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    """Yields records that retire what release 1.0 made of the Markdown in another tool's folder."""
    for path, text in source.read_files(_is_wanted):
        yield ForeignRecord("", None, {}, fragments=fragments_of(source, path, text))


def _is_wanted(path: str) -> bool:
    return is_markdown(path) and os.path.join("skills", "agent-mem", "") not in path


def _is_template(path: str) -> bool:
    """A decision about templates has more words in its name."""
    return bool(
        re.fullmatch(
            r"(?:[\dx]+|n+|m?adr|decision|record|[-_. ])*template(?:[-_.](?:minimal|bare|short))*", stem_of(path)
        )
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def claude_md_copies(workspace: Workspace) -> list[str]:
    """Returns the text of each copy that `init` made of CLAUDE.md, even if it has since moved within the store."""
    store = workspace.store
    paths = store.scan() if is_store(store.root) else ()
    return [store.lenient_text(path) for path in paths if path.endswith(CLAUDE_MD_COPY)]
