"""Asks the project's git which changes to a tracked store were made in this clone, and which came from elsewhere."""

import os
import re
from collections.abc import Collection

from agent_mem.model.markdown.draft import Files
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.store.git_program import ask_git
from agent_mem.store.store import Store

_MAX_COMMITS = 200


def files_as_they_arrived(store: Store, paths: Collection[str]) -> Files:
    """Returns those of the files that were edited in this clone, each as it was before those edits.

    If git cannot tell, no file counts as edited here. Nor does a staged file, since that is how a merge leaves it.
    """
    reflog = _ask(store, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--")
    line = _ask(store, "rev-list", "--first-parent", f"--max-count={_MAX_COMMITS}", "HEAD", "--")
    staged = _ask(store, "diff-index", "--cached", "--name-only", "--relative", "-z", "HEAD", "--", STORE_FOLDER)
    if reflog is None or line is None or staged is None:
        return {}
    made_here = set(re.findall(r"(?m)^(\w+) commit(?: \((?:initial|amend)\))?:", reflog))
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
        if f"{STORE_FOLDER}/{path}" not in staged.split("\0") and (text is not None or not blob):
            files[path] = None if text is None else os.fsencode(text)
    return files


def recent_patches(store: Store) -> str | None:
    """Returns what the last commits of the current branch added to the store or took from it."""
    plain = ("--patch", "-m", "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
    return _ask(store, "log", "--format=", *plain, f"--max-count={_MAX_COMMITS}", "HEAD", "--", STORE_FOLDER)


def last_committer(store: Store, path: str, pattern: str = "") -> str:
    """Returns the author of the last commit that changed the file, or a line in it that matches `pattern`."""
    matching = [f"-G{pattern}", "--no-textconv"] if pattern else []
    command = ("log", "-1", "--no-merges", "--no-patch", "--format=%an", *matching, "HEAD")
    name = _ask(store, *command, "--", f":(literal){STORE_FOLDER}/{path}") or ""
    return os.fsencode(name.strip()).decode(errors="replace")


def _ask(store: Store, *arguments: str) -> str | None:
    return ask_git(os.path.dirname(store.root), *arguments)
