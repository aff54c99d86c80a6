"""Finding the entry that a line under Stale Entries means. In doubt, none."""

import re
from functools import cached_property

from agent_mem.errors import AmemError
from agent_mem.index.rows import PROSE, Row
from agent_mem.model.text.similarity import SOME_NUMBER, terms_of
from agent_mem.ops.review.reflect.pairs import live_rows
from agent_mem.ops.review.reflect.parse import StaleClaim, comparable
from agent_mem.workspace.lookup import rows_with_prefix
from agent_mem.workspace.workspace import Workspace

# Each look-up by text reads every entry.
_MOST_BY_TEXT = 200
_SHORTEST_FRAGMENT = 8
_LEADING_ID = re.compile(r"[\[(`*]*(?:id:? ?)?([a-z0-9]{4,40})\b[\])`*]*(,? and |, ?| ?$| ?[:\u2014\u2013(]| - | )")
# As amem prints one after an entry's text. After "by" or "see", it is the entry that is right.
_LABEL_ID = re.compile(r"(?<!by )(?<!see )(?<!with )(?:\[|\(|\bid: ?)([a-z0-9]{4,40})(?: \d|[\]),]| -->|$)")
_QUOTATION = re.compile('["\u201c]([^"\u201c\u201d]+)["\u201d]')
_BEFORE_REASON = re.compile(r" [\u2014\u2013-]+ | \(|[:;] | because ")
_TIME = re.compile(r"^(?:- )?\[\d{4}-[\d :-]+\] ")


class StaleFinder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._searches = 0

    def rows_for(self, claim: StaleClaim) -> list[Row]:
        """Raises AmemError with the reason if it names none for certain."""
        rows = self._by_leading_ids(claim.text) or self._by_text(claim) or self._by_label(claim.text)
        rows = rows or self._by_line(claim)
        if not rows:
            raise AmemError("no live entry has this id or text")
        return rows

    def _by_leading_ids(self, text: str) -> list[Row]:
        """Only at the start: an id in the reason is often that of the entry which replaces it."""
        rows: list[Row] = []
        at = 0
        while found := _LEADING_ID.match(text, at):
            word, at = found[1], found.end()
            # A plain word or number may happen to start an id.
            mixed = not word.isalpha() and not word.isdigit()
            named = self._with_prefix(word)
            whole = [row for row in named if row.entry.id == word and (mixed or len(word) >= 8 or found[2] != " ")]
            named = whole or (named if mixed or (len(word) >= 6 and found[2] != " ") else [])
            rows += _only(named)
            if not named or not found[2].startswith((",", " and")):
                break
        return rows

    def _with_prefix(self, prefix: str) -> list[Row]:
        rows = rows_with_prefix(self._workspace, prefix, self._workspace.branch)
        return [row for row in rows if row.entry.kind != PROSE]

    def _by_label(self, text: str) -> list[Row]:
        words = dict.fromkeys(_LABEL_ID.findall(text)[:10])
        return _only([row for word in words for row in self._with_prefix(word) if row.entry.id == word])

    @cached_property
    def _wordings(self) -> list[tuple[str, Row]]:
        return [(comparable(row.entry.wording), row) for row in live_rows(self._workspace)]

    def _in_file(self, claim: StaleClaim) -> list[tuple[str, Row]]:
        if not claim.path:
            return self._wordings
        paths = (claim.path, f"memory/{claim.path}")
        return [(wording, row) for wording, row in self._wordings if row.entry.home in paths or row.path in paths]

    def _by_text(self, claim: StaleClaim) -> list[Row]:
        self._searches += 1
        if self._searches > _MOST_BY_TEXT:
            raise AmemError(f"only {_MOST_BY_TEXT} entries can be named by their text; give its id")
        text, wordings = _TIME.sub("", claim.text), self._in_file(claim)
        quoted = _QUOTATION.match(text)
        cuts = [text[: cut.start()] for cut in _BEFORE_REASON.finditer(text)][:3]
        for fragment in filter(None, map(comparable, (text, *([quoted[1]] if quoted else reversed(cuts))))):
            holding = [(wording, row) for wording, row in wordings if fragment in wording]
            rows = [row for wording, row in holding if wording == fragment]
            if not rows and len(fragment.encode()) >= _SHORTEST_FRAGMENT:
                whole_words = re.compile(rf"(?<![a-z0-9]){re.escape(fragment)}(?![a-z0-9])")
                rows = [row for wording, row in holding if whole_words.search(wording)]
            if rows:
                at_line = [row for row in rows if row.line == claim.line]
                return _only(at_line or [row for row in rows if f"[{row.entry.id}" in text] or rows)
        return []

    def _by_line(self, claim: StaleClaim) -> list[Row]:
        """Lines shift, so what the claim says must have something to do with the entry there."""
        terms = terms_of(claim.text) - {SOME_NUMBER}
        rows = [row for _, row in self._in_file(claim) if row.line == claim.line]
        return _only([row for row in rows if not terms or terms & terms_of(row.entry.wording)])


def _only(rows: list[Row]) -> list[Row]:
    if len(rows) > 1:
        ids = ", ".join(row.entry.id for row in rows[:5]) + ", ..." * (len(rows) > 5)
        raise AmemError(f"it is ambiguous: {ids}")
    return rows
