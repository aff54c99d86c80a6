"""A project on disk, and amem run in it as a user runs it."""

import contextlib
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from agent_mem import Memory
from agent_mem.cli.app import dispatch

REPOSITORY = Path(__file__).parent.parent
SHARED = REPOSITORY.parent / "shared"
AMEM = (sys.executable, "-m", "agent_mem")

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the folder of outside data is absent")


class Result(NamedTuple):
    code: int
    out: str
    err: str


def git(folder, *arguments, check=True):
    if not shutil.which("git"):
        pytest.skip("needs the git program")
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    done = subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8")
    assert not (check and done.returncode), done.stdout + done.stderr
    return done.stdout.strip()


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
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file())
        kept = (path for path in paths if not {".git", ".local"} & set(path.parts))
        return {path.as_posix(): (self.folder / path).read_bytes() for path in kept}

    def git(self, *arguments, check=True):
        return git(self.folder, *arguments, check=check)

    def assert_history_is_clean(self):
        git(self.store, "fsck", "--strict")
        assert git(self.store, "status", "--porcelain") == ""

    @property
    def memory(self):
        return Memory.open(self.folder)
