"""What must hold after a fault, judged against a run of the same command that nothing disturbed."""

import os
import re
import shutil
import subprocess
from collections import Counter
from itertools import chain
from pathlib import Path

from agent_mem.store.personal import has_personal_store, personal_root
from agent_mem.store.recognition import is_store
from tests.faults.injection import FULL, INTERRUPT, KILL, KILLED, UNATTENDED, run_forked
from tests.faults.scenarios import ERASED, REMOTE, SCENARIOS, fill
from tests.harness import REPOSITORY, Project

_FIELDS = ("personal", "branch", "state", "kind", "title", "text", "problem", "resolution")
_CODES = {KILL: (KILLED,), FULL: (0, 1), INTERRUPT: (0, 130)}


def entries_of(project):
    if not is_store(str(project.store)):
        return Counter()
    entries = project.entries("--all") + (project.entries("--all", "--global") if has_personal_store() else [])
    places = {(entry.get("personal"), entry["branch"], entry["id"]) for entry in entries}
    assert len(places) == len(entries), "an id stands twice"
    return Counter((*(entry.get(name) for name in _FIELDS), len(entry.get("notes") or ())) for entry in entries)


def facts_of(project):
    """What an agent is sent, what waits in the inbox, and what `learn` has yet to judge."""
    # The snapshot goes first, so that no other command has cleaned up for it.
    snapshot = project.json("snapshot")
    sections = [section["entries"] for section in snapshot.values() if isinstance(section, dict) and "total" in section]
    found = {
        "sent": chain(snapshot["unconfirmed"], *sections),
        "waits": project.json("inbox")["items"],
        "unjudged": project.json("learn")["messages"],
    }
    return Counter({f"{verb} {item['text']}" for verb, items in found.items() for item in items})


def files_of(project):
    """Without what differs from run to run: times, new ids and hashes, and the line that each `purge --text` adds."""
    varying = re.compile(r"<!--.*?-->|text-\w+\n|\b[a-z0-9]{7,8}\b|\d+")
    files = {}
    for parent, folders, names in chain(os.walk(project.folder), os.walk(personal_root())):
        folders[:] = set(folders) - {".git", ".local"}
        for path in (Path(parent, name) for name in names):
            files[str(path)] = set(varying.sub("", path.read_bytes().decode(errors="replace")).splitlines())
    return files


def history_of(store):
    return next(path for path in (store / ".git", store / ".local/history") if path.is_dir())


def run_git(folder, *arguments):
    done = subprocess.run(["git", f"--git-dir={folder}", *arguments], capture_output=True)
    assert not done.returncode, f"git {arguments}: {done.stdout + done.stderr}"
    return (done.stdout + done.stderr).decode(errors="replace")


def _objects_in(history):
    return run_git(history, "cat-file", "--batch-all-objects", "--batch")


def assert_sound(project):
    """Once all is committed, plain git finds nothing to remark on."""
    project.ok("commit")
    _assert_clean(project.store)
    if has_personal_store():
        project.ok("commit", "--global")
        _assert_clean(Path(personal_root()))


def _assert_clean(store):
    history = history_of(store)
    assert (locks := list(history.rglob("*.lock"))) == [], f"left behind: {[lock.name for lock in locks]}"
    assert (said := run_git(history, "fsck", "--strict", "--no-dangling")) == "", f"fsck: {said}"
    assert (said := run_git(history, f"--work-tree={store}", "status", "-s")) == "", f"status: {said}"


def _copy_if_missing(source, target):
    if not os.path.exists(target):
        shutil.copy2(source, target)


