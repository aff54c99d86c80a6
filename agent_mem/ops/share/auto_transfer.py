"""The short-lived process that fetches, pulls or pushes for `share.auto`.

Its arguments are the action, the store's folder and the project's folder. It writes a byte to stdout when the remote
answers, and records any failure for `status`.
"""

import gc
import os
import signal
import sys
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.model.secrets.redaction import masked
from agent_mem.ops.share.distance import distance
from agent_mem.ops.share.remotes import chosen_remote, drop_if_purged, fetch_objects
from agent_mem.store.local.notices import save_notices
from agent_mem.store.local.remote_contact import record_failure
from agent_mem.store.local_files import AUTO_SHARE_LOCKS
from agent_mem.store.lock import WAIT_SECONDS, StoreBusyError, hold_lock
from agent_mem.store.store import Store
from agent_mem.workspace.runner import open_workspace, run
from agent_mem.workspace.workspace import Caller, Workspace

_CALLER = Caller(WAIT_SECONDS, is_background=True)
# One process at a time does each action. Another waits only this long for it, so that they cannot pile up.
_QUEUE_SECONDS = 0.3
# The silence limit does not stop a remote that keeps sending slowly.
_LIFETIME_SECONDS = 300
_MAX_PUSHES = 3


def _report_answer() -> None:
    # The hook may have ended, and closed the pipe.
    with suppress(OSError):
        os.write(sys.stdout.fileno(), b".")


def _fetch(workspace: Workspace, url: str) -> None:
    drop_if_purged(workspace, fetch_objects(workspace.store, url, _report_answer).commit)


def _pull(workspace: Workspace, url: str) -> None:
    from agent_mem.ops.share.pull import pull_from

    pull_from(workspace, url, _report_answer)


def _push(workspace: Workspace, url: str) -> None:
    from agent_mem.ops.share.push import push_to

    # A turn that ends meanwhile finds this process at work, and leaves its commit to it.
    for _ in range(_MAX_PUSHES):
        if push_to(workspace, url, on_answer=_report_answer).needs_yes:
            raise AmemError("The first push to the project's origin needs your consent.", "Run `amem push --origin`.")
        if not distance(workspace.store).ahead:
            return


def _transfer(store: Store, action: str) -> None:
    operation = {"fetch": _fetch, "pull": _pull, "push": _push}[action]
    workspace = open_workspace(store.project, store=store, caller=_CALLER)
    try:
        run(workspace, lambda workspace: operation(workspace, chosen_remote(workspace, None)))
    except Exception as error:
        # Nobody sees this process, so even a bug is recorded.
        cause = f"{error} {error.hint}" if isinstance(error, AmemError) else repr(error)
        record_failure(store, action, masked(f"The last automatic {action} failed. {cause}"))
    else:
        store.notices += workspace.warnings
        save_notices(store)


def _give_up(*_: object) -> None:
    raise AmemError(f"It took over {_LIFETIME_SECONDS} s.", "Run `amem pull` and `amem push` by hand.")


def main() -> None:
    action, root, project = sys.argv[1:]
    gc.set_threshold(100_000)
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_LIFETIME_SECONDS)
    store = Store(root, project)
    with suppress(StoreBusyError), hold_lock(store, _QUEUE_SECONDS, AUTO_SHARE_LOCKS[action]):
        _transfer(store, action)
    # The hook is waiting, and a normal interpreter shutdown would only delay it.
    os._exit(0)


if __name__ == "__main__":
    main()
