"""`merge` and `diff`: a branch's memory, into main or beside it."""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.scope import Scope
from agent_mem.model import times
from agent_mem.model.encoding import lenient_text, newline_of, plain
from agent_mem.model.entry import Entry
from agent_mem.model.locations import KIND_FILES, MAIN, place_of
from agent_mem.model.markdown.branch_files import SUMMARY_ONLY, merge_record_end, merge_record_start
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.merge.tree_merge import MergeReport
from agent_mem.ops.branches.manage import leave_branch, purpose_of
from agent_mem.workspace.append import find_same, with_origin
from agent_mem.workspace.branch_changes import files_of, lay_over_main
from agent_mem.workspace.lookup import entry_in
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.validation import entry_text
from agent_mem.workspace.workspace import Workspace

_DECISIONS = KIND_FILES["decision"]


class Arrived(NamedTuple):
    """What a merge or a pull brought."""

    added: int
    updated: int
    forgotten: int
    # Of the added entries.
    authors: dict[str, int]
    # Whose prose changed.
    files: list[str]
    # Edited on one side and forgotten on the other.
    forgotten_with_edit: list[str]
    # Changed on both sides: the earlier value is now a note.
    noted: list[str]
    # Files that now hold both versions of something.
    overlaps: list[str]


class Merged(NamedTuple):
    name: str
    arrived: Arrived
    summary: str | None
    summary_only: bool
    dry_run: bool
    commit: str | None


class EntryDiff(NamedTuple):
    id: str
    # added, changed, archived, superseded or forgotten
    change: str
    text: str
    text_on_main: str | None


class FileDiff(NamedTuple):
    path: str
    is_new: bool
    lines: int
    entries: list[EntryDiff]
    prose_added: list[str]
    prose_removed: list[str]


class Diff(NamedTuple):
    name: str
    files: list[FileDiff]


def arrived(report: MergeReport) -> Arrived:
    forgotten = sum(bool(entry.forgotten) for entry in report.changed)
    return Arrived(
        len(report.added),
        len(report.changed) - forgotten,
        forgotten,
        report.authors(),
        report.files,
        report.forgotten_with_edit,
        report.noted,
        report.overlaps,
    )


def _other_branch(workspace: Workspace, name: str) -> str:
    if name == MAIN:
        raise AmemError("main is what branches are merged into and compared with.", "`amem branches` lists the others.")
    return workspace.branches.require(name)


def merge(
    workspace: Workspace, name: str, summary: str = "", *, summary_only: bool = False, dry_run: bool = False
) -> Merged:
    """Bring a branch's changes to main, record the outcome in `decisions.md`, and switch to main."""
    summary = entry_text(workspace, summary, "summary", required=summary_only)
    with changing(workspace, "merge", dry_run=dry_run) as change:
        _other_branch(workspace, name)
        change.branch, change.subject, change.keeps_file_rules = MAIN, f"merge: {name}", False
        change.trailers["Merged"] = name
        report = MergeReport() if summary_only else lay_over_main(workspace, change.draft, name)
        _record_outcome(change, name, summary, summary_only)
    if not dry_run:
        leave_branch(workspace)
    return Merged(name, arrived(report), summary or None, summary_only, dry_run, change.commit or None)


def _record_outcome(change: Change, name: str, summary: str, summary_only: bool) -> None:
    """Once for each branch. The summary is an entry, so that snapshots show it and it can be revised."""
    workspace, draft = change.workspace, change.draft
    start = merge_record_start(name, purpose_of(workspace, name))
    draft.document(_DECISIONS)
    is_first = start not in plain(draft.text(_DECISIONS))

    def add(prose: str) -> None:
        text = draft.text(_DECISIONS)
        gap = "\n" * (2 - (len(plain(text)) - len(plain(text).rstrip("\n"))))
        draft.write(_DECISIONS, text + (gap + prose).replace("\n", newline_of(text)))

    entry = Entry("", 0, summary, kind="decision", home=_DECISIONS, source=f"branch {name}")
    is_new_summary = summary and not find_same(workspace, entry, Scope(MAIN))
    if is_first:
        only = f"{SUMMARY_ONLY}\n" * summary_only
        add(f"## [{times.day(workspace.now)}] {start}{only}" + "### Summary\n" * bool(is_new_summary))
    if is_new_summary:
        change.put(with_origin(workspace, entry))
    if is_first:
        commits = files_of(workspace, name).get("commits.md")
        add(merge_record_end(draft.text(commits) if commits else ""))


@masks_secrets
def diff(workspace: Workspace, name: str) -> Diff:
    """What merging the branch would change on main, by file and entry."""
    draft = Draft(workspace.store.read)
    report = lay_over_main(workspace, draft, _other_branch(workspace, name))
    entries: dict[str, list[EntryDiff]] = {path: [] for path in report.files}
    for entry in (*report.added, *report.changed):
        old = entry_in(workspace, MAIN, entry.id)
        change = entry.state if entry.state not in ("live", old and old.state) else "changed" if old else "added"
        entries.setdefault(entry.home, []).append(EntryDiff(entry.id, change, entry.wording, old and old.wording))
    files = []
    for path in sorted(entries):
        before, after = (
            _statements(path, data) if path in report.files else [] for data in (draft.original(path), draft.read(path))
        )
        lines = len((draft.read(path) or b"").splitlines())
        added, removed = (
            [text for text in one if text not in other] for one, other in ((after, before), (before, after))
        )
        files.append(FileDiff(path, draft.original(path) is None, lines, entries[path], added, removed))
    return Diff(name, files)


def _statements(path: str, data: bytes | None) -> list[str]:
    text = lenient_text(data)
    return Document(path, text).statements() if place_of(path).holds_entries else text.splitlines()
