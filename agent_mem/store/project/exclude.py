"""Edits the project's `.git/info/exclude`, which hides files from git in this clone only."""

import os
import re
from collections.abc import Collection

from agent_mem.store import disk, recovery
from agent_mem.store.checkout import Checkout, find_checkout
from agent_mem.store.store import Store

_END = "# amem: end"


def _file(checkout: Checkout) -> str:
    """All worktrees of a repository share this file."""
    return os.path.join(checkout.common_dir, "info", "exclude")


def _read(checkout: Checkout) -> str:
    return disk.os_text(disk.read_bytes(_file(checkout)) or b"")


def _pattern(checkout: Checkout, file: str) -> str:
    """Returns the pattern that matches only this file."""
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", os.path.relpath(file, checkout.root).replace(os.sep, "/"))


def _appended(text: str, lines: list[str]) -> str:
    """A file with no final newline is left without one, so that removing the lines restores it exactly."""
    newline = "\r\n" if "\r\n" in text else "\n"
    added = newline.join(lines)
    return text + newline + added if text and not text.endswith("\n") else text + added + newline


def exclude_store(store: Store) -> None:
    """Adds a line for the store, unless there is one."""
    if checkout := find_checkout(os.path.dirname(store.root)):
        text, pattern = _read(checkout), _pattern(checkout, store.root)
        if pattern not in text.splitlines():
            recovery.replace_outside(store, _file(checkout), disk.os_bytes(_appended(text, [pattern])))


def unexclude_store(store: Store) -> bool:
    """Removes the line that `exclude_store` added, and returns whether there was one."""
    if checkout := find_checkout(os.path.dirname(store.root)):
        text, line = _read(checkout), re.escape(_pattern(checkout, store.root))
        if (rest := re.sub(rf"(?m)^{line}\r?\n|(\r?\n|^){line}\Z", "", text)) != text:
            recovery.replace_outside(store, _file(checkout), disk.os_bytes(rest))
            return True
    return False


class ExcludedFiles:
    """The marked lines for the files that `install --local` wrote in one project of one worktree."""

    def __init__(self, store: Store, checkout: Checkout) -> None:
        self._store, self._checkout = store, checkout
        self.file = _file(checkout)
        worktree = "" if checkout.git_dir == checkout.common_dir else os.path.basename(checkout.git_dir)
        self._begin = f"# amem: the files of `install --local` in {worktree}{self._pattern('.').removesuffix('.')}"
        self._lines = re.compile(rf"(?ms)^{re.escape(self._begin)}\r?\n(.*?)^{_END}(?:\r?\n|\Z)")

    def _pattern(self, path: str) -> str:
        return _pattern(self._checkout, os.path.join(self._store.project, path))

    def paths(self) -> set[str]:
        """Returns the excluded files, relative to the project."""
        found = self._lines.search(_read(self._checkout))
        names = (re.sub(r"\\(.)", r"\1", line[1:]) for line in (found[1] if found else "").splitlines() if line)
        files = (os.path.join(self._checkout.root, name) for name in names)
        return {os.path.relpath(file, self._store.project).replace(os.sep, "/") for file in files}

    def save(self, paths: Collection[str]) -> None:
        """Replaces the lines with those for `paths`. With no paths, the markers go too."""
        text = _read(self._checkout)
        if found := self._lines.search(text):
            before, after = text[: found.start()], text[found.end() :]
            text = before + after if found[0].endswith("\n") else before.removesuffix("\n").removesuffix("\r")
        if paths:
            text = _appended(text, [self._begin, *sorted(map(self._pattern, paths)), _END])
        recovery.replace_outside(self._store, self.file, disk.os_bytes(text))
