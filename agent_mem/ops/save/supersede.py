"""Saving an entry in place of an older one, which is retired but not deleted."""

from agent_mem.errors import AmemError
from agent_mem.model.entry import Entry
from agent_mem.workspace.append import find_same, with_origin
from agent_mem.workspace.lookup import find_row, record_by_id
from agent_mem.workspace.records import Record
from agent_mem.workspace.review.switch import refuse_if_held
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.workspace import Workspace


def supersede(workspace: Workspace, old_id: str, entry: Entry) -> Record:
    """Saves `entry` as the replacement of the entry `old_id`, and returns it.

    If a live entry already has the new text, that one becomes the replacement. This happens when the user saves a fact,
    sees the older entry listed as similar, and repeats the command with `--supersedes`.
    """
    with changing(workspace, "supersede") as change:
        old = find_row(workspace, old_id).entry
        refuse_if_held(workspace, [old.id], rejected_too=False)
        duplicate, now = find_same(workspace, entry), workspace.now
        if duplicate and duplicate.entry.id == old.id:
            raise AmemError(f"{old.id} has this very text, and cannot supersede itself.", "Give the new fact.")
        if old.superseded and not (duplicate and duplicate.entry.id == old.superseded_by):
            raise AmemError(
                f"{old.id} is already superseded by {old.superseded_by}.", f"Use --supersedes {old.superseded_by}."
            )
        if duplicate:
            new = duplicate.entry.changed(
                now, supersedes=old.id, valid_from=entry.valid_from or duplicate.entry.valid_from
            )
        else:
            new = with_origin(workspace, entry)._replace(supersedes=old.id)
        if not old.superseded:
            change.subject = f"supersede: {old.id} by {new.id}"
            change.put(new)
            change.put(old.replaced_by(new, now))
    return record_by_id(workspace, new.id)._replace(duplicate=bool(duplicate), commit=change.commit or None)
