"""Finds the entries that an item under Stale Entries refers to. An ambiguous item matches none."""

import re
from functools import cached_property

from agent_mem.errors import AmemError
from agent_mem.index.rows import PROSE, Row
from agent_mem.model.text.similarity import SOME_NUMBER, terms_of
from agent_mem.ops.review.reflect.pairs import live_rows
from agent_mem.ops.review.reflect.parse import StaleClaim, comparable
from agent_mem.workspace.lookup import rows_with_prefix
from agent_mem.workspace.workspace import Workspace

# Look-ups by text are limited, because each one reads every entry.
_MAX_TEXT_LOOKUPS = 200
_MIN_FRAGMENT_BYTES = 8
_LEADING_ID = re.compile(r"[\[(`*]*(?:id:? ?)?([a-z0-9]{4,40})\b[\])`*]*(,? and |, ?| ?$| ?[:\u2014\u2013(]| - | )")
# This matches an id in the form that amem prints after an entry's text. An id after "by", "see" or "with" is skipped,
# because it names the correct entry and not the stale one.
_LABEL_ID = re.compile(r"(?<!by )(?<!see )(?<!with )(?:\[|\(|\bid: ?)([a-z0-9]{4,40})(?: \d|[\]),]| -->|$)")
_QUOTATION = re.compile('["\u201c]([^"\u201c\u201d]+)["\u201d]')
_BEFORE_REASON = re.compile(r" [\u2014\u2013-]+ | \(|[:;] | because ")
_LEADING_TIME = re.compile(r"^(?:- )?\[\d{4}-[\d :-]+\] ")


class StaleFinder:
    """Matches items to entries by id, by quoted text, or by file and line."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._searches = 0

    def rows_for(self, claim: StaleClaim) -> list[Row]:
        """Returns the entries that the claim names. Raises AmemError if it names none, or is ambiguous."""
        rows = self._by_leading_ids(claim.text) or self._by_text(claim) or self._by_label(claim.text)
        rows = rows or self._by_line(claim)
        if not rows:
            raise AmemError("no live entry has this id or text")
        return rows

    def _by_leading_ids(self, text: str) -> list[Row]:
        """Returns the entries whose ids start the text.

        Ids later in the text are ignored, because they often name the entry that replaces the stale one.
        """
        rows: list[Row] = []
        at = 0
        while found := _LEADING_ID.match(text, at):
            word, separator, at = found[1], found[2], found.end()
            # An ordinary word or number may match an id by chance, so it needs enough length or punctuation after it.
            is_mixed = not word.isalpha() and not word.isdigit()
            may_be_whole_id = is_mixed or len(word) >= 8 or separator != " "
            may_be_prefix = is_mixed or (len(word) >= 6 and separator != " ")
            candidates = self._with_prefix(word)
            named = [row for row in candidates if may_be_whole_id and row.entry.id == word]
            if not named and may_be_prefix:
                named = candidates
            rows += _at_most_one(named)
            if not named or not separator.startswith((",", " and")):
                break
        return rows

    def _with_prefix(self, prefix: str) -> list[Row]:
        rows = rows_with_prefix(self._workspace, prefix, self._workspace.branch)
        return [row for row in rows if row.entry.kind != PROSE]

    def _by_label(self, text: str) -> list[Row]:
        """Returns the entry whose id appears as a label, such as `[ID]` or `id: ID`."""
        words = dict.fromkeys(_LABEL_ID.findall(text)[:10])
        return _at_most_one([row for word in words for row in self._with_prefix(word) if row.entry.id == word])

    @cached_property
    def _wordings(self) -> list[tuple[str, Row]]:
        return [(comparable(row.entry.wording), row) for row in live_rows(self._workspace)]

    def _in_file(self, claim: StaleClaim) -> list[tuple[str, Row]]:
        """Returns the live entries of the claim's file, or all if it names no file, each with its normalised text."""
        if not claim.path:
            return self._wordings
        paths = (claim.path, f"memory/{claim.path}")
        return [(wording, row) for wording, row in self._wordings if row.entry.home in paths or row.path in paths]

    def _by_text(self, claim: StaleClaim) -> list[Row]:
        """Returns the entry that the claim quotes.

        It tries the whole text first, then the part in quotation marks or else the part before the reason.
        """
        self._searches += 1
        if self._searches > _MAX_TEXT_LOOKUPS:
            raise AmemError(f"only {_MAX_TEXT_LOOKUPS} entries can be named by their text; give its id")
        text, wordings = _LEADING_TIME.sub("", claim.text), self._in_file(claim)
        quoted = _QUOTATION.match(text)
        before_reason = [text[: cut.start()] for cut in _BEFORE_REASON.finditer(text)][:3]
        fragments = [text, quoted[1]] if quoted else [text, *reversed(before_reason)]
        for fragment in filter(None, map(comparable, fragments)):
            containing = [(wording, row) for wording, row in wordings if fragment in wording]
            rows = [row for wording, row in containing if wording == fragment]
            if not rows and len(fragment.encode()) >= _MIN_FRAGMENT_BYTES:
                whole_words = re.compile(rf"(?<![a-z0-9]){re.escape(fragment)}(?![a-z0-9])")
                rows = [row for wording, row in containing if whole_words.search(wording)]
            if rows:
                at_line = [row for row in rows if row.line == claim.line]
                with_id = [row for row in rows if f"[{row.entry.id}" in text]
                return _at_most_one(at_line or with_id or rows)
        return []

    def _by_line(self, claim: StaleClaim) -> list[Row]:
        """Returns the entry at the claim's line. Lines shift, so a claim with any words must share one with it."""
        terms = terms_of(claim.text) - {SOME_NUMBER}
        rows = [row for _, row in self._in_file(claim) if row.line == claim.line]
        return _at_most_one([row for row in rows if not terms or terms & terms_of(row.entry.wording)])


def _at_most_one(rows: list[Row]) -> list[Row]:
    """Returns `rows`, or raises AmemError if there is more than one."""
    if len(rows) > 1:
        ids = ", ".join(row.entry.id for row in rows[:5])
        more = ", ..." if len(rows) > 5 else ""
        raise AmemError(f"it is ambiguous: {ids}{more}")
    return rows
