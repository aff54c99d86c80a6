"""Gathers what the hooks sent to each recent session, for the review page."""

import os
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from agent_mem.index.hook_state import Delivery, Message, hook_state, text_checksum
from agent_mem.model import times
from agent_mem.model.entry import WORDING, Entry
from agent_mem.ops.review.page_entries import PageEntry
from agent_mem.store.local_files import HOOK_STATE
from agent_mem.workspace.workspace import Workspace

_MAX_SESSIONS, _MAX_PROMPT_LENGTH = 30, 300
# One hook keeps a prompt and answers it, so a message that is older than this belongs to an earlier prompt.
_SAME_HOOK_MILLISECONDS = 5000


class Sent(NamedTuple):
    time: str
    # This is a sub-agent's id, or empty.
    agent: str
    branch: str
    reason: str
    # The prompt, files or command that brought the items, as far as that was kept.
    subject: str
    # These are ids of entries and of inbox items, and paths of pinned files.
    items: list[str]
    # The text that was sent, for each entry that may read otherwise now. It is empty if the history lacks it.
    texts: dict[str, str]


class Session(NamedTuple):
    id: str
    client: str
    sent: list[Sent]


def recent_sessions(workspace: Workspace, entries: list[PageEntry]) -> list[Session] | None:
    """Returns the sessions, the last to be sent something first. It returns None while `hooks.capture` is off."""
    if not workspace.config.flag("hooks.capture"):
        return None
    if not os.path.exists(workspace.store.local(HOOK_STATE)):
        return []
    with hook_state(workspace.store) as state:
        deliveries, messages = state.deliveries(_MAX_SESSIONS), state.messages()
    copies = defaultdict(list)
    for entry in entries:
        copies[entry.record.id].append(entry)
    sessions: dict[str, Session] = {}
    from_rules: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for delivery in deliveries:
        items = list(dict.fromkeys(delivery.items))
        if delivery.reason == "rules":
            # Each start of a context reports the rule file again.
            known = from_rules[delivery.session, delivery.agent]
            items = [item for item in items if item not in known]
            known.update(items)
        if items:
            subject = _prompt_of(delivery, messages) if delivery.reason == "prompt" else delivery.subject
            session = sessions.pop(delivery.session, Session(delivery.session, delivery.client, []))
            time = times.iso(delivery.time)
            texts = _texts_then(delivery, copies)
            session.sent.append(Sent(time, delivery.agent, delivery.branch, delivery.reason, subject, items, texts))
            sessions[session.id] = session
    return list(reversed(sessions.values()))


def _texts_then(delivery: Delivery, copies: dict[str, list[PageEntry]]) -> dict[str, str]:
    """Finds each text by its checksum. Times would mislead, since a pull or an approval brings a change much later."""
    texts = {}
    for name, checksum in delivery.checksums.items():
        own = copies.get(name, [])
        if any(text_checksum(copy.record.text) != checksum for copy in own):
            versions = (text for copy in own for text in _versions(copy))
            texts[name] = next((text for text in versions if text_checksum(text) == checksum), "")
    return texts


def _versions(copy: PageEntry) -> Iterator[str]:
    """Yields each text that the entry is known to have had."""
    record = copy.record
    yield record.text
    if copy.approved:
        yield copy.approved.text
    problem, resolution = record.problem or "", record.resolution or ""
    entry = Entry(record.id, 0, "" if problem or resolution else record.text, record.title, problem, resolution)
    for event in reversed(record.history or []):
        entry = entry._replace(**{name: values[0] for name, values in event.changes.items() if name in WORDING})
        yield entry.body


def _prompt_of(delivery: Delivery, messages: list[Message]) -> str:
    """Returns the start of the prompt that the delivery answered. A sub-agent's prompts are not kept."""
    for message in () if delivery.agent else reversed(messages):
        if message.session == delivery.session and 0 <= delivery.time - message.time < _SAME_HOOK_MILLISECONDS:
            return message.text[:_MAX_PROMPT_LENGTH]
    return ""
