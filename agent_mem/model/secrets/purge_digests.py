"""Recognises purged text if it comes back, using salted digests that do not reveal the text."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import NamedTuple

from agent_mem.model.secrets.purge_text import MARK

_MIN_LINE_LENGTH = 4


class TextDigest(NamedTuple):
    # The first character and the length narrow the search, so that few substrings have to be hashed.
    first: str
    length: int
    digest: str


def digests_of(texts: Iterable[str], salt: str) -> set[TextDigest]:
    """Returns a digest for each line of the texts, except for very short lines."""
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return {TextDigest(line[0], len(line), _digest(line, salt)) for line in lines if len(line) >= _MIN_LINE_LENGTH}


def find_purged(text: str, digests: Iterable[TextDigest], salt: str) -> set[str]:
    """Returns the substrings of `text` that match one of the digests."""
    found = set()
    for first, length, digest in digests:
        candidates = {text[start.start() : start.start() + length] for start in re.finditer(re.escape(first), text)}
        found |= {candidate for candidate in candidates if _digest(candidate, salt) == digest}
    return found


def replaced_by_mark(before: str, after: str) -> Iterator[str]:
    """Yields the strings that a teammate's purge replaced with MARK, given a file before and after the purge."""
    old_lines, new_lines = set(before.splitlines()), set(after.splitlines())
    for line in (line for line in new_lines - old_lines if MARK in line):
        start, _, rest = line.partition(MARK)
        for old in (old for old in old_lines - new_lines if old.startswith(start)):
            removed_length = len(old) - len(line.replace(MARK, ""))
            secret = old[len(start) :][: max(0, removed_length) // line.count(MARK)]
            if secret and (start or rest) and line.replace(MARK, secret) == old:
                yield secret


def _digest(text: str, salt: str) -> str:
    return sha256((salt + text).encode(errors="replace")).hexdigest()[:16]
