"""Records what a context was sent and why, for the review page. It keeps no entry's text, only a checksum."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from agent_mem.clients.events import PROMPT, Event
from agent_mem.index.hook_state import Delivery, HookState, text_checksum
from agent_mem.store import disk
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.workspace.records import Record

RULES, AT_START, COMPACTION = "rules", "start", "compaction"
_MAX_SUBJECT_LENGTH = 100


def record_delivery(
    workspace: Workspace,
    state: HookState,
    client: str,
    event: Event,
    items: list[str],
    entries: Iterable["Record"] = (),
    reason: str = "",
) -> None:
    """Records that the event's context got these ids and pinned paths.

    `entries` has the versions that were sent. Without `reason`, the event is the reason.
    """
    # The personal store stands in for a project that has no store, and keeps nothing of that project.
    if not items or workspace.store.is_personal or not workspace.config.flag("hooks.capture"):
        return
    reason, subject = (reason, "") if reason else _cause(workspace, event)
    checksums = {entry.id: text_checksum(entry.text) for entry in entries}
    state.add_delivery(
        Delivery(event.session, event.agent, client, workspace.branch, disk.now(), reason, subject, items, checksums)
    )


def _cause(workspace: Workspace, event: Event) -> tuple[str, str]:
    """Returns the reason and its subject. A prompt has no subject, since it is among the kept messages already."""
    if event.kind == PROMPT:
        return "prompt", ""
    from agent_mem.model.secrets.redaction import masked
    from agent_mem.ops.session.capture import in_project

    files = ", ".join(in_project(workspace, event, (*event.edited, *event.read)))
    subject = event.command.strip().partition("\n")[0] or files
    return "command" if event.command else "file", masked(subject[:2000])[:_MAX_SUBJECT_LENGTH]
