"""Five clones with skewed clocks work at random, some pushes racing, and end with the same entries."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from agent_mem.store import disk
from agent_mem.workspace import workspace
from tests.harness import git
from tests.ops.share.team import Team, every_entry

SKEWS_IN_HOURS = (0, 30, -30, 1, -1)
ROUNDS = 2
# Each teammate does all of these, in an order of its own.
DECK = ("remember", "update", "update", "update", "update", "forget", "forget", "compact", "pull")


class Teammate:
    def __init__(self, project, skew):
        self.project, self.memory, self.skew = project, project.memory, skew
        self.chance = random.Random(project.folder.name)
        self.saved, self.forgotten, self.archived = set(), set(), set()
        self.said = 0

    def words(self):
        self.said += 1
        return f"Fact {self.said} of {self.project.folder.name}."

    def act(self, action):
        live = sorted(self.memory.export(), key=lambda entry: entry.text)
        if action == "pull":
            self.memory.pull()
        elif action == "remember" or not live:
            self.saved.add(self.memory.remember(self.words(), kind=self.chance.choice(("note", "decision"))).id)
        elif action == "update":
            self.memory.update(self.chance.choice(live).id, self.words())
        elif action == "forget":
            self.forgotten.add(chosen := self.chance.choice(live).id)
            self.memory.forget(chosen)
        else:
            self.memory.compact(hard=True)
            self.archived |= {entry.id for entry in live} - {entry.id for entry in self.memory.export()}


@pytest.mark.thorough
def test_they_converge_with_nothing_lost_doubled_or_revived(tmp_path, monkeypatch):
    team = Team(tmp_path)
    projects = [team.founder("clone0"), *(team.clone(f"clone{number}") for number in range(1, 5))]
    teammates = [Teammate(project, skew) for project, skew in zip(projects, SKEWS_IN_HOURS, strict=True)]
    clock, all_ready = threading.local(), threading.Barrier(5, timeout=100)
    monkeypatch.setattr(workspace, "disk", SimpleNamespace(now=lambda: disk.now() + getattr(clock, "skew", 0)))

    def work(teammate):
        clock.skew = teammate.skew * 3_600_000
        deck = teammate.chance.sample(DECK, len(DECK))
        for turn in range(ROUNDS):
            for action in ("remember", *deck[turn::ROUNDS]):
                teammate.act(action)
            all_ready.wait()
            teammate.memory.push()

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(work, teammates))
    for project in projects:
        project.ok("pull")

    first = every_entry(projects[0])
    saved, forgotten, archived = (
        set().union(*(getattr(teammate, name) for teammate in teammates)) for name in ("saved", "forgotten", "archived")
    )
    assert {entry["id"]: entry["state"] for entry in first} == {
        name: "forgotten" if name in forgotten else "archived" if name in archived else "live" for name in saved
    }
    for project in projects:
        assert every_entry(project) == first
        text = b"".join(project.files().values()).decode()
        assert {text.count(f"<!-- id:{name}") for name in saved} == {1}
        project.assert_history_is_clean()
    git(team.remote, "fsck", "--strict")
