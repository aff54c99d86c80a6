"""The project's side of a tracked store: the merge driver, the index, and a merge in progress. It never commits."""

import os
import shlex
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
from agent_mem.store.git_program import find_git, run_git, without_filters
from agent_mem.store.store import Store

ATTRIBUTES = ".gitattributes"
_SECTION = "merge.amem"


def holder_of(store: Store) -> Checkout | None:
    """Returns the checkout that contains the store. In a linked worktree, that may not be the current one."""
    return find_checkout(os.path.dirname(store.root))


def has_git() -> bool:
    """Whether the git program is on the PATH."""
    return bool(find_git())


def _git(store: Store, *arguments: str, may_find_nothing: bool = False) -> str:
    """Runs git in the store's parent folder and returns its output. `may_find_nothing` allows exit code 1."""
    folder = os.path.dirname(store.root)
    done = run_git(folder, *(without_filters(folder) if arguments[0] in ("rm", "update-index") else ()), *arguments)
    allowed_codes = (0, 1) if may_find_nothing else (0,)
    # In a partial clone, the log ends at the first object that git would have to download.
    is_partial_log = arguments[0] == "log" and (b"lazy fetching" in done.stderr or b"promisor" in done.stderr)
    if done.returncode not in allowed_codes and not is_partial_log:
        cause = lenient_text(done.stderr).strip().partition("\n")[0]
        raise AmemError(f"`git {arguments[0]}` failed: {cause}", "Mend that, and run the command again.")
    return disk.os_text(done.stdout)


def driver_command() -> str:
    """Returns the shell command that git runs as the merge driver.

    It tries this Python first, because git's PATH may lack amem, and then any `amem`. The last fallback is git's own
    merge, which leaves conflict markers. `-P` keeps the project's folder, where git runs it, off the import path.
    """
    python = shlex.quote(sys.executable.replace(os.sep, "/")).replace("%", "%%")
    call = "merge-driver -- %O %A %B %P"
    by_lines = "git merge-file --diff3 -L ours -L base -L theirs %A %O %B"
    return f"{python} -P -m agent_mem {call} || amem {call} || {by_lines} || exit 1"


def registered_driver(store: Store) -> str:
    """Returns the merge driver's command in the project's config, or an empty string if it has none."""
    return _git(store, "config", "--local", "--get", f"{_SECTION}.driver", may_find_nothing=True).strip()


def register_driver(store: Store) -> bool:
    """Writes the merge driver into the project's config. Returns whether anything had to change."""
    if registered_driver(store) == driver_command():
        return False
    # The command goes first: git stops a merge at a driver that has only a name.
    _git(store, "config", "--local", "--replace-all", f"{_SECTION}.driver", driver_command())
    _git(store, "config", "--local", "--replace-all", f"{_SECTION}.name", "amem, entry by entry")
    return True


def unregister_driver(store: Store) -> None:
    """Removes the merge driver from the project's config, unless another store in the repository uses it."""
    if registered_driver(store) and not _git(store, "ls-files", "--", f":/*{STORE_FOLDER}/{ATTRIBUTES}"):
        _git(store, "config", "--local", "--remove-section", _SECTION)


def untrack(store: Store, path: str = "") -> bool:
    """Removes the store, or `path` in it, from the index but not from disk. Returns whether any file was tracked."""
    target = f"{STORE_FOLDER}/{path}".rstrip("/")
    return bool(_git(store, "rm", "-r", "--cached", "--force", "--ignore-unmatch", "--", target))


def drop_gitlink(store: Store) -> bool:
    """Removes the store from the index if it is there as a gitlink. Returns whether it was.

    `git add` records a folder that has a `.git` as a link to a commit, and then never looks inside it.
    """
    listed = _git(store, "ls-files", "--stage", "--", STORE_FOLDER).splitlines()
    is_link = any(line.startswith("160000") and line.endswith(f"\t{STORE_FOLDER}") for line in listed)
    if is_link:
        _git(store, "update-index", "--force-remove", "--", STORE_FOLDER)
    return is_link


