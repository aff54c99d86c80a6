"""Which of a remote's branches holds the memory."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from dulwich.objects import ZERO_SHA, ObjectID
from dulwich.refs import Ref, check_ref_format

from agent_mem.errors import AmemError

BRANCHES = b"refs/heads/"


class RemoteHead(NamedTuple):
    branch: str
    # Empty while the branch does not exist.
    commit: str

    @property
    def ref(self) -> Ref:
        return Ref(BRANCHES + os.fsencode(self.branch))


def _branch_name(ref: bytes) -> str:
    return os.fsdecode(ref[len(BRANCHES) :]) if ref.startswith(BRANCHES) and check_ref_format(Ref(ref)) else ""


def choose_head(refs: Mapping[Ref, ObjectID | None], default: bytes) -> RemoteHead:
    """`default` is the ref that the remote's HEAD points at, if that is known."""
    commits = {_branch_name(ref): name.decode() for ref, name in refs.items() if name and name != ZERO_SHA}
    commits.pop("", None)
    if not commits:
        return RemoteHead(_branch_name(default) or "main", "")
    for branch in (_branch_name(default), "main", "master", *(commits if len(commits) == 1 else ())):
        if branch in commits:
            return RemoteHead(branch, commits[branch])
    raise AmemError(
        f"The remote has several branches ({', '.join(sorted(commits)[:5])}), and none is its default, main or master.",
        "Make the one that holds the memory the remote's default branch.",
    )
