"""Validates the files of a remote's commit. They are untrusted, and must not reach outside the store."""

import re
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import lenient_text
from agent_mem.model.locations import CONFIG, ROADMAP
from agent_mem.model.markdown.draft import Files
from agent_mem.model.paths import STORE_FOLDER, is_store_path
from agent_mem.store.config import Config, parse_config
from agent_mem.store.file_system import paths_here
from agent_mem.store.history.repository import History
from agent_mem.store.store import Store

_INSIDE_PROJECT = STORE_FOLDER + "/"
_SIGNS_OF_A_STORE = (CONFIG, ROADMAP, "memory/", "system/")
# A hosting service may put files with these names in a new repository.
_STARTER_FILES = ("readme", "license", "licence", "copying", ".git")
# The number of paths is limited, because a few small git objects can describe a tree with billions of them.
_MAX_PATHS = 200_000
_MAX_NAMED = 10


class Incoming(NamedTuple):
    # This maps each path in the store to its blob id.
    blobs: dict[str, str]
    # Whether the commit holds a whole project with the store inside it, which is what the npm tool pushed.
    is_whole_project: bool
    # The remote's name for each file that has another here, because this file system cannot keep it.
    renamed: dict[str, str]


def incoming(history: History, commit: str) -> Incoming:
    """Returns the store's files in a remote's commit. Raises AmemError if they are unsafe or are not a store."""
    if history.has_more_paths(commit, _MAX_PATHS):
        raise AmemError(f"The remote has over {_MAX_PATHS:,} files and folders.", "Nothing was taken. Check the URL.")
    blobs = history.files(commit)
    irregular = history.irregular_paths(commit)
    is_whole_project = any(path.startswith(_INSIDE_PROJECT) for path in blobs)
    if is_whole_project:
        blobs = {
            path.removeprefix(_INSIDE_PROJECT): blob for path, blob in blobs.items() if path.startswith(_INSIDE_PROJECT)
        }
        irregular = [path for path in irregular if path.startswith(_INSIDE_PROJECT)]
    folders = {path[:at] for path in blobs for at, char in enumerate(path) if char == "/"}
    if refused := [*irregular, *(path for path in blobs if _is_unsafe(path) or path in folders)]:
        raise AmemError(
            f"Invalid path {refused[0][:120]!r} in the remote: it is a link, or leads out of the store's own files.",
            "Nothing was taken. Remove that path from the remote with git.",
        )
    is_store = any(path.startswith(_SIGNS_OF_A_STORE) for path in blobs)
    if not is_store and not all(path.lower().startswith(_STARTER_FILES) or path.endswith(".md") for path in blobs):
        raise AmemError(
            "The remote holds something other than a store, such as the project's code.",
            "Give memory a repository of its own, or keep it in the project's with --origin or `amem track --enable`.",
        )
    here = paths_here(history.store.root, blobs, history.files(history.head()))
    renamed = {path: theirs for theirs, path in here.items() if path != theirs}
    return Incoming({here[path]: blob for path, blob in blobs.items()}, is_whole_project, renamed)


def _is_unsafe(path: str) -> bool:
    """Whether some system would read the path as leading out of the store's own files."""
    return not is_store_path(re.sub(r"^(.):(?![/\\])", r"\1_", path.replace("\\", "/")))


def warn_of_new_names(store: Store, theirs: Incoming) -> None:
    """Tells the user of each file that is about to arrive under another name."""
    store.notices += [
        f"The name of the remote's {name} cannot be used here, so it is now {path}. Your next push renames it for all."
        for path, name in theirs.renamed.items()
        if not store.exists(path)
    ][:_MAX_NAMED]


def check_owner(store: Store, history: History, theirs: Incoming) -> None:
    """Raises AmemError if one side is a personal store and the other a team's, since a merge would mix the two."""
    if not any(path.startswith(_SIGNS_OF_A_STORE) for path in theirs.blobs):
        return
    is_personal = bool(re.search(r"(?m)^personal: *true", lenient_text(history.blob(theirs.blobs.get(CONFIG)))))
    if is_personal and not store.is_personal:
        raise AmemError(
            "The remote holds someone's personal store.", "Nothing was taken. If it is yours, add --global."
        )
    if store.is_personal and not is_personal:
        raise AmemError(
            "The remote holds a project's memory, and your personal store must not mix with that.",
            "Nothing was taken or sent. Give the personal store a private repository of its own.",
        )


def check_config(files: Files) -> None:
    """Raises AmemError if the remote's config is broken or too new, because it would stop every command here."""
    if text := lenient_text(files.get(CONFIG)):
        try:
            Config(parse_config(text))
        except AmemError as error:
            raise AmemError(f"The remote's settings cannot be used. {error}", error.hint) from error
