"""Queries that find particular entries: by id, text, session, file, branch or cited code."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator

from agent_mem.index.index import Index
from agent_mem.index.rows import CODE_PATH, JSON_LIST, PROSE, Row, unpack, wording_key
from agent_mem.index.scope import ANY_STATE, LAST, LIVE, Scope, count, select
from agent_mem.model.entry import Entry
from agent_mem.model.locations import MAIN
from agent_mem.model.path_scopes import covers

# SQLite needs the first test in order to use its partial index of the rows on branches.
_ON_BRANCH = f"layer != 'main' AND layer = ? AND kind != '{PROSE}'"
_CITING = f"num IN (SELECT num FROM marks WHERE mark IN {JSON_LIST})"


def row_with_id(index: Index, layer: str, entry_id: str) -> Row | None:
    """Returns the entry in any state, as that layer sees it over main."""
    where, values = Scope(layer, ANY_STATE).where("id = ?", entry_id)
    rows = list(index.rows(f"INDEXED BY rows_by_id WHERE {where}", values))
    return rows[0] if rows else None


def rows_with_ids(index: Index, scope: Scope, ids: Iterable[str]) -> list[Row]:
    return select(index, scope, f"id IN {JSON_LIST}", json.dumps(list(ids)))


def copies_of(index: Index, entry_id: str) -> list[Row]:
    """Returns every row with this id, on any branch and in any file."""
    return list(index.rows("INDEXED BY rows_by_id WHERE id = ?", [entry_id]))


def rows_with_id_prefix(index: Index, scope: Scope, prefix: str, limit: int) -> list[Row]:
    """Returns them in the order of their ids."""
    where, values = scope.where("id BETWEEN ? AND ?", prefix, prefix + LAST)
    return list(index.rows(f"INDEXED BY rows_by_id WHERE {where} ORDER BY id LIMIT ?", [*values, limit]))


def newest_with_id_prefix(index: Index, scope: Scope, prefix: str, limit: int) -> list[Row]:
    return select(index, scope, "id BETWEEN ? AND ?", prefix, prefix + LAST, newest=limit)


def rows_with_same_text(index: Index, scope: Scope, entry: Entry) -> list[Row]:
    where, values = scope.where("wording = ?", wording_key(entry))
    rows = index.rows(f"INDEXED BY rows_by_wording WHERE {where}", values)
    # The key is only a checksum.
    return [row for row in rows if row.entry.body == entry.body]


def rows_of_session(index: Index, scope: Scope, session: str) -> list[Row]:
    return select(index, scope, "session != '' AND session = ?", session)


def live_rows_inherited_from(index: Index, branch: str, home: str) -> list[Row]:
    """Returns the live entries of one of main's files that the branch has not changed."""
    return select(index, Scope(branch, LIVE), "home = ? AND layer = ?", home, MAIN)


def ids_in_files(index: Index, paths: Iterable[str]) -> list[str]:
    query = f"SELECT id FROM rows WHERE path IN {JSON_LIST} AND kind != '{PROSE}'"
    return [entry_id for (entry_id,) in index.database.execute(query, [json.dumps(list(paths))])]


def paths_with_bullets(index: Index) -> list[str]:
    """Returns main's live files that have a list item in their prose."""
    is_item = "substr(json_extract(own, '$[2]'), 1, 2) IN ('- ', '* ', '+ ')"
    query = f"SELECT DISTINCT path FROM rows WHERE kind = '{PROSE}' AND layer = ? AND state = 'live' AND {is_item}"
    return sorted(path for (path,) in index.database.execute(query, [MAIN]))


def rows_from_sources(index: Index, scope: Scope, sources: Collection[str]) -> list[Row]:
    """Returns the entries whose `source` is one of these. It reads every row."""
    position = Entry._fields.index("source")
    return select(index, scope, f"json_extract(own, '$[{position}]') IN {JSON_LIST}", json.dumps(list(sources)))


def every_entry_row(index: Index) -> Iterator[Row]:
    """Yields every copy of every entry, in any state and on any branch."""
    return index.rows("WHERE kind != ?", [PROSE])


