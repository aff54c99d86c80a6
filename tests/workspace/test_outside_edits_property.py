"""Old buffers and formatters, mixed at random with the ordinary commands over several clones."""

import os
import random

import pytest

from tests.formatters import MODES, reformat
from tests.harness import git
from tests.ops.share.team import Team, every_entry, settle

FILLER = "which is explained at such length that any formatter has to wrap the line somewhere"
ROUNDS = int(os.environ.get("AMEM_TEST_FUZZ", "1"))


class Session:
    """Each entry is changed only by the clone that saved it, so the right final state is known."""

    def __init__(self, team, seed):
        self.random, self.team = random.Random(seed), team
        self.clones = [team.founder(), team.clone("ben"), team.clone("cy")]
        self.owners, self.expected, self.forgotten = {}, {}, set()
        self.buffers, self.warnings = {}, ""

    def run(self, clone, *arguments):
        result = clone.run(*arguments)
        assert result.code == 0, result.err
        self.warnings += result.err

    def step(self, number):
        clone = self.random.choice(self.clones)
        action = self.random.choice([self.add] * 2 + [self.change] * 2 + [self.edit] * 3 + [self.format, self.share])
        action(clone, number)

    def add(self, clone, number):
        text = f"Fact {number} {FILLER}\nand a second line"
        arguments = ["remember", text] if self.random.random() < 0.6 else ["lesson", f"Problem {number} -> {text}"]
        saved = clone.json(*arguments, "-t", "first")
        self.owners[saved["id"]] = clone
        self.expected[saved["id"]] = {"text": saved["text"], "tags": ["first"]}

    def change(self, clone, number):
        live = {entry["id"] for entry in clone.entries()}
        if not (own := [name for name, owner in self.owners.items() if owner is clone and name in live]):
            return
        name, kind = self.random.choice(own), self.random.choice(["text", "tags", "forget"])
        self.run(clone, "commit")
        if clone.json("show", name)["state"] != "live":
            return
        if kind == "forget":
            self.run(clone, "forget", name)
            self.forgotten.add(name)
        else:
            self.run(
                clone, "update", name, *([f"Update {number} {FILLER}"] if kind == "text" else ["-t", f"t{number}"])
            )
            self.expected[name][kind] = clone.json("show", name)[kind]

    def edit(self, clone, _):
        path = f".context/memory/{self.random.choice(['notes', 'lessons'])}.md"
        if (clone, path) in self.buffers:
            clone.write(path, self.buffers.pop((clone, path)))
        elif path in clone.files():
            self.buffers[clone, path] = clone.files()[path]

    def format(self, clone, _):
        reformat(clone, *self.random.choice([mode for mode in MODES if mode[0] == "mdformat"] * 3 + MODES))

    def share(self, clone, _):
        self.run(clone, self.random.choice(["commit", "push", "pull"]))


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_nothing_is_lost_or_taken_back(tmp_path, seed):
    session = Session(Team(tmp_path), seed)
    for number in range(70):
        session.step(number)
    for clone in session.clones:
        session.run(clone, "commit")
    settle(*session.clones)
    ana, *others = session.clones
    found = {entry["id"]: entry for entry in every_entry(ana)}
    assert {name: {"text": entry["text"], "tags": entry["tags"]} for name, entry in found.items()} == session.expected
    for name, entry in found.items():
        assert entry["notes"] == []
        if name in session.forgotten:
            assert entry["state"] == "forgotten"
        # An old buffer that cannot be told from a deletion archives an entry, but never without a word.
        elif entry["state"] != "live":
            assert name in session.warnings
    for other in others:
        assert every_entry(other) == every_entry(ana)
    git(session.team.remote, "fsck", "--strict")
