"""Finds texts of which one asks for what the other rules out, however little else they have in common.

`remember` runs this, so it compares words and compiles no regex.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_mem.model.text.similarity import stem
from agent_mem.model.text.stop_words import STOP_WORDS

_MAX_CHARACTERS_READ, _MAX_SUBJECT_WORDS = 400, 4
_AGAINST = frozenset({"no", "not", "never", "avoid", "dont", "mustnt", "shouldnt", "stop", "ban", "banned", "forbid"})
_FOR = frozenset({"prefer", "prefers", "use", "uses", "always", "chose", "choose", "should", "must", "require"})
# "Instead of X" and "rather than X" rule X out.
_IN_PLACE_OF = (["instead", "of"], ["rather", "than"])
# These words rule out the subject that comes before them.
_RULED_OUT = tuple(
    phrase.split() for phrase in ("banned", "forbidden", "not allowed", "discouraged", "deprecated", "off limits")
)
# These words may stand between the start of a clause and its cue, or between a cue and its subject.
_LEAD_INS = frozenset({"we", "i", "you", "do", "please", "and", "but", "so", "user", "team", "the", "now"})
_SKIPPED = frozenset({"the", "a", "an", "any", "to", "ever", "longer", "more", "using", "only", "write", "add"})
_CLAUSE_ENDS = (". ", ", ", ": ", "; ", " - ", " \u2014 ", "(", ")", "!")

Subject = tuple[str, ...]


class Stance(NamedTuple):
    """The subjects that a text asks for and those that it rules out, each as the stems of its words."""

    wanted: set[Subject]
    ruled_out: set[Subject]

    def opposes(self, other: "Stance") -> bool:
        return bool(self.wanted & other.ruled_out or self.ruled_out & other.wanted)


def stance_of(text: str) -> Stance:
    """Returns the text's stance. A subject that it both asks for and rules out is left out."""
    text = text[:_MAX_CHARACTERS_READ].casefold().replace("'", "").replace("\u2019", "")
    for end in _CLAUSE_ENDS:
        text = text.replace(end, "\n")
    wanted: set[Subject] = set()
    ruled_out: set[Subject] = set()
    for number, clause in enumerate(text.split("\n")):
        for is_wanted, subject in _claims([word.strip('`"*.') for word in clause.split()], is_first=not number):
            if subject:
                # "Ternary expressions everywhere" is still about ternary expressions, but "run tests with tox" is
                # about tox.
                shorter = subject if {"with", "is"} & {*subject} else subject[: max(2, len(subject) - 1)]
                (wanted if is_wanted else ruled_out).update((subject, shorter))
    return Stance(wanted - ruled_out, ruled_out - wanted)


def _claims(words: list[str], *, is_first: bool) -> Iterator[tuple[bool, Subject]]:
    """Yields whether the clause asks for a subject or rules it out, and that subject."""
    start = next((at for at, word in enumerate(words) if word not in _LEAD_INS), len(words))
    end = next((at for at in range(start, len(words)) if words[at] not in _FOR | _AGAINST), len(words))
    cues = set(words[start:end])
    for at, word in enumerate(words):
        if word in ("is", "are") and any(words[at + 1 : at + 1 + len(phrase)] == phrase for phrase in _RULED_OUT):
            yield False, _subject(words[start:at])
            return
        if word in ("is", "are", "isnt", "arent") and not cues:
            is_denied = word.endswith("nt") or words[at + 1 : at + 2] in (["not"], ["never"])
            about, claim = (
                _subject(words[start:at]),
                _subject([said for said in words[at + 1 :] if said not in _AGAINST]),
            )
            if about and claim:
                yield not is_denied, (*about, "is", *claim)
            return
        if words[at : at + 2] in _IN_PLACE_OF:
            yield False, _subject(words[at + 2 :])
        elif word == "over" and cues & _FOR and not cues & _AGAINST:
            yield False, _subject(words[at + 1 :])
    if cues:
        yield not cues & _AGAINST, _subject(words[end:])
    # A text may also start with a bare order, as in "Commit the lock file".
    elif is_first and len(subject := _subject(words)) > 1 and _AGAINST.isdisjoint(words):
        yield True, subject


def _subject(words: list[str]) -> Subject:
    """Returns the stems of the words up to the first that only joins phrases, such as "for" or "in"."""
    stems: list[str] = []
    for word in words:
        if word in _SKIPPED or (word in _FOR and not stems):
            continue
        if word == "with" and stems:
            stems.append(word)
            continue
        if word in STOP_WORDS or word in ("instead", "rather", "over") or not (found := stem(word)):
            break
        stems.append(found)
    return tuple(stems[: _MAX_SUBJECT_WORDS + ("with" in stems)])


def opposite_pairs(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yields the indexes of each text that opposes an earlier one: that of the latest such one, and its own."""
    last_wanting: dict[Subject, int] = {}
    last_ruling_out: dict[Subject, int] = {}
    for later, (wanted, ruled_out) in enumerate(map(stance_of, texts)):
        earlier = [last_ruling_out[subject] for subject in wanted if subject in last_ruling_out]
        earlier += [last_wanting[subject] for subject in ruled_out if subject in last_wanting]
        if earlier:
            yield max(earlier), later
        last_wanting |= dict.fromkeys(wanted, later)
        last_ruling_out |= dict.fromkeys(ruled_out, later)