def rows_on_any_branch(index: Index) -> Iterator[Row]:
    """Yields the entries that are stored under a branch other than main."""
    return index.rows("WHERE layer != ? AND kind != ?", [MAIN, PROSE])


def rows_on_branch(index: Index, branch: str) -> list[Row]:
    """Returns the entries that the branch added or changed, one row each."""
    return list(index.rows(f"WHERE {_ON_BRANCH} AND shown", [branch]))


def count_on_branch(index: Index, branch: str) -> int:
    return index.number(f"SELECT count(*) FROM rows WHERE {_ON_BRANCH} AND shown", [branch])


def entries_as_written_on(index: Index, branch: str) -> list[Entry]:
    """Returns the branch's own copies, oldest first, without joining them with main's."""
    query = f"SELECT own FROM rows WHERE {_ON_BRANCH} ORDER BY created, num"
    return [unpack(own) for (own,) in index.database.execute(query, [branch])]


def rows_changed_after(index: Index, moment: int) -> list[Row]:
    """Returns the entries that existed at `moment` and have changed since."""
    return list(index.rows("WHERE shown AND created <= ? AND updated > ?", [moment, moment]))


def rows_with_refs(index: Index, scope: Scope) -> list[Row]:
    return select(index, scope, "has_refs")


def count_with_refs(index: Index, scope: Scope) -> int:
    return count(index, scope, "has_refs")


def rows_citing(index: Index, scope: Scope, paths: Collection[str]) -> list[Row]:
    return select(index, scope, _CITING, _as_marks(paths))


def foremost_citing(index: Index, scope: Scope, paths: Collection[str], limit: int) -> list[Row]:
    """Returns the most important and newest entries that cite one of these paths. Session summaries are left out."""
    where, values = scope.where(f"{_CITING} AND kind != 'session'", _as_marks(paths))
    return list(index.rows(f"WHERE {where} ORDER BY importance, created DESC LIMIT ?", [*values, limit]))


def scopes_where(index: Index, test: Callable[[str], bool], *, expected: bool = True) -> list[str]:
    """Returns the values of the column `scope` of which some scope passes `test`, or with `expected` off, none does."""
    values = (value for (value,) in index.database.execute("SELECT DISTINCT scope FROM rows WHERE scope != ''"))
    return [value for value in values if any(map(test, value.split("\n"))) == expected]


def author_list(index: Index) -> list[str]:
    return [author for (author,) in index.database.execute("SELECT DISTINCT author FROM rows WHERE author != ''")]


def has_ties_to_code(index: Index) -> bool:
    """Whether any entry cites a path or has a scope."""
    cited, scoped = "SELECT 1 FROM marks WHERE mark BETWEEN ? AND ?", "SELECT 1 FROM rows WHERE scope != ''"
    query = f"SELECT EXISTS ({cited}) OR EXISTS ({scoped})"
    return bool(index.number(query, [CODE_PATH, CODE_PATH + LAST]))


def foremost_in_scope(index: Index, scope: Scope, paths: Collection[str], limit: int) -> list[Row]:
    """Returns the most important and newest entries whose own scope covers one of these paths."""
    covering = scopes_where(index, lambda own: any(covers(own, path) for path in paths))
    if not covering:
        return []
    where, values = scope.where(f"scope != '' AND scope IN {JSON_LIST}", json.dumps(covering))
    clause = f"INDEXED BY rows_scoped WHERE {where} ORDER BY importance, created DESC LIMIT ?"
    return list(index.rows(clause, [*values, limit]))


def foremost_with_any(index: Index, scope: Scope, phrases: Collection[str], limit: int) -> list[Row]:
    """Returns the most important and newest entries that have one of these phrases, none of which has a quote."""
    expression = " OR ".join(f'"{phrase}"' for phrase in phrases)
    matching = "num IN (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT 1000)"
    where, values = scope.where(f"{matching} AND kind NOT IN ('session', '{PROSE}')", expression)
    return list(index.rows(f"WHERE {where} ORDER BY importance, created DESC LIMIT ?", [*values, limit]))


def _as_marks(paths: Collection[str]) -> str:
    return json.dumps([CODE_PATH + path for path in paths])
