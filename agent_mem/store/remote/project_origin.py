"""Finding the place on the project's own `origin` where a store's memory is kept."""

import os
import re
import unicodedata
from contextlib import suppress
from zlib import crc32

from dulwich.config import ConfigFile

from agent_mem.errors import AmemError
from agent_mem.store.checkout import Checkout, find_checkout
from agent_mem.store.remote.urls import absolute_url, with_ref
from agent_mem.store.store import Store

_MEMORY_REF = "refs/amem/memory"
_OTHER_WAY = "or give memory a repository of its own with --remote URL."


def origin_url(store: Store) -> str:
    """Returns the address of the project's origin, with the ref for this store."""
    checkout = find_checkout(store.project)
    if not checkout:
        raise AmemError(
            f"{store.project} is not in a git repository, so it has no origin.",
            f"Run this in a clone of the project, {_OTHER_WAY}",
        )
    if not (address := _configured_origin(checkout)):
        raise AmemError(
            "The project's git repository has no remote named origin.",
            f"Add one with `git remote add origin URL`, {_OTHER_WAY}",
        )
    # All worktrees share the setting, and a relative path in it was written for the main one.
    return with_ref(absolute_url(address, checkout.main_root), _ref_for(os.path.relpath(store.project, checkout.root)))


def _configured_origin(checkout: Checkout) -> str:
    """Returns the address from which the project fetches. git reads it if it can, and dulwich is the fallback."""
    from agent_mem.store.git_program import ask_git

    listed = ask_git(checkout.root, "config", "--null", "--get-all", "remote.origin.url")
    if listed is not None:
        return listed.partition("\0")[0]
    with suppress(KeyError, OSError, ValueError):
        config = ConfigFile.from_path(os.path.join(checkout.common_dir, "config"))
        return os.fsdecode(next(iter(config.get_multivar((b"remote", b"origin"), b"url")), b""))
    return ""


def _ref_for(folder: str) -> str:
    """Returns the ref for the store in this folder of the repository. It is the same on every platform."""
    if folder == os.curdir:
        return _MEMORY_REF
    path = unicodedata.normalize("NFC", folder.replace(os.sep, "/"))
    # A ref cannot hold every character, so the checksum tells apart folders that have the same words.
    words = "-".join(re.findall(r"[A-Za-z0-9]+", path))[:60]
    return f"{_MEMORY_REF}-{words}-{crc32(path.encode(errors='surrogateescape')):08x}"
