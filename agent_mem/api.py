"""The Python API, which offers the command line's operations as methods of `Memory`."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from agent_mem.errors import AmemError
from agent_mem.ops.branches.manage import branch, branches, delete_branch, switch
from agent_mem.ops.branches.merge import diff, merge
from agent_mem.ops.branches.spawn import spawn
from agent_mem.ops.doctor.checks import doctor
from agent_mem.ops.find.search import recall, search, show
from agent_mem.ops.find.topics import entities, entity, get
from agent_mem.ops.importing.detect_format import import_file
from agent_mem.ops.init import init
from agent_mem.ops.install.install import install, uninstall
from agent_mem.ops.install.sync_rules import sync
from agent_mem.ops.learn.inbox import inbox, inbox_accept, inbox_reject
from agent_mem.ops.learn.learn import learn
from agent_mem.ops.review.page_file import Page, write_page
from agent_mem.ops.review.reflect.defrag import reflect_defrag
from agent_mem.ops.review.reflect.gather import reflect
from agent_mem.ops.review.reflect.history import reflect_history
from agent_mem.ops.review.reflect.save import reflect_save
from agent_mem.ops.review.status import status
from agent_mem.ops.review.verify import verify
from agent_mem.ops.revise.compact import compact
from agent_mem.ops.revise.forget import forget
from agent_mem.ops.revise.purge import purge
from agent_mem.ops.revise.restore import restore
from agent_mem.ops.revise.undo import undo
from agent_mem.ops.revise.update import evolve, update
from agent_mem.ops.save.commit import commit, log
from agent_mem.ops.save.files import read, write
from agent_mem.ops.save.pins import pin, unpin
from agent_mem.ops.save.remember import lesson, remember
from agent_mem.ops.session.end import session_end
from agent_mem.ops.session.handoff import handoff
from agent_mem.ops.session.snapshot import snapshot
from agent_mem.ops.setup.config import config, config_set
from agent_mem.ops.setup.gc import gc
from agent_mem.ops.share.export import export
from agent_mem.ops.share.pull import pull
from agent_mem.ops.share.push import push
from agent_mem.ops.share.resolve import resolve
from agent_mem.ops.share.share_file import share
from agent_mem.ops.share.track import track
from agent_mem.store.locate import existing_folder, personal_store_at, require_store, store_for_project
from agent_mem.store.store import Store
from agent_mem.views.page import render
from agent_mem.workspace.personal.whole_store import open_personal
from agent_mem.workspace.runner import open_workspace, run
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.ops.graph.backend import Backend, Disconnected
    from agent_mem.ops.graph.query import Nodes
    from agent_mem.ops.graph.sync import GraphStatus

__all__ = ["AmemError", "Memory"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _method(
    operation: Callable[Concatenate[Workspace, Arguments], Result],
) -> Callable[Concatenate["Memory", Arguments], Result]:
    """Turns an operation into a method of Memory."""

    @wraps(operation)
    def call(self: "Memory", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if self._store.is_personal:
            workspace = open_personal(self._folder, self._branch, operation)
        else:
            workspace = open_workspace(self._folder, self._branch, store=self._store)
        self.warnings = workspace.warnings
        return run(workspace, operation, *args, **kwargs)

    return call


class Memory:
    """A memory store. Each call reads the current files, and keeps nothing open afterwards.

    An expected failure raises `AmemError`. `warnings` holds the warnings of the last call.
    """

    def __init__(self, store: Store, folder: str, branch: str | None) -> None:
        self._store, self._folder, self._branch = store, folder, branch
        self.warnings: list[str] = []

    @classmethod
    def open(cls, folder: str | os.PathLike[str] = ".", *, branch: str | None = None, globally: bool = False) -> Self:
        """Opens the store at or above `folder`. `branch` and `globally` are a command's `--branch` and `--global`."""
        folder = existing_folder(folder)
        return cls(personal_store_at(folder) if globally else require_store(folder), folder, branch)

    @classmethod
    def init(
        cls,
        folder: str | os.PathLike[str] = ".",
        *,
        force: bool = False,
        follow_git: bool = False,
        clients: Sequence[str] = (),
        from_claude: bool = False,
        from_codex: bool = False,
    ) -> Self:
        """Creates a store in `folder` unless it has one, and opens it."""
        folder = existing_folder(folder)
        memory = cls(store_for_project(folder), folder, None)
        _method(init)(
            memory, force=force, follow_git=follow_git, clients=clients, from_claude=from_claude, from_codex=from_codex
        )
        return memory

    @classmethod
    def clone(cls, remote: str | None = None, folder: str | os.PathLike[str] = ".", *, origin: bool = False) -> Self:
        """Creates the store in `folder` by cloning a remote, or the memory on the project's origin, and opens it."""
        folder = existing_folder(folder)
        memory = cls(store_for_project(folder), folder, None)
        memory.pull(remote, origin=origin)
        return memory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Does nothing, because nothing stays open between calls."""

    def view(self, output: str | os.PathLike[str] | None = None) -> Page:
        """Writes the review page, by default to `.context/.local/review.html`."""
        return _method(write_page)(self, render, output)

    # These methods import the graph's code on first use, so that other callers never load it.

    def graph_connect(self, url: str, group: str | None = None) -> "Backend":
        """Turns on the Graphiti backend, and saves the server's address on this machine."""
        from agent_mem.ops.graph.backend import graph_connect

        return _method(graph_connect)(self, url, group)

    def graph_disconnect(self) -> "Disconnected":
        """Removes the server's address from this machine."""
        from agent_mem.ops.graph.backend import graph_disconnect

        return _method(graph_disconnect)(self)

    def graph_sync(self, *, wait: float = 10, resend: bool = False) -> "GraphStatus":
        """Sends all pending changes, then waits up to `wait` seconds for the server to store them."""
        from agent_mem.ops.graph.sync import graph_sync

        return _method(graph_sync)(self, wait=wait, resend=resend)

    def graph_status(self) -> "GraphStatus":
        """Returns how many entries are confirmed, queued, pending or missing in the graph."""
        from agent_mem.ops.graph.sync import graph_status

        return _method(graph_status)(self)

    def graph_nodes(self, query: str, limit: int = 10) -> "Nodes":
        """Returns the graph's entities that best match `query`."""
        from agent_mem.ops.graph.query import graph_nodes

        return _method(graph_nodes)(self, query, limit)

    lesson = _method(lesson)
    remember = _method(remember)
    handoff = _method(handoff)
    learn = _method(learn)
    inbox = _method(inbox)
    inbox_accept = _method(inbox_accept)
    inbox_reject = _method(inbox_reject)
    recall = _method(recall)
    show = _method(show)
    search = _method(search)
    get = _method(get)
    entities = _method(entities)
    entity = _method(entity)
    snapshot = _method(snapshot)
    status = _method(status)
    verify = _method(verify)
    reflect = _method(reflect)
    reflect_save = _method(reflect_save)
    reflect_history = _method(reflect_history)
    reflect_defrag = _method(reflect_defrag)
    read = _method(read)
    write = _method(write)
    pin = _method(pin)
    unpin = _method(unpin)
    log = _method(log)
    commit = _method(commit)
    sync = _method(sync)
    install = _method(install)
    uninstall = _method(uninstall)
    config = _method(config)
    config_set = _method(config_set)
    export = _method(export)
    import_file = _method(import_file)
    share = _method(share)
    track = _method(track)
    resolve = _method(resolve)
    update = _method(update)
    evolve = _method(evolve)
    forget = _method(forget)
    restore = _method(restore)
    undo = _method(undo)
    purge = _method(purge)
    compact = _method(compact)
    gc = _method(gc)
    doctor = _method(doctor)
    session_end = _method(session_end)
    session_start = snapshot
    branch = _method(branch)
    delete_branch = _method(delete_branch)
    switch = _method(switch)
    branches = _method(branches)
    diff = _method(diff)
    merge = _method(merge)
    spawn = _method(spawn)
    push = _method(push)
    pull = _method(pull)
