"""Rewrites the history to remove some text from every commit. Only `purge` does this."""

import os
import re

from dulwich.objects import Blob, Commit
from dulwich.refs import HEADREF

from agent_mem.model.secrets.purge_text import MARK, Erasure
from agent_mem.store import disk
from agent_mem.store.history.head_cache import save_head
from agent_mem.store.history.objects import object_id, retry_on_stale_lock
from agent_mem.store.history.packing import repack
from agent_mem.store.history.repository import History

# git keeps old messages, patches and commit ids in these folders, and in files with these endings.
_TRACE_FOLDERS = ("logs", "rebase-merge", "rebase-apply", "rr-cache", "lost-found")
_TRACE_ENDINGS = ("_HEAD", "MSG", "AUTO_MERGE")


class Rewrite:
    """Writes cleaned copies of the commits when it is created. The refs do not move until `finish` is called."""

    def __init__(self, history: History, erasure: Erasure, *, thorough: bool, dry_run: bool) -> None:
        self._history, self._erasure, self._thorough, self._dry_run = history, erasure, thorough, dry_run
        self._blobs: dict[tuple[str, str], str] = {}
        self._tips = {ref: history.repo.get_peeled(ref).decode() for ref in history.repo.get_refs()}
        # This maps each old commit id to the new one, which is the same if the commit did not change.
        self.new_names: dict[str, str] = {}
        # This counts the commits that contained the text.
        self.affected = 0
        for revision in reversed(history.ancestry(*self._tips.values())):
            self.new_names[revision.commit] = self._rewritten(revision.commit, revision.parents)

    def _rewritten(self, name: str, parents: list[str]) -> str:
        """Stores a cleaned copy of a commit and returns its id. An unchanged commit keeps its id."""
        history, erasure = self._history, self._erasure
        commit, files = history.load(name, Commit), history.files(name)
        cleaned = {erasure.from_path(path): self._cleaned(path, blob) for path, blob in files.items()}
        message = erasure.from_text(commit.message.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        people = [commit.author, commit.committer]
        if erasure.secret:
            people = [person.replace(erasure.secret.encode(), MARK.encode()) for person in people]
        is_affected = (cleaned, message, people) != (files, commit.message, [commit.author, commit.committer])
        if is_affected:
            self.affected += 1
        if self._dry_run or not (is_affected or any(self.new_names[parent] != parent for parent in parents)):
            return name
        # The message of an undo has the id of the commit that it reverses, and that id may have changed.
        message = re.sub(
            rb"[0-9a-f]{40}", lambda old: self.new_names.get(old[0].decode(), "").encode() or old[0], message
        )
        commit.tree, commit.message, commit.gpgsig = history.add_tree(cleaned), message, None
        commit.author, commit.committer = people
        commit.parents = [object_id(self.new_names[parent]) for parent in parents]
        return history.add(commit)

    def _cleaned(self, path: str, name: str) -> str:
        """Returns the id of a blob without the text. A dry run stores nothing, and returns "" if it would differ."""
        if (path, name) not in self._blobs:
            data = self._history.blob(name) or b""
            cleaned = self._erasure.from_file(path, data, thorough=self._thorough)
            if cleaned == data:
                self._blobs[path, name] = name
            else:
                self._blobs[path, name] = "" if self._dry_run else self._history.add(Blob.from_string(cleaned))
        return self._blobs[path, name]

    def finish(self) -> None:
        """Points every ref at the new commits, and deletes the old objects and every trace of them."""
        history = self._history
        refs = history.repo.refs
        for ref, tip in self._tips.items():
            # An annotated tag becomes a lightweight one if its commit changed or its message may have the text.
            annotation = history.objects.get_raw(refs[ref])[1] if refs[ref] != tip.encode() else b""
            if ref != HEADREF and (self.new_names[tip] != tip or self._erasure.may_touch(annotation)):
                retry_on_stale_lock(lambda: refs.set_if_equals(ref, None, object_id(self.new_names[tip])))  # noqa: B023
        head = self.new_names[self._tips[HEADREF]]
        history.move_head(head, history.files(head))
        for item in os.scandir(history.folder):
            if item.name in _TRACE_FOLDERS:
                disk.remove_folder(item.path)
            elif item.name.endswith(_TRACE_ENDINGS):
                disk.remove(item.path)
        save_head(history.store, history.describe_head())
        repack(history, drop_unreachable=True)


def any_object_contains(history: History, text: str) -> bool:
    """Whether any object contains the text, including tags and files that `git` staged but never committed."""
    wanted = text.encode()
    return any(wanted in history.objects.get_raw(name)[1] for name in history.objects)


def restart_from(history: History, parent: str, message: str) -> None:
    """Makes `parent` the only parent of the newest commit, which drops our own earlier commits from the history."""
    commit = history.load(history.head(), Commit)
    commit.parents, commit.message = [object_id(parent)], message.encode()
    name = history.add(commit)
    history.move_head(name, history.files(name))
