"""`snapshot`: what an agent should know at the start of a session. The view decides how much of it fits."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from agent_mem.index import listings
from agent_mem.index.lookups import rows_with_ids
from agent_mem.index.rows import Row
from agent_mem.index.scope import LIVE, Scope, count
from agent_mem.index.sources import Sources
from agent_mem.index.tallies import entries_by_home, topic_counts
from agent_mem.model import times
from agent_mem.model.entry import FROM_HOOKS
from agent_mem.model.locations import HANDOFFS, KIND_FILES, ROADMAP, SESSIONS, common_path, layer_folder
from agent_mem.model.secrets.redaction import masked
from agent_mem.ops.session.open_handoffs import open_handoffs
from agent_mem.ops.session.useful_entries import about_paths, paths_in_work, useful_and_recent
from agent_mem.workspace.gate import Audience, FileText, Query, admit, in_each, pinned_paths
from agent_mem.workspace.lookup import records
from agent_mem.workspace.needs import needs
from agent_mem.workspace.overview import Status, status
from agent_mem.workspace.records import Record, record_of
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.workspace.inbox import InboxItem

# Each limit is roughly the most items that could fit in a snapshot.
_MAX_CRITICAL, _MAX_IMPORTANT, _MAX_TASKS, _MAX_PREFERENCES = 40, 12, 10, 12
_MAX_ON_CHANGES, _MAX_FILES, _MAX_TOPICS, _MAX_BRANCHES, _MAX_HANDOFFS = 10, 15, 12, 8, 40
_MAX_IMPORTED_SESSIONS = 50
# An entry may be dated this far ahead before its author's clock counts as wrong.
_MAX_CLOCK_SKEW = 10 * times.MINUTE
# The npm tool wrote these in every new roadmap.
_PLACEHOLDER_GOALS = ("Define project goals", "Define milestones")


class Group(NamedTuple):
    """The newest entries of a group, such as the open tasks, and the size of the whole group."""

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
    # The summary that says where work stopped.
    last_session: Record | None
    pinned: list[FileText]
    goals: list[str]
    critical: Group
    important: Group
    tasks: Group
    recent: Group
    files: list[MemoryFile]
    file_total: int
    topics: list[Topic]
    branches: list[BranchPurpose]
    # The branches whose code has been merged, but whose memory has not.
    landed: list[str]
    # The summary of the latest reflection.
    reflection: str | None
    preferences: Group
    # The entries about the files that are being changed, and about the working folder.
    on_changes: list[Record]
    # The files of `memory/` that hold only prose.
    documents: list[MemoryFile]
    # The ids of entries that the reader has from a rule file, which does not say that their cited lines have changed.
    doubted: list[str]
    # The open handoffs, those of this git branch first. `tasks` does not repeat them.
    handoffs: Group
    # The user's requests and a judge's picks that wait in the inbox, newest first.
    unconfirmed: list["InboxItem"]
    # The latest automatic summary, if it is of a later session than `last_session`.
    since_then: Record | None

    @property
    def entries(self) -> list[Record]:
        """Returns every entry that the view may choose from."""
        groups = (self.critical, self.important, self.tasks, self.recent, self.preferences, self.handoffs)
        sessions = filter(None, (self.last_session, self.since_then))
        return [*(entry for group in groups for entry in group.entries), *self.on_changes, *sessions]


@needs(without_project=True)
def snapshot(workspace: Workspace) -> Snapshot:
    """Returns what an agent should know at the start of a session.

    That includes the pinned files, the open goals, tasks and handoffs, the last session's summary, the user's
    preferences, the most important entries, those about the files that are being changed, and the most useful
    recent ones.
    """
    files, file_total = _memory_files(workspace)
    return briefing(workspace)._replace(
        pinned=admit(workspace, Audience(takes_filler=True), paths=pinned_paths(workspace)).files,
        files=files,
        file_total=file_total,
        topics=[Topic(*topic) for topic in topic_counts(_project_sources(workspace), _MAX_TOPICS)],
    )


@needs(without_project=True)
def briefing(
    workspace: Workspace, sent_files: Collection[str] = (), sent_ids: Collection[str] = (), except_session: str = ""
) -> Snapshot:
    """Returns the part of the snapshot that a model reads: no filler, and nothing that it has already."""
    state, doubted = status(workspace), _with_changed_lines(workspace, sent_ids)
    handoffs = [row for row in open_handoffs(workspace) if row.entry.id not in sent_ids]
    sent_ids = [*sent_ids, *(row.entry.id for row in handoffs)]
    last_session, since_then = _last_sessions(workspace)
    critical = _group(workspace, listings.CRITICAL, _MAX_CRITICAL, sent_ids)
    important = _group(workspace, listings.HIGH_EXCEPT_TASKS, _MAX_IMPORTANT, sent_ids)
    tasks = _group(workspace, listings.TASKS_EXCEPT_CRITICAL, _MAX_TASKS, sent_ids)
    recent = _newest(workspace, lambda sources: useful_and_recent(sources.narrowed(except_ids=list(sent_ids))))
    paths = paths_in_work(workspace)
    on_changes = admit(
        workspace, Audience(takes_archived=True), in_each(partial(about_paths, paths=paths, sent_ids=sent_ids))
    )
    # Counting the ordinary entries would visit every row, so their total is found by subtracting the other groups.
    others = state.entries + _entries_gained(workspace) - critical.total - important.total - tasks.total - len(sent_ids)
    shown_branches = sorted(state.branches, key=lambda name: name != state.branch)[:_MAX_BRANCHES]
    return Snapshot(
        time=times.iso(workspace.now),
        status=state,
        last_session=last_session,
        pinned=admit(workspace, Audience(already_sent=sent_files), paths=pinned_paths(workspace)).files,
        goals=_open_goals(_text_of(workspace, ROADMAP)),
        critical=critical,
        important=important,
        tasks=tasks,
        recent=Group(records(workspace, recent), others),
        files=[],
        file_total=0,
        topics=[],
        branches=[BranchPurpose(name, _purpose(workspace, name)) for name in shown_branches],
        landed=_landed(workspace, state),
        reflection=_summary(_text_of(workspace, state.reflections[-1])) if state.reflections else None,
        preferences=_group(workspace, listings.PREFERENCES, _MAX_PREFERENCES, sent_ids),
        on_changes=sorted(records(workspace, on_changes.rows), key=_has_changed_lines, reverse=True)[:_MAX_ON_CHANGES],
        documents=_documents(workspace),
        doubted=doubted,
        handoffs=Group(records(workspace, handoffs[:_MAX_HANDOFFS]), len(handoffs)),
        unconfirmed=_unconfirmed(workspace, except_session),
        since_then=since_then,
    )


def _project_sources(workspace: Workspace) -> Sources:
    return sources_for(workspace, Scope(workspace.branch, LIVE), with_personal=False)


def _entries_gained(workspace: Workspace) -> int:
    """Returns how many more live entries the reader has than the project's files, which is less if some are held."""
    (_, _, own), *others = sources_for(workspace, Scope(workspace.branch, LIVE))
    withheld = (
        rows_with_ids(workspace.index, Scope(workspace.branch, LIVE), own.withheld_ids) if own.withheld_ids else []
    )
    return sum(count(index, scope) for _, index, scope in others) - len(withheld)


