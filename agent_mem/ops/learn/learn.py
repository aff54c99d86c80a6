"""`learn`: putting the user's messages before a model, one batch at a time. amem gathers, and the model judges."""

import json
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.hook_state import hook_state
from agent_mem.model import times
from agent_mem.model.text.batch_text import FOR_AGENT, FOR_JUDGE, BatchLine, batch_text
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.learn.schedule import record_backlog
from agent_mem.ops.learn.sources import Candidate, unjudged_messages
from agent_mem.store import disk
from agent_mem.store.local.inbox_file import LEARNED, MAX_ITEMS_PER_SOURCE, Item
from agent_mem.store.local.learning import Progress, changing_progress
from agent_mem.store.local_files import JUDGE_LOCK
from agent_mem.store.lock import StoreBusyError, hold_lock
from agent_mem.workspace.inbox import InboxItem, item_id, offer, public_item
from agent_mem.workspace.needs import needs
from agent_mem.workspace.workspace import Workspace

# With the instructions, a batch then fits in 20,000 bytes, as text or as JSON.
_MESSAGE_BYTES = 18_500
# This is more than all sources together can hold, so no message comes up twice.
_MAX_JUDGED = 20_000


class Learned(NamedTuple):
    # These two are the batch to judge. They are empty once it has been judged.
    instructions: str
    messages: list[BatchLine]
    judged: int
    # These picks of a judge are new in the inbox.
    picks: list[InboxItem]
    # This many messages wait for later batches.
    remaining: int


@needs(project_only="It reads the messages of one project. `amem inbox accept ID --global` keeps a pick for all.")
def learn(workspace: Workspace, *, done: bool = False, judge: str | None = None) -> Learned:
    """Returns the next batch that nobody has judged: the user's messages in this project, and reverted commits.

    `done` settles the batch that was returned last. `judge` has the batch judged at once, by claude, codex, gemini,
    copilot or a shell command, whose picks go to the inbox.
    """
    if judge is not None and not judge.strip():
        raise AmemError("The judge is empty.", "Name claude, codex, gemini, copilot or a command.")
    if judge and done:
        raise AmemError("--with settles its batch itself, so it takes no --done.", "Give one of the two.")
    if judge:
        return _learn_with(workspace, judge.strip())
    if done:
        digests = Progress(workspace.store).shown
        _mark_judged(workspace, digests)
        return Learned("", [], len(digests), [], _finish_batch(workspace))
    waiting = _unjudged(workspace)
    batch = _next_batch(waiting)
    with changing_progress(workspace.store) as progress:
        progress.shown = [candidate.digest for candidate in batch]
    return Learned(FOR_AGENT if batch else "", list(map(_line, batch)), 0, [], len(waiting) - len(batch))


def _unjudged(workspace: Workspace) -> list[Candidate]:
    with hook_state(workspace.store) as state:
        return unjudged_messages(workspace, state)


def _line(candidate: Candidate) -> BatchLine:
    text = shortened(candidate.text, 2000)
    return BatchLine(candidate.source, times.day(candidate.time), text, candidate.author or None)


def _next_batch(waiting: list[Candidate]) -> list[Candidate]:
    room = _MESSAGE_BYTES
    for number, candidate in enumerate(waiting):
        room -= len(json.dumps(_line(candidate)._asdict(), ensure_ascii=False).encode(errors="replace")) + 2
        if room < 0:
            return waiting[:number]
    return waiting


def _mark_judged(workspace: Workspace, digests: list[str]) -> None:
    with changing_progress(workspace.store) as progress:
        progress.judged = [*progress.judged, *digests][-_MAX_JUDGED:]
        progress.shown = [digest for digest in progress.shown if digest not in digests]


def _finish_batch(workspace: Workspace) -> int:
    """Clears the last failure, records whether another batch is due, and returns how many messages still wait."""
    waiting = _unjudged(workspace)
    with changing_progress(workspace.store) as progress:
        progress.started, progress.failure = 0, ""
        record_backlog(progress, [candidate.time for candidate in waiting], workspace.now)
    return len(waiting)


def _learn_with(workspace: Workspace, judge: str) -> Learned:
    try:
        with hold_lock(workspace.store, 0, JUDGE_LOCK):
            batch, picks = _next_batch(_unjudged(workspace)), []
            # Other people's words are judged apart, so that it is certain which picks are drawn from them.
            for part in ([item for item in batch if not item.author], [item for item in batch if item.author]):
                picks += _judge_part(workspace, judge, part) if part else []
            return Learned("", [], len(batch), list(map(public_item, picks)), _finish_batch(workspace))
    except StoreBusyError:
        raise AmemError("Another `amem learn --with` is running.", "Wait for it to end.") from None
    except AmemError as error:
        # Nobody sees the error of a run that a hook started, so `status` reports it.
        with changing_progress(workspace.store) as progress:
            progress.failure = str(error)
        raise


def _judge_part(workspace: Workspace, judge: str, part: list[Candidate]) -> list[Item]:
    from agent_mem.ops.learn.judge import picks_of

    picks = picks_of(judge, batch_text(FOR_JUDGE, list(map(_line, part))) + "\n", workspace.folder)
    authors, now = shortened(", ".join(dict.fromkeys(candidate.author for candidate in part)), 200), disk.now()
    items = []
    for pick in picks:
        # A preference is sent as the user's own wish, which someone else's commit is not.
        kind = "note" if authors and pick.kind in ("", "preference") else pick.kind
        item = Item(item_id(pick.text), LEARNED, now, pick.text, authors, kind=kind, importance=pick.importance)
        items.append(item._replace(since=now, is_held=bool(authors)))
    if len(items) > MAX_ITEMS_PER_SOURCE:
        workspace.warn(f"The judge made {len(items)} picks. The inbox takes the last {MAX_ITEMS_PER_SOURCE}.")
    offered = offer(workspace, items[-MAX_ITEMS_PER_SOURCE:])
    _mark_judged(workspace, [candidate.digest for candidate in part])
    return offered
