"""The Python API: the operations of the command line, as methods."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, Self, TypeVar

from agent_mem.errors import AmemError
from agent_mem.ops import commit, export, files, pins, remember, search, settings, snapshot, status
from agent_mem.ops.importing.command import import_file
from agent_mem.ops.init import init
from agent_mem.ops.reflecting.defrag import reflect_defrag
from agent_mem.ops.reflecting.gather import reflect
from agent_mem.ops.reflecting.history import reflect_history
from agent_mem.ops.reflecting.save import reflect_save
from agent_mem.ops.verify import verify
from agent_mem.ops.workspace import Workspace
from agent_mem.store.locate import existing_folder, require_store, store_for_project
from agent_mem.store.store import Store

__all__ = ["AmemError", "Memory"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _method(
    operation: Callable[Concatenate[Workspace, Arguments], Result],
) -> Callable[Concatenate["Memory", Arguments], Result]:
    @wraps(operation)
    def call(self: "Memory", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        workspace = Workspace(self._store, self._folder, self._branch)
        self.warnings = workspace.warnings
        return workspace.run(operation, *args, **kwargs)

    return call


class Memory:
    """A store. Each call sees the files as they are then, and holds nothing open afterwards.

    An expected failure raises `AmemError`. `warnings` has those of the last call.
    """

    def __init__(self, store: Store, folder: str, branch: str | None) -> None:
        self._store, self._folder, self._branch = store, folder, branch
        self.warnings: list[str] = []

    @classmethod
    def open(cls, folder: str | os.PathLike[str] = ".", *, branch: str | None = None) -> Self:
        """The store at or above `folder`. `branch` is what `--branch` is to a command."""
        folder = existing_folder(folder)
        return cls(require_store(folder), folder, branch)

    @classmethod
    def init(cls, folder: str | os.PathLike[str] = ".", *, force: bool = False) -> Self:
        """Make a store in `folder` unless it has one, and open it."""
        folder = existing_folder(folder)
        memory = cls(store_for_project(folder), folder, None)
        _method(init)(memory, force=force)
        return memory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """There is nothing to close."""

    lesson = _method(remember.lesson)
    remember = _method(remember.remember)
    recall = _method(search.recall)
    show = _method(search.show)
    search = _method(search.search)
    snapshot = _method(snapshot.snapshot)
    status = _method(status.status)
    verify = _method(verify)
    reflect = _method(reflect)
    reflect_save = _method(reflect_save)
    reflect_history = _method(reflect_history)
    reflect_defrag = _method(reflect_defrag)
    read = _method(files.read)
    write = _method(files.write)
    pin = _method(pins.pin)
    unpin = _method(pins.unpin)
    log = _method(commit.log)
    commit = _method(commit.commit)
    config = _method(settings.config)
    config_set = _method(settings.config_set)
    export = _method(export.export)
    import_file = _method(import_file)
