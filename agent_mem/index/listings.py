"""Queries that list entries by importance, age, kind or topic."""

from collections import Counter

from agent_mem.index.index import Index
from agent_mem.index.rows import TOPIC, Row
from agent_mem.index.scope import Scope, select
from agent_mem.index.sources import Sources
from agent_mem.model.locations import HANDOFFS

# The groups that a snapshot and a rule file list. `importance < 2` lets SQLite use its partial index, and a `+` keeps
# it from using another.
CRITICAL = "importance < 2 AND importance = 0"
HIGH = "importance < 2 AND importance = 1"
HIGH_EXCEPT_TASKS = f"{HIGH} AND NOT is_open"
TASKS_EXCEPT_CRITICAL = "is_open AND +importance > 0"
ORDINARY = "state = 'live' AND +importance = 2 AND NOT is_open AND kind NOT IN ('session', 'task')"
# The index `rows_instructive` lists the same kinds, in this order.
INSTRUCTIVE_KINDS = ("lesson", "mistake", "decision", "pattern")
PREFERENCES = "kind = 'preference' AND +importance = 2"
# Pinned files are sent whole, so no group repeats their entries.
_NOT_PINNED = "NOT +path BETWEEN 'system/' AND 'system0'"


def newest_in_group(index: Index, scope: Scope, group: str, limit: int) -> list[Row]:
    return select(index, scope, f"{group} AND {_NOT_PINNED}", newest=limit)


def newest_instructive(index: Index, scope: Scope, limit: int) -> list[Row]:
    return newest_in_group(index, scope, f"kind IN {INSTRUCTIVE_KINDS} AND state = 'live' AND +importance = 2", limit)


def count_in_group(sources: Sources, group: str) -> int:
    return sources.count(f"{group} AND {_NOT_PINNED}")


def newest_notes(index: Index, scope: Scope, limit: int) -> list[Row]:
    """Returns the newest entries that are not sessions' summaries."""
    return select(index, scope, "+kind != 'session'", newest=limit)


def newest_handoffs(index: Index, scope: Scope, limit: int) -> list[Row]:
    where, values = scope.where("home = ? AND kind = 'task'", HANDOFFS)
    rows = index.rows(f"INDEXED BY rows_by_home WHERE {where} ORDER BY updated DESC LIMIT ?", [*values, limit])
    return [row for row in rows if row.entry.title]


def newest_sessions(index: Index, scope: Scope, limit: int, *, by_hooks_too: bool = True) -> list[Row]:
    where, values = scope.where("kind = 'session'" if by_hooks_too else "kind = 'session' AND NOT is_automatic")
    clause = f"INDEXED BY rows_of_sessions WHERE {where} ORDER BY created DESC LIMIT ?"
    return list(index.rows(clause, [*values, limit]))


def newest_live_in_file(index: Index, scope: Scope, home: str) -> list[Row]:
    """Returns one row, or none."""
    where, values = scope.where("home = ? AND state = 'live'", home)
    return list(index.rows(f"INDEXED BY rows_by_home WHERE {where} ORDER BY created DESC, num DESC LIMIT 1", values))


def recently_retired(index: Index, branch: str) -> list[Row]:
    """Returns the superseded and forgotten entries, the last to be retired first."""
    where, values = Scope(branch, ("superseded", "forgotten")).where("retired > 0")
    return list(index.rows(f"WHERE {where} ORDER BY retired DESC", values))


def saved_before(index: Index, scope: Scope, cutoff: int, *, with_open_tasks: bool) -> list[Row]:
    """Returns the entries of `memory/` that were saved before `cutoff`, oldest first."""
    condition = "+created < ? AND +home LIKE 'memory/%'"
    return select(index, scope, condition if with_open_tasks else f"{condition} AND NOT is_open", cutoff)


def foremost(index: Index, scope: Scope, limit: int, *, lessons: bool | None = None) -> list[Row]:
    """Returns live entries before archived ones, then by importance and age. `lessons` keeps only or no lessons."""
    where, values = scope.where({None: "", True: "kind = 'lesson'", False: "kind != 'lesson'"}[lessons])
    order = "state != 'live', importance, created DESC, num DESC"
    return list(index.rows(f"WHERE {where} ORDER BY {order} LIMIT ?", [*values, limit]))


def count_topics(index: Index, scope: Scope) -> Counter[str]:
    """Counts the entries of the scope that have each topic."""
    where, values = scope.where()
    totals: Counter[str] = Counter()
    for (marks,) in index.database.execute(f"SELECT marks FROM rows WHERE {where}", values):
        totals.update(mark[1:] for mark in marks.split("\n") if mark[0] == TOPIC)
    return totals
