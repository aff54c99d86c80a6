"""Decides which entries are relevant enough to show unasked.

BM25 scores cannot be compared across stores, so this uses coverage: the share of a sentence's significant words that
one entry has.
"""

import json
from collections.abc import Collection
from itertools import pairwise
from math import log

from agent_mem.index.index import Index
from agent_mem.index.rows import JSON_LIST, Row
from agent_mem.index.scope import Scope
from agent_mem.index.tokens import fold
from agent_mem.index.tokens import words as words_in
from agent_mem.model.text.stop_words import STOP_WORDS
from agent_mem.search.query import phrase, terms_of

# A word in more rows than this adds no candidates, and is only looked up in the candidates of other words.
_RARE = 150
_CANDIDATES = 20
_MOST_SENTENCES, _MOST_WORDS = 120, 400
_COVER = 0.5
# An error with this many words of a problem matches it, however long that is.
_ENOUGH_STEMS = 5
# These distances are in words, and are allowed once for each matched word after the first.
_OPENING, _NEAR = 25, 4
# These words appear in any request or any failure report, so they are ignored.
_SMALL_TALK = frozenset(
    """anyway fix go going good great help hey hi know let like look make need now ok okay quick really remind see
    sure tell thank thanks thing things think try use want way well yes""".split()  # noqa: SIM905
)
_ANY_FAILURE = frozenset("code command error errors exit failed fails failure line output".split())  # noqa: SIM905


class _Words:
    """Caches the weight of each word, and the rows that have it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._last = index.number("SELECT max(num) FROM rows")
        # This has all the rows of a rare word, but only the rows found so far of a common one.
        self.rows: dict[str, set[int]] = {}
        self.weights: dict[str, float] = {}

    def look_up(self, word: str) -> None:
        if word not in self.rows:
            query = "SELECT group_concat(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)"
            found = self._index.database.execute(query, [phrase(word), _RARE + 1]).fetchone()[0]
            nums = json.loads(f"[{found or ''}]")
            # A common word's frequency is estimated from how early its first rows come.
            frequency = len(nums) if len(nums) <= _RARE else _RARE * self._last / nums[-1]
            self.rows[word] = set(nums)
            self.weights[word] = log(1 + (self._last + 20) / (frequency + 1))

    def weight(self, words: list[str]) -> float:
        return sum(map(self.weights.__getitem__, words))

    def is_unusual(self, word: str) -> bool:
        return len(self.rows[word]) <= 2 + self._last // 1000

    def is_rare(self, word: str) -> bool:
        return len(self.rows[word]) <= _RARE

    def among(self, word: str, nums: Collection[int]) -> set[int]:
        """Returns the rows of `nums` that have the word. Each row that is not cached costs a seek in the index."""
        found = self.rows[word].intersection(nums)
        if not self.is_rare(word) and (unknown := [num for num in nums if num not in found]):
            query = f"SELECT rowid FROM words WHERE words MATCH ? AND rowid IN {JSON_LIST}"
            found.update(num for (num,) in self._index.database.execute(query, [phrase(word), json.dumps(unknown)]))
        return found

    def with_all(self, words: list[str]) -> list[int]:
        """Returns the newest rows that have all of these common words."""
        query = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?"
        nums = [num for (num,) in self._index.database.execute(query, [" AND ".join(map(phrase, words)), _CANDIDATES])]
        for word in words:
            self.rows[word].update(nums)
        return nums


def _sentences(text: str) -> list[str]:
    """Splits a prompt into sentences, with questions first and then those nearest to either end."""
    text = text if len(text) < 200_000 else f"{text[:100_000]}\n{text[-100_000:]}"
    for end in (". ", "? ", "! ", "; ", ": ", "。", "？"):
        text = text.replace(end, end + "\n")
    lines = list(dict.fromkeys(filter(None, map(str.strip, text.split("\n")))))
    order = sorted(
        range(len(lines)), key=lambda at: (not lines[at].endswith(("?", "？")), min(at, len(lines) - 1 - at))
    )
    return [lines[at][:1000] for at in order[:_MOST_SENTENCES]]


def _significant_words(sentence: str, ignored: frozenset[str]) -> list[str]:
    terms = terms_of(sentence)
    found = (word for term in terms for word in (term.parts if term.is_unspaced and term.parts else term.whole[:1]))
    return [word for word in dict.fromkeys(found) if word not in ignored and not STOP_WORDS.issuperset(word.split())]


def _covers(words: _Words, sentence: list[str], share: float, fewest: int) -> dict[int, list[str]]:
    """Returns the rows with this share of a sentence's weight in `fewest` words or more, and those words."""
    for word in sentence:
        words.look_up(word)
    weights = words.weights
    needed = share * words.weight(sentence)
    common = sorted((word for word in sentence if not words.is_rare(word)), key=weights.__getitem__, reverse=True)
    spare = words.weight(common)
    held: dict[int, float] = {}
    for word in filter(words.is_rare, sentence):
        for num in words.rows[word]:
            held[num] = held.get(num, 0) + weights[word]
    nums = sorted((num for num in held if held[num] + spare >= needed), key=lambda num: (-held[num], -num))[
        :_CANDIDATES
    ]
    if spare >= needed and len(common) >= fewest:
        nums += words.with_all(common[:4])
    # The weight that each row may still turn out to lack. The heaviest words rule out the most rows, so they go first.
    slack = dict.fromkeys(nums, words.weight(sentence) - needed + 1e-9)
    having: dict[str, set[int]] = {}
    for word in sorted(sentence, key=weights.__getitem__, reverse=True):
        having[word] = words.among(word, slack)
        slack = {num: left if num in having[word] else left - weights[word] for num, left in slack.items()}
        slack = {num: left for num, left in slack.items() if left >= 0}
    matched = {num: [word for word in sentence if num in having[word]] for num in slack}
    return {num: found for num, found in matched.items() if words.weight(found) >= needed and len(found) >= fewest}


