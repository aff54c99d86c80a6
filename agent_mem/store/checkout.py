"""The project's git checkout. It is read from git's files, because importing dulwich would double a command's time."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from agent_mem.store.disk import os_text, read_bytes

if TYPE_CHECKING:
    from agent_mem.store.reftable import Cache, ReftableRefs

_ORIGIN = "refs/remotes/origin/"


def _read_text(*parts: str) -> str:
    """Returns a file's text without surrounding whitespace, or an empty string if the file is missing."""
    return os_text(read_bytes(os.path.join(*parts)) or b"").strip()


def upwards(folder: str) -> list[str]:
    """Returns `folder` and each folder above it, nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def is_ref_name(text: str) -> bool:
    """Whether `text` can be a ref's name. Such a name is safe as a path: it cannot lead out of the git folder."""
    return text.startswith("refs/") and text.isprintable() and ".." not in text and "\ufffd" not in text


def object_name(text: object) -> str:
    """Returns `text` if it is a full object hash, and otherwise an empty string."""
    return text if isinstance(text, str) and len(text) in (40, 64) and not text.strip("0123456789abcdef") else ""


def head_ref(git_dir: str) -> str:
    """Returns the ref that the HEAD file points at, or an empty string if HEAD is detached."""
    head = _read_text(git_dir, "HEAD")
    ref = head.removeprefix("ref: ")
    return ref if head.startswith("ref: ") and is_ref_name(ref) else ""


def resolve_ref(git_dir: str, ref: str) -> str:
    """Returns the commit of a loose or packed ref, or an empty string if there is no such ref."""
    if not is_ref_name(ref):
        return ""
    if commit := _read_text(git_dir, ref):
        return object_name(commit)
    for line in _read_text(git_dir, "packed-refs").splitlines():
        commit, _, name = line.partition(" ")
        if name == ref:
            return object_name(commit)
    return ""


def head_commit(git_dir: str, common_dir: str) -> str:
    """Returns the commit that the HEAD file leads to, or an empty string if there is none yet."""
    ref = head_ref(git_dir)
    return resolve_ref(common_dir, ref) if ref else object_name(_read_text(git_dir, "HEAD"))


class Checkout:
    """One worktree of the project's repository. `cache` keeps git's answers about a reftable repository."""

    def __init__(self, root: str, git_dir: str, common_dir: str, cache: "Cache | None" = None) -> None:
        self.root = root
        self.git_dir = git_dir
        # All worktrees of the repository share this folder.
        self.common_dir = common_dir
        self._cache = cache

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Checkout) and (self.root, self.git_dir) == (other.root, other.git_dir)

    def __hash__(self) -> int:
        return hash((self.root, self.git_dir))

    @cached_property
    def uses_reftable(self) -> bool:
        """Whether the refs are in git's binary reftable format, which amem does not parse."""
        return os.path.isfile(os.path.join(self.common_dir, "reftable", "tables.list"))

    @cached_property
    def _reftable(self) -> "ReftableRefs":
        from agent_mem.store.reftable import ReftableRefs

        return ReftableRefs(self.root, self.git_dir, self.common_dir, self._cache)

    @property
    def branch(self) -> str:
        """The current branch's name, or an empty string if HEAD is detached."""
        ref = self._reftable.target_of("HEAD") if self.uses_reftable else head_ref(self.git_dir)
        return ref.removeprefix("refs/heads/")

    @property
    def commit(self) -> str:
        """The current commit, or an empty string if the branch has none yet."""
        if self.uses_reftable:
            return self._reftable.commit_of("HEAD")
        return head_commit(self.git_dir, self.common_dir)

    def commit_of(self, ref: str) -> str:
        """Returns the commit of a local branch or of one of `origin`'s, or an empty string if there is no such ref."""
        return self._reftable.commit_of(ref) if self.uses_reftable else resolve_ref(self.common_dir, ref)

    @property
    def main_root(self) -> str:
        """The folder of the main worktree. A bare repository has none, so its own folder is returned."""
        if self.git_dir == self.common_dir:
            return self.root
        parent, name = os.path.split(self.common_dir)
        return parent if name == ".git" else self.common_dir

    def default_refs(self) -> list[str]:
        """Returns the refs that may be the default branch, both local and on `origin`. Some may not exist."""
        if self.uses_reftable:
            origin_head = self._reftable.target_of(_ORIGIN + "HEAD")
        else:
            origin_head = head_ref(os.path.join(self.common_dir, "refs", "remotes", "origin"))
        names = dict.fromkeys((origin_head.removeprefix(_ORIGIN) or "main", "main", "master", "trunk"))
        return [prefix + name for name in names for prefix in ("refs/heads/", _ORIGIN)]

    @property
    def topic_branch(self) -> str:
        """The current branch's name, or an empty string if that is a default branch."""
        return "" if f"refs/heads/{self.branch}" in self.default_refs() else self.branch

    def start_of(self, branch: str) -> str:
        """Returns the commit at which a branch was created, according to its reflog.

        The result is empty if the reflog does not say, or if the branch was created from a remote's branch.
        """
        if self.uses_reftable:
            return self._reftable.start_of(f"refs/heads/{branch}")
        first = _read_text(self.common_dir, "logs", "refs", "heads", branch).partition("\n")[0]
        return first.split()[1] if "\tbranch: Created from" in first and "/remotes/" not in first else ""

    def all_roots(self) -> list[str]:
        """Returns the folders of the repository's worktrees, the main one first."""
        roots = [self.main_root]
        folder = os.path.join(self.common_dir, "worktrees")
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
            git_file = os.path.join(folder, name, _read_text(folder, name, "gitdir"))
            root = os.path.dirname(os.path.normpath(git_file))
            # A `.git` from an archive can list any folder as a worktree, so that folder must link back.
            worktree = find_checkout(root)
            if worktree and worktree.common_dir == self.common_dir:
                roots.append(root)
        return roots


def find_checkout(folder: str, cache: "Cache | None" = None) -> Checkout | None:
    """Returns the checkout that contains `folder`, or None if it is not in a git repository."""
    for root in upwards(folder):
        git_dir = os.path.join(root, ".git")
        if os.path.isfile(git_dir):
            git_dir = os.path.realpath(os.path.join(root, _read_text(git_dir).removeprefix("gitdir: ")))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            common_dir = os.path.normpath(os.path.join(git_dir, _read_text(git_dir, "commondir")))
            if not _is_linked_worktree(root, git_dir, common_dir):
                common_dir = git_dir
            return Checkout(root, git_dir, common_dir, cache)
    return None


def _is_linked_worktree(root: str, git_dir: str, common_dir: str) -> bool:
    """Whether the repository lists `root` as a worktree. Without this check, an archive could use another's store."""
    if os.path.dirname(git_dir) != os.path.join(common_dir, "worktrees"):
        return False
    listed = os.path.dirname(os.path.realpath(os.path.join(git_dir, _read_text(git_dir, "gitdir"))))
    # git keeps the old path of a worktree that was moved by hand.
    return listed == os.path.realpath(root) or not os.path.exists(listed)
