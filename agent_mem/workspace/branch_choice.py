"""Which memory branches exist, and which one a call works on."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from agent_mem.errors import AmemError
from agent_mem.model.locations import MAIN, layer_folder
from agent_mem.store.config import Config
from agent_mem.store.local.active_branch import chosen_branch
from agent_mem.store.store import Store

if TYPE_CHECKING:
    from agent_mem.model.markdown.draft import Files


class BranchChoice:
    def __init__(self, store: Store, config: Config, requested: str, warn: Callable[[str], None]) -> None:
        """`requested` is the branch that `--branch` or AMEM_BRANCH names, if any."""
        self._store, self._config, self._requested, self._warn = store, config, requested, warn
        self._follows_git = config.flag("branches.follow_git") and not store.is_personal

    @cached_property
    def current(self) -> str:
        """The requested branch, else the one that this worktree switched to, else the followed one or main."""
        if self._requested:
            return self.require(self._requested)
        if self._follows_git:
            name = chosen_branch(self._store, on_this_code_branch=True) or self._followed or MAIN
        else:
            name = chosen_branch(self._store) or self._config.text("branch") or MAIN
        try:
            return self.require(name)
        except AmemError:
            self._warn(f'The active branch "{name}" is gone, so this is main. `amem switch main` settles that.')
            return MAIN

    def exists(self, name: str) -> bool:
        if name == MAIN or (name and name == self._followed):
            return True
        from agent_mem.model.branch_names import check_branch_name

        # The npm tool accepted any name, and nested the folders of a name with a slash.
        if name.isprintable() and self._store.exists(f"branches/{name}/purpose.md"):
            return True
        return os.path.isdir(self._store.absolute(layer_folder(check_branch_name(name))))

    def require(self, name: str) -> str:
        """Returns `name`, or raises if there is no such branch."""
        if not self.exists(name):
            raise AmemError(f'Branch "{name}" not found.', "`amem branches` lists them; `amem branch NAME` makes one.")
        return name

    def missing_files(self, now: int) -> "Files":
        """Returns the files that describe a followed branch, if it has none yet. They are made on its first write."""
        name, checkout = self.current, self._store.checkout
        if not checkout or name != self._followed or self._store.exists(layer_folder(name) + "purpose.md"):
            return {}
        from agent_mem.model.markdown.branch_files import FOLLOWS, new_branch_files
        from agent_mem.model.secrets.redaction import masked

        return new_branch_files(name, FOLLOWS + masked(checkout.branch), now)

    @cached_property
    def _followed(self) -> str:
        """Under `branches.follow_git`, the memory branch for the project's git branch. Otherwise it is empty."""
        checkout = self._store.checkout if self._follows_git else None
        if not checkout or not checkout.topic_branch:
            return ""
        from agent_mem.model.branch_names import name_for_code_branch
        from agent_mem.model.secrets.redaction import masked

        return name_for_code_branch(masked(checkout.topic_branch))
