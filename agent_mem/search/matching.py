"""Asking the full-text index, within a scope."""

import json
from itertools import accumulate

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST
from agent_mem.index.scope import Condition, Scope
from agent_mem.model.locations import MAIN
from agent_mem.search.query import phrase

_BM25 = "-bm25(words, 3.0, 1.0, 2.0)"
# Scoring costs about a microsecond a row, so this many rows are all that one question may score.
_ROWS_SCORED = 1500
_ROWS_OF_COMMON_WORDS = 300


class Matcher:
    def __init__(self, index: Index, scope: Scope, most_rows: int = _ROWS_SCORED) -> None:
        self.index = index
        self.scope = scope
        self._most_rows = most_rows
        self._frequencies: dict[str, int] = {}

    def frequency(self, text: str) -> int:
        """How many rows have this phrase, in any scope. Past the scoring limit it stops counting."""
        return self._rows_with(phrase(text))

    def _rows_with(self, expression: str) -> int:
        if expression not in self._frequencies:
            query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
            self._frequencies[expression] = self.index.number(query, [expression, self._most_rows + 1])
        return self._frequencies[expression]

    def has_any(self, expression: str) -> bool:
        return bool(self.index.number("SELECT EXISTS (SELECT 1 FROM words WHERE words MATCH ?)", [expression]))

    def total(self, expression: str) -> int:
        visible, values = self._visible()
        return self.index.number(f"SELECT count(*) FROM words WHERE words MATCH ? AND {visible}", [expression, *values])

    def scores(self, expression: str, limit: int) -> dict[int, float]:
        """The best rows by BM25."""
        visible, values = self._visible()
        query = (
            f"SELECT rowid, {_BM25} AS score FROM words WHERE words MATCH ? AND {visible} "
            "ORDER BY score DESC, rowid DESC LIMIT ?"
        )
        return dict(self.index.database.execute(query, [expression, *values, limit]))

    def newest(self, expression: str, limit: int) -> list[int]:
        visible, values = self._visible()
        query = f"SELECT rowid FROM words WHERE words MATCH ? AND {visible} ORDER BY rowid DESC LIMIT ?"
        return [num for (num,) in self.index.database.execute(query, [expression, *values, limit])]

    def rarest(self, phrases: list[str]) -> list[str]:
        """As many as can be scored."""
        rare, rows = [], 0
        for text in sorted(phrases, key=self.frequency):
            rows += self.frequency(text)
            if rows > self._most_rows:
                break
            rare.append(text)
        return rare

    def by_term(
        self, expressions: list[str], required: str, nominees: list[int]
    ) -> tuple[list[dict[int, float]], bool]:
        """Each expression's score in the rows that are worth scoring, and whether those are all that match.

        Rare words nominate every row that has them. Common ones only add to the best of those, and to `nominees`.
        """
        present = sorted(filter(self._rows_with, expressions), key=self._rows_with)
        if required:
            nums = self.newest(required, self._most_rows)
            return [self._scores_of(expression, nums) for expression in present], len(nums) < self._most_rows
        within_limit = sum(rows <= self._most_rows for rows in accumulate(map(self._rows_with, present)))
        rare, common = present[:within_limit], present[within_limit:]
        scores = [self._scores_of(expression) for expression in rare]
        if not common:
            return scores, True
        totals: dict[int, float] = {}
        for found in scores:
            totals |= {num: score + totals.get(num, 0) for num, score in found.items()}
        nominated = sorted(totals, key=totals.__getitem__)[-_ROWS_OF_COMMON_WORDS:] + nominees
        # So do the rows that have most of the common words at once.
        together: list[int] = []
        for length in range(min(len(common), 5), 0, -1):
            together += self.newest(" AND ".join(common[:length]), _ROWS_OF_COMMON_WORDS)
            if len(together) + len(nominated) >= _ROWS_OF_COMMON_WORDS // 4:
                break
        return scores + [self._scores_of(expression, [*nominated, *together]) for expression in common], False

    def _scores_of(self, expression: str, nums: list[int] | None = None) -> dict[int, float]:
        """In every row that can be seen, or in these."""
        # The plus keeps SQLite from running the full-text query again for each row.
        where, values = self._visible() if nums is None else (f"+rowid IN {JSON_LIST}", [json.dumps(nums)])
        query = f"SELECT rowid, {_BM25} FROM words WHERE words MATCH ? AND {where}"
        return dict(self.index.database.execute(query, [expression, *values]))

    def _visible(self) -> Condition:
        """A condition on `words`. The usual scope hides few rows, and naming those is the quicker way."""
        if not self.scope.is_plain:
            where, values = self.scope.where()
            return f"EXISTS (SELECT 1 FROM rows WHERE num = words.rowid AND {where})", values
        hidden = (
            "SELECT num FROM rows WHERE retired > 0 "
            "UNION ALL SELECT num FROM rows WHERE layer != 'main' AND layer != ? "
            "UNION ALL SELECT num FROM rows INDEXED BY rows_by_id WHERE layer = 'main' "
            "AND id IN (SELECT id FROM rows WHERE layer != 'main' AND layer = ?)"
        )
        return f"+rowid NOT IN ({hidden})", [self.scope.branch or MAIN] * 2
