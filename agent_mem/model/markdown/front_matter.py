"""Parses and merges front matter: the `key: value` lines at the top of a file.

The npm tool never escaped the values, so they cannot be parsed as YAML.
"""

import re
from typing import NamedTuple

from agent_mem.model.encoding import BOM, bom_of, newline_of, plain
from agent_mem.model.locations import SESSIONS

_MAX_CHARACTERS = 16_000
# Front matter always ends within this many bytes of UTF-8.
MAX_BYTES = 4 * _MAX_CHARACTERS

_HEADERS = {
    "decisions": ("Decisions", "What was decided, and why"),
    "patterns": ("Patterns", "Ways of working that have proved themselves here"),
    "mistakes": ("Mistakes", "What went wrong and should not be repeated"),
    "notes": ("Notes", "Facts, preferences, tasks and questions"),
    "lessons": ("Lessons Learned", "Problems, each with what solved it"),
    "handoffs": ("Handoffs", "Unfinished work: what is done, what was tried and what is next"),
}


class FrontMatter(NamedTuple):
    values: dict[str, str]
    # The offset at which the rest of the text starts, or 0 if there is no front matter.
    end: int

    @property
    def limit(self) -> int:
        """Returns the most characters that the file may hold, or 0 if there is no limit."""
        value = self.values.get("limit", "").partition("#")[0].strip()
        return int(value) if value.isdecimal() and len(value) < 12 else 0

    @property
    def read_only(self) -> bool:
        return self.values.get("read_only", "").partition("#")[0].strip().lower() in ("true", "yes")


def front_matter(text: str) -> FrontMatter:
    """Parses the front matter at the start of `text`. The result is empty if there is none."""
    lines = text[:_MAX_CHARACTERS].split("\n")
    if _is_flattened(text):
        return _flattened_front_matter(text)
    if plain(lines[0]).rstrip() != "---":
        return FrontMatter({}, 0)
    values: dict[str, str] = {}
    end = len(lines[0]) + 1
    for line in lines[1:]:
        end += len(line) + 1
        if line.rstrip() == "---":
            return FrontMatter(values, min(end, len(text)))
        key, colon, value = (part.strip() for part in line.partition(":"))
        if line.startswith(("- [", "### [")):
            break
        if colon:
            quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            values[key] = value[1:-1] if quoted else value
    return FrontMatter({}, 0)


def _is_flattened(text: str) -> bool:
    """Whether the text starts as it would after mdformat flattened its front matter."""
    return text[:20].removeprefix(BOM).startswith(("___", "***", "---\n\n## ", "---\r\n\r\n## ", f"## {BOM}---"))


def _flattened_front_matter(text: str) -> FrontMatter:
    """Parses front matter that mdformat mistook for a rule and a heading, and so rewrote with all keys on one line."""
    found = re.match(  # After a BOM, mdformat does not see the first rule, and makes it part of the heading.
        r"\ufeff?(?:[_*-]{3,}\r?\n\r?\n## |## \ufeff--- )((?:description|limit|read\\?_only|name): .*?)(?:\r?\n|\Z)",
        text[:16_000],
    )
    line = re.sub(r"\\(\W|_)", r"\1", found[1]) if found else ""
    pairs = re.findall(r"""([\w-]+): (?:"(.*?)"|'(.*?)'|(.*?))(?= [a-z][\w-]*: |$)""", line)
    return FrontMatter({key: "".join(value) for key, *value in pairs}, found.end() if found else 0)


def with_front_matter_restored(text: str) -> str:
    """Restores front matter that mdformat flattened to its usual form, between two lines of `---`."""
    values, end = front_matter(text)
    if not end or not _is_flattened(text):
        return text
    lines = (f'{key}: "{value}"' if key == "description" else f"{key}: {value}" for key, value in values.items())
    return bom_of(text) + newline_of(text).join(("---", *lines, "---", "")) + text[end:]


def without_front_matter(text: str) -> str:
    return plain(text[front_matter(text).end :])


def merged_front_matter(base: str, ours: str, theirs: str) -> str:
    """Returns our front matter, with any BOM, updated with the keys that only their side changed."""
    base, ours, theirs = map(with_front_matter_restored, (base, ours, theirs))
    old, mine, other = map(front_matter, (base, ours, theirs))
    unchanged_by_us = {key for key in {*old.values, *other.values} if mine.values.get(key) == old.values.get(key)}
    bom = bom_of(ours)
    if all(other.values.get(key) == old.values.get(key) for key in unchanged_by_us):
        return ours[: mine.end] or bom

    def lines(text: str, end: int, *, from_theirs: bool) -> list[str]:
        inside = plain(text[:end]).rstrip("\n").split("\n")[1:-1]
        return [line for line in inside if (line.partition(":")[0].strip() in unchanged_by_us) == from_theirs]

    kept = [*lines(ours, mine.end, from_theirs=False), *lines(theirs, other.end, from_theirs=True)]
    return bom + (newline_of(ours).join(("---", *kept, "---", "")) if kept else "")


def header_for(home: str) -> str:
    """Returns the front matter and title with which a new file of entries starts."""
    stem = home.rpartition("/")[2].rpartition(".")[0]
    if home.startswith(SESSIONS):
        title, description = f"Sessions of {stem}", "What each session did, and where it stopped"
    else:
        title, description = _HEADERS.get(stem, (stem, f"Memory about {stem}".replace('"', "'")))
    return f'---\ndescription: "{description}"\n---\n\n# {title}\n'
