"""The `key: value` lines that may open a file. The npm tool never escaped them, so they are not YAML."""

import re
from typing import NamedTuple

from agent_mem.model.encoding import BOM, bom_of, newline_of, plain
from agent_mem.model.locations import SESSIONS

_HEADERS = {
    "decisions": ("Decisions", "What was decided, and why"),
    "patterns": ("Patterns", "Ways of working that have proved themselves here"),
    "mistakes": ("Mistakes", "What went wrong and should not be repeated"),
    "notes": ("Notes", "Facts, preferences, tasks and questions"),
    "lessons": ("Lessons Learned", "Problems, each with what solved it"),
}


class FrontMatter(NamedTuple):
    values: dict[str, str]
    # Where the rest of the text starts.
    end: int

    @property
    def limit(self) -> int:
        """The most characters that the file may hold; 0 for any number."""
        value = self.values.get("limit", "").partition("#")[0].strip()
        return int(value) if value.isdecimal() and len(value) < 12 else 0

    @property
    def read_only(self) -> bool:
        return self.values.get("read_only", "").partition("#")[0].strip().lower() in ("true", "yes")


def front_matter(text: str) -> FrontMatter:
    lines = text[:16_000].split("\n")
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
    return text[:20].removeprefix(BOM).startswith(("___", "***", "---\n\n## ", "---\r\n\r\n## ", f"## {BOM}---"))


def _flattened_front_matter(text: str) -> FrontMatter:
    """mdformat takes front matter for a rule and a heading, and writes its keys on one line."""
    found = re.match(  # After a BOM, mdformat does not see the first rule, and makes it part of the heading.
        r"\ufeff?(?:[_*-]{3,}\r?\n\r?\n## |## \ufeff--- )((?:description|limit|read\\?_only|name): .*?)(?:\r?\n|\Z)",
        text[:16_000],
    )
    line = re.sub(r"\\(\W|_)", r"\1", found[1]) if found else ""
    pairs = re.findall(r"""([\w-]+): (?:"(.*?)"|'(.*?)'|(.*?))(?= [a-z][\w-]*: |$)""", line)
    return FrontMatter({key: "".join(value) for key, *value in pairs}, found.end() if found else 0)


def with_front_matter_restored(text: str) -> str:
    """Returns the text with front matter that mdformat flattened back between its two lines of `---`."""
    values, end = front_matter(text)
    if not end or not _is_flattened(text):
        return text
    lines = (f'{key}: "{value}"' if key == "description" else f"{key}: {value}" for key, value in values.items())
    return bom_of(text) + newline_of(text).join(("---", *lines, "---", "")) + text[end:]


def without_front_matter(text: str) -> str:
    return plain(text[front_matter(text).end :])


def merged_front_matter(base: str, ours: str, theirs: str) -> str:
    """Ours, with any BOM, and with the keys that only they changed."""
    base, ours, theirs = map(with_front_matter_restored, (base, ours, theirs))
    old, mine, other = map(front_matter, (base, ours, theirs))
    taken = {key for key in {*old.values, *other.values} if mine.values.get(key) == old.values.get(key)}
    bom = bom_of(ours)
    if all(other.values.get(key) == old.values.get(key) for key in taken):
        return ours[: mine.end] or bom

    def lines(text: str, end: int, *, is_taken: bool) -> list[str]:
        inside = plain(text[:end]).rstrip("\n").split("\n")[1:-1]
        return [line for line in inside if (line.partition(":")[0].strip() in taken) == is_taken]

    kept = [*lines(ours, mine.end, is_taken=False), *lines(theirs, other.end, is_taken=True)]
    return bom + (newline_of(ours).join(("---", *kept, "---", "")) if kept else "")


def header_for(home: str) -> str:
    """What a new file of entries starts with."""
    stem = home.rpartition("/")[2].rpartition(".")[0]
    if home.startswith(SESSIONS):
        title, description = f"Sessions of {stem}", "What each session did, and where it stopped"
    else:
        title, description = _HEADERS.get(stem, (stem, f"Memory about {stem}".replace('"', "'")))
    return f'---\ndescription: "{description}"\n---\n\n# {title}\n'
