"""What the prompt hook keeps of a user's message: the user's own words, and any explicit request among them."""

from agent_mem.clients.events import Event
from agent_mem.index.hook_state import HookState
from agent_mem.model.text.explicit_requests import explicit_requests, is_unfinished_request, states_a_rule, takes_back
from agent_mem.model.text.users_words import abridged, typed_text, without_pasted
from agent_mem.workspace.workspace import Workspace

_MAX_CHARACTERS_READ, _MAX_REFERRED_LENGTH = 200_000, 300


def own_words(message: object) -> str:
    """Returns what the user wrote in the message, redacted. A lone word, such as "continue", counts as nothing."""
    text = typed_text(message)
    if text.isascii() and len(text.split(maxsplit=1)) < 2:
        return ""
    from agent_mem.model.secrets.redaction import masked

    if len(text) > 2 * _MAX_CHARACTERS_READ:
        text = f"{text[:_MAX_CHARACTERS_READ]}\n{text[-_MAX_CHARACTERS_READ:]}"
    # A credential can span lines, of which only some look pasted.
    return masked(without_pasted(masked(text) if "-----BEGIN" in text else text, is_unfinished_request))


def keep_message(workspace: Workspace, state: HookState, event: Event) -> list[str]:
    """Keeps the message for `learn`, and offers its explicit requests. Returns those that memory does not hold.

    A request goes to the inbox at once, because the session may never reach the end of its turn. It leaves again if
    the agent saves it.
    """
    # A sub-agent's prompt was written by a model.
    words = "" if event.agent else own_words(event.prompt)
    requests = explicit_requests(words)
    if not words or not workspace.config.flag("hooks.capture"):
        return requests
    if "" in requests or takes_back(words):
        requests = _with_previous_message(workspace, state, event.session, words)
    state.keep_message(event.session, abridged(words))
    return _offer_requests(workspace, event.session, requests) if requests else []


def _with_previous_message(workspace: Workspace, state: HookState, session: str, words: str) -> list[str]:
    """Handles a "remember that" or a "forget that" which is about the message before it. Returns the requests."""
    previous = "".join(state.messages_of(session)[-1:])
    if not takes_back(words):
        is_statement = len(previous) < _MAX_REFERRED_LENGTH and "?" not in previous and not explicit_requests(previous)
        return explicit_requests(f"{previous}\n{words}" if is_statement else words)
    if taken_back := explicit_requests(previous):
        from agent_mem.store.local.inbox_file import changing_inbox

        with changing_inbox(workspace.store) as inbox:
            inbox.remove([item for item in inbox.items if item.session == session and item.text in taken_back])
    return explicit_requests(words)


def _offer_requests(workspace: Workspace, session: str, requests: list[str]) -> list[str]:
    from agent_mem.store.local.inbox_file import PROMPT, Item
    from agent_mem.workspace.inbox import add_to_inbox, is_in_memory, item_id

    now = workspace.now
    items = [
        Item(
            item_id(text),
            PROMPT,
            now,
            text,
            session=session,
            kind="preference" if states_a_rule(text) else "",
            since=now,
        )
        for text in filter(None, requests)
    ]
    known = [item.text for item in items if is_in_memory(workspace, item)]
    add_to_inbox(workspace, [item for item in items if item.text not in known])
    return [text for text in requests if text not in known]


def requests_of(workspace: Workspace, state: HookState, session: str) -> list[str]:
    """Returns the explicit requests of one session, oldest first, except those that were rejected."""
    requests = [text for message in state.messages_of(session) for text in explicit_requests(message) if text]
    if not requests:
        return []
    from agent_mem.store.local.inbox_file import Inbox
    from agent_mem.workspace.inbox import item_id

    rejected = Inbox(workspace.store).rejected
    return [text for text in dict.fromkeys(requests) if item_id(text) not in rejected]
