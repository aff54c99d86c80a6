"""When the saved remote last answered, what it had then, and why automatic sharing failed."""

from typing import NamedTuple

from agent_mem.store import disk
from agent_mem.store.local_files import REMOTE_CONTACT
from agent_mem.store.store import Store


class Contact(NamedTuple):
    # The time of the last answer, which is 0 if none is recorded.
    answered: int
    # The remote's newest commit at that time. It was fetched, but may not have been merged.
    tip: str
    # The message for each of "fetch", "pull" and "push" that has failed since it last worked, oldest first.
    failures: dict[str, str]

    @property
    def newest_failure(self) -> str:
        return next(reversed(self.failures.values()), "")


def last_contact(store: Store) -> Contact:
    saved = store.load_sealed(REMOTE_CONTACT)
    return Contact(saved.get("answered", 0), saved.get("tip", ""), saved.get("failures", {}))


def record_answer(store: Store, tip: str) -> None:
    _save(store, Contact(disk.now(), tip, _without(last_contact(store), "fetch")))


def record_failure(store: Store, action: str, message: str) -> None:
    contact = last_contact(store)
    _save(store, contact._replace(failures=_without(contact, action) | {action: message}))


def clear_failures(store: Store, *actions: str) -> None:
    if (contact := last_contact(store)).failures:
        _save(store, contact._replace(failures=_without(contact, *actions)))


def forget_contact(store: Store) -> None:
    _save(store, Contact(0, "", {}))


def _without(contact: Contact, *actions: str) -> dict[str, str]:
    return {action: message for action, message in contact.failures.items() if action not in actions}


def _save(store: Store, contact: Contact) -> None:
    # No lock is taken. A lost update only leaves `status` out of date until the next contact.
    store.save_cache(REMOTE_CONTACT, contact._asdict())
