"""Maps an entry to its file in the store, and a file's path to facts about the entries in it.

Main and each branch are "layers" that share one folder layout. An entry's "home" is the file that holds it while it is
live. Within a layer, the entry's home and state determine its file.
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
# This file lists the places where a merge kept two versions of a block of prose.
OVERLAPS = ".overlaps"
# The merge driver lists such places here, because the only tracked file that it may write is the one being merged.
LOCAL_OVERLAPS = ".local/overlaps"
# prettier would turn `__init__.py` into `**init**.py`. This setting makes it skip the store's files.
PRETTIER_CONFIG = ".prettierrc"
PRETTIER_RULE = "# Keeps prettier from rewriting memory.\nrequirePragma: true\n"
BRANCH_FILES = ("purpose.md", "commits.md", "trace.md")
# This folder holds main's prose as it was when a branch first rewrote it. That is the base for merging the branch.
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
# A handoff is a task with a title in this file, so every release can read and merge it.
HANDOFFS = "memory/handoffs.md"

# In the personal store, each project's private entries have a folder of their own under this one.
PRIVATE = "memory/projects/"
_BY_BRANCH = "by-branch"
_FILE_KINDS = {path.removeprefix("memory/"): kind for kind, path in KIND_FILES.items()}
_LAYER_TOP_LEVEL_NAMES = ("memory", "system", "archive", BRANCH_BASE[:-1], *BRANCH_FILES)
_FOLDER_STATES = {"compact": "archived", "forgotten": "forgotten", "superseded": "superseded"}
# Paths in a compaction folder are relative to memory/. A home outside memory/ is archived under this prefix.
_OUTSIDE_MEMORY = "_root/"


class Place(NamedTuple):
    """What a file's path implies about its content."""

    layer: str
    home: str
    # The folder's state and day apply to prose, and to entries in the old format, which do not record their own state.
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
    """Returns the layer's folder with a trailing slash, or an empty string for main."""
    if layer == MAIN:
        return ""
    if is_deleted_branch(layer):
        return layer + "/"
    return f"branches/{quote(layer, frozenset('%/'))}/"


def is_deleted_branch(layer: str) -> bool:
    return layer.startswith(DELETED_BRANCH)


def split_layer(path: str) -> tuple[str, str]:
    """Splits a path into its layer and the path within that layer."""
    parts = path.split("/")
    if path.startswith(DELETED_BRANCH) and len(parts) > 3:
        return "/".join(parts[:3]), "/".join(parts[3:])
    if parts[0] == "branches" and len(parts) > 2:
        # The npm tool stored a branch with a slash in its name as nested folders.
        top = next((at for at in range(2, len(parts)) if parts[at] in _LAYER_TOP_LEVEL_NAMES), 2)
        return unquote("/".join(parts[1:top])), "/".join(parts[top:])
    return MAIN, path


def path_by_branch(path: str, name: str) -> str:
    """Returns the file that one git branch has in place of `path`. Its entries have the same home as those there."""
    folder, _, file = path.rpartition("/")
    return f"{folder}/{_BY_BRANCH}/{name}/{file}" if folder and not place_of(path).home.startswith("system/") else path


def common_path(path: str) -> str:
    """Returns the file that a git branch's own file stands for. Any other path is returned as it is."""
    parts = path.split("/")
    is_by_branch = len(parts) > 3 and parts[-3] == _BY_BRANCH and parts[0] != "system" and parts[-2][-9:-8] == "-"
    return "/".join((*parts[:-3], parts[-1])) if is_by_branch else path


@lru_cache(maxsize=1024)
def place_of(path: str) -> Place:
    """Returns the layer, home and state that a path in the store implies."""
    layer, inner = split_layer(common_path(path))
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
    """Returns the path within a layer to which `home` is archived, for this state and day."""
    if state != "archived":
        return f"archive/{state}-{day}/{home}"
    name = home.removeprefix("memory/")
    if name == home or name.startswith(("reflections/", _OUTSIDE_MEMORY)):
        name = home if home.startswith("reflections/") else _OUTSIDE_MEMORY + home
    return f"archive/compact-{day}/{name}"


def archive_days(now: int) -> Iterator[str]:
    """Yields names for an archive folder that must be new: today's date, then `DAY-2`, `DAY-3` and so on."""
    today = times.day(now)
    yield today
    for number in count(2):
        yield f"{today}-{number}"


def path_for(entry: Entry, layer: str) -> str:
    """Returns the path of the file in which the entry belongs, given its state."""
    state = entry.state
    if state == "live":
        return layer_folder(layer) + entry.home
    return layer_folder(layer) + archive_path(entry.home, state, times.day(getattr(entry, state)))


def private_folder_of(home: str) -> str:
    """Returns the project's folder, with a trailing slash, that a home in the personal store is in, or else ""."""
    return home[: home.find("/", len(PRIVATE)) + 1] if home.startswith(PRIVATE) else ""


def plain_home(home: str) -> str:
    """Returns the home that a private entry would have as a global or shared one."""
    folder = private_folder_of(home)
    return "memory/" + home.removeprefix(folder) if folder else home


def homes_after(home: str) -> Iterator[str]:
    """Yields the home, and then those that take its new entries once it is full, such as `memory/notes-2.md`."""
    yield home
    if home.startswith("memory/") and home != HANDOFFS:
        yield from (f"{home[:-3]}-{number}{home[-3:]}" for number in count(2))


def category_of(kind: str | None) -> str:
    """Returns the kind's key in KIND_FILES. A kind that has no file of its own counts as "note"."""
    return kind if kind in KIND_FILES else "note"


def default_kind(home: str) -> str:
    """Returns the kind of an entry in this file whose comment names no kind."""
    if home.startswith(SESSIONS):
        return "session"
    return _FILE_KINDS.get(home.rpartition("/")[2], "note")
