"""`commit` and `log`."""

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

# `push` checks all of it.
_CHECKED_BYTES = 256 * 1024


class Committed(NamedTuple):
    # None when there was nothing to commit.
    commit: str | None
    message: str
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
    """Record all that has changed in the store."""
    message = entry_text(workspace, message, "message", required=False)
    message = message or f"checkpoint {times.minute(workspace.now).replace(' ', 'T')}"
    with workspace.locked():
        _warn_of_secrets(workspace)
        _add_milestone(workspace, message)
        made = commit_pending(workspace, message)
        head = read_head(workspace.store)
    if workspace.config.uses_graph:
        from agent_mem.ops.graph.sync import deliver_some

        deliver_some(workspace)
    return Committed(made or None, message, head.commits, reflection_is_due(workspace, head))


def _add_milestone(workspace: Workspace, message: str) -> None:
    """Also when a parallel agent's commit has already recorded this branch's work."""
    store = workspace.store
    path = layer_folder(workspace.branch) + "commits.md"
    if workspace.branch == MAIN or not store.exists(path):
        return
    files = store.scan(layer_folder(workspace.branch))
    has_news = any(stat.st_mtime_ns > files[path].st_mtime_ns for name, stat in files.items() if "/memory/" in name)
    if has_news or pending_paths(store, read_head(store)):
        text = store.text(path)
        gap = "" if "\n- " in text and text.endswith("\n") else "\n"
        line = (gap + milestone(message, workspace.now)).replace("\n", newline_of(text))
        recovery.append(store, store.checked(path), line.encode())


def _warn_of_secrets(workspace: Workspace) -> None:
    """In what was typed by hand. We never change that, but it is about to enter the history."""
    store = workspace.store
    head = read_head(store)
    for path in pending_paths(store, head):
        data, known = store.read(path) or b"", head.files.get(path)
        if known and blob_id(memoryview(data)[: known.size]) == known.blob:
            data = data[known.size :]
        elif known and data:
            with History(store) as history:
                old = set((history.blob(known.blob) or b"").split(b"\n"))
            data = b"\n".join(line for line in data.split(b"\n") if line not in old)
        if kinds := redact(lenient_text(data[:_CHECKED_BYTES])).kinds:
            workspace.warn(
                f".context/{path} seems to hold a secret ({', '.join(kinds)}). "
                "`amem purge --text - --yes`, given it on stdin, erases it from the history too."
            )


@masks_secrets
def log(workspace: Workspace, limit: int = 20) -> Log:
    """The store's commits, newest first."""
    head = read_head(workspace.store)
    if not head.commit:
        return Log([], 0)
    with History(workspace.store) as history:
        revisions = list(islice(history.own_line(), max(0, min(limit, head.commits))))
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
