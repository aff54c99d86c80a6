"""Gathers what nobody has judged: the user's messages, from hooks and from transcripts, and reverted commits."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from agent_mem.index.hook_state import HookState
from agent_mem.model.secrets.redaction import masked
from agent_mem.model.text.users_words import abridged
from agent_mem.ops.importing.agents import claude, codex, copilot, gemini
from agent_mem.ops.importing.agents.transcripts import project_roots, typed_messages
from agent_mem.ops.learn.user_messages import own_words
from agent_mem.store.identity import current_identity
from agent_mem.store.local.inbox_file import Inbox
from agent_mem.store.local.learning import Progress
from agent_mem.store.local.purge_digests import purged_text_finder
from agent_mem.store.user_state import was_session_off
from agent_mem.workspace.workspace import Workspace

MESSAGE, REVERT = "message", "revert"
# Only the newest messages of each client's transcripts count. Rules that are still in force come up again.
_MAX_FROM_CLIENT = 1000


class Candidate(NamedTuple):
    """A text in which a judge may find something that lasts."""

    source: str
    time: int
    text: str
    # This is set only if the words are not the user's own.
    author: str = ""

    @property
    def digest(self) -> str:
        """Identifies the text, so that a message counts once although a hook and a transcript both have it."""
        return sha256(" ".join(self.text.casefold().split()).encode(errors="replace")).hexdigest()[:12]


def unjudged_messages(workspace: Workspace, state: HookState, deadline: float = math.inf) -> list[Candidate]:
    """Returns them oldest first, so that a later correction comes after what it corrects.

    No transcript is opened after `deadline`, which is a time of the monotonic clock.
    """
    found = [Candidate(MESSAGE, message.time, message.text) for message in state.messages()]
    found += [*_reverts(workspace, deadline), *_from_transcripts(workspace, deadline)]
    judged = set(Progress(workspace.store).judged)
    latest = {candidate.digest: candidate for candidate in sorted(found, key=lambda candidate: candidate.time)}
    purged_in, rejected = purged_text_finder(workspace.store), set(Inbox(workspace.store).rejected)
    unjudged = [
        candidate
        for digest, candidate in latest.items()
        if digest not in judged and not purged_in(candidate.text) and not _has_request(candidate.text, rejected)
    ]
    # The hooks count their own messages to see whether a batch is due.
    open_digests = {candidate.digest for candidate in unjudged}
    state.mark_judged(candidate.text for candidate in found if candidate.digest not in open_digests)
    return sorted(unjudged, key=lambda candidate: candidate.time)


def _has_request(text: str, ids: set[str]) -> bool:
    """Whether the text has a request with one of these ids. A judge would bring it back in other words."""
    from agent_mem.model.text.explicit_requests import explicit_requests
    from agent_mem.workspace.inbox import item_id

    return bool(ids) and any(item_id(request) in ids for request in explicit_requests(text))


def _from_transcripts(workspace: Workspace, deadline: float) -> Iterator[Candidate]:
    roots = project_roots(workspace)
    for paths, parse_event in (
        (claude.transcripts(roots), claude.parse_event),
        (codex.transcripts(), codex.parse_event),
        (gemini.transcripts(), gemini.parse_event),
        (copilot.transcripts(), copilot.parse_event),
    ):
        number = 0
        for path in sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True):
            if number >= _MAX_FROM_CLIENT or time.monotonic() > deadline:
                break
            with suppress(OSError):
                folder = gemini.folder_of(path) if parse_event is gemini.parse_event else ""
                for message in typed_messages(roots, path, parse_event, folder):
                    if not was_session_off(message.session) and (words := own_words(message.text)):
                        number += 1
                        yield Candidate(MESSAGE, message.time, abridged(words))


def _reverts(workspace: Workspace, deadline: float) -> Iterator[Candidate]:
    if not workspace.store.checkout:
        return
    from agent_mem.store.project.reverts import reverts

    user, seconds = current_identity(workspace.store), min(60, max(0.1, (deadline - time.monotonic()) / 2))
    for commit in reverts(workspace.store.project, seconds):
        # Anyone can put the user's name on a commit, so it must also have been made in this clone.
        is_own = commit.was_made_here and (commit.email == user.email if user.email else commit.author == user.name)
        author = "" if is_own else masked(" ".join(commit.author.split())[:60]) or "unknown"
        yield Candidate(REVERT, commit.time, abridged(masked(commit.message)), author)
