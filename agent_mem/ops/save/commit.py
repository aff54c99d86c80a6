"""`commit` and `log`: recording the store's changes in its history, and listing that history."""

from itertools import islice
from typing import NamedTuple

from agent_mem.model import times
from agent_mem.model.encoding import lenient_text, newline_of
from agent_mem.model.locations import MAIN, layer_folder
from agent_mem.model.markdown.branch_files import milestone
from agent_mem.model.secrets.redaction import redact
from agent_mem.store import recovery
from agent_mem.store.history.head import read_head
from agent_mem.store.history.head_cache import blob_id, pending_paths
from agent_mem.store.history.repository import History
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.overview import reflection_is_due
from agent_mem.workspace.transaction import commit_pending
from agent_mem.workspace.validation import entry_text
from agent_mem.workspace.workspace import Workspace

# A commit scans only this much of a file's new text for secrets. `push` scans all of it.
_MAX_SCANNED_BYTES = 256 * 1024


class Committed(NamedTuple):
    # This is None if there was nothing to commit.
    commit: str | None
    message: str
    # The number of commits in the store's history.
    total: int
    reflection_due: bool


class LogLine(NamedTuple):
    commit: str
    time: str
    author: str
    message: str
    operation: str | None
    branch: str | None


class Log(NamedTuple):
    commits: list[LogLine]
    total: int


def commit(workspace: Workspace, message: str = "") -> Committed:
    """Commits all pending changes to the store's own history.

    The default message is "checkpoint" with the time. The result's `commit` is None if nothing had changed.
    """
    message = entry_text(workspace, message, "message", required=False)
    message = message or f"checkpoint {times.minute(workspace.now).replace(' ', 'T')}"
    with workspace.locked():
        _warn_of_secrets(workspace)
        _add_milestone(workspace, message)
        new_commit = commit_pending(workspace, message)
        head = read_head(workspace.store)
    if workspace.config.uses_graph:
        from agent_mem.ops.graph.sync import deliver_some

        deliver_some(workspace)
    return Committed(new_commit or None, message, head.commits, reflection_is_due(workspace, head))


def _add_milestone(workspace: Workspace, message: str) -> None:
    """Adds the message to `commits.md` of the current branch, unless that is main or has no new work.

    Work since the last milestone counts as new even if a parallel agent's commit has already recorded it.
    """
    store = workspace.store
    path = layer_folder(workspace.branch) + "commits.md"
    if workspace.branch == MAIN or not store.exists(path):
        return
    files = store.scan(layer_folder(workspace.branch))
    has_newer_memory = any(
        stat.st_mtime_ns > files[path].st_mtime_ns for name, stat in files.items() if "/memory/" in name
    )
    if has_newer_memory or pending_paths(store, read_head(store)):
        text = store.text(path)
        gap = "" if "\n- " in text and text.endswith("\n") else "\n"
        line = (gap + milestone(message, workspace.now)).replace("\n", newline_of(text))
        recovery.append(store, store.checked(path), line.encode())


def _warn_of_secrets(workspace: Workspace) -> None:
    """Warns of secrets in the text that is about to be committed.

    Text that was typed into a file by hand is never redacted, so a warning is all that amem can do.
    """
    store = workspace.store
    head = read_head(store)
    for path in pending_paths(store, head):
        data, committed = store.read(path) or b"", head.files.get(path)
        # Only new text is scanned: the appended bytes, or else the lines that the last commit lacks.
        if committed and blob_id(memoryview(data)[: committed.size]) == committed.blob:
            data = data[committed.size :]
        elif committed and data:
            with History(store) as history:
                old_lines = set((history.blob(committed.blob) or b"").split(b"\n"))
            data = b"\n".join(line for line in data.split(b"\n") if line not in old_lines)
        if kinds := redact(lenient_text(data[:_MAX_SCANNED_BYTES])).kinds:
            workspace.warn(
                f".context/{path} seems to hold a secret ({', '.join(kinds)}). "
                "`amem purge --text - --yes`, given it on stdin, erases it from the history too."
            )


@masks_secrets
def log(workspace: Workspace, limit: int = 20) -> Log:
    """Lists up to `limit` commits of the store's history, newest first."""
    head = read_head(workspace.store)
    if not head.commit:
        return Log([], 0)
    with History(workspace.store) as history:
        revisions = list(islice(history.first_parents(), max(0, min(limit, head.commits))))
        if any(len(revision.parents) > 1 for revision in revisions):
            revisions = sorted(history.ancestry(head.commit), key=lambda revision: -revision.time)[:limit]
    lines = [
        LogLine(
            revision.commit,
            times.iso(revision.time),
            revision.author,
            revision.subject,
            revision.trailers.get("operation"),
            revision.trailers.get("branch"),
        )
        for revision in revisions
    ]
    return Log(lines, head.commits)
