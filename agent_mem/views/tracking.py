"""Formats the results of `track`, `resolve`, `share` and `import` as text."""

from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened
from agent_mem.views import importing
from agent_mem.views.lines import counted, dry_run_suffix, short_commit

if TYPE_CHECKING:
    from agent_mem.ops.importing.source import Imported
    from agent_mem.ops.share.resolve import Resolved
    from agent_mem.ops.share.share_file import Shared
    from agent_mem.ops.share.track import Tracking

_DRIVER_REGISTERED = "The merge driver is registered in this clone. Each other clone needs `amem track --enable` once."
_BY_BRANCH = "New entries go to files of their git branch's own. `amem compact` on the default branch folds them in."
_COMMON_FILES = "A host's merge button runs no driver. With `--by-branch`, pull requests merge without it."


def tracking(result: "Tracking") -> str:
    if result.action == "show":
        return "\n".join(("TRACKING STATUS", *_status_lines(result)))
    if result.action == "enable":
        lines = [
            "TRACKED: .context/ goes with the project's git" if result.changed else ".context/ is already tracked."
        ]
        lines += [_DRIVER_REGISTERED, _BY_BRANCH if result.by_branch else _COMMON_FILES]
        if result.changed or not result.in_index:
            lines.append("Next: `git add .context` and any change to .gitignore, then commit.")
        return "\n".join(lines)
    if not result.changed:
        return ".context/ is already ignored." if result.in_repository else "This project is not in a git repository."
    return (
        "UNTRACKED: .context/ is ignored by the project's git. Its files and history stay here.\n"
        "Next: `git add .gitignore`, then commit. Teammates run `amem track --disable` before they pull that,\n"
        "or git removes their copy."
    )


def _status_lines(result: "Tracking") -> list[str]:
    """Returns the lines that say whether the project's git tracks the store, and what to do next."""
    if not result.in_repository:
        return ["UNTRACKED: this project is not in a git repository."]
    if not result.tracked:
        state = "IGNORED: .context/ is outside" if result.ignored else "UNTRACKED: .context/ is not ignored by"
        return [f"{state} the project's git. `amem track --enable` puts it in; `--disable` keeps it out."]
    next_step = "" if result.in_index else " Run `git add .context`."
    return [
        f"TRACKED: .context/ goes with the project's git.{next_step}",
        _DRIVER_REGISTERED if result.driver else "This clone has no merge driver. `amem track --enable` registers it.",
        *([_BY_BRANCH] if result.by_branch else []),
    ]


def _overlaps(places: list[str] | None) -> list[str]:
    """Returns a line that names the places where a merge kept both versions, if there are any."""
    return [f"Both versions kept, edit one away: {shortened(', '.join(places), 400)}"] if places else []


def resolved(result: "Resolved") -> str:
    if not result.files and not result.finished:
        return "No merge conflicts found."
    lines = ["RESOLVE" + dry_run_suffix(result.dry_run)]
    lines += [f"{file.path} — {file.strategy} ({counted(file.conflicts, 'conflict')})" for file in result.files]
    lines += _overlaps(result.overlaps)
    if result.finished:
        lines.append(
            f"{'Would finish' if result.dry_run else 'Finished'} the {result.finished} in the store's history."
        )
    if result.dry_run:
        return "\n".join((*lines, f"Would resolve {len(result.files)} file(s)."))
    lines.append(
        f"Resolved {len(result.files)} file(s)." + (f" Commit: {short_commit(result.commit)}" if result.commit else "")
    )
    if result.tracked:
        lines.append("Next: `git add .context`, then finish the project's merge or rebase.")
    return "\n".join(lines)


def shared(result: "Shared") -> str:
    return (
        f"SHARED: {result.name}\nPath: {result.path}\n"
        f"{counted(result.files, 'file')}, {result.size} bytes. `amem import FILE` merges it elsewhere."
    )


def imported(result: "Imported") -> str:
    lines = [importing.summary(result)]
    if result.files_written is not None:
        lines += [f"Files written: {result.files_written}", f"Skipped (existing): {result.files_skipped}"]
    return "\n".join(lines + _overlaps(result.overlaps))
