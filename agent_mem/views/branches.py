"""Formats the results of the branch commands as text."""

from typing import TYPE_CHECKING

from agent_mem.model.locations import MAIN, PURGED
from agent_mem.model.path_scopes import scope_phrase
from agent_mem.model.paths import is_hidden
from agent_mem.model.text.truncate import shortened
from agent_mem.views.lines import counted, dry_run_suffix, entry_count

if TYPE_CHECKING:
    from agent_mem.ops.branches.manage import BranchDeleted, Branched, Branches
    from agent_mem.ops.branches.merge import Arrived, Diff, FileDiff, Merged
    from agent_mem.ops.branches.spawn import Spawned

_MAX_LISTED = 10


def name_list(names: list[str]) -> str:
    """Joins the first few names with commas, and says how many more there are."""
    more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
    return shortened(", ".join(names[:_MAX_LISTED]), 600) + more


def branched(result: "Branched") -> str:
    return f"BRANCHED: {result.name}" + ("" if result.switched else f" (not switched: use --branch {result.name})")


def deleted(result: "BranchDeleted") -> str:
    unmerged = f" with {counted(result.unmerged, 'unmerged change')}" if result.unmerged else ""
    return f"DELETED: {result.name}{unmerged}\n`amem restore {result.archive}` brings it back."


def branches(result: "Branches") -> str:
    lines = ["BRANCHES:"]
    for branch in result.branches:
        name = "main (default)" if branch.name == MAIN else f"{branch.name} — {shortened(branch.purpose, 100)}"
        facts = [entry_count(branch.entries)]
        if branch.name != MAIN:
            facts.append("merged" if branch.merged else f"{branch.unmerged} to merge")
        lines.append(f"{'*' if branch.active else ' '} {name} [{', '.join(facts)}]")
    return "\n".join(lines)


def diff(result: "Diff", verbose: bool) -> str:
    lines = [f"DIFF: main ↔ {result.name}"]
    if not result.files:
        return f"{lines[0]}\nNo differences found."
    for file in result.files:
        lines += _file_diff(file, verbose)
    entries = entry_count(sum(len(file.entries) for file in result.files))
    new = sum(1 for file in result.files if file.is_new)
    return "\n".join((*lines, f"Summary: {new} new and {len(result.files) - new} changed files, {entries}"))


def _file_diff(file: "FileDiff", verbose: bool) -> list[str]:
    """Returns a title line for the file, and a line for each change in it."""
    width = 2000 if verbose else 100
    details = []
    for entry in file.entries:
        mark = {"added": "+", "changed": "~"}.get(entry.change, "-")
        state = f", {entry.change}" if mark == "-" else ""
        label = ", ".join((entry.id, *scope_phrase(entry.scope)))
        details.append(f"  {mark} {shortened(entry.text, width)} [{label}{state}]")
        if verbose and entry.text_on_main not in (None, entry.text):
            details.append(f"    was: {shortened(entry.text_on_main or '', width)}")
    details += [f"  + {shortened(text, width)}" for text in file.prose_added]
    details += [f"  - {shortened(text, width)}" for text in file.prose_removed]
    # Each line's mark follows its indent. A changed entry counts as both added and removed.
    marks = [line[2] for line in details]
    added = marks.count("+") + marks.count("~")
    removed = marks.count("-") + marks.count("~")
    title = f"+ {file.path} (new, {file.lines} lines)" if file.is_new else f"~ {file.path} (+{added} / -{removed})"
    if verbose or len(details) <= _MAX_LISTED:
        return [title, *details]
    return [title, *details[:_MAX_LISTED], f"  ... and {len(details) - _MAX_LISTED} more (--verbose)"]


def merge_notes(arrived: "Arrived") -> list[str]:
    """Returns a line for each result of a merge that the user may want to check, such as a conflict."""
    notes = {
        "Prose changed in": [path for path in arrived.files if path != PURGED and not is_hidden(path)],
        "Edited on one side and forgotten on the other, so forgotten with the edit (`amem restore ID`)": (
            arrived.forgotten_with_edit
        ),
        "Changed on both sides; the later change won, and the other is a note (`amem show ID`)": arrived.noted,
        "Both sides edited prose, and both versions stay (`amem status`)": arrived.overlaps,
    }
    return [f"{text}: {name_list(names)}" for text, names in notes.items() if names]


def merge_counts(arrived: "Arrived") -> str:
    return f"{arrived.added} new, {arrived.updated} changed, {arrived.forgotten} forgotten"


def merged(result: "Merged") -> str:
    arrived = result.arrived
    total = arrived.added + arrived.updated + arrived.forgotten
    lines = [f"MERGED: {name_list(result.parts or [result.name])} → main{dry_run_suffix(result.dry_run)}"]
    if result.summary_only:
        return f"{lines[0]}\nKept the summary only. The branch still has its entries."
    return "\n".join((*lines, f"Merged {total} branch memory entries ({merge_counts(arrived)})", *merge_notes(arrived)))


def spawned(result: "Spawned") -> str:
    """Returns the prompts for the sub-agents. A lone branch's prompt has no heading, so it can be passed on as is."""
    waiting = [assignment for assignment in result.assignments if assignment.items]
    if not waiting:
        first, *other_parts = (assignment.branch for assignment in result.assignments)
        return f"Every item has a finding. Next: amem merge {first.rpartition('-')[0] if other_parts else first}"
    if len(result.assignments) == 1:
        return waiting[0].prompt
    return "\n\n".join(
        f"=== Prompt for the sub-agent on {assignment.branch} ===\n{assignment.prompt}" for assignment in waiting
    )
