"""Which rows a reader sees: a branch's view of the store, narrowed by filters."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.index.index import Index
from agent_mem.index.rows import CODE_PATH, JSON_LIST, PROSE, TAG, TOPIC, Row
from agent_mem.model.entry import IMPORTANCES
from agent_mem.model.locations import MAIN, PRIVATE
from agent_mem.model.paths import with_parents

LIVE = ("live",)
CURRENT = ("live", "archived")
ANY_STATE = ()

Condition = tuple[str, list[object]]
# This sorts after every character, so `x <= value < x + LAST` means "starts with x".
LAST = "\U0010ffff"


class Scope(NamedTuple):
    # None means every branch.
    branch: str | None = MAIN
    states: Sequence[str] = CURRENT
    prose: bool = False
    tags: Sequence[str] = ()
    kinds: Sequence[str] = ()
    importances: Sequence[str] = ()
    topic: str = ""
    code_path: str = ""
    # These cited paths have since been renamed to `code_path`, or to a path under it.
    former_paths: Sequence[str] = ()
    # Entries with one of these values of the column `scope` count as tied to `code_path`.
    path_scopes: Sequence[str] = ()
    # Entries with one of these values of the column `scope` are left out.
    other_scopes: Sequence[str] = ()
    since: int | None = None
    until: int | None = None
    as_of: int | None = None
    known_at: int | None = None
    # If set, entries that had expired by this time are left out.
    unexpired_at: int | None = None
    with_closed: bool = True
    except_ids: Sequence[str] = ()
    # If set, only the entries with one of these authors are kept.
    authors: Sequence[str] | None = None
    # These entries and files are kept from the reader, whatever else is asked for.
    withheld_ids: Sequence[str] = ()
    withheld_paths: Sequence[str] = ()
    # If set, private entries are left out unless they are in one of these folders.
    private_folders: Sequence[str] | None = None

    def where(self, extra: str = "", *values: object) -> Condition:
        """Returns the SQL condition for this scope and `extra`, with the values to bind."""
        conditions = [self._view(), *self._filters(), (extra, list(values))]
        return (
            " AND ".join(f"({sql})" for sql, _ in conditions if sql),
            [value for _, values in conditions for value in values],
        )

    @property
    def is_plain(self) -> bool:
        """Whether the scope hides only retired, expired and withheld entries, and those of other branches."""
        shown = self._replace(withheld_ids=(), withheld_paths=())
        values = tuple(tuple(value) if isinstance(value, list) else value for value in shown)
        return values == Scope(self.branch, prose=True, unexpired_at=self.unexpired_at) and self.branch is not None

    def _view(self) -> Condition:
        if self.branch is None:
            return "shown AND differs", []
        if self.branch == MAIN:
            return "shown AND layer = 'main'", []
        shadowed = "SELECT id FROM rows WHERE layer != 'main' AND layer = ?"
        return f"shown AND (layer = ? OR layer = 'main' AND id NOT IN ({shadowed}))", [self.branch] * 2

    def _filters(self) -> list[Condition]:
        marked = "num IN (SELECT num FROM marks WHERE {})"
        filters: list[Condition] = [(marked.format("mark = ?"), [TAG + tag.casefold()]) for tag in self.tags]
        levels = [IMPORTANCES.index(importance) for importance in self.importances]
        for column, values in (("+state", self.states), ("kind", self.kinds), ("importance", levels)):
            if values:
                filters.append((f"{column} IN ({', '.join('?' * len(values))})", list(values)))
        if self.topic:
            filters.append((marked.format("mark = ?"), [TOPIC + self.topic]))
        if self.code_path:
            filters.append(self._tied_to_path())
        if self.other_scopes:
            filters.append((f"+scope NOT IN {JSON_LIST}", [json.dumps(self.other_scopes)]))
        if self.unexpired_at is not None:
            filters.append(("NOT valid_until OR +valid_until > ?", [self.unexpired_at]))
        for column, excluded in (("id", self.except_ids), ("id", self.withheld_ids), ("path", self.withheld_paths)):
            if excluded:
                filters.append((f"{column} NOT IN {JSON_LIST}", [json.dumps(excluded)]))
        if self.authors is not None:
            filters.append((f"author IN {JSON_LIST}", [json.dumps(self.authors)]))
        if self.private_folders is not None:
            under = "+home BETWEEN ? AND ?"
            bounds: list[object] = [end for top in (PRIVATE, *self.private_folders) for end in (top, top + LAST)]
            filters.append((" OR ".join((f"NOT {under}", *[under] * len(self.private_folders))), bounds))
        if not self.with_closed:
            filters.append(("NOT done", []))
        dated = self._dates()
        if not self.prose or dated or levels:
            filters.append(("kind != ?", [PROSE]))
        return filters + dated

    def _tied_to_path(self) -> Condition:
        """Selects the entries that cite `code_path`, a path under it or a folder above it, or that apply to it."""
        inside = CODE_PATH if self.code_path == "." else f"{CODE_PATH}{self.code_path}/"
        marks = [CODE_PATH + path for path in (*with_parents(self.code_path), *self.former_paths)]
        citing = f"SELECT num FROM marks WHERE mark IN {JSON_LIST} OR mark BETWEEN ? AND ?"
        scoped = f"SELECT num FROM rows WHERE scope != '' AND scope IN {JSON_LIST}"
        values: list[object] = [json.dumps(marks), inside, inside + LAST, json.dumps(self.path_scopes)]
        return f"num IN ({citing} UNION ALL {scoped})", values

    def _dates(self) -> list[Condition]:
        conditions = [("created >= ?", self.since), ("created <= ?", self.until)]
        if self.known_at is None:
            held = "valid_from <= ? AND (valid_until > ? OR NOT valid_until AND (NOT retired OR retired > ?))"
            conditions.append((held, self.as_of))
        elif self.as_of is None:
            conditions.append(("created <= ? AND (NOT retired OR retired > ?)", self.known_at))
        else:
            # An end that was recorded after `known_at` was not known yet.
            held = f"valid_from <= ? AND (NOT retired OR retired > {self.known_at:d} OR valid_until > ?)"
            conditions += [("created <= ?", self.known_at), (held, self.as_of)]
        return [(sql, [moment] * sql.count("?")) for sql, moment in conditions if moment is not None]


def select(
    index: Index, scope: Scope, extra: str = "", *values: object, newest: int | None = None, skip: int = 0
) -> list[Row]:
    """Returns the scope's rows, oldest first. With `newest`, it returns only that many, newest first."""
    where, every = scope.where(extra, *values)
    if newest is None:
        return list(index.rows(f"WHERE {where} ORDER BY created, num", every))
    return list(index.rows(f"WHERE {where} ORDER BY created DESC, num DESC LIMIT ? OFFSET ?", [*every, newest, skip]))


def count(index: Index, scope: Scope, extra: str = "", *values: object) -> int:
    where, every = scope.where(extra, *values)
    return index.number(f"SELECT count(*) FROM rows WHERE {where}", every)
