"""Where an entry stands in the store, and what a path says of the entries in it.

Main and each branch are layers with one layout. Within a layer, an entry's home and state give its file.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from agent_mem.model import times
from agent_mem.model.entry import Entry
from agent_mem.model.escapes import quote, unquote

MAIN = "main"
CONFIG = "config.yaml"
ROADMAP = "main.md"
PURGED = "purged.txt"
# Where a merge kept two versions of a block of prose.
OVERLAPS = ".overlaps"
# What the merge driver found, which may write no file of the store but the one that it merges.
LOCAL_OVERLAPS = ".local/overlaps"
# prettier would turn `__init__.py` into `**init**.py`. This setting makes it skip the store's files.
PRETTIER_CONFIG = ".prettierrc"
PRETTIER_RULE = "# Keeps prettier from rewriting memory.\nrequirePragma: true\n"
BRANCH_FILES = ("purpose.md", "commits.md", "trace.md")
# Main's prose as it was when a branch first rewrote it: the ancestor for their merge.
BRANCH_BASE = ".base/"
DELETED_BRANCH = "archive/branch-"

KIND_FILES = {
    "decision": "memory/decisions.md",
    "pattern": "memory/patterns.md",
    "mistake": "memory/mistakes.md",
    "lesson": "memory/lessons.md",
    "note": "memory/notes.md",
}
SESSIONS = "memory/sessions/"

_FILE_KINDS = {path.removeprefix("memory/"): kind for kind, path in KIND_FILES.items()}
_LAYER_TOPS = ("memory", "system", "archive", BRANCH_BASE[:-1], *BRANCH_FILES)
_FOLDER_STATES = {"compact": "archived", "forgotten": "forgotten", "superseded": "superseded"}
# A compaction folder stands for memory/, so a home elsewhere needs a way out.
_OUTSIDE_MEMORY = "_root/"


class Place(NamedTuple):
    layer: str
    home: str
    # What the folder implies for prose, and for entries too old to carry their state.
    state: str = "live"
    day: str = ""

    @property
    def holds_entries(self) -> bool:
        return (
            self.home.lower().endswith(".md")
            and self.home not in (ROADMAP, *BRANCH_FILES)
            and not self.home.startswith(("reflections/", BRANCH_BASE))
        )


def layer_folder(layer: str) -> str:
    """With its closing slash; empty for main."""
    if layer == MAIN:
        return ""
    if is_deleted_branch(layer):
        return layer + "/"
    return f"branches/{quote(layer, frozenset('%/'))}/"


def is_deleted_branch(layer: str) -> bool:
    return layer.startswith(DELETED_BRANCH)


def split_layer(path: str) -> tuple[str, str]:
    """The layer, and the path within it."""
    parts = path.split("/")
    if path.startswith(DELETED_BRANCH) and len(parts) > 3:
        return "/".join(parts[:3]), "/".join(parts[3:])
    if parts[0] == "branches" and len(parts) > 2:
        # The npm tool nested the folders of a name with a slash.
        top = next((at for at in range(2, len(parts)) if parts[at] in _LAYER_TOPS), 2)
        return unquote("/".join(parts[1:top])), "/".join(parts[top:])
    return MAIN, path


@lru_cache(maxsize=1024)
def place_of(path: str) -> Place:
    layer, inner = split_layer(path)
    if not inner.startswith("archive/"):
        return Place(layer, inner)
    folder, _, rest = inner.removeprefix("archive/").partition("/")
    reason, _, day = folder.partition("-")
    state = _FOLDER_STATES.get(reason, "archived")
    if not rest:
        return Place(layer, f"memory/{folder}", "archived")
    if state == "archived" and not rest.startswith(("reflections/", _OUTSIDE_MEMORY)):
        rest = f"memory/{rest}"
    return Place(layer, rest.removeprefix(_OUTSIDE_MEMORY), state, day)


def archive_path(home: str, state: str, day: str) -> str:
    if state != "archived":
        return f"archive/{state}-{day}/{home}"
    name = home.removeprefix("memory/")
    if name == home or name.startswith(("reflections/", _OUTSIDE_MEMORY)):
        name = home if home.startswith("reflections/") else _OUTSIDE_MEMORY + home
    return f"archive/compact-{day}/{name}"


def archive_days(now: int) -> Iterator[str]:
    """Today, then `DAY-2`, `DAY-3` and so on, for what must not share an archive folder."""
    return (times.day(now) + f"-{number}" * (number > 1) for number in count(1))


def path_for(entry: Entry, layer: str) -> str:
    state = entry.state
    if state == "live":
        return layer_folder(layer) + entry.home
    return layer_folder(layer) + archive_path(entry.home, state, times.day(getattr(entry, state)))


def category_of(kind: str | None) -> str:
    """Its key in KIND_FILES: a kind with no file of its own goes with the notes."""
    return kind if kind in KIND_FILES else "note"


def default_kind(home: str) -> str:
    if home.startswith(SESSIONS):
        return "session"
    return _FILE_KINDS.get(home.rpartition("/")[2], "note")
