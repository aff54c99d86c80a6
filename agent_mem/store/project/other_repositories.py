"""Reading what other memory tools keep in git repositories, for the importers. Nothing here writes."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from dulwich.object_store import iter_tree_contents
from dulwich.objects import Commit, ObjectID, Tree
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import lenient_text
from agent_mem.store import disk
from agent_mem.store.checkout import find_checkout
from agent_mem.store.git_program import ask_git


class GitNote(NamedTuple):
    ref: str
    data: bytes
    # The time zone of the last commit to the ref, in seconds east of UTC.
    zone: int


def _refs(repo: Repo, prefix: str) -> dict[bytes, ObjectID]:
    """Returns the refs that start with `prefix`, each with its object. Only git can list those of a reftable."""
    checkout = find_checkout(repo.path)
    if not checkout or not checkout.uses_reftable:
        return {ref: repo.refs[ref] for ref in repo.refs.allkeys() if ref.startswith(prefix.encode())}
    listed = ask_git(repo.path, "for-each-ref", "--format=%(refname) %(objectname)")
    if listed is None:
        raise AmemError("The git notes cannot be read: they are in a reftable.", "Install git 2.45 or newer.")
    pairs = (line.split(b" ") for line in disk.os_bytes(listed).splitlines())
    return {ref: ObjectID(name) for ref, name in pairs if ref.startswith(prefix.encode())}


def read_notes(root: str, ref_prefix: str) -> list[GitNote]:
    """Returns every git note under the refs that start with `ref_prefix`."""
    notes, size = [], 0
    try:
        with Repo(root) as repo:
            for ref, name in sorted(_refs(repo, ref_prefix).items()):
                commit = repo[name]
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
    """Returns, for each file in a top-level folder, the subject of the commit that added it.

    The result is empty if the repository's history cannot be read.
    """
    subjects: dict[str, str] = {}
    if os.path.islink(os.path.join(root, ".git")):
        return subjects
    with suppress(Exception), Repo(root) as repo:
        seen: set[bytes] = set()
        checkout = find_checkout(root)
        head = ObjectID(checkout.commit.encode()) if checkout and checkout.uses_reftable else repo.head()
        for step in repo.get_walker([head], order="topo", reverse=True):
            top = repo[step.commit.tree]
            if isinstance(top, Tree) and folder.encode() in top:
                files = repo[top[folder.encode()][1]]
                added = set(files) - seen if isinstance(files, Tree) else set()
                subject = lenient_text(step.commit.message).strip().partition("\n")[0]
                subjects |= dict.fromkeys(map(disk.os_text, added), subject)
                seen |= added
    return subjects
