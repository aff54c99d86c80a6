"""Formats the results of the commands that change, remove or restore entries as text."""

from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened
from agent_mem.views.lines import (
    counted,
    display_text,
    dry_run_suffix,
    entry_count,
    entry_line,
    label,
    short_commit,
    shown_path,
)
from agent_mem.workspace.records import Record

if TYPE_CHECKING:
    from agent_mem.ops.revise.compact import Compacted
    from agent_mem.ops.revise.forget import Forgotten
    from agent_mem.ops.revise.purge import Purged
    from agent_mem.ops.revise.restore import Restored
    from agent_mem.ops.revise.undo import Undone
    from agent_mem.ops.session.end import SessionEnded

_MAX_LISTED = 20


def _entry_lines(records: list[Record], limit: int = _MAX_LISTED) -> list[str]:
    """Returns a line for each of the first `limit` entries, and one that counts the rest."""
    lines = [entry_line(record, 100) for record in records[:limit]]
    if len(records) > limit:
        lines.append(f"... and {len(records) - limit} more (--json has all)")
    return lines


def updated(record: Record) -> str:
    title = "UPDATED" if record.commit else "Nothing changed"
    if record.was_shared is not None:
        title = f"MOVED → {shown_path(record)}"
    line = f'{title}: "{shortened(display_text(record), 120)}" {label(record)}'
    if not record.was_shared:
        return line
    return (
        f"{line}\nIt was pushed or committed earlier, so others still have the text, and so has the project's history. "
        "It is forgotten there, for teammates too once they get that change."
    )


def evolved(record: Record) -> str:
    return f"EVOLVED: {record.id} has {counted(len(record.notes), 'note')}"


def forgotten(result: "Forgotten") -> str:
    if result.needs_yes:
        return "\n".join((f"Would forget {entry_count(len(result.entries))}:", *_entry_lines(result.entries, 50)))
    if result.local and result.entries:
        kept = (
            "Your other projects keep it." if all(entry.personal for entry in result.entries) else "The team keeps it."
        )
        ending = f"{kept} `amem restore ID --local` brings it back."
        return "\n".join(("HIDDEN from your agent:", *_entry_lines(result.entries), ending))
    if not result.commit:
        return "Nothing to forget."
    if result.files:
        lines = [f"FORGOT: {path}\nArchived: .context/{target}" for path, target in result.files.items()]
    else:
        ids = ", ".join(record.id for record in result.entries[:_MAX_LISTED])
        places = ", ".join(sorted(set(map(shown_path, result.entries))))
        lines = [f"FORGOT: {ids}", *_entry_lines(result.entries, 5), f"Archived: {places}"]
    # A plain `undo` works on the project's store, where it would reverse some other change.
    commands = (
        "`amem restore ID`" if any(entry.personal for entry in result.entries) else "`amem undo` or `amem restore`"
    )
    return "\n".join((*lines, f"{commands} brings it back."))


def restored(result: "Restored") -> str:
    if result.local and not result.entries:
        return "Nothing to restore: it is not hidden."
    if not (result.commit or result.local):
        return "Nothing to restore: it is live."
    what = ", ".join((*result.files[:_MAX_LISTED], entry_count(len(result.entries))))
    return "\n".join((f"RESTORED: {what}", *_entry_lines(result.entries, 5)))


def undone(result: "Undone") -> str:
    pull = f"`amem undo {short_commit(result.skipped_pull)}` undoes the pull, for teammates too after your next push."
    if not result.undone and result.skipped_pull:
        return f"Nothing to undo on this branch: a plain `undo` reverses only your own changes, not a pull.\n{pull}"
    if not result.undone:
        return "Nothing to undo on this branch. `amem undo COMMIT` takes any commit of `amem log`."
    what = f'{short_commit(result.undone)} "{shortened(result.message, 120)}"'
    lines = [f"UNDONE: {what}" if result.commit else f"Nothing is left to undo of {what}."]
    if result.kept:
        lines.append(f"Later changes stay in: {', '.join(result.kept[:_MAX_LISTED])}")
    if result.commit:
        lines.append(f"`amem undo {short_commit(result.commit)}` does it again.")
    if result.skipped_pull:
        lines.append(f"That was your own earlier change, not the pull that came after it. {pull}")
    return "\n".join(lines)


def purged(result: "Purged") -> str:
    if not (result.ids or result.files or result.commits or result.commit or result.unconfirmed):
        return "Nothing to purge."
    counts = (
        f"{entry_count(len(result.ids))}, {counted(len(result.files), 'file')}, {counted(result.commits, 'commit')}"
    )
    lines = [f"{'Would purge' if result.needs_yes else 'PURGED'}: {counts}"]
    if result.ids:
        lines.append(f"Entries: {', '.join(result.ids[:100])}")
    if result.files:
        lines.append(f"Files: {', '.join(result.files[:_MAX_LISTED])}")
    if result.unconfirmed:
        lines.append(f"Inbox items and kept messages: {result.unconfirmed}")
    if result.same_text:
        lines.append(f"Other entries hold the same text, and stay: {', '.join(result.same_text[:_MAX_LISTED])}")
    return "\n".join((*lines, "Out of reach:", *(f"- {place}" for place in result.out_of_reach)))


def compacted(result: "Compacted") -> str:
    title = "COMPACT --hard" if result.hard else "COMPACT"
    lines = [title + dry_run_suffix(result.dry_run)]
    kept = [f"  {path} — pinned" for path in result.pinned]
    kept += [f"  {file.path} — {entry_count(file.kept)}" for file in result.files if file.kept][:_MAX_LISTED]
    archived = [f"  {file.path} — {entry_count(file.archived)}" for file in result.files if file.archived]
    archived += [f"  {path}" for path in result.reflections]
    if kept:
        lines += ["KEPT:", *kept]
    if result.folded:
        lines.append(f"FOLDED: {counted(len(result.folded), 'file')} of git branches, into the common ones")
    if not archived:
        return "\n".join(lines if result.folded else (*lines, "Nothing to compact."))
    lines += ["ARCHIVED:", *archived[:_MAX_LISTED]]
    if len(archived) > _MAX_LISTED:
        lines.append(f"  ... and {len(archived) - _MAX_LISTED} more files")
    lines.append(f"SIZE: {result.bytes_before / 1024:.1f} KB → {result.bytes_after / 1024:.1f} KB")
    lines.append(f"ARCHIVE: .context/{result.archive}")
    if result.commit:
        lines.append(f"COMMIT: {short_commit(result.commit)}")
    return "\n".join(lines)


def session_ended(result: "SessionEnded") -> str:
    lines = [f"SESSION ENDED → .context/{result.entry.path} id:{result.entry.id}"]
    if result.archived:
        lines.append(f"Archived {entry_count(result.archived)} of low importance.")
    return "\n".join((*lines, f"Commit: {short_commit(result.commit)}"))
