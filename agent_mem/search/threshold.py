"""Decides which of the ranking's results match well enough to be sent unasked.

A score grows with the length of the question, so it cannot be held against a fixed number. A row's *strength* can: it
is the row's score divided by the square root of what all the question's words are worth.
"""

import json
from math import inf, sqrt

from agent_mem.index.rows import JSON_LIST, Row
from agent_mem.index.sources import Sources
from agent_mem.index.tokens import fold
from agent_mem.model.text.stop_words import STOP_WORDS
from agent_mem.search.matching import JointMatcher, Match, Matcher, Scores, best_first, summed
from agent_mem.search.query import Keyword, any_of, keywords_of, terms_of

# The best row needs this strength for the whole prompt, or for a question in it.
_THRESHOLD = 1.07
# Among many sentences some match by chance, so one that is no question needs this multiple of the threshold.
_STATEMENT_FACTOR = 1.65
# Once the best row has passed, others need only this share of the threshold, and this share of its strength.
_FOLLOWER_SHARE, _SHARE_OF_BEST = 0.85, 0.55
# A store with fewer rows has fewer chance matches, so its threshold is lower.
_SMALL_STORE, _SMALL_STORE_POWER = 200, 0.08
# A row with this share of the whole prompt's worth passes, however common the words are. That does not hold for one
# sentence among many, since a short one is often matched whole by chance.
_NEARLY_ALL = 0.9
_MIN_TELLING_WORDS = 2
_MAX_SENTENCES, _MAX_KEYWORDS, _MAX_CANDIDATES = 120, 120, 20
# These words say nothing about a prompt's subject, so they are ignored.
_SMALL_TALK = frozenset(
    """anyway fix go going good great help hey hi know let like look looks make need now ok okay quick really remind
    see sure tell thank thanks thing things think try use want way well yes""".split()  # noqa: SIM905
)
# These words count towards a score, but nearly any request to a coding agent could have them, so they are not telling.
_ANY_REQUEST = frozenset(
    """add adds bug bugs change changes check code commit create diff error errors fail fails failed failing file files
    implement new remove review run show test tests update work works write""".split()  # noqa: SIM905
)
_ANY_FAILURE = frozenset("code command error errors exit failed fails failure line output".split())  # noqa: SIM905
# An error matches a lesson if it has this share of the words of the lesson's problem, or this many of them.
_SHARE_OF_PROBLEM, _ENOUGH_WORDS = 0.5, 5
_MAX_ERROR_WORDS, _MAX_ERROR_KEYWORDS = 150, 40


def relevant_to_prompt(sources: Sources, prompt: str, most: int) -> list[Row]:
    """Returns the rows that pass the threshold, in the order in which a search would rank them."""
    sentences = _sentences(prompt)
    keywords = list(dict.fromkeys(keyword for own in sentences.values() for keyword in own))
    if sum(map(_is_telling, keywords)) < _MIN_TELLING_WORDS:
        return []
    # Few rows pass, so it is quicker to check their scope afterwards than that of every match.
    matcher = JointMatcher(sources, in_scope=False)
    matches = _without_repeats(matcher.match(keywords)[0])
    threshold = _THRESHOLD * min(1, max(matcher.row_count, 10) / _SMALL_STORE) ** _SMALL_STORE_POWER
    strengths = _strengths(matches, threshold, _NEARLY_ALL)
    for sentence, own in sentences.items() if len(sentences) > 1 else ():
        needed = threshold if _is_question(sentence) else threshold * _STATEMENT_FACTOR
        found = _strengths([match for match in matches if match.keyword in own], needed)
        strengths |= {num: max(strength, strengths.get(num, 0)) for num, strength in found.items()}
    rows = _sendable(sources, best_first(strengths))
    best = max((strengths[num] for num in rows), default=0)
    if best < 1:
        return []
    nums = [num for num in rows if strengths[num] >= _SHARE_OF_BEST * best]
    if len(nums) > 1:
        from agent_mem.search.signals import in_order

        nums = in_order(sources, {num: strengths[num] for num in nums}, prompt[:1000])
    return [rows[num] for num in nums[:most]]


def _sentences(prompt: str) -> dict[str, list[Keyword]]:
    """Returns the keywords of each sentence. If there are too many, questions and the two ends of the prompt stay."""
    text = prompt if len(prompt) < 200_000 else f"{prompt[:100_000]}\n{prompt[-100_000:]}"
    for end in (". ", "? ", "! ", "; ", ": ", "。", "？"):
        text = text.replace(end, end + "\n")
    lines = list(dict.fromkeys(filter(None, map(str.strip, text.split("\n")))))
    order = sorted(range(len(lines)), key=lambda at: (not _is_question(lines[at]), min(at, len(lines) - 1 - at)))
    sentences: dict[str, list[Keyword]] = {}
    seen: set[Keyword] = set()
    for at in order[:_MAX_SENTENCES]:
        terms = terms_of(lines[at][:2000], _MAX_KEYWORDS, needs_one=False)
        sentences[lines[at]] = [keyword for keyword in keywords_of(terms) if keyword.word not in _SMALL_TALK]
        seen.update(sentences[lines[at]])
        if len(seen) >= _MAX_KEYWORDS:
            break
    return sentences


