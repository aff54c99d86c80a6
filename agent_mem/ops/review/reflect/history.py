"""Reads the saved reflections, for `reflect history` and the other `reflect` commands."""

from collections import Counter
from typing import NamedTuple

from agent_mem.model.locations import MAIN, place_of
from agent_mem.model.markdown.front_matter import front_matter, without_front_matter
from agent_mem.model.text.similarity import words_of
from agent_mem.model.text.stop_words import STOP_WORDS
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.review.reflect.parse import Sections, joined, sections_of
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.overview import reflection_order
from agent_mem.workspace.workspace import Workspace

_MIN_RECURRENCES, _MAX_THEMES = 3, 10


class PastReflection(NamedTuple):
    path: str
    date: str
    summary: str
    themes: list[str]
    commits_reviewed: int | None = None
    entries_extracted: int | None = None


class Theme(NamedTuple):
    word: str
    reflections: int


class ReflectionHistory(NamedTuple):
    reflections: list[PastReflection]
    total: int
    recurring: list[Theme]


def saved_reflections(workspace: Workspace) -> list[str]:
    """Returns the paths of the saved reflections, oldest first, including those that `compact` archived."""
    places = {path: place_of(path) for path, file in workspace.index.files.items() if not file.problem}
    paths = [
        path
        for path, place in places.items()
        if place.layer == MAIN and place.home.startswith("reflections/") and place.state in ("live", "archived")
    ]
    # Files whose names are not dates sort first, so that none of them is mistaken for the newest.
    return sorted(paths, key=lambda path: (path.rpartition("/")[2][:4].isdecimal(), reflection_order(path), path))


def read_sections(workspace: Workspace, path: str) -> Sections:
    return sections_of(without_front_matter(workspace.store.text(path)))


def past_reflection(workspace: Workspace, path: str) -> PastReflection:
    """Reads the date, summary, themes and counts of a saved reflection."""
    text = workspace.store.text(path)
    values, body = front_matter(text).values, without_front_matter(text)
    sections = sections_of(body)
    opening = "" if sections else " ".join(line for line in body.split("\n") if not line.startswith("#"))

    def number(key: str) -> int | None:
        return int(values[key][:9]) if values.get(key, "").isdecimal() else None

    return PastReflection(
        path,
        (values.get("date") or path.rpartition("/")[2])[:10],
        shortened(joined(sections.get("summary", [])) or opening, 400),
        [shortened(item.text, 120) for item in sections.get("themes", [])[:_MAX_THEMES]],
        number("commits_reviewed"),
        number("entries_extracted"),
    )


@masks_secrets
def reflect_history(workspace: Workspace, last: int = 5) -> ReflectionHistory:
    """Returns the `last` newest reflections, and the words that recur in the themes of three or more of them."""
    paths = saved_reflections(workspace)
    shown = [past_reflection(workspace, path) for path in paths[::-1][: max(last, 0)]]
    word_counts = Counter(
        word
        for reflection in shown
        for word in sorted(set(words_of(" ".join(reflection.themes))) - STOP_WORDS)
        if len(word) > 3 or not word.isascii()
    )
    recurring = [
        Theme(word, count) for word, count in word_counts.most_common(_MAX_THEMES) if count >= _MIN_RECURRENCES
    ]
    return ReflectionHistory(shown, len(paths), recurring)
