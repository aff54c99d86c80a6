"""Several indexes that a reader sees as one: the project's, the personal store's, and that of approved versions."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST, Row
from agent_mem.index.scope import Scope, count, select

# Each source's row numbers are shifted by its own multiple of this, so that a number names one row among all.
_SPAN = 1 << 40

RowQuery = Callable[[Index, Scope], Iterable[Row]]


class Sources:
    """Each index with the scope that the reader sees of it. The first is that of the workspace's own store."""

    def __init__(self, parts: Iterable[tuple[Index, Scope]]) -> None:
        self._parts = list(parts)

    def __iter__(self) -> Iterator[tuple[int, Index, Scope]]:
        """Yields each index and its scope, after the shift of its row numbers."""
        return ((position * _SPAN, *part) for position, part in enumerate(self._parts))

    def narrowed(self, **fields: Any) -> Self:
        return type(self)((index, scope._replace(**fields)) for index, scope in self._parts)

    @contextmanager
    def reading(self) -> Iterator[None]:
        with ExitStack() as transactions:
            for index, _ in self._parts:
                transactions.enter_context(index.reading())
            yield

    def each(self, query: RowQuery) -> list[Row]:
        """Runs the query on each source, and returns the rows of one after those of the other."""
        return [_shifted(row, shift) for shift, index, scope in self for row in query(index, scope)]

    def newest(self, query: Callable[..., Iterable[Row]], limit: int) -> list[Row]:
        """Runs a query that lists the newest `limit` rows, and returns the newest of all sources."""
        return sorted(self.each(partial(query, limit=limit)), key=lambda row: row.entry.created, reverse=True)[:limit]

    def newest_where(self, extra: str = "", *values: object, limit: int, skip: int = 0) -> list[Row]:
        rows = self.newest(lambda index, scope, limit: select(index, scope, extra, *values, newest=limit), skip + limit)
        return rows[skip:]

    def count(self, extra: str = "", *values: object) -> int:
        return sum(count(index, scope, extra, *values) for index, scope in self._parts)

    def split(self, nums: Iterable[int]) -> Iterator[tuple[int, Index, Scope, list[int]]]:
        """Yields each source that has some of these rows, with their numbers in its own index."""
        nums = list(nums)
        for shift, index, scope in self:
            if own := [num - shift for num in nums if shift <= num < shift + _SPAN]:
                yield shift, index, scope, own

    def by_num(self, query: str, nums: Iterable[int], *values: object) -> Iterator[tuple[Any, ...]]:
        """Runs a query whose first value is a list of row numbers, and whose first column is a row number."""
        for shift, index, _, own in self.split(nums):
            for num, *columns in index.database.execute(query, [json.dumps(own), *values]):
                yield num + shift, *columns

    def rows(self, nums: Iterable[int]) -> dict[int, Row]:
        return {
            row.num + shift: _shifted(row, shift)
            for shift, index, _, own in self.split(nums)
            for row in index.rows(f"WHERE num IN {JSON_LIST}", [json.dumps(own)])
        }


def _shifted(row: Row, shift: int) -> Row:
    return row._replace(num=row.num + shift) if shift else row
