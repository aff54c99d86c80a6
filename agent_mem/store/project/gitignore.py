"""Adding and removing the store's line in the project's `.gitignore`."""

import os
from codecs import BOM_UTF8

from agent_mem.store import disk, recovery
from agent_mem.store.project.files import ProjectFiles
from agent_mem.store.project.repository import visible_to_project
from agent_mem.store.store import Store

_COMMENT = b"# agent-mem (local only)"
# The pattern has no trailing slash, so that it also matches a link to a store.
_PATTERN = b".context"


def _gitignore(store: Store) -> str:
    return os.path.join(os.path.dirname(store.root), ".gitignore")


def _leads_outside(store: Store) -> bool:
    """Whether `.gitignore` is a link that leads out of the project. If so, the user gets a notice."""
    if ProjectFiles(os.path.dirname(store.root)).resolved(".gitignore"):
        return False
    store.notices.append(".gitignore leads out of the project by a symbolic link, so it is left alone.")
    return True


def ignore_store(store: Store) -> bool:
    """Adds the store to `.gitignore`, unless git already ignores it. Returns whether the file changed."""
    if not visible_to_project(store) or _leads_outside(store):
        return False
    old = disk.read_bytes(_gitignore(store)) or b""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    lines = newline.join((_COMMENT, _PATTERN))
    # A file with no final newline is left without one, so that removing the lines restores it exactly.
    lacks_final_newline = bool(old) and not old.endswith(b"\n")
    added = newline + lines if lacks_final_newline else lines + newline
    recovery.replace_outside(store, _gitignore(store), old + added)
    return True


def unignore_store(store: Store) -> bytes | None:
    """Removes amem's comment and each line that names only the store. Returns the old content if it changed."""
    if _leads_outside(store):
        return None
    old = disk.read_bytes(_gitignore(store)) or b""
    bom = BOM_UTF8 if old.startswith(BOM_UTF8) else b""
    lines = old.removeprefix(bom).splitlines(keepends=True)
    kept = [line for line in lines if line.rstrip() != _COMMENT and line.rstrip().strip(b"/") != _PATTERN]
    if kept == lines:
        return None
    new = bom + b"".join(kept)
    # If the removed last line had no newline, the line that is now last must have none either.
    if not old.endswith(b"\n") and kept[-1:] != lines[-1:]:
        new = new.removesuffix(b"\n").removesuffix(b"\r")
    if new or os.path.islink(_gitignore(store)):
        recovery.replace_outside(store, _gitignore(store), new)
    else:
        os.remove(_gitignore(store))
    return old


def take_back_uncommitted_line(store: Store) -> None:
    """Removes the lines that amem added to `.gitignore`, unless git has them too."""
    from agent_mem.store.project.shared_files import staged_content

    if _COMMENT in (disk.read_bytes(_gitignore(store)) or b""):
        staged = staged_content(os.path.dirname(store.root), ".gitignore") or b""
        if _PATTERN not in staged:
            unignore_store(store)


def restore_gitignore(store: Store, content: bytes) -> None:
    """Puts back the content that `unignore_store` returned."""
    recovery.replace_outside(store, _gitignore(store), content)
