"""Asks the project's git which files the work in progress has changed."""

import os

from agent_mem.store.checkout import Checkout
from agent_mem.store.git_program import ask_git, without_filters

# The answer only improves a snapshot, so a repository that is slow to scan goes without it.
_SECONDS = 0.7
_OPTIONS = ("-z", "--no-renames", "--ignore-submodules=all")
_MAX_COMMITS, _MAX_PATHS = 200, 500


def uncommitted_files(folder: str) -> list[str]:
    """Returns the paths under `folder` that differ from the last commit, relative to the repository's root."""
    command = (*without_filters(folder), "--no-optional-locks", "status", "--porcelain", *_OPTIONS, "--", ".")
    return [item[3:].rstrip("/") for item in (ask_git(folder, *command, seconds=_SECONDS) or "").split("\0") if item]


def changed_files(checkout: Checkout, project: str) -> list[str]:
    """Returns the paths changed in the working tree, then those changed on this branch, relative to `project`."""
    paths = uncommitted_files(project)
    defaults = list(filter(None, map(checkout.commit_of, checkout.default_refs())))
    if defaults and checkout.commit and checkout.commit not in defaults:
        revisions = (f"--max-count={_MAX_COMMITS}", "--no-merges", "HEAD", "--not", *defaults)
        command = ("log", "--format=", "--name-only", "--no-relative", *_OPTIONS, *revisions, "--")
        paths += (ask_git(project, *command, seconds=_SECONDS) or "").split("\0")
    folder = os.path.relpath(project, checkout.root).replace(os.sep, "/")
    prefix = "" if folder == "." else f"{folder}/"
    inside = (path.removeprefix(prefix) for path in paths if path.startswith(prefix) and path.isprintable())
    return list(filter(None, dict.fromkeys(inside)))[:_MAX_PATHS]
