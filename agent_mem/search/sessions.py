"""Raises the notes that were saved in the same session as a good match, if they are about the same thing."""

from math import sqrt
from typing import NamedTuple

from agent_mem.index.rows import JSON_LIST
from agent_mem.index.sources import Sources
from agent_mem.model.text.stop_words import STOP_WORDS
from agent_mem.model.times import MINUTE
from agent_mem.search.matching import Scores, best_first

# This many of the best matches raise the other notes of their session.
_LEADERS = 5
# A note gains this share of the distance to the leader's score. It gains far less if it has other words, because one
# session often has several subjects.
_RELATED_SHARE, _UNRELATED_SHARE = 0.5, 0.2
# Two notes are related if the cosine of their sets of words is at least this.
_RELATED = 0.15
# Notes that name no session count as from one if their author saved them within this time.
_SITTING = 30 * MINUTE
_COMPARED_CHARACTERS = 800
_PUNCTUATION_TO_SPACE = {code: " " for code in range(128) if not chr(code).isalnum()}


class Saved(NamedTuple):
    """The circumstances in which a note was saved."""

    session: str
    author: str
    time: int

    def shares_session_with(self, other: "Saved") -> bool:
        if self.session or other.session:
            return self.session == other.session
        # Notes with the very same time were imported together, which says nothing about them.
        return self.author == other.author and 0 < abs(self.time - other.time) <= _SITTING


def with_session_lift(sources: Sources, scores: Scores, saved: dict[int, Saved]) -> Scores:
    """Returns the scores after the lift. No note overtakes the one that raised it."""
    pairs = [
        (leader, num)
        for leader in best_first(scores)[:_LEADERS]
        for num, score in scores.items()
        if score < scores[leader] and saved[num].shares_session_with(saved[leader])
    ]
    vocabulary = _vocabulary_of(sources, {num for pair in pairs for num in pair})
    lifted = dict(scores)
    for leader, num in pairs:
        ours, theirs = vocabulary[leader], vocabulary[num]
        if len(ours & theirs) > _RELATED * sqrt(len(ours) * len(theirs)):
            share = _RELATED_SHARE
        else:
            share = _UNRELATED_SHARE if saved[num].session else 0
        lifted[num] = max(lifted[num], scores[num] + share * (scores[leader] - scores[num]))
    return lifted


def _vocabulary_of(sources: Sources, nums: set[int]) -> dict[int, set[str]]:
    """Returns the words of each row, cut short in place of stemming. Very short words say little, and are left out."""
    text = f"substr(c0 || ' ' || c1 || ' ' || c2, 1, {_COMPARED_CHARACTERS})"
    rows = sources.by_num(f"SELECT id, {text} FROM words_content WHERE id IN {JSON_LIST}", nums)
    return {
        num: {
            word[:6]
            for word in set(text.lower().translate(_PUNCTUATION_TO_SPACE).split()) - STOP_WORDS
            if len(word) > 3
        }
        for num, text in rows
    }