class Trial:
    """A scenario, set up once and copied for each fault."""

    def __init__(self, name, folder):
        self.name, self.scenario = name, SCENARIOS[name]
        self.place, self.saved = folder / "place", folder / "saved"
        # The home folder has the personal store and the records of trust, so it is put back with the project.
        os.environ.update(HOME=str(self.place / "home"), PYTHONPATH=str(REPOSITORY))
        self.project = Project(self.place / "harbour")
        self.project.git("init", "-q", "--template=", "-b", "main")
        if self.scenario.has_store:
            fill(self.project)
        self.scenario.prepare(self.project)
        for unused in (self.place / "teammate", self.project.folder / ".claude", self.project.folder / ".agents"):
            shutil.rmtree(unused, ignore_errors=True)
        shutil.copytree(self.place, self.saved)
        self.before = self.state()
        self.reset()
        whole = self.run()
        assert whole.code == 0, whole.err
        self.calls, self.after, self.files = whole.calls, self.state(), files_of(self.project)
        assert self.calls, "the command changed nothing"
        differences = {"+": self.after - self.before, "-": self.before - self.after}
        changes = {sign + fact for sign, facts in differences.items() for fact in facts if isinstance(fact, str)}
        assert changes == set(self.scenario.changes or ()), changes

    def state(self):
        facts = Counter() if self.scenario.changes is None else facts_of(self.project)
        return facts + entries_of(self.project)

    def reset(self):
        """Each seal stays in its place, since amem drops the inbox and the approvals of a store that was copied."""
        for parent, _, names in os.walk(self.place, topdown=False):
            for path in (Path(parent, name) for name in names):
                if not self._is_kept(path.relative_to(self.place)):
                    path.unlink()
            if not os.listdir(parent):
                os.rmdir(parent)
        shutil.copytree(self.saved, self.place, copy_function=_copy_if_missing, dirs_exist_ok=True)

    def _is_kept(self, path):
        return path.name == "seal" and (self.saved / path).exists() and not self.scenario.is_copy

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
        found = self.state()
        assert self._is_allowed(found), f"half done: {found - self.before}, {self.before - found}"
        files = files_of(project)
        assert (litter := [path for path in files if "amem-tmp" in path]) == [], f"left behind: {litter}"
        is_done = found == self.after and files == self.files
        # These exit 0 whatever happens.
        if outcome.code == 0 and scenario.arguments[0] not in UNATTENDED:
            assert is_done, "acknowledged, but not done"
        again = self._run_again()
        assert again.code in ((0, 1) if is_done else (0,)), f"run again: {again.err}"
        if not (is_done and scenario.adds_up):
            found = self.state()
            assert found == self.after, f"run again: {found - self.after}, {self.after - found}"
            files = files_of(project)
            other = sorted(path for path in {*files, *self.files} if files.get(path) != self.files.get(path))
            assert not other, f"run again: other files: {other}"
        assert_sound(project)
        if self.name.startswith("purge"):
            self._assert_erased()
        if self.name == "move to --global":
            project.ok("push", "--remote", REMOTE)
            assert ERASED not in _objects_in(self.place / "remote.git"), "a personal entry was pushed"
        if scenario.pushes:
            remote = self.place / "remote.git"
            run_git(remote, "fsck", "--strict")
            assert run_git(remote, "rev-parse", "--all") == run_git(history_of(project.store), "rev-parse", "main")

    def _is_allowed(self, found):
        if self.scenario.has_steps:
            # Nothing old may go until all that is new has arrived.
            return found <= self.before | self.after and (found >= self.before or found >= self.after)
        return found in (self.before, self.after)

    def _run_again(self):
        # As with git, the lock on a remote's branch is for a person to remove, when the message says so.
        for lock in list(self.place.glob("remote.git/refs/*/*.lock")):
            os.utime(lock, (0, 0))
            said = self.run().err
            assert "delete" in (self.project.ok("status") if self.scenario.arguments[0] in UNATTENDED else said)
            lock.unlink()
        return self.run()

    def _assert_erased(self):
        assert ERASED not in _objects_in(history_of(self.project.store)), "in git"
        files = (path for path in self.project.store.rglob("*") if path.is_file())
        assert (holders := [path.name for path in files if ERASED.encode() in path.read_bytes()]) == [], holders
