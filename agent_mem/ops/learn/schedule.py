"""Decides when a batch is due, and starts the judge that the user has chosen."""

import os
import sys
import time

from agent_mem.index.hook_state import HookState
from agent_mem.model.settings import JUDGE_SETTING
from agent_mem.model.times import DAY, HOUR
from agent_mem.store.local.learning import Progress, changing_progress
from agent_mem.workspace.workspace import Workspace

_ENOUGH_MESSAGES = 20
# Someone who writes little gets a batch too, once the oldest of a few messages has waited this long.
_FEW_MESSAGES, _LONG_WAIT = 5, 3 * DAY
# A hook looks through the transcripts at most this often, and for no longer than this.
_SURVEY_INTERVAL, _SURVEY_SECONDS = DAY, 1
_RETRY_INTERVAL = HOUR


def _is_due(number: int, oldest: int, now: int) -> bool:
    return number >= _ENOUGH_MESSAGES or (number >= _FEW_MESSAGES and now - oldest > _LONG_WAIT)


def handle_due_batch(workspace: Workspace, state: HookState) -> bool:
    """Starts the judge of `learn.with` if a batch is due. Returns True if the agent must judge the batch instead."""
    if not workspace.config.flag("hooks.capture") or not os.access(workspace.store.local(""), os.W_OK):
        return False
    progress = Progress(workspace.store)
    if not _is_due(*state.unjudged(), workspace.now) and not _has_backlog(workspace, state, progress):
        return False
    judge = workspace.config.text(JUDGE_SETTING)
    if not judge:
        return True
    with changing_progress(workspace.store) as progress:
        may_start = abs(workspace.now - progress.started) > _RETRY_INTERVAL
        if may_start:
            progress.started = workspace.now
    if may_start:
        _start_in_background(workspace, judge)
    return bool(progress.failure) and not may_start


def _has_backlog(workspace: Workspace, state: HookState, progress: Progress) -> bool:
    """Whether the project's past makes a batch due. The answer is kept, since finding it takes long."""
    if abs(workspace.now - progress.surveyed) < _SURVEY_INTERVAL:
        return progress.was_due
    from agent_mem.ops.learn.sources import unjudged_messages

    messages = unjudged_messages(workspace, state, deadline=time.monotonic() + _SURVEY_SECONDS)
    with changing_progress(workspace.store) as progress:
        record_backlog(progress, [message.time for message in messages], workspace.now)
    return progress.was_due


def record_backlog(progress: Progress, message_times: list[int], now: int) -> None:
    """Records whether the waiting messages make a batch due, so that the next hooks need not look for them."""
    progress.surveyed = now
    progress.was_due = _is_due(len(message_times), min(message_times, default=now), now)


def _start_in_background(workspace: Workspace, judge: str) -> None:
    """Starts one `amem learn --with`, which outlives the hook and ends by itself."""
    import subprocess

    # `-P` keeps a project's own folder called `agent_mem` from being imported.
    subprocess.Popen(
        [sys.executable, "-P", "-m", "agent_mem", "learn", f"--with={judge}"],
        cwd=workspace.store.project,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
