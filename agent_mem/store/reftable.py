"""The refs of a project that keeps them in git's binary reftable format. amem asks git, and caches the answers."""

import os
from collections.abc import Callable
from typing import Any

from agent_mem.store.disk import read_bytes
from agent_mem.store.local_files import BRANCH_STARTS, PROJECT_REFS

# The signature of `Store.cached`: a file name, a key, and a function that computes the value.
Cache = Callable[[str, str, Callable[[], Any]], Any]


class _NoAnswerError(Exception):
    """git is missing, or too old for this format. It is raised so that the cache keeps no empty answer."""


def _table_list(git_dir: str) -> bytes | None:
    """Returns the list of the tables that hold the refs. It changes whenever a ref does."""
    return read_bytes(os.path.join(git_dir, "reftable", "tables.list"))


class ReftableRefs:
    """The refs as one worktree sees them. Every ref reads as missing if git cannot answer."""

    def __init__(self, root: str, git_dir: str, common_dir: str, cache: Cache | None) -> None:
        self._root = root
        self._git_dirs = (git_dir, common_dir)
        self._cache = cache
        self._answers: dict[tuple[str, str], dict[str, Any]] = {}

    def commit_of(self, ref: str) -> str:
        """Returns the commit of HEAD, of a branch or of one of `origin`'s branches."""
        return str(self._cached(PROJECT_REFS, self._read_refs).get("commits", {}).get(ref, ""))

    def target_of(self, ref: str) -> str:
        """Returns the ref that a symbolic ref such as HEAD points at."""
        return str(self._cached(PROJECT_REFS, self._read_refs).get("targets", {}).get(ref, ""))

    def start_of(self, ref: str) -> str:
        """Returns the commit at which a branch was created, unless it was created from a remote's branch."""
        return str(self._cached(BRANCH_STARTS, self._read_starts).get(ref, ""))

    def _cached(self, name: str, read: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        key = repr([(folder, _table_list(folder)) for folder in self._git_dirs])
        if (name, key) not in self._answers:
            try:
                self._answers[name, key] = self._cache(name, key, read) if self._cache else read()
            except _NoAnswerError:
                self._answers[name, key] = {}
        return self._answers[name, key]

    def _ask(self, *arguments: str) -> str:
        from agent_mem.store.git_program import ask_git

        output = ask_git(self._root, *arguments)
        if output is None:
            raise _NoAnswerError
        return output.removesuffix("\n")

    def _read_refs(self) -> dict[str, Any]:
        commits, targets = {}, {}
        columns = "%(HEAD)%09%(refname)%09%(objectname)%09%(symref)"
        listed = self._ask("for-each-ref", f"--format={columns}", "refs/heads", "refs/remotes/origin")
        for line in filter(None, listed.split("\n")):
            marker, ref, commit, target = line.split("\t")
            commits[ref] = commit
            if target:
                targets[ref] = target
            if marker == "*":
                commits["HEAD"], targets["HEAD"] = commit, ref
        # No listed branch is the current one if HEAD is detached, or if its branch has no commit yet.
        if "HEAD" not in commits:
            commits["HEAD"] = self._ask("rev-parse", "--quiet", "--verify", "HEAD")
            targets["HEAD"] = self._ask("symbolic-ref", "--quiet", "HEAD")
        return {"commits": commits, "targets": targets}

    def _read_starts(self) -> dict[str, Any]:
        starts = {}
        only_creations = ("--basic-regexp", "--grep-reflog=^branch: Created from")
        listed = self._ask("log", "--walk-reflogs", "--glob=refs/heads", *only_creations, "--format=%gD %H %gs", "--")
        for line in filter(None, listed.split("\n")):
            position, commit, message = line.split(" ", 2)
            if "/remotes/" not in message:
                starts[position.rpartition("@{")[0]] = commit
        return starts
