"""Formats the results of `sync`, `install` and `uninstall` as text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_mem.views.lines import counted, dry_run_suffix

if TYPE_CHECKING:
    from agent_mem.ops.install.edits import FileChange
    from agent_mem.ops.install.install import Installed, Uninstalled
    from agent_mem.ops.install.sync_rules import Synced

_COLLAPSED_FOLDERS = ("/skills/agent-mem/", "/commands/", "/prompts/")


def _grouped(paths: list[str]) -> str:
    """Joins the paths with commas. Skill files and slash commands are collapsed to their folder."""
    for folder in _COLLAPSED_FOLDERS:
        paths = [f"{path.partition(folder)[0]}{folder}…" if folder in path else path for path in paths]
    return ", ".join(dict.fromkeys(paths))


def change_lines(changes: Sequence["FileChange"], dry_run: bool = False) -> list[str]:
    """Returns one line each for the files that were created, updated and removed."""
    lines = []
    for action in ("created", "updated", "removed"):
        if paths := [change.path for change in changes if change.action == action]:
            heading = f"Would be {action}" if dry_run else action.title()
            lines.append(f"{heading}: {_grouped(paths)}")
    return lines


def _diffs(changes: list["FileChange"]) -> list[str]:
    """Returns the diffs to show. Those of skill and command files that are created or removed are left out."""
    return [
        change.diff
        for change in changes
        if change.diff
        and (change.action == "updated" or not any(folder in change.path for folder in _COLLAPSED_FOLDERS))
    ]


def _report(title: str, changes: list["FileChange"], dry_run: bool, unchanged: str) -> list[str]:
    """Returns the title, the changed files and their diffs. `unchanged` is the line to show if no file changed."""
    return [title + dry_run_suffix(dry_run), *(change_lines(changes, dry_run) or [unchanged]), *_diffs(changes)]


def synced(result: "Synced") -> str:
    if result.removed:
        return "\n".join(_report("UNSYNCED", result.changes, result.dry_run, "No rule file has a block to remove."))
    if not result.clients:
        return "No sync targets detected. Name one, as in `amem sync --claude`, or use --all."
    title = f"SYNCED .context/ → {', '.join(result.clients)}"
    return "\n".join(_report(title, result.changes, result.dry_run, "Already up to date."))


def drift(result: "Synced") -> str:
    """Returns the report of `sync --check`, which names the rule files that are out of date."""
    if not result.changes:
        return "The rule files are up to date." if result.clients else synced(result)
    files = counted(len(result.changes), "rule file")
    return f"OUT OF DATE: {files}: {', '.join(change.path for change in result.changes)}. Run `amem sync`."


def installed(result: "Installed") -> str:
    lines = _report(f"INSTALLED: {', '.join(result.clients)}", result.changes, result.dry_run, "Up to date.")
    if result.made_store:
        lines.insert(1, f"{'Would make' if result.dry_run else 'Made'} the store .context/")
    if result.approvals:
        lines += ["Still to do, by the user:", *(f"- {line}" for line in result.approvals)]
    return "\n".join(lines)


def uninstalled(result: "Uninstalled") -> str:
    lines = _report("UNINSTALLED", result.changes, result.dry_run, "Nothing to take out.")
    if result.kept:
        lines.append(f"There before `install`, so kept (--everything takes it out): {_grouped(result.kept)}")
    return "\n".join((*lines, "The memory in .context/ is untouched."))