def _is_no_accident(words: _Words, found: list[str], asked: list[str], row: Row) -> bool:
    """Whether a match is more than chance. Any long entry has a few ordinary words, so their positions matter."""
    unusual = list(map(words.is_unusual, found))
    if len(found) > 3 or all(unusual):
        return True
    text = words_in(fold(" ".join((*row.entry.tags, row.entry.wording))[:4000]).casefold())
    stems, gaps = [word.split()[0][:4] for word in found], len(found) - 1
    places = [[at for at, word in enumerate(text) if word.startswith(stem)] for stem in stems]
    opens = all(is_rare or (own and own[0] < _OPENING * gaps) for is_rare, own in zip(unusual, places, strict=True))
    starts = (at for own in places for at in own)
    together = any(all(any(0 <= at - start <= _NEAR * gaps for at in own) for own in places) for start in starts)
    is_all_asked = len(found) == len(asked)
    if len(found) == 3:
        return together or (opens and is_all_asked)
    return opens or together if any(unusual) else opens and (together or is_all_asked)


def _best(index: Index, scope: Scope, scores: dict[int, float], most: int) -> list[Row]:
    if not scores:
        return []
    where, values = scope.where(f"num IN {JSON_LIST}", json.dumps(list(scores)))
    rows = [row for row in index.rows(f"WHERE {where}", values) if row.entry.source != "hooks"]
    return sorted(rows, key=lambda row: (-scores[row.num], row.entry.state != "live", -row.entry.created))[:most]


def relevant_to_prompt(index: Index, scope: Scope, prompt: str, most: int) -> list[Row]:
    """Returns the rows relevant to a prompt. Each sentence is tried alone, so a long prompt cannot hide a question."""
    words = _Words(index)
    sentences = [
        (text, found) for text in _sentences(prompt) if len(found := _significant_words(text, _SMALL_TALK)) > 1
    ]
    # For each row: the words that it has, and the sentence that they come from.
    matched: dict[int, tuple[list[str], list[str]]] = {}
    for text, sentence in sentences:
        if len(words.rows) > _MOST_WORDS:
            break
        # Among many sentences, some always match by chance.
        bar = (_COVER, 2) if len(sentences) <= 3 or text.endswith(("?", "？")) else (_COVER + 0.1, 3)
        for num, found in _covers(words, sentence, *bar).items():
            if num not in matched or words.weight(found) > words.weight(matched[num][0]):
                matched[num] = found, sentence
    rows = _best(index, scope, {num: words.weight(found) for num, (found, _) in matched.items()}, _CANDIDATES)
    return [row for row in rows if _is_no_accident(words, *matched[row.num], row)][:most]


def matching_error(index: Index, scope: Scope, command: str, output: str, most: int) -> list[Row]:
    """Returns the lessons that match an error. Errors are long, so coverage is measured on the lesson's problem."""
    lines = [line[:300] for line in dict.fromkeys(f"{output[:3000]}\n{output[-5000:]}".split("\n"))]
    lines.sort(key=lambda line: not any(sign in line.lower() for sign in ("err", "fail", "fatal", "exception")))
    error_words = _pieces("\n".join((command[:200], *lines)))[:150]
    if not error_words:
        return []
    words = _Words(index)
    held: dict[int, float] = {}
    for word in error_words[:40]:
        words.look_up(word)
    rare = list(filter(words.is_rare, error_words[:40]))
    for word in rare:
        held |= {num: held.get(num, 0) + words.weights[word] for num in words.rows[word]}
    # A lesson made of common words only is found by the pairs in which the error has them.
    pairs = [pair for pair in pairwise(error_words[:20]) if not any(map(words.is_rare, pair))]
    held |= {num: held.get(num, 0) + words.weight(list(pair)) for pair in pairs for num in words.with_all(list(pair))}
    where, values = scope.where(f"num IN {JSON_LIST}", json.dumps(list(held)))
    lessons = [num for (num,) in index.database.execute(f"SELECT num FROM rows WHERE {where}", values)]
    nums = sorted(lessons, key=held.__getitem__)[-_CANDIDATES:]
    stems, scores = {word[:5] for word in error_words}, {}
    for row in _best(index, scope, dict.fromkeys(nums, 0.0), _CANDIDATES):
        text = row.entry.problem or row.entry.text.partition("\n")[0]
        if _may_be_covered(text, stems):
            problem = {word[:5] for word in _pieces(text)}
            shared = len(problem & stems)
            if shared >= min(2, len(problem)) > 0 and shared >= min(_COVER * len(problem), _ENOUGH_STEMS):
                scores[row.num] = shared**2 / len(problem)
    return _best(index, scope, scores, most)


def _may_be_covered(text: str, stems: set[str]) -> bool:
    """Whether a lesson could match, going by its plain words. This is far quicker than splitting it into terms."""
    plain = {word for word in text.split() if word.isascii() and word.isalpha() and word.islower()}
    own, lowered = {word[:5] for word in plain - STOP_WORDS - _ANY_FAILURE}, fold(text).lower()
    return sum(1 for stem in stems if stem.partition(" ")[0] in lowered) >= min(_COVER * len(own), _ENOUGH_STEMS)


def _pieces(text: str) -> list[str]:
    found = (piece for term in terms_of(text, 400) for piece in term.parts or term.whole[:1])
    return [word for word in dict.fromkeys(found) if word not in _ANY_FAILURE and word not in STOP_WORDS]
