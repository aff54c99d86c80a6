"""Choosing which of a remote's refs holds the memory."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from dulwich.objects import ZERO_SHA, ObjectID
from dulwich.refs import Ref, check_ref_format

from agent_mem.errors import AmemError

BRANCHES = b"refs/heads/"


class RemoteHead(NamedTuple):
    """The remote's branch that holds the memory, and its newest commit."""

    branch: str
    # This is empty if the branch does not exist yet.
    commit: str

    @property
    def is_branch(self) -> bool:
        return True

    @property
    def ref(self) -> Ref:
        return Ref((BRANCHES if self.is_branch else b"") + os.fsencode(self.branch))


class _RefHead(RemoteHead):
    """A head that is no branch. Its `branch` is the full name of a ref under refs/amem/."""

    @property
    def is_branch(self) -> bool:
        return False


def _branch_name(ref: bytes) -> str:
    """Returns the name of the branch, or an empty string if `ref` is not a valid branch."""
    is_branch = ref.startswith(BRANCHES) and check_ref_format(Ref(ref))
    return os.fsdecode(ref.removeprefix(BRANCHES)) if is_branch else ""


def head_at(refs: Mapping[Ref, ObjectID | None], ref: str) -> RemoteHead:
    """Returns the head for memory that is kept under a ref of its own. The remote's branches do not count."""
    commit = refs.get(Ref(ref.encode()))
    return _RefHead(ref, commit.decode() if commit and commit != ZERO_SHA else "")


def choose_head(refs: Mapping[Ref, ObjectID | None], default: bytes) -> RemoteHead:
    """Returns the remote's default branch, else `main`, else `master`, else its only branch.

    `default` is the ref that the remote's HEAD points at, or empty if that is not known.
    """
    commits = {_branch_name(ref): name.decode() for ref, name in refs.items() if name and name != ZERO_SHA}
    commits.pop("", None)
    if not commits:
        return RemoteHead(_branch_name(default) or "main", "")
    candidates = [_branch_name(default), "main", "master"]
    if len(commits) == 1:
        candidates += list(commits)
    for branch in candidates:
        if branch in commits:
            return RemoteHead(branch, commits[branch])
    raise AmemError(
        f"The remote has several branches ({', '.join(sorted(commits)[:5])}), and none is its default, main or master.",
        "Make the one that holds the memory the remote's default branch.",
    )
