"""Runs full-text queries against the index, and scores the rows that match with BM25."""

import json
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from math import log
from typing import NamedTuple

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST
from agent_mem.index.scope import Condition, Scope
from agent_mem.index.sources import Sources
from agent_mem.model.locations import MAIN
from agent_mem.search.query import Keyword, any_of, phrase

_BM25 = "-bm25(words, 3.0, 1.0, 2.0)"
# Scoring costs about a microsecond a row, so one question may score at most this many rows.
_MAX_ROWS_SCORED = 1500
_ROWS_OF_COMMON_WORDS = 300
# Scoring a common word passes over all its rows. Words beyond this total are too common to be worth that.
_MAX_ROWS_PASSED = 150_000
# A word's rarity is reckoned as if the store had this many more rows, so that it means something in a tiny store too.
_ASSUMED_ROWS = 20

# These map a row's number to its score.
Scores = dict[int, float]


class Match(NamedTuple):
    """The rows that have one keyword."""

    keyword: Keyword
    # This is the keyword's weight times its rarity, in units of a word that one row has.
    worth: float
    # A row of average length that has the keyword once scores its `worth`.
    scores: Scores


def summed(by_keyword: Iterable[Scores]) -> Scores:
    totals: Scores = {}
    for scores in by_keyword:
        for num, score in scores.items():
            totals[num] = totals.get(num, 0) + score
    return totals


def best_first(scores: Scores) -> list[int]:
    """Returns the row numbers by falling score. Of equal rows, the one that was indexed last comes first."""
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)


