"""Formats the status of the store as text."""

from agent_mem.model.text.truncate import shortened
from agent_mem.views.lines import age, counted, entry_count, waiting_notice
from agent_mem.workspace.overview import Status

REFLECTION_DUE = "REFLECTION DUE: run `amem reflect`."


def branch_line(state: Status) -> str:
    """Returns the line with the branch, the number of commits and whether there are uncommitted changes."""
    uncommitted = " (uncommitted changes)" if state.uncommitted else ""
    return f"Branch: {state.branch} | Commits: {state.commits}{uncommitted}"


def last_commit(state: Status) -> str:
    """Returns the last commit's message and age, or an empty string if there is no commit."""
    if not state.last_time:
        return ""
    ago = f"{age(state.last_time)} ago"
    return f'"{shortened(state.last_message, 80)}" ({ago})' if state.last_message else ago


def notices(state: Status) -> list[str]:
    """Returns a line for each thing that needs the user's attention."""
    lines = [REFLECTION_DUE] if state.reflection_due else []
    if state.waiting:
        lines.append(waiting_notice(state.waiting))
    if state.conflicts:
        lines.append(f"WARNING: conflict markers in {shortened(', '.join(state.conflicts), 120)}. Run `amem resolve`.")
    if state.overlaps:
        lines.append(f"Both sides of a merge edited {shortened(', '.join(state.overlaps), 200)}. Keep one version.")
    if state.linked_pins:
        names = shortened(", ".join(state.linked_pins), 200)
        lines.append(f"WARNING: pinned but left out, since amem follows no symbolic link: {names}. Copy the text in.")
    if state.code_changed:
        lines.append(f"The code has changed or gone for {entry_count(state.code_changed)}. Run `amem verify`.")
    if state.judge_failure:
        lines.append(f"WARNING: the last `amem learn --with` failed. {shortened(state.judge_failure, 300)}")
    if state.share_failure:
        lines.append(f"WARNING: {shortened(state.share_failure, 500)}")
    if state.purge_owed:
        lines.append("WARNING: a teammate purged a secret. Run `amem purge --yes` to erase it here.")
    return lines


def _remote_line(state: Status) -> str:
    """Returns how far the store is from its remote, or an empty string if it has none."""
    if state.ahead is None:
        return ""
    behind = "an unknown number" if state.behind is None else state.behind
    answered = f" (last answered {age(state.remote_answered)} ago)" if state.remote_answered else ""
    return f"Remote: {counted(state.ahead, 'commit')} ahead, {behind} behind{answered}"


def _undated_line(undated: dict[str, int]) -> str:
    from agent_mem.store import shell

    place = f".context/{next(iter(undated))}" if len(undated) == 1 else ".context"
    return (
        f"Not entries: {counted(sum(undated.values()), 'undated bullet')} in {shortened(', '.join(undated), 200)}. "
        f"A search finds them, but `export` leaves them out. `amem import {shell.quote(place)}` makes them entries."
    )


def status(state: Status) -> str:
    lines = [
        f"STATUS: {state.project}",
        branch_line(state),
        f"Last: {last_commit(state)}" if state.last_time else "",
        f"Files: {state.pinned_files} pinned, {state.memory_files} memory, {len(state.reflections)} reflections",
        f"Entries: {state.entries}",
        _undated_line(state.undated) if state.undated else "",
        f"Inbox: {state.inbox} unconfirmed (`amem inbox`)" if state.inbox else "",
        f"Branches: {len(state.branches)}",
        _remote_line(state),
        f"Config: auto_commit={str(state.auto_commit).lower()} | reflection={state.reflection_trigger}",
        *notices(state),
    ]
    return "\n".join(filter(None, lines))
