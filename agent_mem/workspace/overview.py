"""`status`: the store in a few counts."""

from itertools import islice
from typing import NamedTuple

from agent_mem.index.tallies import entries_by_home
from agent_mem.model import times
from agent_mem.model.locations import LOCAL_OVERLAPS, MAIN, OVERLAPS, split_layer
from agent_mem.store.git_dirs import git_dir, own_git_dir
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import Head, pending_paths
from agent_mem.store.local.sharing_state import sharing_state
from agent_mem.store.local_files import REFLECTION_DUE
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.workspace import Workspace

# The subject of every commit that saves a reflection starts with this, as it did in the npm tool.
REFLECTION_SUBJECT = "reflect:"


class Status(NamedTuple):
    project: str
    branch: str
    commits: int
    uncommitted: list[str]
    last_message: str | None
    last_time: str | None
    entries: int
    pinned_files: int
    memory_files: int
    reflections: list[str]
    branches: list[str]
    auto_commit: bool
    reflection_trigger: str
    reflection_due: bool
    # Files that hold git's conflict markers.
    conflicts: list[str]
    # Each `path:line` where a merge kept two versions of a block of prose.
    overlaps: list[str]
    # A teammate purged something that this copy's history still holds.
    purge_owed: bool
    # Symbolic links among the pinned files. amem follows none, so their text reaches no agent.
    linked_pins: list[str]
    # How many entries cite code that has changed or gone. A snapshot does not count them.
    code_changed: int | None = None
    # How many items wait in the inbox, and why the last judge failed if it did. A snapshot has neither.
    inbox: int | None = None
    judge_failure: str | None = None
    # How many changes by others wait for review. It is None while review is off.
    waiting: int | None = None
    # How many commits the store is ahead of and behind its remote, when that last answered, and why automatic sharing
    # last failed if it did. A snapshot has none of these, and neither has a store with no remote.
    ahead: int | None = None
    behind: int | None = None
    remote_answered: str | None = None
    share_failure: str | None = None
    # How many bullets each file has that are no entries, because they lack a date. A snapshot does not count them.
    undated: dict[str, int] | None = None


@masks_secrets
def status(workspace: Workspace) -> Status:
    """Return what the store holds, and what is not yet committed."""
    files = workspace.index.files
    head = read_head(workspace.store)
    return Status(
        project=workspace.store.name,
        branch=workspace.branch,
        commits=head.commits,
        uncommitted=pending_paths(workspace.store, head),
        # A tracked store's history lies in .local/, where a clone can put any words.
        last_message=(head.subject or None)
        if head.is_own or git_dir(workspace.store) == own_git_dir(workspace.store)
        else None,
        last_time=times.iso(head.time) if head.commit else None,
        entries=sum(entries_by_home(workspace.index, workspace.branch).values()),
        pinned_files=sum(path.startswith("system/") for path in files),
        memory_files=sum(path.startswith("memory/") for path in files),
        reflections=reflection_paths(workspace),
        branches=branch_names(workspace),
        auto_commit=workspace.config.flag("auto_commit"),
        reflection_trigger=workspace.config.text("reflection.trigger"),
        reflection_due=reflection_is_due(workspace, head),
        conflicts=sorted(path for path, file in files.items() if file.conflicts),
        overlaps=_overlaps(workspace),
        purge_owed=sharing_state(workspace.store).purge_owed,
        linked_pins=workspace.store.links("system"),
        waiting=held.waiting if (held := held_by_review(workspace)) else None,
    )


def _overlaps(workspace: Workspace) -> list[str]:
    if not any(map(workspace.store.exists, (OVERLAPS, LOCAL_OVERLAPS))):
        return []
    from agent_mem.model.merge.prose_conflicts import open_overlaps

    return [f"{path}:{line}" for _, path, line in open_overlaps(workspace.store.read)]


def branch_names(workspace: Workspace) -> list[str]:
    """Returns the names of the branches other than main."""
    names = {split_layer(path)[0] for path in workspace.index.files if path.startswith("branches/")}
    return sorted(names - {MAIN})


def reflection_order(path: str) -> tuple[str, int, str]:
    """Returns the sort key that puts `DATE.md` before `DATE-2.md`, and that before `DATE-10.md`."""
    name = path.rpartition("/")[2].removesuffix(".md")
    return name[:10], len(name), name


def reflection_paths(workspace: Workspace) -> list[str]:
    """Returns the paths of the saved reflections, oldest first."""
    paths = (path for path in workspace.index.files if path.startswith("reflections/"))
    # A reflection with a future date goes first, or it would count as the latest until its day comes.
    tomorrow = times.day(workspace.now + times.DAY)
    return sorted(paths, key=lambda path: (not tomorrow < reflection_order(path)[0] <= "9999", reflection_order(path)))


def reflection_is_due(workspace: Workspace, head: Head) -> bool:
    """Whether reminders are on, and none of the last `reflection.frequency` commits saved a reflection."""
    config = workspace.config
    frequency = config.number("reflection.frequency")
    if config.text("reflection.trigger") != "auto-commit" or head.commits < frequency:
        return False

    def has_no_recent_reflection() -> bool:
        from agent_mem.store.history.repository import History

        with History(workspace.store) as history:
            recent = islice(history.first_parents(), frequency)
            return not any(revision.subject.startswith(REFLECTION_SUBJECT) for revision in recent)

    return bool(workspace.store.cached(REFLECTION_DUE, f"{head.commit} {frequency}", has_no_recent_reflection))
