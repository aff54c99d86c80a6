"""What this user has allowed each store to do. The record is outside the project, where no clone or archive reaches."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from agent_mem.model.settings import AUTO_SHARE_SETTING, JUDGE_SETTING, REVIEW_SETTING
from agent_mem.store import disk
from agent_mem.store.store import Store
from agent_mem.store.user_state import user_state_path

REMOTE, GRAPH, MODEL_DOWNLOAD = "remote", "graph", "model download"
# The value of each of these local settings is recorded, under this subject.
TRUSTED_SETTINGS = {JUDGE_SETTING: "judge", REVIEW_SETTING: "level of review", AUTO_SHARE_SETTING: "automatic sharing"}


def is_trusted(store: Store, subject: str, value: str) -> bool:
    return _load(store).get(subject) == _digest(value)


def trusted_among(store: Store, subject: str, values: Iterable[str]) -> str:
    """Returns the one of these values that the user chose, or an empty string."""
    recorded = _load(store).get(subject)
    return next((value for value in values if _digest(value) == recorded), "")


def grant_trust(store: Store, subject: str, value: str) -> bool:
    """Records that the user chose `value`. Returns False if the record cannot be written, as in some sandboxes."""
    if is_trusted(store, subject, value):
        return True
    # An address may hold a password, so only its digest is kept.
    record = _load(store) | {"store": os.path.realpath(store.root), subject: _digest(value)}
    try:
        disk.replace_file(_record_path(store), json.dumps(record).encode())
    except OSError as error:
        if error.errno in disk.NO_ROOM:
            raise
        store.notices.append(
            f"amem cannot write to {_records_folder()}, so it will ask for the {subject} again. "
            "Run the command outside the sandbox, or set XDG_STATE_HOME to a folder that it may write."
        )
        return False
    return True


def revoke_trust(store: Store, subject: str) -> None:
    record = _load(store)
    if record.pop(subject, None):
        disk.replace_file(_record_path(store), json.dumps(record).encode())


def _load(store: Store) -> dict[str, str]:
    with suppress(ValueError, OSError):
        if isinstance(record := json.loads(disk.read_bytes(_record_path(store)) or b""), dict):
            return record
    return {}


def _digest(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:32]


def _record_path(store: Store) -> str:
    return os.path.join(_records_folder(), _digest(os.path.realpath(store.root)) + ".json")


def _records_folder() -> str:
    return user_state_path("trusted")
