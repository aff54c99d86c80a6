"""Asks the project's git which changes to a tracked store were made in this clone, and which came from elsewhere."""

import os
import re
from collections.abc import Collection

from agent_mem.model.markdown.draft import Files
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.store import disk
from agent_mem.store.git_program import ask_git
from agent_mem.store.store import Store

_MAX_COMMITS = 200
_PATCHES = ("--patch", "-m", "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")


def files_as_they_arrived(store: Store, paths: Collection[str]) -> Files:
    """Returns those of the files that were edited in this clone, each as it was before those edits.

    If git cannot tell, no file counts as edited here.
    """
    made_here = _made_here(store)
    line = _ask(store, "rev-list", "--first-parent", f"--max-count={_MAX_COMMITS}", "HEAD", "--")
    if made_here is None or line is None:
        return {}
    arrived = next((commit for commit in line.split() if commit not in made_here), "")
    listing = _ask(store, "ls-tree", "-r", "-z", arrived, "--", STORE_FOLDER) if arrived else ""
    if listing is None:
        return {}
    blobs = {
        name: start.split()[-1] for start, _, name in (item.partition("\t") for item in listing.split("\0")) if name
    }
    files: Files = {}
    for path in paths:
        blob = blobs.get(f"{STORE_FOLDER}/{path}")
        text = _ask(store, "cat-file", "blob", blob) if blob else None
        if text is not None or not blob:
            files[path] = None if text is None else disk.os_bytes(text)
    return files


def _made_here(store: Store) -> set[str] | None:
    reflog = _ask(store, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--")
    return None if reflog is None else set(re.findall(r"(?m)^(\w+) commit(?: \((?:initial|amend)\))?:", reflog))


def recent_patches(store: Store) -> str | None:
    """Returns what the last commits of the current branch added to the store or took from it."""
    return _ask(store, "log", "--format=", *_PATCHES, f"--max-count={_MAX_COMMITS}", "HEAD", "--", STORE_FOLDER)


def unmerged_patches(store: Store) -> str | None:
    """Returns what others' commits outside the current branch do to the store.

    A squash, a cherry-pick or an unfinished merge copies such a change, which then looks like an edit made here.
    """
    tips = ("--branches", "--remotes", "--tags", "--ignore-missing", "FETCH_HEAD", "MERGE_HEAD", "ORIG_HEAD")
    log = _ask(store, "log", "--format=%x00%H", *_PATCHES, "--full-history", *tips, "--not", "HEAD", "--", STORE_FOLDER)
    made_here = _made_here(store)
    if log is None or made_here is None:
        return None
    return "".join(patch for patch in log.split("\0") if patch.partition("\n")[0] not in made_here)


def last_committer(store: Store, path: str, *pickaxe: str) -> str:
    """Returns the author of the last commit that changed the file. `pickaxe` can be git's `-G` or `-S` option."""
    command = ("log", "-1", "--no-merges", "--no-patch", "--no-textconv", "--format=%an", *pickaxe, "HEAD")
    name = _ask(store, *command, "--", f":(literal){STORE_FOLDER}/{path}") or ""
    return disk.os_bytes(name.strip()).decode(errors="replace")


def _ask(store: Store, *arguments: str) -> str | None:
    return ask_git(os.path.dirname(store.root), *arguments)
