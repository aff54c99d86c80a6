"""The saved reflections, and `reflect history`."""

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

_RECURS_FROM, _MOST_THEMES = 3, 10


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
    """Oldest first, with those that compaction archived."""
    places = {path: place_of(path) for path, file in workspace.index.files.items() if not file.problem}
    paths = [
        path
        for path, place in places.items()
        if place.layer == MAIN and place.home.startswith("reflections/") and place.state in ("live", "archived")
    ]
    # A name that is no date says nothing of when, so it must not pass for the newest.
    return sorted(paths, key=lambda path: (path.rpartition("/")[2][:4].isdecimal(), reflection_order(path), path))


def read_sections(workspace: Workspace, path: str) -> Sections:
    return sections_of(without_front_matter(workspace.store.text(path)))


def past_reflection(workspace: Workspace, path: str) -> PastReflection:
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
        [shortened(item.text, 120) for item in sections.get("themes", [])[:_MOST_THEMES]],
        number("commits_reviewed"),
        number("entries_extracted"),
    )


@masks_secrets
def reflect_history(workspace: Workspace, last: int = 5) -> ReflectionHistory:
    """The newest reflections, and the words that three or more of them have in their themes."""
    paths = saved_reflections(workspace)
    shown = [past_reflection(workspace, path) for path in paths[::-1][: max(last, 0)]]
    seen = Counter(
        word
        for reflection in shown
        for word in sorted(set(words_of(" ".join(reflection.themes))) - STOP_WORDS)
        if len(word) > 3 or not word.isascii()
    )
    recurring = [Theme(word, times) for word, times in seen.most_common(_MOST_THEMES) if times >= _RECURS_FROM]
    return ReflectionHistory(shown, len(paths), recurring)
