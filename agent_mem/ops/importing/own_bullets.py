"""Finds the bullets in the store's own files that have no date, and makes them entries where they stand."""

import os
from collections import Counter
from collections.abc import Iterator

from agent_mem.index.lookups import paths_with_bullets
from agent_mem.model.agent_files.foreign_markdown import statements
from agent_mem.model.agent_files.written_dates import WrittenDates
from agent_mem.model.encoding import plain
from agent_mem.model.entry import Entry
from agent_mem.model.ids import derived_id
from agent_mem.model.locations import KIND_FILES, ROADMAP, default_kind, place_of
from agent_mem.model.markdown.blocks import Block, is_heading
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.entry_syntax import write_entry
from agent_mem.model.markdown.prose import paragraphs
from agent_mem.ops.importing import markdown, markdown_file
from agent_mem.ops.importing.apply import apply_import
from agent_mem.ops.importing.fields import entry_from_fields
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.workspace.transaction import Change
from agent_mem.workspace.workspace import Workspace

_MARKERS = ("- ", "* ", "+ ")


def undated_bullets(workspace: Workspace, entries: int) -> dict[str, int]:
    """Returns the number of undated bullets in each file that seems to be meant for entries.

    A document may have bullets too. So other files than amem's usual ones count only if bullets outnumber entries.
    """
    counts = {}
    for path in _candidates(workspace):
        document = Document(path, workspace.store.lenient_text(path))
        pieces = (piece for block in document.blocks if not block.id for piece in _pieces(block.raw))
        counts[path] = sum(map(_is_bullet, pieces))
    are_many = sum(counts.values()) > entries
    return {path: count for path, count in counts.items() if count and (are_many or path in KIND_FILES.values())}


def _candidates(workspace: Workspace) -> list[str]:
    """Pinned files, the roadmap, reflections and the copy of CLAUDE.md are meant to be prose."""
    return [
        path
        for path in paths_with_bullets(workspace.index)
        if place_of(path).holds_entries
        and path != ROADMAP
        and not path.startswith(("system/", "reflections/"))
        and not path.endswith(markdown.CLAUDE_MD_COPY)
    ]


def _pieces(prose: str) -> Iterator[str]:
    """Yields the blocks of the prose. Indented text stays with the bullet above it."""
    current = ""
    for piece in paragraphs(prose):
        if not (_is_bullet(current) and piece.lstrip("\r\n").startswith(("  ", "\t"))):
            yield current
            current = ""
        current += piece
    yield current


def _is_bullet(piece: str) -> bool:
    return plain(piece).lstrip("\n").startswith(_MARKERS) and any(statements(plain(piece)))


def is_in_store(workspace: Workspace, source: Source) -> bool:
    return os.path.join(os.path.realpath(source.path), "").startswith(os.path.join(workspace.store.root, ""))


def import_own_bullets(workspace: Workspace, source: Source, dry_run: bool) -> Imported:
    """Gives each undated bullet in this part of the store a date and an id. All other text stays as it is."""
    inside = os.path.relpath(os.path.realpath(source.path), workspace.store.root).replace(os.sep, "/")

    def convert(change: Change) -> Counter[str]:
        paths = [path for path in _candidates(workspace) if inside == "." or f"{path}/".startswith(f"{inside}/")]
        if not paths:
            workspace.warn(f"{source.name} is in this store already, and has no undated bullets to make entries of.")
        change.keeps_file_rules = False
        return Counter(added=sum(_convert_file(change, source, path) for path in paths))

    return apply_import(workspace, source, convert, dry_run=dry_run)


def _convert_file(change: Change, source: Source, path: str) -> int:
    workspace, document = change.workspace, change.draft.document(path)
    defaults = {"created": markdown_file.date_of_file(workspace.store.absolute(path)), "path": path}
    dates, heading, blocks, count = WrittenDates(document.prose()), "", [], 0
    for block in document.blocks:
        for piece in () if block.id else filter(None, _pieces(block.raw)):
            text = plain(piece).strip("\n")
            heading = text if is_heading(text) else heading
            blocks.append(Block(piece))
            if not _is_bullet(piece):
                continue
            with source.skip_on_error(f".context/{path}"):
                statement, *more = statements(f"{heading}\n\n{text}")
                fields = markdown_file.fields_of_statement(statement, dates=dates)
                entry = entry_from_fields(workspace, defaults | fields | _kind_and_title(path, fields["title"]))
                if not more:
                    entry = _with_unused_id(change, entry)
                    gap = piece[: len(piece) - len(piece.lstrip("\r\n\ufeff"))]
                    blocks[-1:] = [Block(gap), Block(write_entry(entry).replace("\n", document.newline), entry.id)]
                    change.draft.placed[document.place.layer, entry.id] = path
                    count += 1
        blocks += [block] if block.id else []
    markdown_file.warn_of_doubtful_dates(workspace, f".context/{path}", dates)
    document.rearrange([block for block in blocks if block.raw])
    return count


def _kind_and_title(path: str, title: str) -> dict[str, str]:
    """In one of amem's usual files, the file gives the kind, and its own name is no title."""
    if path not in KIND_FILES.values():
        return {}
    is_own_name = title.lower().startswith(os.path.basename(path).removesuffix(".md"))
    kind = {"kind": default_kind(path)} if path != KIND_FILES["note"] else {}
    return kind | {"title": "" if is_own_name else title}


def _with_unused_id(change: Change, entry: Entry) -> Entry:
    """The id comes from the words, so that teammates who both do this get the same entry."""
    name = derived_id(entry.wording)
    while change.workspace.index.has_id(name) or (place_of(entry.home).layer, name) in change.draft.placed:
        name = derived_id(name)
    return entry._replace(id=name)
