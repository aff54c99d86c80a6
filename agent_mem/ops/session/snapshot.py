"""`snapshot`: what an agent should know as it starts. The view decides how much of it fits."""

from typing import NamedTuple

from agent_mem.index.rows import Row
from agent_mem.index.scope import LIVE, Scope, count, select
from agent_mem.index.tallies import entries_by_home, top_topics
from agent_mem.model import times
from agent_mem.model.locations import ROADMAP, SESSIONS, layer_folder
from agent_mem.workspace.lookup import records
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.overview import Status, status
from agent_mem.workspace.pinned import Pinned, pinned_files, prose_of
from agent_mem.workspace.records import Record, record_of
from agent_mem.workspace.workspace import Workspace

# About as many as could ever fit.
_CRITICAL, _IMPORTANT, _TASKS, _RECENT, _FILES, _TOPICS, _BRANCHES = 40, 12, 10, 10, 15, 12, 8
# Clocks differ by this much without being wrong.
_CLOCK_SLACK = 10 * times.MINUTE
# What the npm tool wrote in a new roadmap.
_PLACEHOLDER_GOALS = ("Define project goals", "Define milestones")


class Group(NamedTuple):
    """The newest entries of some sort, and how many of that sort there are."""

    entries: list[Record]
    total: int


class MemoryFile(NamedTuple):
    path: str
    entries: int
    description: str
    latest: Record | None


class Topic(NamedTuple):
    name: str
    entries: int


class BranchPurpose(NamedTuple):
    name: str
    purpose: str


class Snapshot(NamedTuple):
    time: str
    status: Status
    # Where work stopped.
    last_session: Record | None
    pinned: list[Pinned]
    goals: list[str]
    critical: Group
    important: Group
    tasks: Group
    recent: Group
    files: list[MemoryFile]
    file_total: int
    topics: list[Topic]
    branches: list[BranchPurpose]
    # Branches whose code has landed, and whose memory awaits `merge`.
    landed: list[str]
    reflection: str | None


@masks_secrets
def snapshot(workspace: Workspace) -> Snapshot:
    """Pinned files, goals, and the entries that matter most."""
    state = status(workspace)
    index = workspace.index
    scope = Scope(workspace.branch, LIVE)
    # Pinned files are shown whole, so their entries need no second line.
    pinned = "+path BETWEEN 'system/' AND 'system0'"

    def group(condition: str, newest: int, total: int | None = None) -> Group:
        rows = select(index, scope, f"{condition} AND NOT {pinned}", newest=newest)
        if rows and rows[0].entry.created > (latest := workspace.now + _CLOCK_SLACK):
            # Entries from a clock that was ahead would otherwise stay on top until their day comes.
            past = select(index, scope._replace(until=latest), f"{condition} AND NOT {pinned}", newest=newest)
            rows = [*past, *(row for row in rows if row.entry.created > latest)][:newest]
        if total is None:
            total = count(index, scope, f"{condition} AND NOT {pinned}") if len(rows) == newest else len(rows)
        return Group(records(workspace, rows), total)

    critical = group("importance < 2 AND importance = 0", _CRITICAL)
    important = group("importance < 2 AND importance = 1 AND NOT is_open", _IMPORTANT)
    tasks = group("is_open AND +importance > 0", _TASKS)
    others = state.entries - critical.total - important.total - tasks.total
    recent = group("+importance = 2 AND NOT is_open AND kind NOT IN ('session', 'task')", _RECENT, others)
    files, file_total = _memory_files(workspace)
    return Snapshot(
        time=times.iso(workspace.now),
        status=state,
        last_session=_last_session(workspace),
        pinned=pinned_files(workspace),
        goals=_open_goals(prose_of(workspace, ROADMAP)),
        critical=critical,
        important=important,
        tasks=tasks,
        recent=recent,
        files=files,
        file_total=file_total,
        topics=[Topic(*topic) for topic in top_topics(index, workspace.branch, _TOPICS)],
        branches=[BranchPurpose(name, _purpose(workspace, name)) for name in _branches_shown(state)],
        landed=_landed(workspace, state),
        reflection=_summary(prose_of(workspace, state.reflections[-1])) if state.reflections else None,
    )


