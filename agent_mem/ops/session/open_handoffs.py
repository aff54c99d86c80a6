"""Chooses the open handoffs that a snapshot lists, and the one that a prompt or a compaction brings whole."""

from collections.abc import Container
from functools import partial

from agent_mem.index.listings import newest_handoffs
from agent_mem.index.rows import Row
from agent_mem.workspace.gate import Audience, admit, in_each
from agent_mem.workspace.workspace import Workspace

_MAX_HANDOFFS = 200
_CONTINUING = ("continu", "resum", "pick up", "carry on", "finish", "handoff", "hand-off", "left off", "keep going")
# A prompt made only of these asks to go on without saying with what.
_UNSPECIFIC = "continue resume pick up carry finish handoff hand off left keep going work task last session let ok go"
_IN_ANY_PROMPT = ("test", "tests", "bug", "build", "fix", "work", "task", "code", "review", "docs")


def name_key(name: str) -> str:
    """Returns the form in which names are compared: `Pager-rewrite` is `pager rewrite`."""
    return " ".join("".join(char if char.isalnum() or char in "+#" else " " for char in name.casefold()).split())


def in_order(workspace: Workspace, rows: list[Row]) -> list[Row]:
    """Puts the handoffs of this git branch first, and otherwise the latest first."""
    latest_first = sorted(rows, key=lambda row: row.entry.stamp_of("text") or row.entry.created, reverse=True)
    return sorted(latest_first, key=lambda row: not _is_of_this_branch(workspace, row))


def _is_of_this_branch(workspace: Workspace, row: Row) -> bool:
    checkout = workspace.store.checkout
    return row.entry.code_branch == (checkout.branch if checkout else "")


def open_handoffs(workspace: Workspace) -> list[Row]:
    # `compact --hard` archives open tasks too, but the work is still unfinished.
    audience = Audience(takes_archived=True)
    return in_order(workspace, admit(workspace, audience, in_each(partial(newest_handoffs, limit=_MAX_HANDOFFS))).rows)


def handoff_for_prompt(workspace: Workspace, prompt: str) -> Row | None:
    """Returns the handoff that the prompt names, or that it asks to continue."""
    rows = open_handoffs(workspace)
    if not rows:
        return None
    from agent_mem.model.text.similarity import terms_of

    words, unspecific = f" {name_key(prompt[:2000])} ", terms_of(_UNSPECIFIC)
    asked, continues = terms_of(words), any(cue in prompt[:2000].lower() for cue in _CONTINUING)

    def fit(row: Row) -> tuple[float, int]:
        name = name_key(row.entry.title)
        terms = terms_of(name) - {"#"}
        is_named = f" {name} " in words or (terms and terms <= asked)
        if is_named and (continues or name not in _IN_ANY_PROMPT):
            return 1, len(name)
        if not continues:
            return 0, 0
        subject = asked - unspecific - {"#"}
        if not subject:
            return 0.1 if _is_of_this_branch(workspace, row) else 0, 0
        in_text = len(subject & terms_of(row.entry.text)) >= max(2, len(subject) / 2)
        return len(subject & terms) / max(1, len(terms)) or (0.1 if in_text else 0), 0

    best = max(rows, key=fit)
    return best if fit(best)[0] else None


def handoff_of_session(workspace: Workspace, session: str, taken_up: Container[str]) -> Row | None:
    """Returns the handoff that the session wrote or took up. Not every client tells a command its session."""
    rows = open_handoffs(workspace)
    own = [row for row in rows if row.entry.session == session or row.entry.id in taken_up]
    unsigned = [row for row in rows if not row.entry.session and _is_of_this_branch(workspace, row)]
    return next(iter(own or unsigned), None)
