"""Counts of the live entries in each file and topic, kept up to date so that no query has to scan the entries."""

from collections import Counter

from agent_mem.index.index import Index
from agent_mem.index.listings import count_topics
from agent_mem.index.rows import HOME, TOPIC
from agent_mem.index.scope import LAST
from agent_mem.index.sources import Sources
from agent_mem.model.locations import MAIN


def entries_by_home(index: Index, branch: str) -> dict[str, int]:
    return dict(sorted(_tally(index, branch, HOME, None).items()))


def topic_counts(sources: Sources, limit: int | None = None) -> list[tuple[str, int]]:
    """Returns the topics of the live entries, most frequent first. The tallies serve where no entry is left out."""
    totals: Counter[str] = Counter()
    for _, index, scope in sources:
        is_whole = not (scope.withheld_ids or scope.withheld_paths or scope.private_folders is not None)
        totals.update(_tally(index, scope.branch or MAIN, TOPIC, limit) if is_whole else count_topics(index, scope))
    return sorted(totals.items(), key=lambda item: (-item[1], item[0]))[:limit]


def marks_starting(index: Index, kind: str, start: str = "", limit: int = -1) -> list[str]:
    """Returns the tags, topics or cited paths that begin with `start`, in order."""
    query = "SELECT DISTINCT mark FROM marks WHERE mark BETWEEN ? AND ? LIMIT ?"
    return [mark[1:] for (mark,) in index.database.execute(query, [kind + start, kind + start + LAST, limit])]


def _tally(index: Index, branch: str, kind: str, limit: int | None) -> dict[str, int]:
    """Returns main's counts, plus those of the branch, minus main's entries that the branch has its own copy of."""
    # With a limit, walking down the totals is quicker than sorting all of that kind.
    marks = "+mark BETWEEN ? AND ? ORDER BY total DESC LIMIT ?" if limit else "mark BETWEEN ? AND ? LIMIT ?"
    query = f"SELECT mark, total FROM tallies WHERE layer = ? AND {marks}"
    totals = Counter(dict(index.database.execute(query, [MAIN, kind, kind + LAST, 4 * limit if limit else -1])))
    if branch != MAIN:
        for mark, total, on_main in index.database.execute(
            "SELECT own.mark, own.total, coalesce(main.total, 0) FROM tallies own "
            "LEFT JOIN tallies main ON main.layer = 'main' AND main.mark = own.mark "
            "WHERE own.layer = ? AND own.mark BETWEEN ? AND ?",
            [branch, kind, kind + LAST],
        ):
            totals[mark] = total + on_main
        for (shadowed,) in index.database.execute(
            "SELECT marks FROM rows INDEXED BY rows_by_id WHERE layer = 'main' AND state = 'live' "
            "AND id IN (SELECT id FROM rows WHERE layer != 'main' AND layer = ?)",
            [branch],
        ):
            totals.subtract(shadowed.split("\n"))
    return {mark[1:]: total for mark, total in totals.items() if total > 0 and mark[:1] == kind}