class Matcher:
    """Finds and scores the rows of a scope, or all rows if the scope is None.

    An `expression` is a query in FTS5 syntax, and a `num` is a row's number.
    """

    def __init__(self, index: Index, scope: Scope | None, max_rows: int = _MAX_ROWS_SCORED) -> None:
        self.index = index
        self.scope = scope
        self._max_rows = max_rows
        self._frequencies: dict[str, int] = {}
        # A word's rarity is reckoned among these rows.
        self.corpus: Matcher | JointMatcher = self

    @cached_property
    def row_count(self) -> int:
        """The number of rows in any scope."""
        return self.index.number("SELECT sum(total) FROM tallies WHERE layer = '' AND mark = ''")

    @cached_property
    def _last_num(self) -> int:
        return self.index.number("SELECT max(num) FROM rows")

    def frequency(self, text: str) -> int:
        """Returns how many rows in any scope have this phrase. Past the scoring limit, that is an estimate."""
        return self._match_count(phrase(text))

    def _match_count(self, expression: str) -> int:
        if expression not in self._frequencies:
            query = "SELECT count(*), min(rowid), max(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)"
            count, first, last = self.index.database.execute(query, [expression, self._max_rows + 1]).fetchone()
            if count > self._max_rows:
                # The rest of the store is assumed to have the word as often as the part that was counted.
                count = min(count * (self._last_num - first) // (last - first), self.row_count)
            self._frequencies[expression] = count
        return self._frequencies[expression]

    def has_any(self, expression: str) -> bool:
        """Whether any row matches, in any scope."""
        return bool(self.index.number("SELECT EXISTS (SELECT 1 FROM words WHERE words MATCH ?)", [expression]))

    def total(self, expression: str) -> int:
        """Returns how many rows in the scope match."""
        visible, values = self._in_scope()
        return self.index.number(f"SELECT count(*) FROM words WHERE words MATCH ? AND {visible}", [expression, *values])

    def scores(self, expression: str, limit: int) -> Scores:
        """Returns the BM25 scores of the best `limit` rows."""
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

    def match(
        self, keywords: list[Keyword], required: str = "", extra_candidates: Iterable[int] = ()
    ) -> tuple[list[Match], bool]:
        """Returns a match for each keyword, and whether every matching row was scored.

        Every row with a rare word is a candidate. Common words are scored only in the best of those rows, and in
        `extra_candidates`. If `required` is given, the candidates are instead the newest rows that match it.
        """
        keywords = sorted(keywords, key=self._rows_with)
        if required:
            nums = self.newest(required, self._max_rows)
            return [self._match(keyword, nums) for keyword in keywords], len(nums) < self._max_rows
        running_totals = list(accumulate(map(self._rows_with, keywords)))
        rare_count = sum(rows <= self._max_rows for rows in running_totals)
        matches = [self._match(keyword, None) for keyword in keywords[:rare_count]]
        if common := keywords[rare_count:]:
            nums = best_first(summed(match.scores for match in matches))[:_ROWS_OF_COMMON_WORDS]
            nums += extra_candidates
            nums += self._having_several(common, _ROWS_OF_COMMON_WORDS // 4 - len(nums))
            for keyword, rows in zip(common, running_totals[rare_count:], strict=True):
                is_affordable = rows <= _MAX_ROWS_PASSED or keyword is common[0]
                matches.append(self._match(keyword, nums if is_affordable else []))
        return matches, not common

    def _having_several(self, common: list[Keyword], wanted: int) -> list[int]:
        """Returns rows that have the first few of these keywords at once. It asks for fewer until it has `wanted`."""
        found: list[int] = []
        for length in range(min(len(common), 5), 0, -1):
            every = " AND ".join(any_of(keyword.spellings) for keyword in common[:length])
            found += self.newest(every, _ROWS_OF_COMMON_WORDS)
            if len(found) >= wanted:
                break
        return found

    def _rows_with(self, keyword: Keyword) -> int:
        return min(sum(map(self.frequency, keyword.spellings)), self.row_count)

    def _rarity(self, rows: int) -> float:
        """Returns the inverse document frequency of a word in this many rows. An unknown word counts as in one."""
        return log((self.corpus.row_count + _ASSUMED_ROWS + 1) / (max(rows, 1) + 0.5))

    def _match(self, keyword: Keyword, nums: list[int] | None) -> Match:
        """Scores the keyword in the rows `nums`, or in the whole scope if that is None."""
        # A name such as `getUser` is indexed both ways, so its spellings have the same rows and must not be added up.
        rarity = self._rarity(max(map(self.corpus.frequency, keyword.spellings)))
        worth = keyword.weight * rarity / self._rarity(1)
        scores: Scores = {}
        for spelling in filter(self.frequency, keyword.spellings if nums != [] else ()):
            found = self._scores_of(spelling, nums, worth / self._rarity_in_fts5(spelling))
            scores = found | {num: max(score, found.get(num, 0)) for num, score in scores.items()}
        return Match(keyword, worth, scores)

    def _rarity_in_fts5(self, spelling: str) -> float:
        """Returns the rarity that FTS5 puts in a score. It is nearly 0 for a word in half of the rows, however few."""
        rows = self.frequency(spelling)
        rarity = log((self.row_count - rows + 0.5) / (rows + 0.5))
        # Dividing by a low estimate would blow the score up.
        return max(rarity, 1e-6 if rows <= self._max_rows else 1)

    def _scores_of(self, spelling: str, nums: list[int] | None, factor: float) -> Scores:
        # The plus keeps SQLite from running the full-text query again for each row.
        where, values = self._in_scope() if nums is None else (f"+rowid IN {JSON_LIST}", [json.dumps(nums)])
        query = f"SELECT rowid, {_BM25} * ? FROM words WHERE words MATCH ? AND {where}"
        return dict(self.index.database.execute(query, [factor, phrase(spelling), *values]))

    def _in_scope(self) -> Condition:
        """Returns the SQL condition that limits the table `words` to the scope."""
        if self.scope is None:
            return "TRUE", []
        if not self.scope.is_plain:
            where, values = self.scope.where()
            return f"EXISTS (SELECT 1 FROM rows WHERE num = words.rowid AND {where})", values
        # The default scope hides few rows, so it is quicker to list those than to check every match.
        hidden = (
            "SELECT num FROM rows WHERE retired > 0 "
            "UNION ALL SELECT num FROM rows WHERE valid_until > 0 AND valid_until <= ? "
            "UNION ALL SELECT num FROM rows WHERE layer != 'main' AND layer != ? "
            "UNION ALL SELECT num FROM rows INDEXED BY rows_by_id WHERE layer = 'main' "
            "AND id IN (SELECT id FROM rows WHERE layer != 'main' AND layer = ?)"
        )
        values = [self.scope.unexpired_at or 0, *[self.scope.branch or MAIN] * 2]
        for column, withheld in (("id", self.scope.withheld_ids), ("path", self.scope.withheld_paths)):
            if withheld:
                hidden += f" UNION ALL SELECT num FROM rows WHERE {column} IN {JSON_LIST}"
                values.append(json.dumps(withheld))
        return f"+rowid NOT IN ({hidden})", values


class JointMatcher:
    """Matches in several sources as if they were one index, so that their scores can be compared."""

    def __init__(self, sources: Sources, *, in_scope: bool = True) -> None:
        self.sources = sources
        self.parts = {shift: Matcher(index, scope if in_scope else None) for shift, index, scope in sources}
        self.row_count = sum(part.row_count for part in self.parts.values())
        for part in self.parts.values():
            part.corpus = self

    def frequency(self, text: str) -> int:
        return sum(part.frequency(text) for part in self.parts.values())

    def has_any(self, expression: str) -> bool:
        return any(part.has_any(expression) for part in self.parts.values())

    def total(self, expression: str) -> int:
        return sum(part.total(expression) for part in self.parts.values())

    def newest(self, expression: str, limit: int) -> list[int]:
        """Returns up to `limit` rows of each source."""
        return [num + shift for shift, part in self.parts.items() for num in part.newest(expression, limit)]

    def match(
        self, keywords: list[Keyword], required: str = "", extra_candidates: Iterable[int] = ()
    ) -> tuple[list[Match], bool]:
        extra = {shift: own for shift, _, _, own in self.sources.split(extra_candidates)}
        results = {shift: part.match(keywords, required, extra.get(shift, ())) for shift, part in self.parts.items()}
        matches, is_complete = results.pop(0)
        for shift, (others, has_all) in results.items():
            scores = {other.keyword: other.scores for other in others}
            for match in matches:
                match.scores.update({num + shift: score for num, score in scores[match.keyword].items()})
            is_complete = is_complete and has_all
        return matches, is_complete
