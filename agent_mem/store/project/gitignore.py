"""The store's line in the project's `.gitignore`."""

import os
from codecs import BOM_UTF8

from agent_mem.store import disk, recovery
from agent_mem.store.project.files import ProjectFiles
from agent_mem.store.project.repository import visible_to_project
from agent_mem.store.store import Store

_COMMENT = b"# agent-mem (local only)"
# With a closing slash it would not match a link to a store.
_PATTERN = b".context"


def _gitignore(store: Store) -> str:
    return os.path.join(os.path.dirname(store.root), ".gitignore")


def _leads_outside(store: Store) -> bool:
    if is_outside := not ProjectFiles(os.path.dirname(store.root)).resolved(".gitignore"):
        store.notices.append(".gitignore leads out of the project by a symbolic link, so it is left alone.")
    return is_outside


def ignore_store(store: Store) -> bool:
    """Tells whether a line had to be added."""
    if not visible_to_project(store) or _leads_outside(store):
        return False
    old = disk.read_bytes(_gitignore(store)) or b""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    # A file with no final newline still has none, so that taking the lines out restores it exactly.
    lines = newline.join((_COMMENT, _PATTERN))
    added = lines + newline if old[-1:] in b"\n" else newline + lines
    recovery.replace_outside(store, _gitignore(store), old + added)
    return True


def unignore_store(store: Store) -> bytes | None:
    """Take out our lines, and any other that names just the store. Gives the old content if there were any."""
    if _leads_outside(store):
        return None
    old = disk.read_bytes(_gitignore(store)) or b""
    bom = BOM_UTF8 * old.startswith(BOM_UTF8)
    lines = old.removeprefix(bom).splitlines(keepends=True)
    kept = [line for line in lines if line.rstrip() != _COMMENT and line.rstrip().strip(b"/") != _PATTERN]
    if kept == lines:
        return None
    new = bom + b"".join(kept)
    if not old.endswith(b"\n") and kept[-1:] != lines[-1:]:
        new = new.removesuffix(b"\n").removesuffix(b"\r")
    if new or os.path.islink(_gitignore(store)):
        recovery.replace_outside(store, _gitignore(store), new)
    else:
        os.remove(_gitignore(store))
    return old


def restore_gitignore(store: Store, content: bytes) -> None:
    recovery.replace_outside(store, _gitignore(store), content)
