"""`merge` and `diff`: merging a branch's memory into main, and previewing that merge."""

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
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.tree_merge import MergeReport
from agent_mem.ops.branches.manage import leave_branch, purpose_of
from agent_mem.ops.branches.spawn import parts_of
from agent_mem.workspace.append import find_same, with_origin
from agent_mem.workspace.branch_changes import files_of, lay_over_main
from agent_mem.workspace.lookup import entry_in
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.transaction import Change, changing
from agent_mem.workspace.validation import entry_text
from agent_mem.workspace.workspace import Workspace

_DECISIONS = KIND_FILES["decision"]


class Arrived(NamedTuple):
    """The changes that a merge or a pull brought in."""

    added: int
    updated: int
    forgotten: int
    # The number of added entries by each author.
    authors: dict[str, int]
    # The files whose prose changed.
    files: list[str]
    # The ids of entries that one side edited and the other forgot.
    forgotten_with_edit: list[str]
    # The ids of entries that both sides changed. The earlier value is now a note on the entry.
    noted: list[str]
    # The files that now hold both versions of a conflicting passage.
    overlaps: list[str]


class Merged(NamedTuple):
    name: str
    arrived: Arrived
    summary: str | None
    summary_only: bool
    dry_run: bool
    commit: str | None
    # These are the branches that were merged, if `name` is that of a split.
    parts: list[str] | None = None


class EntryDiff(NamedTuple):
    id: str
    # This is "added", "changed", "archived", "superseded" or "forgotten".
    change: str
    text: str
    text_on_main: str | None
    scope: list[str] | None = None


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
    """Summarises a merge report for the result of `merge`, `pull` or `push`."""
    return Arrived(
        len(report.added),
        len(report.changed) - report.forgotten,
        report.forgotten,
        report.authors(),
        report.files,
        report.forgotten_with_edit,
        report.noted,
        report.overlaps,
    )


def _branches_named(workspace: Workspace, name: str) -> list[str]:
    """Returns the existing branch of this name, or else all parts of the split that has it."""
    if name == MAIN:
        raise AmemError("main is what branches are merged into and compared with.", "`amem branches` lists the others.")
    return parts_of(workspace, name) or [workspace.branches.require(name)]


def merge(
    workspace: Workspace, name: str, summary: str = "", *, summary_only: bool = False, dry_run: bool = False
) -> Merged:
    """Merges a branch's changes into main, records the merge in `decisions.md`, and switches to main.

    `summary` is saved as a decision. With `summary_only`, main gets only the summary, which suits a failed experiment.
    The branch itself is kept. `dry_run` reports the result without changing anything. The name of a
    `spawn` with `split` merges all of its parts.

    With `branches.follow_git`, it switches to the memory of the current code branch instead of main.
    """
    summary = entry_text(workspace, summary, "summary", required=summary_only)
    with changing(workspace, "merge", dry_run=dry_run) as change:
        names = _branches_named(workspace, name)
        change.branch = MAIN
        change.subject = f"merge: {name}"
        change.keeps_file_rules = False
        change.trailers["Merged"] = name
        report = MergeReport() if summary_only else lay_over_main(workspace, change.draft, *names)
        for part in names:
            _record_outcome(change, part, summary if part == names[-1] else "", summary_only)
    if not dry_run:
        leave_branch(workspace)
    parts = None if names == [name] else names
    return Merged(name, arrived(report), summary or None, summary_only, dry_run, change.commit or None, parts)


def _record_outcome(change: Change, name: str, summary: str, summary_only: bool) -> None:
    """Records the merge in `decisions.md`, and saves the summary if it is new.

    Only a branch's first merge gets a record. The summary is an entry, so that snapshots show it and it can be revised.
    """
    workspace, draft = change.workspace, change.draft
    start = merge_record_start(name, purpose_of(workspace, name))
    # Opening the document gives the file its header if it does not exist yet.
    draft.document(_DECISIONS)
    is_first_merge = start not in plain(draft.text(_DECISIONS))

    def append_prose(prose: str) -> None:
        text = draft.text(_DECISIONS)
        trailing_newlines = len(plain(text)) - len(plain(text).rstrip("\n"))
        gap = "\n" * (2 - trailing_newlines)
        draft.write(_DECISIONS, text + (gap + prose).replace("\n", newline_of(text)))

    entry = Entry("", 0, summary, kind="decision", home=_DECISIONS, source=f"branch {name}")
    is_new_summary = summary and not find_same(workspace, entry, Scope(MAIN))
    if is_first_merge:
        remark = f"{SUMMARY_ONLY}\n" if summary_only else ""
        heading = "### Summary\n" if is_new_summary else ""
        append_prose(f"## [{times.day(workspace.now)}] {start}{remark}{heading}")
    if is_new_summary:
        change.put(with_origin(workspace, entry))
    if is_first_merge:
        commits = files_of(workspace, name).get("commits.md")
        append_prose(merge_record_end(draft.text(commits) if commits else ""))


@masks_secrets
def diff(workspace: Workspace, name: str) -> Diff:
    """Returns what merging the branch would change on main, by file and by entry."""
    draft = Draft(workspace.store.read)
    report = lay_over_main(workspace, draft, *_branches_named(workspace, name))
    entries: dict[str, list[EntryDiff]] = {path: [] for path in report.files}
    merged = Version(draft.changes())
    for entry in (*report.added, *filter(None, (merged.entry((MAIN, name)) for name in report.changed))):
        old = entry_in(workspace, MAIN, entry.id)
        change = _kind_of_change(old, entry)
        entries.setdefault(entry.home, []).append(
            EntryDiff(entry.id, change, entry.wording, old and old.wording, list(entry.scope) or None)
        )
    files = []
    for path in sorted(entries):
        before = _statements(path, draft.original(path)) if path in report.files else []
        after = _statements(path, draft.read(path)) if path in report.files else []
        lines = len((draft.read(path) or b"").splitlines())
        added = [text for text in after if text not in before]
        removed = [text for text in before if text not in after]
        files.append(FileDiff(path, draft.original(path) is None, lines, entries[path], added, removed))
    return Diff(name, files)


def _kind_of_change(old: Entry | None, new: Entry) -> str:
    if new.state != "live" and (not old or old.state != new.state):
        return new.state
    return "changed" if old else "added"


def _statements(path: str, data: bytes | None) -> list[str]:
    """Returns the pieces of a file's prose that `diff` compares."""
    text = lenient_text(data)
    return Document(path, text).statements() if place_of(path).holds_entries else text.splitlines()
