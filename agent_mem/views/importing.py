"""The result of an import, as text."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_mem.ops.importing.source import Imported


def summary(result: "Imported") -> str:
    counts = f"{result.added} added, {result.updated} updated, {result.unchanged} already here"
    counts += f", {len(result.skipped)} skipped" * bool(result.skipped)
    goes_without_saying = result.format in ("share", "jsonl", result.source.lower().partition(" ")[0])
    read_as = "" if goes_without_saying else f" (as {result.format})"
    return f"IMPORTED{' (dry run)' * result.dry_run}: {result.source}{read_as}\nEntries: {counts}"


def skipped(result: "Imported") -> str:
    lines = (f"Skipped {one.file}{f', line {one.line}' if one.line else ''}: {one.reason}" for one in result.skipped)
    return "\n".join(lines)
