"""Which of the project's files its git shares with the team, and what it holds of them."""

import os
from collections.abc import Sequence

from agent_mem.store.checkout import find_checkout
from agent_mem.store.git_program import ask_git, find_git, run_git
from agent_mem.store.project.git_index import git_tracks


def is_shared(project: str, path: str) -> bool:
    """Whether git tracks the file, or it lies in a submodule. `path` is relative to the project."""
    file, checkout = os.path.join(project, path), find_checkout(project)
    if not checkout:
        return False
    if find_checkout(os.path.dirname(file)) != checkout:
        return True
    # In a large repository git answers much sooner than dulwich.
    listed = ask_git(project, "ls-files", "-z", "--", f":(literal,icase){path}")
    return git_tracks(file) if listed is None else bool(listed)


def staged_content(project: str, path: str) -> bytes | None:
    """Returns the file as git's index has it, or None if that is unknown, as during a merge conflict."""
    if not find_git():
        return None
    done = run_git(project, "cat-file", "blob", f":0:./{path}")
    return None if done.returncode else done.stdout


def was_committed(project: str, paths: Sequence[str], text: str) -> bool:
    """Whether any commit of the project has added the text to one of these files."""
    return bool(
        ask_git(project, "log", "-1", "--all", "--format=%H", "--no-patch", "--no-textconv", f"-S{text}", "--", *paths)
    )


def is_unignored(project: str, path: str) -> bool:
    """Whether a `!` rule in a `.gitignore` matches the file. Such a rule overrides `.git/info/exclude`."""
    match = ask_git(project, "check-ignore", "--verbose", "--no-index", "--", f"./{path}") or ""
    source, _, rule = match.partition(".gitignore:")
    # An absolute path is the user's global file, which has the lowest priority.
    return not os.path.isabs(source) and rule.partition(":")[2].startswith("!")
