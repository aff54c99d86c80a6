"""Runs release 1.0 from the project's own history, as a teammate who has not upgraded."""

import io
import os
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path

import pytest

from tests.harness import Project, Result

COMMIT = "5a9a392"
# This is the Python of an environment in which that release is installed. Without it, its source is run.
INSTALLED = os.environ.get("AMEM_TEST_FIRST_RELEASE")


@cache
def _unpacked(parent):
    archive = subprocess.run(
        ["git", "archive", COMMIT, "agent_mem", "skill_assets"], cwd=Path(__file__).parents[2], capture_output=True
    )
    if archive.returncode:
        pytest.skip("needs the project's git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(parent / COMMIT, filter="data")
    return parent / COMMIT


class FirstRelease(Project):
    """A project in which every command is release 1.0's."""

    def __init__(self, folder, tmp_path_factory):
        super().__init__(folder)
        self._source = "" if INSTALLED else _unpacked(tmp_path_factory.getbasetemp())

    def run(self, *arguments, stdin=""):
        done = subprocess.run(
            [INSTALLED or sys.executable, "-m", "agent_mem", *map(str, arguments)],
            cwd=self.folder,
            input=stdin.encode(),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": str(self._source), "PYTHONDONTWRITEBYTECODE": ""},
            timeout=120,
        )
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())
