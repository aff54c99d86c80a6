"""Reads earlier versions of the project's files from its git history. No filter or diff driver is run."""

from agent_mem.errors import AmemError
from agent_mem.store.git_program import ask_git, find_git, run_git

_MAX_VERSIONS = 30


def fork_point(root: str, revision: str) -> str:
    """Returns the commit at which the checked-out work left `revision`, which is what a pull request is compared to."""
    is_name = revision.isprintable() and not revision.startswith("-")
    if is_name and (commit := (ask_git(root, "merge-base", revision, "HEAD") or "").strip()):
        return commit
    raise AmemError(
        f"The project's git has no commit that {revision[:100]!r} and HEAD share.",
        "Name a branch or commit, such as origin/main. It needs the git program, and a clone that is not shallow.",
    )


def commits_changing(root: str, path: str) -> list[str]:
    """Returns the last few commits that changed the file, newest first."""
    found = ask_git(root, "--literal-pathspecs", "rev-list", f"--max-count={_MAX_VERSIONS}", "HEAD", "--", path)
    return (found or "").split()


def content_at(root: str, commit: str, path: str) -> bytes | None:
    """Returns what the commit has at this path, or None if it has nothing there."""
    if not find_git():
        return None
    done = run_git(root, "cat-file", "-p", f"{commit}:./{path}")
    return None if done.returncode else done.stdout