def _is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def _is_telling(keyword: Keyword) -> bool:
    return keyword.word not in _ANY_REQUEST and not keyword.has_parts


def _without_repeats(matches: list[Match]) -> list[Match]:
    """Empties a match that repeats another, as "deploys" does "deploy", so that one word is not counted twice."""
    seen, distinct = set(), []
    for match in matches:
        key = (match.keyword.word[:3], *match.scores)
        is_repeat = match.scores and not match.keyword.has_parts and key in seen
        distinct.append(match._replace(worth=0, scores={}) if is_repeat else match)
        if not match.keyword.has_parts:
            seen.add(key)
    return distinct


def _strengths(matches: list[Match], threshold: float, enough_share: float = inf) -> Scores:
    """Returns the strength of each row that could be sent, as a multiple of `threshold`.

    A row with `enough_share` of the words' worth has a strength of at least 1.
    """
    worth = sum(match.worth for match in matches)
    scale = min(sqrt(worth) * threshold, worth * enough_share) if worth else 1
    telling = [match.scores for match in matches if _is_telling(match.keyword)]
    return {
        num: score / scale
        for num, score in summed(match.scores for match in matches).items()
        if score >= _FOLLOWER_SHARE * scale and sum(num in scores for scores in telling) >= _MIN_TELLING_WORDS
    }


def _sendable(sources: Sources, nums: list[int]) -> dict[int, Row]:
    """Returns the first of these rows that are in the scope. A summary that a hook wrote teaches nothing."""
    visible = set()
    for shift, index, scope, own in sources.split(nums):
        where, values = scope.where(f"num IN {JSON_LIST} AND NOT is_automatic", json.dumps(own))
        visible |= {num + shift for (num,) in index.database.execute(f"SELECT num FROM rows WHERE {where}", values)}
    return sources.rows([num for num in nums if num in visible][:_MAX_CANDIDATES])


def matching_error(sources: Sources, command: str, output: str, most: int) -> list[Row]:
    """Returns the lessons that match an error. Most of an error is noise, so the threshold is on the lesson's side."""
    lines = [line[:300] for line in dict.fromkeys(f"{output[:3000]}\n{output[-5000:]}".split("\n"))]
    lines.sort(key=lambda line: not any(sign in line.lower() for sign in ("err", "fail", "fatal", "exception")))
    keywords = _words_of_error("\n".join((command[:200], *lines)))[:_MAX_ERROR_WORDS]
    rows: dict[int, Row] = {}
    for shift, index, scope in sources:
        candidates = _having_rare_words(Matcher(index, scope), keywords[:_MAX_ERROR_KEYWORDS])
        rows |= _sendable(sources, [num + shift for num in candidates])
    stems = {keyword.word[:5] for keyword in keywords}
    coverage = {
        num: _coverage(row.entry.problem or row.entry.text.partition("\n")[0], stems) for num, row in rows.items()
    }
    return [rows[num] for num in best_first(coverage) if coverage[num]][:most]


def _having_rare_words(matcher: Matcher, keywords: list[Keyword]) -> Scores:
    """An error is known by its rare words. Scoring the common ones would take most of the hook's time."""
    known = list(filter(matcher.frequency, (keyword.word for keyword in keywords)))
    if not known:
        return {}
    return matcher.scores(any_of(matcher.rarest(known) or [min(known, key=matcher.frequency)]), _MAX_CANDIDATES)


def _coverage(problem: str, stems: set[str]) -> float:
    """Scores how well an error with these stems covers a lesson's problem. It returns 0 below the threshold."""
    lowered = fold(problem).lower()
    # Most candidates fail this test, which is far quicker than splitting them into words.
    plain_words = {word[:5] for word in set(problem.split()[:100]) - STOP_WORDS - _ANY_FAILURE if _is_plain(word)}
    most_shared = sum(stem.partition(" ")[0] in lowered for stem in stems)
    if most_shared < max(1, min(_SHARE_OF_PROBLEM * len(plain_words), _ENOUGH_WORDS)):
        return 0
    own = {keyword.word[:5] for keyword in _words_of_error(problem)}
    shared = len(own & stems)
    is_covered = shared >= min(2, len(own)) > 0 and shared >= min(_SHARE_OF_PROBLEM * len(own), _ENOUGH_WORDS)
    return shared**2 / len(own) if is_covered else 0


def _is_plain(word: str) -> bool:
    return word.isascii() and word.isalpha() and word.islower()


def _words_of_error(text: str) -> list[Keyword]:
    keywords = keywords_of(terms_of(text, 400, needs_one=False))
    return [keyword for keyword in keywords if not keyword.has_parts and keyword.word not in _ANY_FAILURE]
