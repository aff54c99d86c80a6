"""What must hold after a fault, judged against a run of the same command that nothing disturbed."""

import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from tests.faults.injection import FULL, INTERRUPT, KILL, KILLED, run_forked
from tests.faults.scenarios import ERASED, SCENARIOS, fill
from tests.harness import Project

_FIELDS = ("branch", "state", "kind", "title", "text", "problem", "resolution")
_CODES = {KILL: (KILLED,), FULL: (0, 1), INTERRUPT: (0, 130)}


def entries_of(project):
    if not project.store.exists():
        return Counter()
    entries = project.entries("--all")
    assert len({(entry["branch"], entry["id"]) for entry in entries}) == len(entries), "an id stands twice"
    return Counter((*(entry.get(name) for name in _FIELDS), len(entry.get("notes") or ())) for entry in entries)


def files_of(project):
    """Without what differs from run to run: times, new ids and hashes, and the line that each `purge --text` adds."""
    varying = re.compile(r"<!--.*?-->|text-\w+\n|\b[a-z0-9]{7,8}\b|\d+")
    files = {}
    for parent, folders, names in os.walk(project.folder):
        folders[:] = set(folders) - {".git", ".local"}
        for path in (Path(parent, name) for name in names):
            files[str(path)] = set(varying.sub("", path.read_bytes().decode(errors="replace")).splitlines())
    return files


def history_of(project):
    return next(path for path in (project.store / ".git", project.store / ".local/history") if path.is_dir())


def run_git(folder, *arguments):
    done = subprocess.run(["git", f"--git-dir={folder}", *arguments], capture_output=True)
    assert not done.returncode, f"git {arguments}: {done.stdout + done.stderr}"
    return (done.stdout + done.stderr).decode(errors="replace")


def assert_sound(project):
    """Once all is committed, plain git finds nothing to remark on."""
    project.ok("commit")
    history = history_of(project)
    assert (locks := list(history.rglob("*.lock"))) == [], f"left behind: {[lock.name for lock in locks]}"
    assert (said := run_git(history, "fsck", "--strict", "--no-dangling")) == "", f"fsck: {said}"
    assert (said := run_git(history, f"--work-tree={project.store}", "status", "-s")) == "", f"status: {said}"


class Trial:
    """A scenario, set up once and copied for each fault."""

    def __init__(self, name, folder):
        self.name, self.scenario = name, SCENARIOS[name]
        self.place, self.saved = folder / "place", folder / "saved"
        self.project = Project(self.place / "harbour")
        self.project.git("init", "-q", "--template=", "-b", "main")
        if self.scenario.has_store:
            fill(self.project)
        self.scenario.prepare(self.project)
        self.before = entries_of(self.project)
        for unused in (self.place / "teammate", self.project.folder / ".claude", self.project.folder / ".agents"):
            shutil.rmtree(unused, ignore_errors=True)
        shutil.copytree(self.place, self.saved)
        self.reset()
        whole = self.run()
        assert whole.code == 0, whole.err
        self.calls, self.after, self.files = whole.calls, entries_of(self.project), files_of(self.project)
        assert self.calls, "the command changed nothing"

    def reset(self):
        shutil.rmtree(self.place)
        shutil.copytree(self.saved, self.place)

    def run(self, **how):
        return run_forked(self.project, self.scenario.arguments, self.scenario.stdin, **how)

    def check(self, fault, point):
        self.reset()
        outcome = self.run(fault=fault, point=point)
        # A cache is written or not by the clock, so a run may end a call or two sooner.
        assert outcome.code in (_CODES[fault] if len(outcome.calls) == point else (0,)), outcome.err
        self.check_recovery(outcome)

    def check_recovery(self, outcome):
        project, scenario = self.project, self.scenario
        assert "Traceback" not in outcome.err, outcome.err
        found = entries_of(project)
        assert found in (self.before, self.after), f"half done: {found - self.before}, {self.before - found}"
        files = files_of(project)
        assert (litter := [path for path in files if "amem-tmp" in path]) == [], f"left behind: {litter}"
        is_done = found == self.after and files == self.files
        # A hook exits 0 whatever happens.
        if outcome.code == 0 and scenario.arguments[0] != "hook":
            assert is_done, "acknowledged, but not done"
        again = self._run_again()
        assert again.code in ((0, 1) if is_done else (0,)), f"run again: {again.err}"
        if not (is_done and scenario.adds_up):
            assert entries_of(project) == self.after, "run again: other entries"
            files = files_of(project)
            other = sorted(path for path in {*files, *self.files} if files.get(path) != self.files.get(path))
            assert not other, f"run again: other files: {other}"
        assert_sound(project)
        if self.name.startswith("purge"):
            self._assert_erased()
        if self.name == "push":
            remote = self.place / "remote.git"
            run_git(remote, "fsck", "--strict")
            assert run_git(remote, "rev-parse", "main") == run_git(history_of(project), "rev-parse", "main")

    def _run_again(self):
        # As with git, the lock on a remote's branch is for a person to remove, when the message says so.
        if (lock := self.place / "remote.git/refs/heads/main.lock").exists():
            os.utime(lock, (0, 0))
            assert "delete" in self.run().err
            lock.unlink()
        return self.run()

    def _assert_erased(self):
        assert ERASED not in run_git(history_of(self.project), "cat-file", "--batch-all-objects", "--batch"), "in git"
        files = (path for path in self.project.store.rglob("*") if path.is_file())
        assert (holders := [path.name for path in files if ERASED.encode() in path.read_bytes()]) == [], holders
