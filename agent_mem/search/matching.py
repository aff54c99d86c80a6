"""Runs full-text queries against the index, within a scope."""

import json
from itertools import accumulate

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST
from agent_mem.index.scope import Condition, Scope
from agent_mem.model.locations import MAIN
from agent_mem.search.query import phrase

_BM25 = "-bm25(words, 3.0, 1.0, 2.0)"
# Scoring costs about a microsecond a row, so one question may score at most this many rows.
_MAX_ROWS_SCORED = 1500
_ROWS_OF_COMMON_WORDS = 300


class Matcher:
    """Finds and scores rows. An `expression` is a query in FTS5 syntax, and a `num` is a row's number."""

    def __init__(self, index: Index, scope: Scope, max_rows: int = _MAX_ROWS_SCORED) -> None:
        self.index = index
        self.scope = scope
        self._max_rows = max_rows
        self._frequencies: dict[str, int] = {}

    def frequency(self, text: str) -> int:
        """Returns how many rows in any scope have this phrase. It stops counting just past the scoring limit."""
        return self._match_count(phrase(text))

    def _match_count(self, expression: str) -> int:
        if expression not in self._frequencies:
            query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
            self._frequencies[expression] = self.index.number(query, [expression, self._max_rows + 1])
        return self._frequencies[expression]

    def has_any(self, expression: str) -> bool:
        """Whether any row matches, in any scope."""
        return bool(self.index.number("SELECT EXISTS (SELECT 1 FROM words WHERE words MATCH ?)", [expression]))

    def total(self, expression: str) -> int:
        """Returns how many rows in the scope match."""
        visible, values = self._in_scope()
        return self.index.number(f"SELECT count(*) FROM words WHERE words MATCH ? AND {visible}", [expression, *values])

    def scores(self, expression: str, limit: int) -> dict[int, float]:
        """Returns the BM25 scores of the best `limit` rows, by row number."""
        visible, values = self._in_scope()
        query = (
            f"SELECT rowid, {_BM25} AS score FROM words WHERE words MATCH ? AND {visible} "
            "ORDER BY score DESC, rowid DESC LIMIT ?"
        )
        return dict(self.index.database.execute(query, [expression, *values, limit]))

    def newest(self, expression: str, limit: int) -> list[int]:
        """Returns the numbers of the matching rows that were indexed last."""
        visible, values = self._in_scope()
        query = f"SELECT rowid FROM words WHERE words MATCH ? AND {visible} ORDER BY rowid DESC LIMIT ?"
        return [num for (num,) in self.index.database.execute(query, [expression, *values, limit])]

    def rarest(self, phrases: list[str]) -> list[str]:
        """Returns the rarest phrases, as many as fit within the scoring limit together."""
        rare, rows = [], 0
        for text in sorted(phrases, key=self.frequency):
            rows += self.frequency(text)
            if rows > self._max_rows:
                break
            rare.append(text)
        return rare

    def by_term(
        self, expressions: list[str], required: str, extra_candidates: list[int]
    ) -> tuple[list[dict[int, float]], bool]:
        """Returns the scores of each expression by row, and whether every matching row was scored.

        Every row with a rare word is a candidate. Common words are scored only in the best of those rows, and in
        `extra_candidates`. If `required` is given, the candidates are instead the newest rows that match it.
        """
        present = sorted(filter(self._match_count, expressions), key=self._match_count)
        if required:
            nums = self.newest(required, self._max_rows)
            return [self._scores_of(expression, nums) for expression in present], len(nums) < self._max_rows
        running_totals = accumulate(map(self._match_count, present))
        within_limit = len([rows for rows in running_totals if rows <= self._max_rows])
        rare, common = present[:within_limit], present[within_limit:]
        scores = [self._scores_of(expression) for expression in rare]
        if not common:
            return scores, True
        totals: dict[int, float] = {}
        for found in scores:
            totals |= {num: score + totals.get(num, 0) for num, score in found.items()}
        candidates = sorted(totals, key=totals.__getitem__)[-_ROWS_OF_COMMON_WORDS:] + extra_candidates
        # Rows that have several of the common words at once are candidates too.
        together: list[int] = []
        for length in range(min(len(common), 5), 0, -1):
            together += self.newest(" AND ".join(common[:length]), _ROWS_OF_COMMON_WORDS)
            if len(together) + len(candidates) >= _ROWS_OF_COMMON_WORDS // 4:
                break
        return scores + [self._scores_of(expression, [*candidates, *together]) for expression in common], False

    def _scores_of(self, expression: str, nums: list[int] | None = None) -> dict[int, float]:
        """Returns the expression's scores in the rows `nums`, or in the whole scope if that is None."""
        # The plus keeps SQLite from running the full-text query again for each row.
        where, values = self._in_scope() if nums is None else (f"+rowid IN {JSON_LIST}", [json.dumps(nums)])
        query = f"SELECT rowid, {_BM25} FROM words WHERE words MATCH ? AND {where}"
        return dict(self.index.database.execute(query, [expression, *values]))

    def _in_scope(self) -> Condition:
        """Returns the SQL condition that limits the table `words` to the scope."""
        if not self.scope.is_plain:
            where, values = self.scope.where()
            return f"EXISTS (SELECT 1 FROM rows WHERE num = words.rowid AND {where})", values
        # The default scope hides few rows, so it is quicker to list those than to check every match.
        hidden = (
            "SELECT num FROM rows WHERE retired > 0 "
            "UNION ALL SELECT num FROM rows WHERE layer != 'main' AND layer != ? "
            "UNION ALL SELECT num FROM rows INDEXED BY rows_by_id WHERE layer = 'main' "
            "AND id IN (SELECT id FROM rows WHERE layer != 'main' AND layer = ?)"
        )
        return f"+rowid NOT IN ({hidden})", [self.scope.branch or MAIN] * 2