def ignored_among(store: Store, paths: list[str]) -> list[str]:
    """Returns those of the store's paths that the project's rules ignore."""
    inside = (f"{STORE_FOLDER}/{path}" for path in paths)
    return _git(store, "check-ignore", "--no-index", "--", *inside, may_find_nothing=True).splitlines()


def lines_written_since(store: Store, since: int) -> str:
    """Returns the patches to the store since a time in milliseconds, from every branch, stash and reflog."""
    plain = ("--patch", "-m", "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
    return _log(store, "--format=", *plain, f"--since=@{max(since // 1000, 10**9)}", "--", STORE_FOLDER)


def ever_had(store: Store, path: str) -> bool:
    """Whether any commit of the project, on any branch or in a reflog, changed this file of the store."""
    return bool(_log(store, "--format=%H", "-1", "--", f":(literal){STORE_FOLDER}/{path}"))


def _log(store: Store, *arguments: str) -> str:
    return _git(store, "log", "--all", "--reflog", "--full-history", "--no-show-signature", *arguments)


def incoming_files(store: Store) -> Files | None:
    """Returns the store's files in the commit that git is merging or replaying, or None if that is not known."""
    return _files_in_merge(store, of_merge_base=False)


def ancestor_files(store: Store) -> Files | None:
    """Returns the store's files in the merge base of the merge in progress, or None if that is not known."""
    return _files_in_merge(store, of_merge_base=True)


def _files_in_merge(store: Store, *, of_merge_base: bool) -> Files | None:
    checkout = holder_of(store)
    if not checkout:
        return None
    commits, is_rebase = _incoming_commits(checkout)
    if len(commits) != 1:
        return None
    # dulwich refuses some repository formats, each with an exception of its own.
    with suppress(Exception), Repo(checkout.root) as repo:
        name = ObjectID(commits[0].lower().encode())
        if of_merge_base and is_rebase:
            name = repo.get_parents(name)[0]
        elif of_merge_base:
            name = find_merge_base(repo, [ObjectID(checkout.commit.encode()), name])[0]
        root = repo[repo[name].tree]  # type: ignore[attr-defined]
        _, tree = root.lookup_path(repo.__getitem__, disk.os_bytes(_prefix(store, checkout.root)))  # type: ignore[attr-defined]
        items = (item for item in iter_tree_contents(repo.object_store, tree) if S_ISREG(item.mode))
        return {disk.os_text(item.path): repo[item.sha].as_raw_string() for item in items}
    return None


def _incoming_commits(checkout: Checkout) -> tuple[list[str], bool]:
    """Returns the commits that git is merging now, and whether it is replaying one in a rebase."""
    # git names them in the environment of a merge driver.
    if commits := [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]:
        return commits, False
    steps = (disk.read_bytes(os.path.join(checkout.git_dir, "rebase-merge", "done")) or b"").splitlines()
    if steps and steps[-1].startswith(b"pick "):
        return [disk.os_text(steps[-1].split()[1])], True
    # This file exists after a merge has stopped at a conflict, which is when `resolve` runs.
    return disk.os_text(disk.read_bytes(os.path.join(checkout.git_dir, "MERGE_HEAD")) or b"").split(), False


def recorded_conflicts(store: Store) -> dict[str, Sides]:
    """Returns the versions that git's index keeps of each file that git could not merge."""
    checkout = holder_of(store)
    root = store.root if os.path.isdir(own_git_dir(store)) or not checkout else checkout.root
    prefix, found = _prefix(store, root), {}
    with suppress(Exception), Repo(root) as repo:
        for name, item in repo.open_index().items():
            path = disk.os_text(name)
            if isinstance(item, ConflictedIndexEntry) and item.this and item.other and path.startswith(prefix):
                ours, theirs = (repo[side.sha].as_raw_string() for side in (item.this, item.other))
                base = repo[item.ancestor.sha].as_raw_string() if item.ancestor else None
                found[path.removeprefix(prefix)] = Sides(base, ours, theirs)
    return found


def _prefix(store: Store, root: str) -> str:
    """Returns the store's path from `root` with a trailing slash, or an empty string if `root` is the store."""
    return "" if root == store.root else os.path.relpath(store.root, root).replace(os.sep, "/") + "/"
