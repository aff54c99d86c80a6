"""What `learn` has done so far. It keeps a digest of each judged message, and never its text."""

from collections.abc import Iterator
from contextlib import contextmanager

from agent_mem.store.local_files import INBOX_LOCK, LEARNING
from agent_mem.store.lock import hold_lock
from agent_mem.store.store import Store

_WAIT_SECONDS = 2


class Progress:
    def __init__(self, store: Store) -> None:
        saved = store.load_sealed(LEARNING)
        self.judged: list[str] = saved.get("judged", [])
        # These are the digests of the batch that was printed last, which `--done` settles.
        self.shown: list[str] = saved.get("shown", [])
        # When the transcripts were last looked through, and whether a batch was due then.
        self.surveyed: int = saved.get("surveyed", 0)
        self.was_due: bool = saved.get("was_due", False)
        # When a hook last started a judge that has not finished well, and why the last judge failed.
        self.started: int = saved.get("started", 0)
        self.failure: str = saved.get("failure", "")


@contextmanager
def changing_progress(store: Store) -> Iterator[Progress]:
    with hold_lock(store, _WAIT_SECONDS, INBOX_LOCK):
        progress = Progress(store)
        yield progress
        store.save_sealed(LEARNING, vars(progress))