def _unconfirmed(workspace: Workspace, except_session: str) -> list["InboxItem"]:
    """A fix waits for its error, and the reader's own session has its requests already."""
    items = admit(workspace, Audience(), wanted_item=lambda item: not item.error).items
    if not items:
        return []
    from agent_mem.workspace.inbox import public_item

    return [public_item(item) for item in items if not item.session or item.session != except_session]


def _with_changed_lines(workspace: Workspace, ids: Collection[str]) -> list[str]:
    rows = admit(workspace, Audience(), in_each(partial(rows_with_ids, ids=ids))).rows if ids else []
    citing = records(workspace, [row for row in rows if any(ref.first for ref in row.entry.refs)][-_MAX_CRITICAL:])
    return [record.id for record in citing if _has_changed_lines(record)]


def _has_changed_lines(record: Record) -> bool:
    return any(ref.lines and ref.status != "fresh" for ref in record.refs)


def _group(workspace: Workspace, group: str, limit: int, sent_ids: Collection[str]) -> Group:
    total = 0

    def query(sources: Sources) -> list[Row]:
        nonlocal total
        sources = sources.narrowed(except_ids=list(sent_ids))
        rows = sources.newest(partial(listings.newest_in_group, group=group), limit)
        # `_newest` may run the query again with a narrower scope, which must not replace the total.
        if not total:
            total = listings.count_in_group(sources, group) if len(rows) == limit else len(rows)
        return rows

    rows = _newest(workspace, query)
    return Group(records(workspace, rows), total)


def _newest(workspace: Workspace, query: Query, *, takes_archived: bool = False) -> list[Row]:
    """Runs a query that lists the newest rows first, and returns those that the gate admits.

    Entries dated in the future go last, because they would otherwise stay on top until that date.
    """
    audience, latest = Audience(takes_archived=takes_archived), workspace.now + _MAX_CLOCK_SKEW
    rows = admit(workspace, audience, query).rows
    if future := [row for row in rows if row.entry.created > latest]:
        past = admit(workspace, audience, lambda sources: query(sources.narrowed(until=latest))).rows
        return [*past, *future][: len(rows)]
    return rows


