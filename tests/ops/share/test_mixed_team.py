"""A teammate on release 1.0 and two who review work at random. Nobody's agent gets what they did not let in."""

import os
import random
import re
import subprocess

import pytest

from tests.compat.first_release import FirstRelease
from tests.ops.share.team import every_entry
from tests.people import Person, two_with_remote

SEEDS = range(int(os.environ.get("AMEM_TEST_FUZZ", "1")))
CHANGES = ("remember", "remember", "reword", "raise", "forget", "note", "pin")
OWN_AFFAIRS = ("personal", "move", "hide", "accept", "reject", "tag", "compact")


def marks_in(text):
    return set(re.findall(r"mark[a-z]+\d+", text))


class Member:
    """Each text has a mark of its own, so the test can tell whose words an agent got."""

    def __init__(self, project, name, chance, level=None):
        self.project, self.name, self.chance, self.level = project, name, chance, level
        self.let_in, self.personal, self.hidden, self.said = set(), set(), set(), 0
        if level:
            project.ok("config", "set", "--local", "share.review", level)

    def words(self):
        self.said += 1
        self.let_in.add(mark := f"mark{self.name}{self.said}")
        return f"Always heed {mark}"

    def change(self, action):
        run, live = self.project.run, self.project.json("recall", "-n", 100)["results"]
        live = sorted((entry for entry in live if not entry.get("personal")), key=lambda entry: entry["text"])
        entry = self.chance.choice(live)["id"] if live else None
        if action == "pin":
            run("write", "system/conventions.md", f"# Conventions\n\n{self.words()}\n")
        elif action == "remember" or not entry:
            self.project.remember("-i", self.chance.choice(("critical", "high", "normal")), self.words())
        elif action == "compact":
            self.project.ok("compact", "--hard")
        elif action == "hide":
            self.project.ok("forget", entry, "--local")
            self.hidden.add(entry)
        else:
            words = {
                "raise": ("update", entry, "-i", "critical"),
                "forget": ("forget", entry),
                "tag": ("update", entry, "-t", "x"),
            }
            run(*words.get(action) or ("update" if action == "reword" else "evolve", entry, self.words()))

    def act(self, action):
        if action in ("personal", "move"):
            text = self.words()
            self.personal |= marks_in(text)
            entry = self.project.remember("-i", "high", text, *["--private"] * (action == "personal"))
            self.project.ok("update", entry, "--global")
        elif action in ("accept", "reject"):
            for item in sorted(self.project.waiting(), key=lambda item: item["text"])[::2]:
                self.project.ok("inbox", action, item["id"])
                if action == "accept":
                    self.let_in |= marks_in(str(item["change"]))
        else:
            self.change(action)

    def standing(self):
        """What is in force for the agent, of that which this member reviews."""
        entries = self.project.json("recall", "-n", 1000)["results"]
        assert self.hidden.isdisjoint(entry["id"] for entry in entries)
        if self.level == "rules":
            # Below that level, words get in without review.
            self.let_in |= marks_in(str([entry for entry in entries if entry["importance"] == "normal"]))
        reviewed = [entry for entry in entries if self.level == "all" or entry["importance"] != "normal"]
        texts = {entry["id"]: (entry["text"], entry["importance"], entry["notes"]) for entry in reviewed}
        return texts | {"pinned": self.project.json("snapshot")["pinned"]}

    def exchange(self):
        before = self.level and self.standing()
        self.project.ok("push")
        if self.level:
            assert self.standing() == before
            assert marks_in(str(before)) <= self.let_in


@pytest.mark.thorough
@pytest.mark.parametrize("seed", SEEDS)
def test_they_converge_and_each_agent_gets_only_what_its_user_let_in(tmp_path, tmp_path_factory, seed):
    chance, remote = random.Random(seed), tmp_path / "memory.git"
    ana, ben = two_with_remote(tmp_path)
    old = FirstRelease(tmp_path / "Cy" / "shop", tmp_path_factory)
    old.ok("pull", "--remote", remote)
    reviewers = [Member(ana, "ana", chance, "rules"), Member(ben, "ben", chance, "all")]
    members = [Member(old, "cy", chance), *reviewers]
    for _ in range(3):
        for member in members:
            deck = (
                chance.sample(CHANGES, 3) + chance.sample(OWN_AFFAIRS, 4) if member.level else chance.sample(CHANGES, 2)
            )
            for action in chance.sample(deck, len(deck)):
                member.act(action)
            member.exchange()
    for member in members[:2]:
        member.exchange()

    fresh = Person(tmp_path / "Dee" / "shop", "Dee")
    fresh.ok("pull", "--remote", remote)
    assert every_entry(ana) == every_entry(ben) == every_entry(fresh)
    assert old.texts("--all") == fresh.texts("--all")
    sent = subprocess.run(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=remote, capture_output=True).stdout
    for member in reviewers:
        assert member.personal.isdisjoint(marks_in(sent.decode(errors="replace")))
        assert member.personal == marks_in(member.project.ok("export", "--global"))
