"""Keeps the memory in a rule file's block that this store has never seen, such as a team's in a fresh clone."""

import os
from collections.abc import Mapping
from functools import cached_property

from agent_mem.errors import AmemError
from agent_mem.index.lookups import copies_of
from agent_mem.model.agent_files.adjusted_block import Adjusted, names_in
from agent_mem.model.agent_files.block_parser import has_conflict, parse_block
from agent_mem.model.agent_files.managed_block import find_block
from agent_mem.model.agent_files.pinned_lines import Line, checksums_of, split_lines, with_added, with_only
from agent_mem.model.agent_files.rule_text import BlockContent, closed, is_critical, unescaped
from agent_mem.model.encoding import lenient_text, plain
from agent_mem.model.markdown.filler import without_filler
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.model.secrets.purge_digests import replaced_by_mark
from agent_mem.model.secrets.purge_text import MARK
from agent_mem.ops.install.edits import Edits
from agent_mem.ops.install.ledger import BlockRecord, digest
from agent_mem.ops.install.pinned_history import PinnedHistory, checksums_in_file, pinned_history
from agent_mem.store.local.purge_digests import purged_text_finder
from agent_mem.store.recognition import is_store
from agent_mem.workspace.workspace import Workspace

# Every store has had this line, so having seen it is no reason to take it from above a team's conventions.
_STARTING_TITLE = checksums_of("system/conventions.md", "# Conventions")


def keep_unseen(edits: Edits, path: str, body: str, own: BlockContent, record: BlockRecord) -> Adjusted:
    """Returns `own` together with what the block `body` has and the store has never seen."""
    seen = _Seen(edits.workspace, own, record)
    present, intact_body = _without_hand_edits(edits, path, body, record, seen)
    entries = {name: line for name, line in present.entries.items() if seen.lacks_entry(name, line)}
    sections = {file: split_lines(file, text) for file, text in present.pinned.items()}
    lines = {line.checksum for file in sections for line in sections[file] if seen.lacks_line(file, line)}
    if not entries and not lines:
        return Adjusted(own)
    pinned, required = {}, {}
    for file in sorted({*sections, *own.pinned}):
        kept, pinned[file] = _merge_section(seen, file, sections.get(file, []), lines)
        if kept:
            required[file] = kept
    content = BlockContent(
        {file: text for file, text in pinned.items() if text},
        merge_entries(own.entries, present.entries, entries),
        present.notice,
    )
    return Adjusted(content, BlockContent(required, entries), {*entries, *lines}, intact_body)


class _Seen:
    """What the store has seen. The cheaper sources are asked first, so the history is seldom read."""

    def __init__(self, workspace: Workspace, own: BlockContent, record: BlockRecord) -> None:
        self.workspace, self.own = workspace, own
        self._names = record.written | names_in(own)
        self._purged_ids, self._find_purged = workspace.store.purged_ids(), purged_text_finder(workspace.store)
        self._in_file: dict[str, set[str]] = {}

    @cached_property
    def history(self) -> PinnedHistory:
        return pinned_history(self.workspace.store)

    def lacks_entry(self, entry_id: str, line: str) -> bool:
        if entry_id in self._names or entry_id in self._purged_ids or self._find_purged(unescaped(line)):
            return False
        return not (is_store(self.workspace.store.root) and copies_of(self.workspace.index, entry_id))

    def lacks_line(self, file: str, line: Line) -> bool:
        if not line.checksum or line.is_in(self._names) or line.is_in(self._lines_on_disk(file)):
            return False
        return not self._was_purged(file, line.text) and not line.is_in(self.history.lines)

    def filler(self, file: str) -> set[str]:
        """Returns the checksums of the file's lines that this release leaves out of a block, as they say nothing."""
        text = without_front_matter(plain(lenient_text(self._read(file)))).strip()
        rest = without_filler(file, text, lambda name: name in os.listdir(self.workspace.store.project))
        return checksums_of(file, text) - checksums_of(file, rest)

    def _read(self, file: str) -> bytes | None:
        try:
            return self.workspace.store.read(unescaped(file)) if file.startswith("system/") else None
        except AmemError:
            return None

    def _lines_on_disk(self, file: str) -> set[str]:
        if file not in self._in_file:
            self._in_file[file] = checksums_in_file(file, self._read(file))
        return self._in_file[file]

    def _was_purged(self, file: str, line: str) -> bool:
        if self._find_purged(unescaped(line)) or line.rpartition("[")[2].rstrip("] ") in self._purged_ids:
            return True
        # A store that was cloned after a teammate's purge has only the mark that replaced the text.
        own_text = self.own.pinned.get(file, "")
        return MARK in own_text and any(replaced_by_mark(line, own_text))


def _without_hand_edits(
    edits: Edits, path: str, body: str, record: BlockRecord, seen: _Seen
) -> tuple[BlockContent, str]:
    """Returns the block's memory without what the user typed into it, and the block as it was before that, if known.

    What git has staged or committed may be a teammate's, so it never counts as typed.
    """
    present = parse_block(body)
    if has_conflict(body):
        return present, ""
    if record.digest in ("", digest(body)):
        return present, body
    from agent_mem.store.project.shared_files import is_shared, staged_content

    if is_shared(edits.root, edits.resolve(path)):
        staged = staged_content(edits.root, edits.resolve(path))
        if staged is None:
            return present, body
        if staged_body := _body_in(lenient_text(staged)):
            return parse_block(staged_body), "" if has_conflict(staged_body) else staged_body
    if any(name not in record.kept and seen.lacks_entry(name, line) for name, line in present.entries.items()):
        # Nobody types an id, so another store has written this block.
        return present, body
    known = record.kept | record.written | _STARTING_TITLE
    pinned = {file: with_only(split_lines(file, text), known) for file, text in present.pinned.items()}
    return present._replace(pinned=pinned), ""


def _body_in(text: str) -> str:
    """Returns the body of the block in `text`, or "" if it has none or a damaged one."""
    try:
        block = find_block(text, "a rule file")
    except AmemError:
        return ""
    return block.body if block else ""


def _merge_section(seen: _Seen, file: str, present: list[Line], unseen: set[str]) -> tuple[str, str]:
    """Returns the part of a pinned file's section that must stay, and the whole section with this store's lines."""
    own_text = seen.own.pinned.get(file, "")
    own = split_lines(file, own_text)
    # A new store's description of the project would only repeat the team's.
    written = {line.checksum for line in own} - seen.history.generated - {""}
    has_unseen = any(line.checksum in unseen for line in present)
    if written and not has_unseen:
        return "", own_text
    kept = with_only(present, unseen | seen.filler(file) | {line.checksum for line in own} | _STARTING_TITLE)
    lines = split_lines(file, kept)
    if not has_unseen and {line.checksum for line in lines} <= {"", *_STARTING_TITLE}:
        return "", ""
    added = written - {line.checksum for line in lines}
    return kept if has_unseen else "", closed(with_added(lines, own, added)) if added else kept


def merge_entries(own: Mapping[str, str], present: Mapping[str, str], unseen: Mapping[str, str]) -> dict[str, str]:
    """Returns the store's entries in their order, with each unseen one before the entry that it precedes now."""
    before: dict[str, list[str]] = {}
    waiting: list[str] = []
    for name in present:
        if name in unseen:
            waiting.append(name)
        elif name in own:
            before[name], waiting = waiting, []
    names = [*(name for anchor in own for name in (*before.get(anchor, ()), anchor)), *waiting]
    lines = {**own, **unseen}
    return {name: lines[name] for name in sorted(names, key=lambda name: not is_critical(lines[name]))}
