"""Rewriting the history without some text. Only `purge` does this."""

import os
import re
import shutil
from contextlib import suppress

from dulwich.objects import Blob, Commit
from dulwich.refs import HEADREF

from agent_mem.model.secrets.purge_text import MARK, Erasure
from agent_mem.store.history.head_cache import save_head
from agent_mem.store.history.objects import object_id, retry_on_stale_lock
from agent_mem.store.history.packing import repack
from agent_mem.store.history.repository import History

# Where git keeps old messages, patches and the names of old commits.
_TRACES = ("logs", "rebase-merge", "rebase-apply", "rr-cache", "lost-found")
_TRACE_ENDINGS = ("_HEAD", "MSG", "AUTO_MERGE")


class Rewrite:
    def __init__(self, history: History, erasure: Erasure, *, thorough: bool, dry_run: bool) -> None:
        self._history, self._erasure, self._thorough, self._dry_run = history, erasure, thorough, dry_run
        self._blobs: dict[tuple[str, str], str] = {}
        self._tips = {ref: history.repo.get_peeled(ref).decode() for ref in history.repo.get_refs()}
        self.new_names: dict[str, str] = {}
        # How many commits held the text.
        self.affected = 0
        for revision in reversed(history.ancestry(*self._tips.values())):
            self.new_names[revision.commit] = self._rewritten(revision.commit, revision.parents)

    def _rewritten(self, name: str, parents: list[str]) -> str:
        history, erasure = self._history, self._erasure
        commit, files = history.load(name, Commit), history.files(name)
        cleaned = {erasure.from_path(path): self._cleaned(path, blob) for path, blob in files.items()}
        message = erasure.from_text(commit.message.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        people = [commit.author, commit.committer]
        if erasure.secret:
            people = [person.replace(erasure.secret.encode(), MARK.encode()) for person in people]
        is_affected = (cleaned, message, people) != (files, commit.message, [commit.author, commit.committer])
        self.affected += is_affected
        if self._dry_run or not (is_affected or any(self.new_names[parent] != parent for parent in parents)):
            return name
        # An undo names the commit that it reverses.
        message = re.sub(
            rb"[0-9a-f]{40}", lambda old: self.new_names.get(old[0].decode(), "").encode() or old[0], message
        )
        commit.tree, commit.message, commit.gpgsig = history.add_tree(cleaned), message, None
        commit.author, commit.committer = people
        commit.parents = [object_id(self.new_names[parent]) for parent in parents]
        return history.add(commit)

    def _cleaned(self, path: str, name: str) -> str:
        if (path, name) not in self._blobs:
            data = self._history.blob(name) or b""
            cleaned = self._erasure.from_file(path, data, thorough=self._thorough)
            blob = Blob.from_string(cleaned)
            self._blobs[path, name] = name if cleaned == data else "" if self._dry_run else self._history.add(blob)
        return self._blobs[path, name]

    def finish(self) -> None:
        """Point every ref at the new commits, and drop each object and trace of the old ones."""
        history = self._history
        refs = history.repo.refs
        for ref, tip in self._tips.items():
            # An annotated tag becomes a plain one, where its commit or its own message has to go.
            annotation = history.objects.get_raw(refs[ref])[1] if refs[ref] != tip.encode() else b""
            if ref != HEADREF and (self.new_names[tip] != tip or self._erasure.may_touch(annotation)):
                retry_on_stale_lock(lambda: refs.set_if_equals(ref, None, object_id(self.new_names[tip])))  # noqa: B023
        head = self.new_names[self._tips[HEADREF]]
        history.move_head(head, history.files(head))
        for item in os.scandir(history.folder):
            if item.name in _TRACES:
                shutil.rmtree(item.path)
            elif item.name.endswith(_TRACE_ENDINGS):
                with suppress(FileNotFoundError):
                    os.remove(item.path)
        save_head(history.store, history.describe_head())
        repack(history, drop_unreachable=True)


def any_object_holds(history: History, text: str) -> bool:
    """Plain `git` also leaves objects that no commit names: tags, and files that were only staged."""
    wanted = text.encode()
    return any(wanted in history.objects.get_raw(name)[1] for name in history.objects)


def restart_from(history: History, parent: str, message: str) -> None:
    """Make the newest commit follow `parent` alone, so that our own earlier commits fall away."""
    commit = history.load(history.head(), Commit)
    commit.parents, commit.message = [object_id(parent)], message.encode()
    name = history.add(commit)
    history.move_head(name, history.files(name))