def _last_session(workspace: Workspace) -> Record | None:
    """The agent's own summary says more than the one that hooks made of the same session."""
    rows: list[Row] = []
    # A summary from a clock that was ahead counts only while there is no other.
    for scope in (Scope(workspace.branch, until=workspace.now + _CLOCK_SLACK), Scope(workspace.branch)):
        where, values = scope.where("kind = 'session'")
        clause = f"INDEXED BY rows_of_sessions WHERE {where} ORDER BY created DESC LIMIT 3"
        rows = rows or list(workspace.index.rows(clause, values))
    written = [row for row in rows if not row.entry.source and row.entry.session in ("", rows[0].entry.session)]
    recent = [row for row in written if rows[0].entry.created - row.entry.created < times.HOUR]
    return records(workspace, recent or rows)[0] if rows else None


def _open_goals(roadmap: str) -> list[str]:
    """Unticked boxes anywhere, and plain bullets under a heading about goals."""
    goals, under_goals = [], False
    for line in map(str.strip, roadmap.split("\n")):
        marker, _, item = line.partition(" ")
        if marker.startswith("#"):
            under_goals = "goal" in line.lower()
        is_item = marker in ("-", "*", "+") or marker.rstrip(".)").isdecimal()
        if is_item and (item.startswith("[ ]") or (under_goals and not item.lower().startswith("[x]"))):
            goals.append(item.removeprefix("[ ]").strip())
    return [goal for goal in goals if goal and goal not in _PLACEHOLDER_GOALS]


def _memory_files(workspace: Workspace) -> tuple[list[MemoryFile], int]:
    """The fullest first. The files of sessions count as one."""
    index = workspace.index
    totals = entries_by_home(index, workspace.branch)
    descriptions = {}
    for folder in ("", layer_folder(workspace.branch)):
        for path, file in index.files.items():
            if path.startswith(folder + "memory/"):
                descriptions[path.removeprefix(folder)] = file.description
    homes = {home: totals.get(home, 0) for home in (*descriptions, *totals) if not home.startswith("system/")}
    sessions = [home for home in homes if home.startswith(SESSIONS)]
    if sessions:
        homes[SESSIONS] = sum(map(homes.pop, sessions))

    def latest(home: str) -> Record | None:
        where, values = Scope(workspace.branch, (), until=workspace.now + _CLOCK_SLACK).where(
            "home = ? AND state = 'live'", home
        )
        clause = f"INDEXED BY rows_by_home WHERE {where} ORDER BY created DESC, num DESC LIMIT 1"
        rows: list[Row] = list(index.rows(clause, values)) if homes[home] else []
        return record_of(rows[0], []) if rows else None

    shown = sorted(homes, key=lambda home: (-homes[home], home))[:_FILES]
    return [MemoryFile(home, homes[home], descriptions.get(home, ""), latest(home)) for home in shown], len(homes)


def _branches_shown(state: Status) -> list[str]:
    return sorted(state.branches, key=lambda name: name != state.branch)[:_BRANCHES]


def _purpose(workspace: Workspace, branch: str) -> str:
    from agent_mem.model.markdown.branch_files import purpose_in

    folders = (layer_folder(branch), f"branches/{branch}/")
    return purpose_in(next(filter(None, (prose_of(workspace, folder + "purpose.md") for folder in folders)), ""))


def _landed(workspace: Workspace, state: Status) -> list[str]:
    if not state.branches or not workspace.config.flag("branches.follow_git"):
        return []
    from agent_mem.ops.branches.landed import landed_branches

    return landed_branches(workspace, {name: _purpose(workspace, name) for name in state.branches})


def _summary(reflection: str) -> str:
    """What stands under its Summary heading, or else its first lines."""
    lines = reflection.split("\n")
    start = next((at for at, line in enumerate(lines) if line.startswith("##") and "summar" in line.lower()), 0)
    return " ".join([line.strip() for line in lines[start:] if line.strip() and not line.startswith("#")][:4])
