"""Where hooks note their failures, since they must not show them to the agent."""

import os

from agent_mem.model import times
from agent_mem.store import disk
from agent_mem.store.local_files import HOOK_LOG, LAST_HOOK_FAILURE
from agent_mem.store.store import Store

_MOST_BYTES = 64 * 1024


def log_failure(store: Store, cause: str) -> None:
    from agent_mem.model.secrets.redaction import redact

    store.prepare_local()
    path = store.local(HOOK_LOG)
    if os.path.exists(path) and os.path.getsize(path) > _MOST_BYTES:
        os.replace(path, path + ".1")
    line = f"{times.iso(disk.now())} {' '.join(redact(cause[:2000]).text.split())[:500]}"
    with open(path, "a", encoding="utf-8", errors="replace") as log:
        log.write(line + "\n")
    # `doctor` quotes this copy, since the log itself may have come with the project.
    store.save_cache(LAST_HOOK_FAILURE, {"line": line})
