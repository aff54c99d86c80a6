"""How long a remote may be silent, and running ssh or git so that neither outstays that."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from agent_mem.errors import AmemError

_TIME_TO_TYPE = 120
# Set while amem runs inside one of the project's git hooks.
_OF_THE_PROJECT = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_PROTOCOL",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}


def silence_limit() -> float:
    """In seconds."""
    given = os.environ.get("AMEM_REMOTE_TIMEOUT") or "20"
    with suppress(ValueError):
        if 0 < float(given) <= 86400:
            return float(given)
    raise AmemError(f"AMEM_REMOTE_TIMEOUT is {given!r}.", "Set it to a number of seconds above 0, up to 86400.")


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def login_limit() -> float:
    return silence_limit() + _TIME_TO_TYPE * has_terminal()


def start(command: list[str], variables: dict[str, str], stderr: int | None) -> "subprocess.Popen[bytes]":
    """Without a terminal it gets a session of its own, where it cannot open /dev/tty to ask."""
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_THE_PROJECT}
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=inherited | variables | ({} if has_terminal() else _NO_PROMPTS),
        start_new_session=not has_terminal(),
    )


def kill(process: "subprocess.Popen[bytes]") -> None:
    """With its children, if it leads a session."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
