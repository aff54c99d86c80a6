"""`compact`: moving old entries to the archive, where they can still be searched and restored."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.index.listings import saved_before
from agent_mem.index.scope import LIVE, Scope
from agent_mem.index.tallies import entries_by_home
from agent_mem.model import times
from agent_mem.model.entry import IMPORTANCES, WORDING, Entry
from agent_mem.model.locations import MAIN, archive_path, common_path, layer_folder, place_of
from agent_mem.model.merge.join import merge_all_copies
from agent_mem.workspace.overview import reflection_paths
from agent_mem.workspace.transaction import Change, changing, checkpoint_before
from agent_mem.workspace.workspace import Workspace


class FileCompacted(NamedTuple):
    path: str
    kept: int
    archived: int


class Compacted(NamedTuple):
    files: list[FileCompacted]
    pinned: list[str]
    reflections: list[str]
    # These two are the size of the store without its archive.
    bytes_before: int
    bytes_after: int
    archive: str
    hard: bool
    dry_run: bool
    commit: str | None
    # These files of git branches were folded into the common ones.
    folded: list[str] | None = None


def compact(workspace: Workspace, *, hard: bool = False, dry_run: bool = False) -> Compacted:
    """Archives the entries older than `compact.retain_days`. They can still be searched and restored.

    Critical and high-importance entries, open tasks and pinned files are kept. On main, all reflections but the newest
    are archived too. `hard` archives every entry in `memory/` and, on main, every reflection. `dry_run` reports the
    result without changing anything. Files that `track --by-branch` made are folded into the common ones.
    """
    if not dry_run:
        checkpoint_before(workspace, "compact")
    with changing(workspace, "compact", dry_run=dry_run) as change:
        change.keeps_file_rules = False
        totals = entries_by_home(workspace.index, workspace.branch)
        pinned = [path for path in workspace.index.files if path.startswith("system/")]
        archived = archive_entries(change, IMPORTANCES if hard else ("normal", "low"), hard=hard)
        reflections = reflection_paths(workspace) if workspace.branch == MAIN else []
        if not hard:
            # The newest reflection stays.
            reflections = reflections[:-1]
        for path in reflections:
            _archive_reflection(change, path)
        folded = _fold_branch_files(change)
        command = "compact --hard" if hard else "compact"
        change.subject = f"{command}: archived {sum(archived.values()) + len(reflections)} items"
        before = {path: stat.st_size for path, stat in workspace.store.scan().items()}
    after = before | {path: len(data or b"") for path, data in change.files.items()}
    return Compacted(
        files=[
            FileCompacted(home, total - archived.get(home, 0), archived.get(home, 0))
            for home, total in totals.items()
            if home.startswith("memory/")
        ],
        pinned=pinned,
        reflections=reflections,
        bytes_before=_live_bytes(before),
        bytes_after=_live_bytes(after),
        archive=f"{layer_folder(workspace.branch)}archive/compact-{times.day(workspace.now)}/",
        hard=hard,
        dry_run=dry_run,
        commit=change.commit or None,
        folded=folded or None,
    )


def archive_entries(change: Change, importances: Sequence[str], *, hard: bool = False) -> dict[str, int]:
    """Archives the entries of `memory/` that have these importances, and returns how many each file lost.

    Open tasks and entries within the retention period stay, unless `hard` is set.
    """
    workspace = change.workspace
    retention = workspace.config.number("compact.retain_days") * times.DAY
    cutoff = 2**62 if hard else workspace.now - retention
    scope = Scope(workspace.branch, LIVE, importances=importances)
    counts: dict[str, int] = {}
    for row in saved_before(workspace.index, scope, cutoff, with_open_tasks=hard):
        if _last_written(row.entry) < cutoff and not workspace.index.files[row.path].read_only:
            change.put(row.entry.changed(workspace.now, archived=workspace.now))
            counts[row.entry.home] = counts.get(row.entry.home, 0) + 1
    return counts


def _fold_branch_files(change: Change) -> list[str]:
    """Moves the entries of git branches' own files to the common ones, and returns the files that are gone."""
    draft, folded = change.draft, []
    for path in sorted({*change.workspace.index.files, *draft.placed.values()}):
        if common_path(path) == path or not draft.exists(path):
            continue
        common = draft.document(common_path(path))
        for entry in list(draft.document(path).entries()):
            common.put(merge_all_copies([*common.copies(entry.id), entry]))
            draft.remove(entry.id, [path])
        # Prose that someone wrote in the file keeps it.
        if draft.document(path).is_bare():
            draft.write(path, None)
            folded += [path] if draft.original(path) is not None else []
    return folded


def _last_written(entry: Entry) -> int:
    """Returns when the entry was created, last reworded or last given a note, whichever is latest."""
    reworded = (stamp for name, stamp in entry.stamps if name in WORDING)
    return max((entry.created, *reworded, *(note.time for note in entry.notes)))


def _archive_reflection(change: Change, path: str) -> None:
    draft = change.draft
    target = archive_path(path, "archived", times.day(change.workspace.now))
    while draft.exists(target):
        target = target.removesuffix(".md") + "-again.md"
    draft.write(target, draft.read(path))
    draft.write(path, None)


def _live_bytes(sizes: dict[str, int]) -> int:
    return sum(
        size for path, size in sizes.items() if place_of(path).state == "live" and not path.startswith("archive/")
    )
