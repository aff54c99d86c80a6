"""The results of revising, retiring and bringing back entries, as text."""

from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened
from agent_mem.views.lines import counted, entry_count, entry_line, label, short_commit, wording
from agent_mem.workspace.records import Record

if TYPE_CHECKING:
    from agent_mem.ops.revise.compact import Compacted
    from agent_mem.ops.revise.forget import Forgotten
    from agent_mem.ops.revise.purge import Purged
    from agent_mem.ops.revise.restore import Restored
    from agent_mem.ops.revise.undo import Undone
    from agent_mem.ops.session.end import SessionEnded

_LISTED = 20


def _entry_lines(records: list[Record], most: int = _LISTED) -> list[str]:
    lines = [entry_line(record, 100) for record in records[:most]]
    return lines + [f"... and {len(records) - most} more (--json has all)"] * (len(records) > most)


def updated(record: Record) -> str:
    return f'{"UPDATED" if record.commit else "Nothing changed"}: "{shortened(wording(record), 120)}" {label(record)}'


def evolved(record: Record) -> str:
    return f"EVOLVED: {record.id} has {counted(len(record.notes), 'note')}"


def forgotten(result: "Forgotten") -> str:
    if result.needs_yes:
        return "\n".join((f"Would forget {entry_count(len(result.entries))}:", *_entry_lines(result.entries, 50)))
    if not result.commit:
        return "Nothing to forget."
    if result.files:
        lines = [f"FORGOT: {path}\nArchived: .context/{target}" for path, target in result.files.items()]
    else:
        ids = ", ".join(record.id for record in result.entries[:_LISTED])
        places = ", ".join(f".context/{path}" for path in sorted({record.path for record in result.entries}))
        lines = [f"FORGOT: {ids}", *_entry_lines(result.entries, 5), f"Archived: {places}"]
    return "\n".join((*lines, "`amem undo` or `amem restore` brings it back."))


def restored(result: "Restored") -> str:
    if not result.commit:
        return "Nothing to restore: it is live."
    what = ", ".join((*result.files[:_LISTED], entry_count(len(result.entries))))
    return "\n".join((f"RESTORED: {what}", *_entry_lines(result.entries, 5)))


def undone(result: "Undone") -> str:
    if not result.undone:
        return "Nothing to undo on this branch. `amem undo COMMIT` takes any commit of `amem log`."
    what = f'{short_commit(result.undone)} "{shortened(result.message, 120)}"'
    lines = [f"UNDONE: {what}" if result.commit else f"Nothing is left to undo of {what}."]
    if result.kept:
        lines.append(f"Later changes stay in: {', '.join(result.kept[:_LISTED])}")
    if result.commit:
        lines.append(f"`amem undo {short_commit(result.commit)}` does it again.")
    return "\n".join(lines)


def purged(result: "Purged") -> str:
    if not (result.ids or result.files or result.commits or result.commit):
        return "Nothing to purge."
    counts = (
        f"{entry_count(len(result.ids))}, {counted(len(result.files), 'file')}, {counted(result.commits, 'commit')}"
    )
    lines = [f"{'Would purge' if result.needs_yes else 'PURGED'}: {counts}"]
    lines += [f"Entries: {', '.join(result.ids[:100])}"] * bool(result.ids)
    lines += [f"Files: {', '.join(result.files[:_LISTED])}"] * bool(result.files)
    if result.same_text:
        lines.append(f"Other entries hold the same text, and stay: {', '.join(result.same_text[:_LISTED])}")
    return "\n".join((*lines, "Out of reach:", *(f"- {place}" for place in result.out_of_reach)))


def compacted(result: "Compacted") -> str:
    lines = [f"COMPACT{' --hard' * result.hard}{' (dry run)' * result.dry_run}"]
    kept = [f"  {path} — pinned" for path in result.pinned]
    kept += [f"  {file.path} — {entry_count(file.kept)}" for file in result.files if file.kept][:_LISTED]
    gone = [f"  {file.path} — {entry_count(file.archived)}" for file in result.files if file.archived]
    gone += [f"  {path}" for path in result.reflections]
    lines += ["KEPT:", *kept] * bool(kept)
    if not gone:
        return "\n".join((*lines, "Nothing to compact."))
    lines += ["ARCHIVED:", *gone[:_LISTED], *[f"  ... and {len(gone) - _LISTED} more files"] * (len(gone) > _LISTED)]
    lines.append(f"SIZE: {result.bytes_before / 1024:.1f} KB → {result.bytes_after / 1024:.1f} KB")
    lines.append(f"ARCHIVE: .context/{result.archive}")
    return "\n".join(lines + [f"COMMIT: {short_commit(result.commit)}"] * bool(result.commit))


def session_ended(result: "SessionEnded") -> str:
    lines = [f"SESSION ENDED → .context/{result.entry.path} id:{result.entry.id}"]
    lines += [f"Archived {entry_count(result.archived)} of low importance."] * bool(result.archived)
    return "\n".join((*lines, f"Commit: {short_commit(result.commit)}"))
