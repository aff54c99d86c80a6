"""Reads and writes the store's own git repository. The user's hooks, filters, signing and `GIT_*` do not apply."""

import os
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from stat import S_ISDIR, S_ISREG
from types import TracebackType
from typing import NamedTuple, Self, TypeVar

from dulwich import errors
from dulwich.config import StackedConfig
from dulwich.diff_tree import tree_changes
from dulwich.index import Index, commit_tree, index_entry_from_stat
from dulwich.object_store import iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree
from dulwich.refs import HEADREF
from dulwich.repo import Repo

from agent_mem.errors import AmemError, DamagedHistoryError
from agent_mem.model.encoding import lenient_text
from agent_mem.store import disk
from agent_mem.store.checkout import head_commit, head_ref
from agent_mem.store.git_dirs import git_dir, own_git_dir, tracked_git_dir
from agent_mem.store.history.escapes import find_escapes
from agent_mem.store.history.head_cache import NO_HISTORY, Committed, Head, cached_head, pending_paths, save_head
from agent_mem.store.history.large_blobs import LARGE, blob_size, large_blob_path, read_blob, write_blob
from agent_mem.store.history.objects import FILE_MODE, PackMemory, close_packs, object_id, retry_on_stale_lock
from agent_mem.store.history.pack_schedule import note_commit
from agent_mem.store.identity import Identity
from agent_mem.store.local.append_log import clear_append_log
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.store import Store

_CORRUPTION_ERRORS = (zlib.error, errors.FileFormatException, errors.ChecksumMismatch, errors.NotGitRepository)

GitObject = TypeVar("GitObject", bound=ShaFile)


class Revision(NamedTuple):
    """A parsed commit. `time` is in milliseconds, and `trailers` has the `Amem-*` lines under lower-case keys."""

    commit: str
    parents: list[str]
    time: int
    author: str
    subject: str
    trailers: dict[str, str]


def create_history(store: Store, *, tracked: bool) -> str:
    """Creates an empty repository and returns its folder.

    It is built in a temporary folder and then renamed, so that a crash cannot leave half of one.
    """
    store.prepare_local()
    folder = tracked_git_dir(store) if tracked else own_git_dir(store)
    if os.path.islink(folder):
        os.remove(folder)
        store.notices.append("Ignored and removed .context/.git, which was a symbolic link. A new history starts here.")
    staged = store.local("new-history")
    disk.remove_folder(staged, ignore_errors=True)
    retry_on_stale_lock(lambda: _init_repository(staged))
    disk.move(staged, folder)
    return folder


def _init_repository(folder: str) -> None:
    with Repo.init_bare(folder, mkdir=True, config=StackedConfig([]), default_branch=b"main") as repo:
        config = repo.get_config()
        config.set(b"core", b"bare", False)
        config.set(b"core", b"autocrlf", False)
        config.set(b"core", b"filemode", False)
        config.write_to_path()


