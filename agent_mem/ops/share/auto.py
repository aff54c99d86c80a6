"""`share.auto`: starting a pull or a push from a hook, and waiting for it only while that is worthwhile.

The transfer runs in a detached process, `auto_transfer`, so that a slow one can finish after the hook has ended.
"""

import os
import subprocess
import sys
import threading
import time

from agent_mem.ops.share.distance import distance
from agent_mem.store.git_dirs import git_dir, own_git_dir
from agent_mem.store.local.remote_contact import record_failure
from agent_mem.workspace.workspace import Workspace

# Being offline costs the caller this many seconds at most.
_ANSWER_SECONDS = 0.7
# Once the remote has answered, the caller waits this long in all. Each leaves time before its hook's deadline.
_TOTAL_SECONDS = {"pull": 18, "push": 5, "fetch": 3}
_SILENCE_SECONDS = 8
# An empty GIT_ASKPASS also turns off `core.askPass`, so no program opens a window to ask for a password.
_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}


def pull_at_start(workspace: Workspace) -> None:
    if _transfer(workspace, "pull"):
        # The pull may have changed the settings. This process has written nothing, so it may still be retried.
        had_written = workspace.has_written
        workspace.files_changed()
        workspace.has_written = had_written


def push_at_turn_end(workspace: Workspace) -> None:
    # The distance is unknown for a remote that amem has not reached yet, and then the push finds out.
    if distance(workspace.store).ahead != 0:
        _transfer(workspace, "push")


def fetch_for_status(workspace: Workspace) -> None:
    _transfer(workspace, "fetch")


def _transfer(workspace: Workspace, action: str) -> bool:
    """Starts the action if the store has a remote, and waits for it. Returns whether it was started."""
    started, store = time.monotonic(), workspace.store
    if git_dir(store) != own_git_dir(store) or not os.access(store.local(""), os.W_OK):
        return False
    from agent_mem.store.remote.transfer import remote_url
    from agent_mem.store.remote.urls import local_path

    if not (url := remote_url(store)):
        return False
    try:
        child = _start(workspace, action)
    except OSError as error:
        record_failure(store, action, f"The automatic {action} could not start: {error}.")
        return False
    answered = threading.Event()
    watcher = threading.Thread(target=_watch, args=(child, answered), daemon=True)
    watcher.start()
    if local_path(url) or answered.wait(started + _ANSWER_SECONDS - time.monotonic()):
        watcher.join(started + _TOTAL_SECONDS[action] - time.monotonic())
    return True


def _start(workspace: Workspace, action: str) -> "subprocess.Popen[bytes]":
    store = workspace.store
    silence = os.environ.get("AMEM_REMOTE_TIMEOUT") or str(_SILENCE_SECONDS)
    # `-P` keeps a project's own folder called `agent_mem` from being imported.
    return subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-X",
            "utf8",
            "-m",
            "agent_mem.ops.share.auto_transfer",
            action,
            store.root,
            store.project,
        ],
        cwd=store.project,
        env=os.environ | _NO_PROMPTS | {"AMEM_REMOTE_TIMEOUT": silence},
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _watch(child: "subprocess.Popen[bytes]", answered: threading.Event) -> None:
    """Sets `answered` when the child reports an answer or ends, and returns when it has ended."""
    assert child.stdout
    with child.stdout:
        child.stdout.read(1)
        answered.set()
        child.stdout.read()
    child.wait()
