"""Reading what other memory tools keep in git. Nothing here writes."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from dulwich.object_store import iter_tree_contents
from dulwich.objects import Commit, Tree
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import lenient_text


class GitNote(NamedTuple):
    ref: str
    data: bytes
    # Of whoever last wrote to the ref, in seconds east of UTC.
    zone: int


def read_notes(root: str, ref_prefix: str) -> list[GitNote]:
    notes, size = [], 0
    try:
        with Repo(root) as repo:
            for ref in sorted(ref for ref in repo.refs.allkeys() if ref.startswith(ref_prefix.encode())):
                commit = repo[repo.refs[ref]]
                if not isinstance(commit, Commit):
                    continue
                for file in iter_tree_contents(repo.object_store, commit.tree):
                    if stat.S_ISREG(file.mode):
                        data = repo[file.sha].as_raw_string()
                        size += len(data)
                        limits.check_size("The size of the notes", size, limits.IMPORT_BYTES)
                        notes.append(GitNote(lenient_text(ref), data, commit.commit_timezone))
    except AmemError:
        raise
    # dulwich refuses some repository formats, each with an exception of its own.
    except Exception as error:
        raise AmemError(f"The git notes cannot be read: {error!r}.", "Check the repository with `git fsck`.") from None
    return notes


def subjects_of_additions(root: str, folder: str) -> dict[str, str]:
    """For each file of a top folder, the subject of the commit that added it. Empty without a readable history."""
    subjects: dict[str, str] = {}
    if os.path.islink(os.path.join(root, ".git")):
        return subjects
    with suppress(Exception), Repo(root) as repo:
        seen: set[bytes] = set()
        for step in repo.get_walker(order="topo", reverse=True):
            top = repo[step.commit.tree]
            if isinstance(top, Tree) and folder.encode() in top:
                files = repo[top[folder.encode()][1]]
                added = set(files) - seen if isinstance(files, Tree) else set()
                subject = lenient_text(step.commit.message).strip().partition("\n")[0]
                subjects |= dict.fromkeys(map(os.fsdecode, added), subject)
                seen |= added
    return subjects
