"""Talking to a remote through the user's ssh program, under a time limit."""

import math
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import IO, TypeVar
from urllib.parse import unquote, urlsplit

from dulwich.client import GitClient, TraditionalGitClient
from dulwich.config import Config, StackedConfig
from dulwich.errors import GitProtocolError
from dulwich.protocol import Protocol
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.store.remote import programs
from agent_mem.store.remote.urls import scheme_of, scp_parts, shown_url

Result = TypeVar("Result")

_CHUNK = 65536


class _Connection:
    """A running ssh, killed when one read or write waits too long. Pipes have no portable timeout."""

    def __init__(self, command: list[str], variables: dict[str, str], stderr: IO[bytes]) -> None:
        self.timed_out = False
        self._limit = programs.login_limit()
        self._deadline = math.inf
        self._closed = threading.Event()
        self._process = programs.start(command, variables, stderr.fileno())
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self._closed.wait(0.05):
            if time.monotonic() > self._deadline:
                self.timed_out = True
                programs.kill(self._process)
                return

    def _timed(self, action: Callable[..., Result], *arguments: object) -> Result:
        self._deadline = time.monotonic() + self._limit
        try:
            return action(*arguments)
        finally:
            self._deadline = math.inf

    def read(self, size: int) -> bytes:
        data = b""
        while len(data) < size and (more := self._timed(os.read, self._output.fileno(), size - len(data))):
            data += more
            self._limit = programs.silence_limit()
        return data

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[self._timed(os.write, self._input.fileno(), rest[:_CHUNK]) :]

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._input.close()
            self._output.close()
            try:
                self._process.wait(2)
            except subprocess.TimeoutExpired:
                programs.kill(self._process)
                self._process.wait()


class _Client(TraditionalGitClient):
    def __init__(self, connect: Callable[[bytes], _Connection]) -> None:
        super().__init__()
        self._start = connect

    def _connect(
        self, cmd: bytes, path: str | bytes, protocol_version: int | None = None
    ) -> tuple[Protocol, Callable[[], bool], None]:
        connection = self._start(cmd)
        return Protocol(connection.read, connection.write, connection.close), lambda: False, None


def _program(config: Config) -> tuple[list[str], str]:
    """The start of the command line, by git's order of settings, and the program's name."""
    line = os.environ.get("GIT_SSH_COMMAND", "")
    with suppress(KeyError):
        line = line or os.fsdecode(config.get(b"core", b"sshCommand"))
    words = shlex.split(line.replace(os.sep, "/")) or [os.environ.get("GIT_SSH") or "ssh"]
    name = os.path.basename(next((word for word in words if "=" not in word), "")).lower().removesuffix(".exe")
    return (["/bin/sh", "-c", f'{line} "$@"', name] if line.strip() and sys.platform != "win32" else words), name


def _options(name: str, port: int | None) -> list[str]:
    """A wrapper gets none that it may not know; it has no terminal to ask on either."""
    options = ["-P" if name.endswith("plink") else "-p", str(port)] if port else []
    if name == "ssh":
        options += ["-o", "SendEnv=GIT_PROTOCOL", "-o", f"ConnectTimeout={math.ceil(programs.silence_limit())}"]
        options += [] if programs.has_terminal() else ["-o", "BatchMode=yes"]
    return options


def talk(repo: Repo, url: str, exchange: Callable[[GitClient, str], Result]) -> Result:
    if scheme_of(url) == "scp":
        (user, host, path), port = scp_parts(url), None
    else:
        parts = urlsplit(url)
        user, host, path, port = unquote(parts.username or ""), parts.hostname or "", unquote(parts.path), parts.port
        path = path[1:] if path.startswith("/~") else path
    program, name = _program(StackedConfig.default())
    command = [*program, *_options(name, port), f"{user}@{host}" if user else host]
    # Always in single quotes: git-shell accepts nothing else.
    quoted = "'" + path.replace("'", "'\\''").replace("!", "'\\!'") + "'"
    connections: list[_Connection] = []

    with tempfile.TemporaryFile() as stderr, ExitStack() as running:

        def connect(service: bytes) -> _Connection:
            variables = {"GIT_PROTOCOL": "version=2"} if service == b"upload-pack" else {}
            try:
                connections.append(_Connection([*command, f"git-{service.decode()} {quoted}"], variables, stderr))
            except FileNotFoundError:
                raise AmemError(
                    f"The program {command[0]} is not installed.", "Install OpenSSH, or use an HTTPS address."
                ) from None
            running.callback(connections[-1].close)
            return connections[-1]

        try:
            return exchange(_Client(connect), path)
        except (GitProtocolError, BrokenPipeError) as error:
            running.close()
            if any(connection.timed_out for connection in connections):
                raise TimeoutError from None
            stderr.seek(0)
            raise _failure(url, stderr.read().decode(errors="replace").strip() or str(error)) from None


def _failure(url: str, said: str) -> Exception:
    if "timed out" in said:
        return TimeoutError()
    if "Permission denied (" in said:
        return AmemError(
            f"{shown_url(url)} refused the login.",
            "Check that the server knows your SSH key. Without a terminal, a locked key must be in ssh-agent.",
        )
    if "Host key verification failed" in said:
        return AmemError(
            f"The host key of {shown_url(url)} is unknown or has changed.",
            "Connect once with `ssh` from a terminal, and check the key that it shows.",
        )
    if "ssh: connect to host" in said or "ssh: Could not resolve" in said:
        return ConnectionError(said.rpartition(": ")[2])
    return GitProtocolError(said)