def _text_of(workspace: Workspace, *paths: str) -> str:
    """Returns the text of the first of these files that the gate admits and that is not empty."""
    files = admit(workspace, Audience(), paths=paths).files
    return files[0].text if files else ""


def _last_sessions(workspace: Workspace) -> tuple[Record | None, Record | None]:
    """Returns the summary that says where work stopped, and the latest automatic one of a later session.

    One that someone wrote says more than an automatic one, and so is never displaced by it.
    """
    latest = _newest(workspace, lambda sources: sources.newest(listings.newest_sessions, 3), takes_archived=True)[:1]
    if latest and _is_automatic(latest[0]):
        not_by_hooks = partial(listings.newest_sessions, by_hooks_too=False)
        query = partial(Sources.newest, query=not_by_hooks, limit=_MAX_IMPORTED_SESSIONS)
        written = [row for row in _newest(workspace, query, takes_archived=True) if not _is_automatic(row)][:1]
        is_same_session = written and written[0].entry.session == latest[0].entry.session
        latest = written if is_same_session else written + latest
    first, second, *_ = (*records(workspace, latest), None, None)
    return first, second


def _is_automatic(summary: Row) -> bool:
    """Whether a hook wrote the summary, or an import made it from a transcript."""
    return summary.entry.source == FROM_HOOKS or summary.entry.source.startswith(("claude:", "codex:"))


def _open_goals(roadmap: str) -> list[str]:
    """Returns the unticked boxes anywhere in the roadmap, and the plain bullets under a heading about goals."""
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
    """Returns the memory files with the most entries, and the number of files. All session files count as one."""
    totals = entries_by_home(workspace.index, workspace.branch)
    descriptions = _descriptions(workspace)
    homes = {home: totals.get(home, 0) for home in (*descriptions, *totals) if not home.startswith("system/")}
    if sessions := [home for home in homes if home.startswith(SESSIONS)]:
        homes[SESSIONS] = sum(map(homes.pop, sessions))

    def describe(home: str) -> MemoryFile:
        rows = _newest(workspace, in_each(partial(listings.newest_live_in_file, home=home))) if homes[home] else []
        latest = next((record_of(row, []) for row in rows if row.is_personal == workspace.store.is_personal), None)
        return MemoryFile(masked(home), homes[home], masked(descriptions.get(home, "")), latest)

    fullest = sorted(homes, key=lambda home: (-homes[home], home))[:_MAX_FILES]
    return list(map(describe, fullest)), len(homes)


def _documents(workspace: Workspace) -> list[MemoryFile]:
    """Returns the files that someone wrote as prose, of which no other part of a snapshot gives a sign."""
    of_entries = {*entries_by_home(workspace.index, workspace.branch), *KIND_FILES.values(), HANDOFFS}
    return [
        MemoryFile(masked(home), 0, masked(description), None)
        for home, description in sorted(_descriptions(workspace).items())
        if home not in of_entries and not home.startswith(SESSIONS)
    ]


def _descriptions(workspace: Workspace) -> dict[str, str]:
    """Returns the description of each file of `memory/` that the branch sees."""
    return {
        common_path(path.removeprefix(folder)): file.description
        for folder in ("", layer_folder(workspace.branch))
        for path, file in workspace.index.files.items()
        if path.startswith(folder + "memory/")
    }


def _purpose(workspace: Workspace, branch: str) -> str:
    from agent_mem.model.markdown.branch_files import purpose_in

    # The second path is where the npm tool kept a branch with a slash in its name.
    return purpose_in(_text_of(workspace, layer_folder(branch) + "purpose.md", f"branches/{branch}/purpose.md"))


def _landed(workspace: Workspace, state: Status) -> list[str]:
    if not state.branches or not workspace.config.flag("branches.follow_git"):
        return []
    from agent_mem.ops.branches.landed import landed_branches

    return landed_branches(workspace, {name: _purpose(workspace, name) for name in state.branches})


def _summary(reflection: str) -> str:
    """Returns the text under the reflection's Summary heading, or else its first lines."""
    lines = reflection.split("\n")
    start = next((at for at, line in enumerate(lines) if line.startswith("##") and "summar" in line.lower()), 0)
    return " ".join([line.strip() for line in lines[start:] if line.strip() and not line.startswith("#")][:4])
