"""A second copy of each entry that was saved since the last commit, in case something overwrites its file."""

import json
import os
from contextlib import suppress
from typing import NamedTuple

from agent_mem.model.paths import is_store_path
from agent_mem.store import disk
from agent_mem.store.local_files import APPEND_LOG
from agent_mem.store.store import Store


class Appended(NamedTuple):
    id: str
    # Exactly what was added to the file.
    data: bytes


def log_append(store: Store, path: str, entry_id: str, data: bytes) -> None:
    """Records an append. The caller holds the lock. There is no fsync, since the entry's own file has had one."""
    # Each record starts a line, so that one cut short by a kill does not spoil the next.
    record = "\n" + json.dumps([store.seal, path, entry_id, data.decode()])
    # The entry is saved by now, so a full disk here must not make the command fail.
    with suppress(OSError), open(store.local(APPEND_LOG), "ab") as log:
        log.write(record.encode())


def logged_appends(store: Store) -> dict[str, list[Appended]]:
    """Returns the logged appends of each file, oldest first."""
    appends: dict[str, list[Appended]] = {}
    for line in (disk.read_bytes(store.local(APPEND_LOG)) or b"").split(b"\n"):
        with suppress(ValueError, TypeError, RecursionError):
            seal, path, entry_id, text = json.loads(line)
            if seal == store.seal:
                appends.setdefault(path, []).append(Appended(entry_id, text.encode()))
    return appends


def reseal_append_log(store: Store) -> None:
    """Keeps the log of a copied store in use. Like the history, it is data that a copy must not lose."""
    lines = []
    for line in (disk.read_bytes(store.local(APPEND_LOG)) or b"").split(b"\n"):
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case [_, str(path), str(entry_id), str(text)] if is_store_path(path) and len(entry_id) == 8:
                    lines.append(json.dumps([store.seal, path, entry_id, text]))
    disk.replace_file(store.local(APPEND_LOG), "\n".join(lines).encode(), durable=False)


def has_logged_appends(store: Store) -> bool:
    return os.path.exists(store.local(APPEND_LOG))


def clear_append_log(store: Store) -> None:
    disk.remove_or_empty(store.local(APPEND_LOG))
