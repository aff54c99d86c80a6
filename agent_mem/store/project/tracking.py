"""What `track` changes in the project's repository, and what a merge there tells of itself. It never commits."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from stat import S_ISREG

from dulwich.graph import find_merge_base
from dulwich.index import ConflictedIndexEntry
from dulwich.object_store import iter_tree_contents
from dulwich.objects import ObjectID
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.model.encoding import lenient_text
from agent_mem.model.markdown.draft import Files
from agent_mem.model.merge.resolve_markers import Sides
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.store import disk
from agent_mem.store.checkout import Checkout, find_checkout
from agent_mem.store.git_dirs import own_git_dir
from agent_mem.store.store import Store

ATTRIBUTES = ".gitattributes"
_SECTION = "merge.amem"
# Set when amem runs in a hook of git's, where they may name another repository.
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG")


def holder_of(store: Store) -> Checkout | None:
    """The checkout that the store lies in."""
    return find_checkout(os.path.dirname(store.root))


def has_git() -> bool:
    return bool(shutil.which("git"))


def _git(store: Store, *arguments: str, may_find_nothing: bool = False) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    done = subprocess.run(
        # An unpacked project's own git settings can name commands.
        ["git", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", *arguments],
        cwd=os.path.dirname(store.root),
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode > may_find_nothing or done.returncode < 0:
        cause = lenient_text(done.stderr).strip().partition("\n")[0]
        raise AmemError(f"`git {arguments[0]}` failed: {cause}", "Mend that, and run the command again.")
    return os.fsdecode(done.stdout)


def driver_command() -> str:
    """This Python, since git's PATH may lack amem; then any amem; then git's own merge, which leaves markers.

    `-P` keeps the project's folder, where git runs it, off the import path.
    """
    python = shlex.quote(sys.executable.replace(os.sep, "/")).replace("%", "%%")
    call = "merge-driver -- %O %A %B %P"
    by_lines = "git merge-file --diff3 -L ours -L base -L theirs %A %O %B"
    return f"{python} -P -m agent_mem {call} || amem {call} || {by_lines} || exit 1"


def registered_driver(store: Store) -> str:
    return _git(store, "config", "--local", "--get", f"{_SECTION}.driver", may_find_nothing=True).strip()


def register_driver(store: Store) -> bool:
    """Tells whether anything had to change."""
    if registered_driver(store) == driver_command():
        return False
    # The command goes first: git stops a merge at a driver that has only a name.
    _git(store, "config", "--local", "--replace-all", f"{_SECTION}.driver", driver_command())
    _git(store, "config", "--local", "--replace-all", f"{_SECTION}.name", "amem, entry by entry")
    return True


def unregister_driver(store: Store) -> None:
    """Unless another store in the repository uses it."""
    if registered_driver(store) and not _git(store, "ls-files", "--", f":/*{STORE_FOLDER}/{ATTRIBUTES}"):
        _git(store, "config", "--local", "--remove-section", _SECTION)


def untrack(store: Store, path: str = "") -> bool:
    """Take the store, or `path` in it, out of the index. The files stay. Tells whether any was there."""
    target = f"{STORE_FOLDER}/{path}".rstrip("/")
    return bool(_git(store, "rm", "-r", "--cached", "--force", "--ignore-unmatch", "--", target))


def drop_gitlink(store: Store) -> bool:
    """`git add` records a store with a `.git` as a link to a commit, and then never looks inside."""
    listed = _git(store, "ls-files", "--stage", "--", STORE_FOLDER).splitlines()
    is_link = any(line.startswith("160000") and line.endswith(f"\t{STORE_FOLDER}") for line in listed)
    if is_link:
        _git(store, "update-index", "--force-remove", "--", STORE_FOLDER)
    return is_link


def ignored_among(store: Store, paths: list[str]) -> list[str]:
    """Those of the store's paths that the project's rules ignore."""
    inside = (f"{STORE_FOLDER}/{path}" for path in paths)
    return _git(store, "check-ignore", "--no-index", "--", *inside, may_find_nothing=True).splitlines()


def lines_written_since(store: Store, since: int) -> str:
    """Returns the patches to the store in every commit since then, on any branch and in any stash or reflog."""
    plain = ("--patch", "-m", "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
    return _log(store, "--format=", *plain, f"--since=@{max(since // 1000, 10**9)}", "--", STORE_FOLDER)


def ever_had(store: Store, path: str) -> bool:
    return bool(_log(store, "--format=%H", "-1", "--", f":(literal){STORE_FOLDER}/{path}"))


def _log(store: Store, *arguments: str) -> str:
    return _git(store, "log", "--all", "--reflog", "--full-history", "--no-show-signature", *arguments)


def incoming_files(store: Store) -> Files | None:
    """The store in the commit that git is merging or replaying now. None if git does not say which that is."""
    return _files_in_merge(store, is_ancestor=False)


def ancestor_files(store: Store) -> Files | None:
    """The store in the commit that both sides of the present merge started from, if git says which that is."""
    return _files_in_merge(store, is_ancestor=True)


def _files_in_merge(store: Store, *, is_ancestor: bool) -> Files | None:
    checkout = holder_of(store)
    if not checkout:
        return None
    commits = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    steps = (disk.read_bytes(os.path.join(checkout.git_dir, "rebase-merge", "done")) or b"").splitlines()
    if is_replay := bool(not commits and steps and steps[-1].startswith(b"pick ")):
        commits = [os.fsdecode(steps[-1].split()[1])]
    # After a merge that stopped, as `resolve` meets it.
    commits = commits or os.fsdecode(disk.read_bytes(os.path.join(checkout.git_dir, "MERGE_HEAD")) or b"").split()
    # dulwich refuses some repository formats, each with an exception of its own.
    with suppress(Exception), Repo(checkout.root) as repo:
        (commit,) = commits
        name = ObjectID(commit.lower().encode())
        if is_ancestor:
            name = repo.get_parents(name)[0] if is_replay else find_merge_base(repo, [repo.head(), name])[0]
        root = repo[repo[name].tree]  # type: ignore[attr-defined]
        _, tree = root.lookup_path(repo.__getitem__, os.fsencode(_prefix(store, checkout.root)))  # type: ignore[attr-defined]
        items = (item for item in iter_tree_contents(repo.object_store, tree) if S_ISREG(item.mode))
        return {os.fsdecode(item.path): repo[item.sha].as_raw_string() for item in items}
    return None


def recorded_conflicts(store: Store) -> dict[str, Sides]:
    """The versions that git's index keeps of each file that it could not merge."""
    checkout = holder_of(store)
    root = store.root if os.path.isdir(own_git_dir(store)) or not checkout else checkout.root
    prefix, found = _prefix(store, root), {}
    with suppress(Exception), Repo(root) as repo:
        for name, item in repo.open_index().items():
            path = os.fsdecode(name)
            if isinstance(item, ConflictedIndexEntry) and item.this and item.other and path.startswith(prefix):
                ours, theirs = (repo[side.sha].as_raw_string() for side in (item.this, item.other))
                base = repo[item.ancestor.sha].as_raw_string() if item.ancestor else None
                found[path.removeprefix(prefix)] = Sides(base, ours, theirs)
    return found


def _prefix(store: Store, root: str) -> str:
    return "" if root == store.root else os.path.relpath(store.root, root).replace(os.sep, "/") + "/"
