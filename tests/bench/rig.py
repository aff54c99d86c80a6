"""An installed wheel, and projects of a given size to run it in."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tests.bench import corpus

REPOSITORY = Path(__file__).parents[2]
STOPWATCH = Path(__file__).with_name("stopwatch.py")
COMMITS = 1300
_MANY_COMMITS = """
import json, sys
from agent_mem import Memory
memory = Memory.open()
for text, old_id in json.load(sys.stdin):
    memory.remember(text)
    memory.update(old_id, tags=["checked"]) if old_id else memory.commit()
"""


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

    def project(self, entries, kind="imported"):
        """A copy to change at will, so that no case sees what another did."""
        original = self.folder / (f"store-{entries}" if kind == "imported" else f"store-{entries}-{kind}")
        if not original.exists():
            build = {"imported": self.imported, "npm": self._in_npm_syntax, "long": self._with_long_history}[kind]
            build(entries, "building").folder.rename(original)
        project = Project(self, self._vacant("project"), entries)
        shutil.copytree(original, project.folder)
        # Copied files look edited, and the first commands would pay for that.
        project.amem("commit")
        if self.review != "off":
            project.amem("config", "set", "--local", "share.review", self.review)
        project.amem("snapshot")
        return project

    def empty(self, name):
        project = Project(self, self._vacant(name))
        project.folder.mkdir()
        project.git("init", "-b", "main")
        project.git("config", "user.name", "Robin")
        project.git("config", "user.email", "robin@example.com")
        project.git("commit", "--allow-empty", "-m", "Start")
        return project

    def imported(self, entries, name):
        project, lines, source = self.empty(name), self.folder / "entries.jsonl", corpus.entries(entries)
        project.amem("init")
        # One import may have only so many bytes.
        while batch := list(islice(source, 250_000)):
            lines.write_text("".join(json.dumps(entry) + "\n" for entry in batch), encoding="utf-8")
            added = json.loads(project.amem("--json", "import", lines))["added"]
            assert added == len(batch), f"{added} of {len(batch)} entries were added"
        return project

    def _in_npm_syntax(self, entries, name):
        """Four files of dated bullets, with no ids and no other fields."""
        project, lines = self.empty(name), {}
        project.amem("init")
        for entry in corpus.entries(entries):
            file = f"{entry['kind']}s" if entry["kind"] in ("decision", "pattern", "mistake") else "notes"
            lines.setdefault(file, []).append(f"- [{entry['created'][:16].replace('T', ' ')}] {entry['text']}\n")
        for file, listed in lines.items():
            (project.store / f"memory/{file}.md").write_text(
                f"# {file.title()}\n\n" + "".join(listed), encoding="utf-8"
            )
        return project

    def _with_long_history(self, entries, name):
        """Each commit saves an entry, and every tenth rewrites one too."""
        project = self.imported(entries, name)
        steps = [(project.new_text(), "" if number % 10 else project.old_id()) for number in range(COMMITS)]
        run(self.python, "-c", _MANY_COMMITS, stdin=json.dumps(steps), cwd=project.folder, env=self.environment)
        return project

    def _vacant(self, name):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name


class Project:
    def __init__(self, rig, folder, entries=0):
        self.entries, self._old_ids = entries, []
        self.rig, self.folder, self.store = rig, folder, folder / ".context"
        self._new_entries = corpus.entries(10_000, seed=1)

    def new_text(self):
        """Real text that is in no entry yet."""
        entry = next(self._new_entries)
        return f"{entry['text']} Seen in build {os.urandom(3).hex()}."

    def old_id(self):
        """The id of an entry anywhere in the largest file, and never the same one twice."""
        if not self._old_ids:
            largest = max((self.store / "memory").glob("*.md"), key=lambda path: path.stat().st_size)
            self._old_ids = re.findall(r"<!-- id:(\w+)", largest.read_text(encoding="utf-8"))
            random.Random(0).shuffle(self._old_ids)
        return self._old_ids.pop()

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
