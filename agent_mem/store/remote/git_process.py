"""Running a git command that talks to a remote, and stopping it when the remote falls silent.

git has no time limit of its own. So it is told to report its progress and to trace its traffic on stderr, and any
output there counts as a sign of life.
"""

import math
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, NamedTuple

from agent_mem.store.git_program import git_environment
from agent_mem.store.process_tree import stop_process
from agent_mem.store.remote.timeout import silence_limit

_SECONDS_TO_TYPE = 120
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_TRACING = {"GIT_TRACE_PACKET": "1", "GIT_TRACE_CURL": "1", "GIT_TRACE_BARE": "0", "GIT_PROGRESS_DELAY": "0"}
_TRACE_LINE = re.compile(r"\d\d:\d\d:\d\d\.\d{6} ")
_RECEIVED_PACKET = re.compile(r"\S+ \S+ +packet: +[\w-]+< (.*)")
_PROGRESS_LINE = re.compile(r"(remote: )?([\w ]+: +\d+(%|, done|\s*$)|Total \d+ |Delta compression )|From |To ")


class GitResult(NamedTuple):
    code: int
    stdout: str
    # The lines of stderr that are neither progress nor trace.
    messages: list[str]
    # The lines of git's protocol that the remote sent.
    packets: list[str]


class _Watcher:
    """Reads git's output in threads, and notes when the last of it came. Pipes have no portable timeout."""

    def __init__(self, stdout: IO[bytes], stderr: IO[bytes]) -> None:
        self.last_output = time.monotonic()
        self.stdout = b""
        self.messages: list[str] = []
        self.packets: list[str] = []
        self.stdout_reader = threading.Thread(target=self._read_stdout, args=(stdout,), daemon=True)
        self.stderr_reader = threading.Thread(target=self._read_stderr, args=(stderr,), daemon=True)
        self.stdout_reader.start()
        self.stderr_reader.start()

    def _read_stdout(self, pipe: IO[bytes]) -> None:
        with pipe:
            self.stdout = pipe.read()

    def _read_stderr(self, pipe: IO[bytes]) -> None:
        unfinished = b""
        with pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self.last_output = time.monotonic()
                *lines, unfinished = re.split(rb"[\r\n]", unfinished + chunk)
                for line in lines:
                    self._classify(line.decode(errors="replace"))
        self._classify(unfinished.decode(errors="replace"))

    def _classify(self, line: str) -> None:
        if _TRACE_LINE.match(line):
            if packet := _RECEIVED_PACKET.match(line):
                self.packets.append(packet[1])
        elif line.strip() and not _PROGRESS_LINE.match(line):
            self.messages.append(line.strip())


def _has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def run_until_silent(command: list[str], folder: str, variables: dict[str, str]) -> GitResult:
    """Runs git in `folder` until it ends. Raises TimeoutError if it is silent for longer than the limit."""
    limit, has_terminal = silence_limit(), _has_terminal()
    environment = git_environment() | _TRACING | variables
    if has_terminal:
        # The time for typing a password must not apply to an HTTP server that does not answer.
        environment |= {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": str(math.ceil(limit))}
    else:
        environment |= _NO_PROMPTS
        environment.pop("SSH_ASKPASS", None)
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # In a session of its own, neither git nor ssh can open /dev/tty to ask a question.
        start_new_session=not has_terminal,
    )
    try:
        assert process.stdout and process.stderr
        watcher = _Watcher(process.stdout, process.stderr)
        while True:
            # Until the remote first answers, a person at a terminal may be typing a password.
            allowed = limit + _SECONDS_TO_TYPE if has_terminal and not watcher.packets else limit
            if time.monotonic() - watcher.last_output > allowed:
                raise TimeoutError
            # git's stdout closes when it exits. Waiting for that is quicker than `wait`, which polls.
            watcher.stdout_reader.join(0.05)
            if not watcher.stdout_reader.is_alive():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
                    break
    except BaseException:
        stop_process(process, leads_group=not has_terminal)
        raise
    # A shared ssh connection can outlive git and keep its stderr open.
    watcher.stderr_reader.join(1)
    return GitResult(process.returncode, os.fsdecode(watcher.stdout), watcher.messages, watcher.packets)
