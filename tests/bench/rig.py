"""An installed wheel, and projects of a given size to run it in."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.bench import corpus

REPOSITORY = Path(__file__).parents[2]
STOPWATCH = Path(__file__).with_name("stopwatch.py")


class Timing(NamedTuple):
    wall_ms: float
    cpu_ms: float
    peak_mb: float


def run(*command, stdin="", **options):
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class Rig:
    """The checkout as a user has it: a wheel in a fresh environment, with the bytecode that pip compiles."""

    def __init__(self, folder, extras=(), personal=0, review="off"):
        self.review = review
        self.folder = folder
        self.python, self.amem = folder / "venv/bin/python", folder / "venv/bin/amem"
        (folder / "home").mkdir(parents=True, exist_ok=True)
        installing = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        run(sys.executable, "-m", "venv", "--clear", folder / "venv", env=installing)
        requirement = f"{REPOSITORY}[{','.join(extras)}]" if extras else REPOSITORY
        run(self.python, "-m", "pip", "install", "--compile", requirement, env=installing)
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder / "home"), "USER": "robin"}
        self.environment["AMEM_HOME"] = str(self._vacant("personal"))
        if personal:
            lines = folder / "personal.jsonl"
            texts = ({"text": entry["text"]} for entry in corpus.entries(personal, seed=2))
            lines.write_text("".join(json.dumps(text) + "\n" for text in texts), encoding="utf-8")
            run(self.amem, "import", "--global", lines, cwd=folder, env=self.environment)

    def project(self, entries):
        """A copy to change at will, so that no case sees what another did."""
        original = self.folder / f"store-{entries}"
        if not original.exists():
            self._build(entries).rename(original)
        project = Project(self, self._vacant("project"))
        shutil.copytree(original, project.folder)
        # Copied files look edited, and the first commands would pay for that.
        project.amem("commit")
        if self.review != "off":
            project.amem("config", "set", "--local", "share.review", self.review)
        project.amem("snapshot")
        return project

    def _build(self, entries):
        project = Project(self, self._vacant("building"))
        project.folder.mkdir()
        lines = self.folder / "entries.jsonl"
        lines.write_text("".join(json.dumps(entry) + "\n" for entry in corpus.entries(entries)), encoding="utf-8")
        project.git("init", "-b", "main")
        project.git("config", "user.name", "Robin")
        project.git("config", "user.email", "robin@example.com")
        project.git("commit", "--allow-empty", "-m", "Start")
        project.amem("init")
        project.amem("import", lines)
        stored = json.loads(project.amem("--json", "status"))["entries"]
        assert stored == entries, f"the store has {stored} entries, not {entries}"
        return project.folder

    def _vacant(self, name):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name


class Project:
    def __init__(self, rig, folder):
        self.rig, self.folder, self.store = rig, folder, folder / ".context"
        self._new_entries = corpus.entries(10_000, seed=1)

    def new_text(self):
        """Real text that is in no entry yet."""
        entry = next(self._new_entries)
        return f"{entry['text']} Seen in build {os.urandom(3).hex()}."

    def amem(self, *arguments, stdin=""):
        return run(self.rig.amem, *arguments, stdin=stdin, cwd=self.folder, env=self.rig.environment)

    def git(self, *arguments):
        return run("git", *arguments, cwd=self.folder, env=self.rig.environment)

    def time(self, *arguments, stdin=""):
        return self._time(self.rig.amem, *arguments, stdin=stdin)

    def time_floor(self):
        return self._time(self.rig.python, "-c", "import sqlite3, json, re, click")

    def _time(self, *command, stdin=""):
        done = subprocess.run(
            [sys.executable, "-IS", STOPWATCH, *map(str, command)],
            input=stdin,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            cwd=self.folder,
            env=self.rig.environment,
            check=True,
        )
        code, *figures = done.stdout.split()
        if code != "0":
            sys.exit(f"{' '.join(map(str, command))} exited with {code}")
        return Timing(*map(float, figures))
