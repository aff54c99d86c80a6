"""`handoff`: the state of one piece of unfinished work, kept as an open task whose title is the work's name."""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.listings import newest_handoffs
from agent_mem.index.rows import Row
from agent_mem.index.scope import Scope
from agent_mem.model.entry import Entry, merge_stamps
from agent_mem.model.locations import HANDOFFS
from agent_mem.ops.session.open_handoffs import in_order, name_key
from agent_mem.workspace.append import with_origin
from agent_mem.workspace.lookup import find_row, record_by_id, records
from agent_mem.workspace.records import Record
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.validation import entry_text, one_line
from agent_mem.workspace.workspace import Workspace

_MAX_NAME_LENGTH, _MAX_LISTED = 60, 1000


class Handoffs(NamedTuple):
    handoffs: list[Record]


def handoff(workspace: Workspace, name: str = "", text: str | None = None, *, done: bool = False) -> Handoffs:
    """Saves or replaces the state of one piece of work: what is done, what was tried and what is next.

    Without `text`, it returns the handoff of that name, and without `name`, all that are open. `done` closes one. Two
    teammates may each have opened one under the same name, so the result is always a list.
    """
    name = one_line(workspace, name, "name")
    if not name_key(name) and (name or done or text is not None):
        raise AmemError("A handoff needs a name.", "Usage: amem handoff NAME -, with its state on stdin")
    if text is None and not done:
        return Handoffs(records(workspace, _named(workspace, name) if name else _open(workspace)))
    if len(name) > _MAX_NAME_LENGTH:
        raise AmemError(f"A handoff's name has at most {_MAX_NAME_LENGTH} characters.", "Give the text after the name.")
    text = None if text is None else entry_text(workspace, text)
    with workspace.locked():
        rows = _named(workspace, name) if done else _open(workspace, name)
        new = with_origin(workspace, Entry("", 0, text or "", name, kind="task", home=HANDOFFS))
        with changing(workspace, "update") as change:
            # The merge of a hand edit may just have changed the entries, so they are read again.
            first, *others = [find_row(workspace, row.entry.id).entry for row in rows] or [new]
            change.subject = f"handoff: {first.id} ({name})"
            change.put(_replaced(first, new, done, workspace.now) if rows else new)
            for other in others:
                change.put(other.changed(workspace.now, done=workspace.now))
                workspace.warn(f"{other.id} had the same name, and is now closed. `amem show {other.id}` prints it.")
        return Handoffs([record_by_id(workspace, first.id)._replace(commit=change.commit or None)])


def _replaced(earlier: Entry, new: Entry, done: bool, now: int) -> Entry:
    if not new.text:
        return earlier.changed(now, done=earlier.done or now)
    fields = {name: getattr(new, name) for name in ("text", "author", "session", "code_branch", "code_commit")}
    entry = earlier.changed(now, archived=0, stale="", done=now if done else 0, **fields)
    if done or entry == earlier:
        return entry
    # With this stamp the handoff stays open in a merge, if a teammate closed it before it was saved here.
    return entry._replace(stamps=merge_stamps(entry.stamps, (("done", entry.updated),)))


def _handoffs(workspace: Workspace, *, with_closed: bool) -> list[Row]:
    sources = sources_for(workspace, Scope(workspace.branch, with_closed=with_closed), with_personal=False)
    return sources.each(lambda index, scope: newest_handoffs(index, scope, _MAX_LISTED))


def _open(workspace: Workspace, name: str = "") -> list[Row]:
    rows = in_order(workspace, _handoffs(workspace, with_closed=False))
    return [row for row in rows if not name or name_key(row.entry.title) == name_key(name)]


def _named(workspace: Workspace, name: str) -> list[Row]:
    """Returns the open handoffs of this name, or else the last closed one. It raises if there is neither."""
    if rows := _open(workspace, name):
        return rows
    every = _handoffs(workspace, with_closed=True)
    if closed := [row for row in every if name_key(row.entry.title) == name_key(name)]:
        return closed[:1]
    names = ", ".join(record.title for record in records(workspace, _open(workspace)[:20])) or "none"
    raise AmemError(
        f'There is no handoff "{name[:60]}".', f"Open: {names}. `amem handoff NAME -` saves one from stdin."
    )
