"""Decides when to remind an agent to save. A reminder rides on a hook that runs anyway, and a session gets few."""

from agent_mem.index.hook_state import HookState
from agent_mem.index.listings import newest_notes
from agent_mem.index.scope import Scope
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace

REQUEST, FIXED, NOTHING_SAVED = "request", "fixed", "nothing saved"

_MAX_BY_OCCASION = {REQUEST: 3, FIXED: 2, NOTHING_SAVED: 2}
_MAX_IN_SESSION = 5
_TURNS_OF_WORK = 3


def claim_reminder(state: HookState, session: str, occasion: str) -> bool:
    """Counts a reminder for this occasion, and returns False if the session has had enough of them."""
    record = f"{session} (reminders)"
    given = state.sent_to(record)
    number = sum(item.startswith(occasion) for item in given)
    if number >= _MAX_BY_OCCASION[occasion] or len(given) >= _MAX_IN_SESSION:
        return False
    state.restart(_working_turns(session), [])
    return bool(state.claim(record, [f"{occasion} {number}"]))


def count_turn(state: HookState, session: str, now: int) -> None:
    """Records when the turn that now ends began, if the agent edited code in it."""
    last_end = f"{session} (last turn)"
    if first_edit := state.first_new_edit(session):
        state.claim(_working_turns(session), state.sent_to(last_end) or [str(first_edit)])
    state.restart(last_end, [str(now)])


def has_worked_without_saving(workspace: Workspace, state: HookState, session: str) -> bool:
    turns = sorted(map(int, state.sent_to(_working_turns(session))))
    if len(turns) < _TURNS_OF_WORK:
        return False
    sources = sources_for(workspace, Scope(workspace.branch, since=turns[-_TURNS_OF_WORK]))
    return not sources.each(lambda index, scope: newest_notes(index, scope, 1))


def _working_turns(session: str) -> str:
    return f"{session} (turns)"