class History:
    """The store's repository, created if there is none. Use it in a `with` block, because it keeps files open."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.folder = git_dir(store) or create_history(store, tracked=is_tracked(store))
        if find_escapes(self.folder):
            raise DamagedHistoryError("it links to files outside its folder")
        try:
            self.repo = Repo(controldir=self.folder, worktree=self.store.root)
        except (*_CORRUPTION_ERRORS, ValueError) as error:
            raise DamagedHistoryError(error) from error
        self.objects = self.repo.object_store
        self.objects.fsync_object_files = True
        self._pack_memory = PackMemory(self.objects)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        close_packs(self.repo)
        if isinstance(error, _CORRUPTION_ERRORS):
            raise DamagedHistoryError(error) from error
        # Corrupt bytes can make dulwich raise nearly anything, so we check the history to tell damage from a bug.
        cause = error.__context__ if type(error) is AmemError else error
        if isinstance(cause, Exception) and not isinstance(cause, AmemError | PermissionError):
            from agent_mem.store.history.damage import find_damage

            if damage := find_damage(self.store):
                raise DamagedHistoryError(damage) from error

    def load(self, name: str, kind: type[GitObject]) -> GitObject:
        """Returns the object with this id. Raises `DamagedHistoryError` if it is unreadable or of another type."""
        try:
            found = self.objects[object_id(name)]
        except (*_CORRUPTION_ERRORS, KeyError, ValueError, AssertionError) as error:
            raise DamagedHistoryError(f"object {name[:12]} cannot be read") from error
        if not isinstance(found, kind):
            raise DamagedHistoryError(f"object {name[:12]} is not a {kind.__name__.lower()}")
        return found

    def blob(self, name: str | None) -> bytes | None:
        if not name:
            return None
        if large_file := large_blob_path(os.fspath(self.objects.path), name):
            return read_blob(large_file)
        data = self.load(name, Blob).data
        self._pack_memory.count(len(data))
        return data

    def files(self, commit: str) -> dict[str, str]:
        """Returns the blob id of each regular file in a commit, by path."""
        items = iter_tree_contents(self.objects, self.load(commit, Commit).tree) if commit else ()
        try:
            return {disk.os_text(item.path): item.sha.decode() for item in items if S_ISREG(item.mode)}
        except KeyError as error:
            raise DamagedHistoryError(f"a tree of commit {commit[:7]} is missing") from error

    def irregular_paths(self, commit: str) -> list[str]:
        """Returns the paths of a commit's symbolic links and submodules, which `files` leaves out."""
        items = iter_tree_contents(self.objects, self.load(commit, Commit).tree) if commit else ()
        return [disk.os_text(item.path) for item in items if not S_ISREG(item.mode)]

    def has_more_paths(self, commit: str, limit: int) -> bool:
        """Whether a commit has more than `limit` paths.

        A repeated tree is read once per level, so this is quick even for a commit whose paths are too many to list.
        """
        repeats, paths = Counter([self.load(commit, Commit).tree] if commit else []), 0
        while repeats and paths <= limit:
            subtrees: Counter[ObjectID] = Counter()
            for name, times in repeats.items():
                for item in self.load(name.decode(), Tree).iteritems():
                    paths += times
                    if S_ISDIR(item.mode):
                        subtrees[item.sha] += times
            repeats = subtrees
        return paths > limit

    def has(self, name: str) -> bool:
        """Whether the history has this object. A loose object is read to its end, so a damaged one raises."""
        large_file = large_blob_path(os.fspath(self.objects.path), name)
        if large_file and blob_size(large_file):
            return True
        return bool(name) and object_id(name) in self.objects

    def changes(self, revision: Revision) -> dict[str, tuple[str | None, str | None]]:
        """Returns the blob ids before and after, for each file that differs from the commit's first parent."""
        old = self.load(revision.parents[0], Commit).tree if revision.parents else None
        found = {}
        for change in tree_changes(self.objects, old, self.load(revision.commit, Commit).tree):
            before, after = (side if side and S_ISREG(side.mode) else None for side in (change.old, change.new))
            if side := before or after:
                found[disk.os_text(side.path)] = (
                    before.sha.decode() if before else None,
                    after.sha.decode() if after else None,
                )
        return found

    def revision(self, name: str) -> Revision:
        commit = self.load(name, Commit)
        subject, _, rest = lenient_text(commit.message).partition("\n")
        last_paragraph = (line.partition(": ") for line in rest.strip().rpartition("\n\n")[2].splitlines())
        return Revision(
            name,
            [parent.decode() for parent in self.repo.get_parents(commit.id, commit)],
            commit.commit_time * 1000,
            lenient_text(commit.author).partition(" <")[0],
            subject,
            {key.removeprefix("Amem-").lower(): value for key, _, value in last_paragraph if key[:5] == "Amem-"},
        )

    def message(self, commit: str) -> str:
        return str(self.load(commit, Commit).message, errors="replace")

    def head(self) -> str:
        """Returns the id of the newest commit, or "" if there is none."""
        with suppress(KeyError):
            return self.repo.head().decode()
        return ""

    def first_parents(self) -> Iterator[Revision]:
        """Yields the commits made in this copy of the store, newest first, by following first parents."""
        name = self.head()
        while name:
            revision = self.revision(name)
            yield revision
            name = revision.parents[0] if revision.parents else ""

    def ancestry(self, *tips: str) -> list[Revision]:
        """Returns every commit that `tips` reach, each before its parents."""
        ordered: list[Revision] = []
        seen: set[str] = set()
        stack: list[str | Revision] = [tip for tip in tips if tip]
        while stack:
            item = stack.pop()
            if isinstance(item, Revision):
                ordered.append(item)
            elif item not in seen:
                seen.add(item)
                revision = self.revision(item)
                stack += [revision, *reversed(revision.parents)]
        return ordered[::-1]

    def read_head(self) -> Head:
        """Returns the cached description of the newest commit, and rebuilds the cache if it is out of date."""
        commit = head_commit(self.folder, self.folder)
        head = cached_head(self.store, commit) if commit else NO_HISTORY
        if not head:
            head = self.describe_head()._replace(is_own=False)
            save_head(self.store, head)
        return head

    def describe_head(self) -> Head:
        """Describes the newest commit by reading the history, without the cache."""
        revisions = self.ancestry(self.head())
        newest = revisions[0]
        blobs = self.files(newest.commit)
        files = {path: Committed(blob, len(self.blob(blob) or b""), "") for path, blob in blobs.items()}
        return Head(newest.commit, len(revisions), newest.subject, newest.time, files)

    def add(self, item: ShaFile) -> str:
        """Stores an object and returns its id."""
        # Loose objects are soon packed, so speed matters more than size.
        self.objects.loose_compression_level = 1
        retry_on_stale_lock(lambda: self.objects.add_object(item))
        return item.id.decode()

    def _add_blob(self, data: bytes) -> str:
        if len(data) < LARGE:
            return self.add(Blob.from_string(data))
        return write_blob(os.fspath(self.objects.path), self.store.local("new-blob"), data)

    def add_tree(self, blobs: Mapping[str, str]) -> ObjectID:
        """Stores the trees for these blob ids by path, and returns the id of the root tree."""
        items = [(disk.os_bytes(path), object_id(blob), FILE_MODE) for path, blob in blobs.items()]
        trees: list[ObjectID] = []
        retry_on_stale_lock(lambda: trees.append(commit_tree(self.objects, items)))
        return trees[0]

    def commit(self, message: str, author: Identity, also_parents: Sequence[str] = ()) -> str:
        """Commits the files as they are. Returns the commit's id, or "" if there was nothing to commit.

        The caller holds the lock.
        """
        head = self.read_head()
        if self.head() != head.commit or not self._has_files_of(head):
            raise DamagedHistoryError("the newest commit is not whole")
        paths = pending_paths(self.store, head)
        name = ""
        if paths or also_parents:
            name = self._write_commit(head, self._add_files(head, paths), message, author, also_parents)
        clear_append_log(self.store)
        return name

    def _has_files_of(self, head: Head) -> bool:
        """Whether the newest commit's blobs can be read. A large one is read only if it has changed since."""
        committed = 0
        with suppress(OSError):
            committed = os.stat(os.path.join(self.folder, head_ref(self.folder) or "HEAD")).st_mtime_ns

        def is_untouched(name: str) -> bool:
            file = large_blob_path(os.fspath(self.objects.path), name)
            return bool(file) and disk.changed_ns(os.stat(file)) < committed

        return all(is_untouched(name) or self.has(name) for name in self.files(head.commit).values())

    def commit_contents(self, contents: Mapping[str, bytes | None], message: str, author: Identity) -> None:
        """Commits these contents instead of the files on disk, which stay pending. The caller holds the lock."""
        head = self.read_head()
        files = head.files | {
            path: Committed(self._add_blob(data), len(data), "") for path, data in contents.items() if data
        }
        if _changed_files(head, files):
            self._write_commit(head, files, message, author, ())

    def _write_commit(
        self, head: Head, files: dict[str, Committed], message: str, author: Identity, also_parents: Sequence[str]
    ) -> str:
        commit = Commit()
        commit.tree = self.add_tree({path: file.blob for path, file in files.items()})
        commit.parents = [object_id(parent) for parent in (head.commit, *also_parents) if parent]
        commit.author = commit.committer = f"{author.name} <{author.email or 'amem@localhost'}>".encode()
        commit.author_time = commit.commit_time = int(time.time())
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = message.encode()
        name = self.add(commit)
        self.move_head(name, {path: file.blob for path, file in files.items()}, needs_index=False)
        note_commit(self.store, [file.size for file in _changed_files(head, files)])
        subject = message.partition("\n")[0]
        save_head(
            self.store,
            Head(
                name,
                len(self.ancestry(name)) if also_parents else head.commits + 1,
                subject,
                commit.commit_time * 1000,
                files,
            ),
        )
        return name

    def move_head(self, commit: str, blobs: Mapping[str, str], *, needs_index: bool = True) -> None:
        """Points git's index and HEAD at a commit that has these blobs.

        The index is written first, so that after a crash between the two steps the files still count as pending.
        """
        index = Index(os.path.join(self.folder, "index"), read=False)
        for path, blob in blobs.items():
            with suppress(FileNotFoundError):
                stat = os.stat(self.store.absolute(path))
                index[disk.os_bytes(path)] = index_entry_from_stat(stat, blob.encode(), FILE_MODE)
        try:
            retry_on_stale_lock(index.write)
        except OSError as error:
            # Only plain git reads its index, and the next commit writes it anew.
            if needs_index or not disk.may_be_held(error):
                raise
        retry_on_stale_lock(lambda: self.repo.refs.set_if_equals(HEADREF, None, object_id(commit)))

    def _add_files(self, head: Head, changed: Iterable[str]) -> dict[str, Committed]:
        """Stores the blobs of the changed files, and returns all the files of the next commit."""
        stats = self.store.scan()
        files = {
            path: file._replace(signature=file.signature or disk.settled_signature(stats[path]))
            for path, file in head.files.items()
            if path in stats
        }
        for path in changed:
            if path in stats and (data := self.store.read(path)) is not None:
                files[path] = Committed(self._add_blob(data), len(data), disk.signature(stats[path]))
        return files


def _changed_files(head: Head, files: dict[str, Committed]) -> list[Committed]:
    return [file for path, file in files.items() if path not in head.files or file.blob != head.files[path].blob]


def move_history(store: Store, *, tracked: bool) -> None:
    """Moves the history to where a tracked or an untracked store keeps it.

    Its location is what marks a store as tracked, so a history is created if there is none.
    """
    source, target = own_git_dir(store), tracked_git_dir(store)
    if not tracked:
        source, target = target, source
    if not os.path.isdir(source):
        if not os.path.isdir(target):
            create_history(store, tracked=tracked)
    elif not os.path.isdir(target):
        disk.move(source, target)
    elif tracked:
        # Both exist. `.git` is the one in use, so the other is set aside.
        disk.move(target, f"{target}-{disk.now()}")
        disk.move(source, target)
