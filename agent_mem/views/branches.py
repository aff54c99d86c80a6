"""Branches, merges and sharing, as text."""

from typing import TYPE_CHECKING

from agent_mem.model.locations import MAIN, PURGED
from agent_mem.model.paths import is_hidden
from agent_mem.model.text.truncate import shortened
from agent_mem.views.lines import counted, entry_count

if TYPE_CHECKING:
    from agent_mem.ops.branches.manage import BranchDeleted, Branched, Branches
    from agent_mem.ops.branches.merge import Arrived, Diff, FileDiff, Merged
    from agent_mem.ops.branches.spawn import Spawned
    from agent_mem.ops.share.pull import Pulled
    from agent_mem.ops.share.push import Pushed

_LISTED = 10


def _first_names(names: list[str]) -> str:
    return shortened(", ".join(names[:_LISTED]), 600) + f" and {len(names) - _LISTED} more" * (len(names) > _LISTED)


def branched(result: "Branched") -> str:
    return f"BRANCHED: {result.name}" + ("" if result.switched else f" (not switched: use --branch {result.name})")


def deleted(result: "BranchDeleted") -> str:
    unmerged = f" with {counted(result.unmerged, 'unmerged change')}" * bool(result.unmerged)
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
    new = sum(file.is_new for file in result.files)
    return "\n".join((*lines, f"Summary: {new} new and {len(result.files) - new} changed files, {entries}"))


def _file_diff(file: "FileDiff", verbose: bool) -> list[str]:
    width = 2000 if verbose else 100
    details = []
    for entry in file.entries:
        mark = {"added": "+", "changed": "~"}.get(entry.change, "-")
        state = f", {entry.change}" * (mark == "-")
        details.append(f"  {mark} {shortened(entry.text, width)} [{entry.id}{state}]")
        if verbose and entry.text_on_main not in (None, entry.text):
            details.append(f"    was: {shortened(entry.text_on_main or '', width)}")
    details += [f"  + {shortened(text, width)}" for text in file.prose_added]
    details += [f"  - {shortened(text, width)}" for text in file.prose_removed]
    added, removed = (sum(line[2] in (sign, "~") for line in details) for sign in "+-")
    title = f"+ {file.path} (new, {file.lines} lines)" if file.is_new else f"~ {file.path} (+{added} / -{removed})"
    if verbose or len(details) <= _LISTED:
        return [title, *details]
    return [title, *details[:_LISTED], f"  ... and {len(details) - _LISTED} more (--verbose)"]


def _outcome(arrived: "Arrived") -> list[str]:
    notes = {
        "Prose changed in": [path for path in arrived.files if path != PURGED and not is_hidden(path)],
        "Edited on one side and forgotten on the other, so forgotten with the edit (`amem restore ID`)": (
            arrived.forgotten_with_edit
        ),
        "Changed on both sides; the later change won, and the other is a note (`amem show ID`)": arrived.noted,
        "Both sides edited prose, and both versions stay (`amem status`)": arrived.overlaps,
    }
    return [f"{text}: {_first_names(names)}" for text, names in notes.items() if names]


def _counts(arrived: "Arrived") -> str:
    return f"{arrived.added} new, {arrived.updated} changed, {arrived.forgotten} forgotten"


def merged(result: "Merged") -> str:
    arrived = result.arrived
    total = arrived.added + arrived.updated + arrived.forgotten
    lines = [f"MERGED: {result.name} → main" + " (dry run)" * result.dry_run]
    if result.summary_only:
        return f"{lines[0]}\nKept the summary only. The branch still has its entries."
    return "\n".join((*lines, f"Merged {total} branch memory entries ({_counts(arrived)})", *_outcome(arrived)))


def spawned(result: "Spawned") -> str:
    """One branch's prompt stands alone, so that it can be passed on as it is."""
    waiting = [assignment for assignment in result.assignments if assignment.items]
    if not waiting:
        return "Every item has a finding. Next: " + "; ".join(f"amem merge {one.branch}" for one in result.assignments)
    if len(result.assignments) == 1:
        return waiting[0].prompt
    return "\n\n".join(f"=== Prompt for the sub-agent on {one.branch} ===\n{one.prompt}" for one in waiting)


def _arrivals(arrived: "Arrived") -> list[str]:
    authors = _first_names([f"{author} ({number})" for author, number in arrived.authors.items()])
    return [f"Entries: {_counts(arrived)}" + f"; new ones by {authors}" * bool(authors), *_outcome(arrived)]


def pulled(result: "Pulled") -> str:
    lines = [f"PULLED: {result.remote} → .context/" + " (cloned)" * result.cloned]
    if result.commit:
        lines += [
            *_arrivals(result.arrived),
            *[f"Commits by: {_first_names(result.committers)}"] * bool(result.committers),
        ]
    else:
        lines.append("Already up to date.")
    owed = "A teammate purged something. It is hidden now; run `amem purge --yes` to erase it, before the next push."
    return "\n".join(lines + [owed] * result.purge_owed)


def pushed(result: "Pushed") -> str:
    sent = counted(result.commits, "commit") if result.commits else "already up to date"
    lines = [f"PUSHED: .context/ → {result.remote} ({sent})"]
    for arrived in result.merged:
        lines += ["Merged from the remote first:", *_arrivals(arrived)]
    return "\n".join(lines)
