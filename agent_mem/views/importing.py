"""Formats the result of an import as text."""

from typing import TYPE_CHECKING

from agent_mem.views.lines import counted, dry_run_suffix

if TYPE_CHECKING:
    from agent_mem.ops.importing.source import Imported


def summary(result: "Imported") -> str:
    counts = f"{result.added} added, {result.updated} updated, {result.unchanged} already here"
    if result.skipped:
        counts += f", {len(result.skipped)} skipped"
    is_format_obvious = result.format in ("share", "jsonl", result.source.lower().partition(" ")[0])
    read_as = "" if is_format_obvious else f" (as {result.format})"
    lines = [f"IMPORTED{dry_run_suffix(result.dry_run)}: {result.source}{read_as}", f"Entries: {counts}"]
    if result.retired:
        lines.append(f"Retired: {counted(result.retired, 'fragment')} that an earlier import made of the same text")
    if result.unread:
        lines.append(f"Not read: {', '.join(result.unread)}")
    return "\n".join(lines)


def skipped(result: "Imported") -> str:
    """Returns a line for each record that the import skipped, with the reason."""
    lines = []
    for record in result.skipped:
        place = f"{record.file}, line {record.line}" if record.line else record.file
        lines.append(f"Skipped {place}: {record.reason}")
    return "\n".join(lines)
