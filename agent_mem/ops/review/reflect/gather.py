"""`reflect`: gathering the material that an agent needs to write a reflection. It changes nothing."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from agent_mem.index.listings import recently_retired
from agent_mem.index.rows import Row
from agent_mem.model import times
from agent_mem.model.entry import IMPORTANCES
from agent_mem.model.locations import place_of
from agent_mem.model.text.similar_pairs import CONTRADICTION, DUPLICATE
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.review.reflect.history import PastReflection, past_reflection, saved_reflections
from agent_mem.ops.review.reflect.pairs import BriefPair, alike_pairs, brief_pair, live_rows
from agent_mem.ops.review.reflect.size_limits import Brief, Budget, Listing, brief_of
from agent_mem.ops.review.reflect.window import FileChange, Window, changed_files, changed_ids, find_window
from agent_mem.ops.review.verify import entries_with_changed_code
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.overview import branch_names
from agent_mem.workspace.workspace import Workspace

# The lists get this much of the report's 20,000 bytes. The rest is for headings, questions and instructions.
_LISTED_BYTES = 17_000
_MAX_COMMITS, _DIFF_LINES_PER_FILE = 50, 12


class CommitLine(NamedTuple):
    commit: str
    day: str
    message: str


class FileCount(NamedTuple):
    path: str
    entries: int


class Gathered(NamedTuple):
    branch: str
    # This is None if the window covers the whole history.
    window_start: str | None
    window_end: str
    has_activity: bool
    compaction: bool
    commits: Listing[CommitLine]
    files_changed: Listing[str]
    branches: Listing[str]
    # This is empty unless `deep` is set.
    diffs: Listing[str]
    changed: Listing[Brief]
    retired: Listing[Brief]
    contradictions: Listing[BriefPair]
    duplicates: Listing[BriefPair]
    code_changed: Listing[Brief]
    files: Listing[FileCount]
    unchanged: Listing[Brief]
    last_reflection: PastReflection | None


class _Activity(NamedTuple):
    paths: list[str]
    ids: set[str]
    diff: list[str]
    diff_total: int


@masks_secrets
def reflect(
    workspace: Workspace, *, since: str | None = None, deep: bool = False, compaction: bool = False
) -> Gathered:
    """Gathers the material for a reflection: recent changes, likely duplicates and contradictions, and more.

    It covers the time since the last saved reflection, or since `since`, which is a date or a commit. `deep` adds the
    lines that changed in memory files. `compaction` marks the result as preparation for a compaction. The call changes
    nothing; pass the reflection that you write to `reflect_save`.
    """
    window = find_window(workspace, since)
    activity = _activity(workspace, window, deep)

    def is_in_window(row: Row) -> bool:
        return row.entry.id in activity.ids if window.starts_at_base else row.entry.updated >= window.start

    def by_importance(rows: list[Row]) -> Iterator[Brief]:
        return (brief_of(row) for level in IMPORTANCES for row in reversed(rows) if row.entry.importance == level)

    live = live_rows(workspace)
    changed = [row for row in live if is_in_window(row)]
    unchanged = [row for row in live if not is_in_window(row)]
    retired = list(filter(is_in_window, recently_retired(workspace.index, workspace.branch)))
    # Pairs with an entry that changed in the window come first.
    pairs = sorted(
        alike_pairs(workspace, live), key=lambda pair: not (is_in_window(pair.newer) or is_in_window(pair.older))
    )
    outdated = entries_with_changed_code(workspace)
    homes = Counter(row.entry.home for row in live).most_common()
    branches = branch_names(workspace)
    commits = (
        CommitLine(commit.commit[:7], times.day(commit.time), shortened(commit.subject, 80))
        for commit in window.commits[:_MAX_COMMITS]
    )
    budget = Budget(_LISTED_BYTES)

    def pairs_listing(relation: str, share: float) -> Listing[BriefPair]:
        found = [pair for pair in pairs if pair.relation == relation]
        return budget.take(map(brief_pair, found), len(found), share)

    # The order matters, because each list takes at most its share of the bytes that the earlier ones left.
    return Gathered(
        branch=workspace.branch,
        window_start=times.iso(window.start) if window.start else None,
        window_end=times.iso(workspace.now),
        has_activity=bool(window.commits or activity.paths or changed or retired),
        compaction=compaction,
        last_reflection=_last_reflection(workspace, budget),
        commits=budget.take(commits, len(window.commits), 0.22),
        files_changed=budget.take(activity.paths, len(activity.paths), 0.04),
        branches=budget.take(branches, len(branches), 0.02),
        files=budget.take(map(FileCount._make, homes), len(homes), 0.05),
        contradictions=pairs_listing(CONTRADICTION, 0.22),
        code_changed=budget.take(map(brief_of, outdated), len(outdated), 0.18),
        duplicates=pairs_listing(DUPLICATE, 0.2),
        diffs=budget.take(activity.diff, activity.diff_total, 0.35),
        retired=budget.take(map(brief_of, retired), len(retired), 0.12),
        changed=budget.take(by_importance(changed), len(changed), 0.8 if unchanged else 1),
        unchanged=budget.take(by_importance(unchanged), len(unchanged), 1),
    )


def _last_reflection(workspace: Workspace, budget: Budget) -> PastReflection | None:
    """Returns the last saved reflection, if there is one and it fits in the budget."""
    for path in saved_reflections(workspace)[-1:]:
        last = past_reflection(workspace, path)
        last = last._replace(themes=Budget(600).take(last.themes, 0, 1).shown)
        return next(iter(budget.take([last], 1, 1).shown), None)
    return None


def _activity(workspace: Workspace, window: Window, deep: bool) -> _Activity:
    """Returns the files and entries that changed in the window and, with `deep`, the changed lines."""
    paths: list[str] = []
    ids: set[str] = set()
    diff: list[str] = []
    diff_total = 0
    for change in changed_files(workspace, window):
        paths.append(change.path)
        if window.starts_at_base:
            ids |= changed_ids(change)
        place = place_of(change.path)
        if deep and place.holds_entries and place.state == "live":
            sides = _removed_and_added(change)
            diff_total += sum(map(len, sides))
            for sign, lines in zip("-+", sides, strict=True):
                shown = islice(reversed(lines), _DIFF_LINES_PER_FILE)
                diff += [f"{sign} {change.path}: {shortened(line.partition('<!--')[0], 160)}" for line in shown]
    return _Activity(paths, ids, diff, diff_total)


def _distinct_lines(text: str) -> dict[str, None]:
    """Returns the stripped, non-empty lines as an ordered set."""
    return dict.fromkeys(filter(None, map(str.strip, text.split("\n"))))


def _removed_and_added(change: FileChange) -> tuple[list[str], list[str]]:
    before, after = _distinct_lines(change.before), _distinct_lines(change.after)
    return [line for line in before if line not in after], [line for line in after if line not in before]
