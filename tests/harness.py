"""A project on disk, and amem run in it as a user runs it."""

import contextlib
import ctypes
import gc
import io
import json
import multiprocessing
import os
import re
import shlex
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from agent_mem import Memory
from agent_mem.cli.main import dispatch
from tests import wine

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
AMEM = (sys.executable, "-m", "agent_mem")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of outside data is absent")


class Result(NamedTuple):
    code: int
    out: str
    err: str


def run_git(folder, *arguments, stdin=b""):
    """Returns the finished process, with its output as bytes."""
    # Otherwise each commit, merge and fetch starts one more process, which finds nothing to do.
    options = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false")
    words = [*options, *map(str, arguments)]
    if wine.LINUX_GIT:
        return wine.run_linux_git(os.path.abspath(folder), words, stdin)
    if not shutil.which("git"):
        pytest.skip("needs the git program")
    return subprocess.run(["git", *words], cwd=folder, input=stdin, capture_output=True)


def git(folder, *arguments, check=True):
    done = run_git(folder, *arguments)
    assert not (check and done.returncode), (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode().replace("\r\n", "\n").strip()


def in_processes(function, jobs, start="fork" if sys.platform == "linux" else "spawn"):
    """Calls a module's `function` with each tuple of arguments, each in a process of its own. Returns the results.

    On Linux the processes are forks, which saves starting Python and importing amem in each. A fork is
    not safe for code that uses the embedding model, because that has threads.
    """
    context = multiprocessing.get_context(start)
    all_ready, children = context.Barrier(len(jobs)), []
    try:
        for job in jobs:
            reader, writer = context.Pipe(duplex=False)
            child = context.Process(target=_send_result, args=(function, job, all_ready, writer))
            with writer, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child.start()
            children.append((child, reader))
        # A child that fails prints its traceback, and `recv` then raises EOFError.
        return [reader.recv() for _, reader in children]
    finally:
        for child, reader in children:
            child.kill()
            child.join()
            reader.close()


def _send_result(function, arguments, all_ready, writer):
    # A collection would copy every page that the child shares with its parent.
    gc.freeze()
    all_ready.wait(120)
    writer.send(function(*arguments))


def run_each(project, commands):
    """Returns the result of each command, which is given as its words and its standard input."""
    return [project.run(*words, stdin=text) for words, text in commands]


def run_without_privileges(project, commands):
    # Root ignores file modes while it has capabilities, so the child gives them all up.
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0
    return [project.run(*command) for command in commands]


def typed_commands(script):
    """The words and the standard input of each amem command in a script of lines, `&&` and here-documents."""
    for line, text in re.findall(r"(?m)^(.*?)(?: <<'EOF'\n((?s:.*?\n))EOF)?$", script):
        for step in line.split(" && "):
            if step.startswith("amem "):
                yield shlex.split(step, comments=True)[1:], text


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.store = self.folder / ".context"

    def run(self, *arguments, stdin=""):
        """The command line, in this process: far quicker than `spawn`."""
        data = stdin.encode() if isinstance(stdin, str) else stdin
        streams = [io.TextIOWrapper(io.BytesIO(content), encoding="utf-8") for content in (data, b"", b"")]
        with (
            contextlib.chdir(self.folder),
            mock.patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2]),
        ):
            code = dispatch(list(map(str, arguments)))
        for stream in streams[1:]:
            stream.flush()
        return Result(code, *(stream.buffer.getvalue().decode() for stream in streams[1:]))

    def spawn(self, *arguments, stdin="", env=None):
        """The command line, in a new process."""
        done = subprocess.run(
            [*AMEM, *map(str, arguments)],
            cwd=self.folder,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env=os.environ | (env or {}),
            timeout=120,
        )
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())

    def ok(self, *arguments, stdin=""):
        result = self.run(*arguments, stdin=stdin)
        assert result.code == 0, result.err
        return result.out

    def json(self, *arguments, stdin=""):
        return json.loads(self.ok("--json", *arguments, stdin=stdin))

    def refused(self, *arguments, stdin="", code=1):
        """The error of a command that must fail and change no file."""
        before = self.files()
        result = self.run(*arguments, stdin=stdin)
        assert result.code == code, result
        assert self.files() == before
        return result.err

    def remember(self, *arguments):
        """Gives the id."""
        return self.json("remember", *arguments)["id"]

    def entries(self, *flags):
        return [json.loads(line) for line in self.ok("export", *flags).split("\n") if line]

    def texts(self, *flags):
        return sorted(entry["text"] for entry in self.entries(*flags))

    def load(self, entries):
        """Import these objects."""
        path = self.folder.parent / f"{self.folder.name}.jsonl"
        path.write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8")
        self.ok("import", path)

    def write(self, path, content):
        """Write a file of the project by hand."""
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)
        return target

    def files(self):
        """The project's and the store's, without git's and local state."""
        found, left_out = {}, (".git", ".local")
        for parent, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if name not in left_out]
            prefix = parent[len(str(self.folder)) :].replace(os.sep, "/") + "/"
            for name in names:
                if name not in left_out and os.path.isfile(path := os.path.join(parent, name)):
                    with open(path, "rb", buffering=0) as file:
                        found[prefix[1:] + name] = file.read()
        return found

    def git(self, *arguments, check=True):
        return git(self.folder, *arguments, check=check)

    def assert_history_is_clean(self):
        git(self.store, "fsck", "--strict")
        assert git(self.store, "status", "--porcelain") == ""

    @property
    def memory(self):
        return Memory.open(self.folder)
