"""Asking the full-text index, within a scope."""

from agent_mem.model.places import MAIN
from agent_mem.search.index import Index
from agent_mem.search.query import any_of, phrase
from agent_mem.search.scope import Condition, Scope

_BM25 = "-bm25(words, 3.0, 1.0, 2.0)"
# Scoring costs about a microsecond a row, so this many rows are all that one question may score.
_ROWS_SCORED = 3000


class Matcher:
    def __init__(self, index: Index, scope: Scope, most_rows: int = _ROWS_SCORED) -> None:
        self.index = index
        self.scope = scope
        self._most_rows = most_rows
        self._frequencies: dict[str, int] = {}

    def frequency(self, text: str) -> int:
        """How many rows have this phrase, in any scope. Past the scoring limit it stops counting."""
        if text not in self._frequencies:
            query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
            self._frequencies[text] = self.index.number(query, [phrase(text), self._most_rows + 1])
        return self._frequencies[text]

    def total(self, expression: str) -> int:
        visible, values = self._visible()
        return self.index.number(f"SELECT count(*) FROM words WHERE words MATCH ? AND {visible}", [expression, *values])

    def scores(self, expression: str, limit: int, among: Condition = ("1", [])) -> dict[int, float]:
        """The best rows by BM25."""
        visible, values = self._visible()
        query = (
            f"SELECT rowid, {_BM25} AS score FROM words WHERE words MATCH ? AND {among[0]} AND {visible} "
            "ORDER BY score DESC, rowid DESC LIMIT ?"
        )
        return dict(self.index.database.execute(query, [expression, *among[1], *values, limit]))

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

    def best(self, phrases: list[str], limit: int) -> dict[int, float]:
        """The best rows that have any of the phrases. Common ones add to a score, but nominate no row."""
        present = sorted(filter(self.frequency, phrases), key=self.frequency)
        if not present:
            return {}
        rare = self.rarest(present)
        if len(rare) < len(present):
            nominated = "+rowid IN (SELECT rowid FROM words WHERE words MATCH ?)"
            found = self.scores(any_of(present), limit, (nominated, [any_of(rare or present[:1])]))
            if len(found) >= limit:
                return found
        return self.scores(any_of(present), limit)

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
