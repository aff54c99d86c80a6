"""The project's git checkout, read from its files: loading dulwich would double a command's time."""

import os
from typing import NamedTuple

from agent_mem.store.disk import read_bytes

_ORIGIN = "refs/remotes/origin/"


def _line(*parts: str) -> str:
    return os.fsdecode(read_bytes(os.path.join(*parts)) or b"").strip()


def upwards(folder: str) -> list[str]:
    """`folder` and each folder above it."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def is_ref_name(text: str) -> bool:
    """Whether it can name a ref, and so no file outside the git folder."""
    return text.startswith("refs/") and text.isprintable() and ".." not in text and "\ufffd" not in text


def object_name(text: object) -> str:
    """Returns `text` if it is a whole hash, and otherwise an empty string."""
    return text if isinstance(text, str) and len(text) in (40, 64) and not text.strip("0123456789abcdef") else ""


def head_ref(git_dir: str) -> str:
    """Empty when HEAD is detached."""
    head = _line(git_dir, "HEAD")
    return head[5:] if head.startswith("ref: ") and is_ref_name(head[5:]) else ""


def resolve_ref(git_dir: str, ref: str) -> str:
    if not is_ref_name(ref):
        return ""
    if commit := _line(git_dir, ref):
        return object_name(commit)
    packed = (line.partition(" ") for line in _line(git_dir, "packed-refs").splitlines())
    return object_name(next((commit for commit, _, name in packed if name == ref), ""))


def head_commit(git_dir: str, common_dir: str) -> str:
    ref = head_ref(git_dir)
    return resolve_ref(common_dir, ref) if ref else object_name(_line(git_dir, "HEAD"))


class Checkout(NamedTuple):
    root: str
    git_dir: str
    # Shared by all worktrees of the repository.
    common_dir: str

    @property
    def branch(self) -> str:
        name = head_ref(self.git_dir).removeprefix("refs/heads/")
        # The placeholder that a repository in the reftable format keeps in HEAD.
        return "" if name == ".invalid" else name

    @property
    def commit(self) -> str:
        return head_commit(self.git_dir, self.common_dir)

    @property
    def main_root(self) -> str:
        """The worktree that outlives the others; for a bare repository, the repository."""
        if self.git_dir == self.common_dir:
            return self.root
        parent, name = os.path.split(self.common_dir)
        return parent if name == ".git" else self.common_dir

    def default_refs(self) -> list[str]:
        """Where work lands, here and on `origin`."""
        named = head_ref(os.path.join(self.common_dir, "refs", "remotes", "origin")).removeprefix(_ORIGIN)
        names = dict.fromkeys(filter(None, (named, "main", "master", "trunk")))
        return [prefix + name for name in names for prefix in ("refs/heads/", _ORIGIN)]

    @property
    def topic_branch(self) -> str:
        """Empty on a default branch."""
        return "" if f"refs/heads/{self.branch}" in self.default_refs() else self.branch

    def start_of(self, branch: str) -> str:
        """The commit at which a branch was made here, as far as git's log of it tells."""
        first = _line(self.common_dir, "logs", "refs", "heads", branch).partition("\n")[0]
        return first.split()[1] if "\tbranch: Created from" in first and "/remotes/" not in first else ""

    def all_roots(self) -> list[str]:
        """The repository's worktrees, the main one first. An unpacked `.git` can name any folder as one of them."""
        folder = os.path.join(self.common_dir, "worktrees")
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        links = (os.path.join(folder, name, _line(folder, name, "gitdir")) for name in names)
        roots = (os.path.dirname(os.path.normpath(link)) for link in links)
        mutual = (root for root in roots if (other := find_checkout(root)) and other.common_dir == self.common_dir)
        return [self.main_root, *mutual]


def find_checkout(folder: str) -> Checkout | None:
    for root in upwards(folder):
        git_dir = os.path.join(root, ".git")
        if os.path.isfile(git_dir):
            git_dir = os.path.realpath(os.path.join(root, _line(git_dir).removeprefix("gitdir: ")))
        if os.path.isfile(os.path.join(git_dir, "HEAD")):
            common_dir = os.path.normpath(os.path.join(git_dir, _line(git_dir, "commondir")))
            return Checkout(root, git_dir, common_dir if _is_linked(root, git_dir, common_dir) else git_dir)
    return None


def _is_linked(root: str, git_dir: str, common_dir: str) -> bool:
    """Whether the repository knows `root` as a linked worktree. Otherwise an archive could claim another's store."""
    if os.path.dirname(git_dir) != os.path.join(common_dir, "worktrees"):
        return False
    known = os.path.dirname(os.path.realpath(os.path.join(git_dir, _line(git_dir, "gitdir"))))
    # git keeps the old path of a worktree that was moved by hand.
    return known == os.path.realpath(root) or not os.path.exists(known)
