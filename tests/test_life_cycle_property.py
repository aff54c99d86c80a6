"""After any sequence of commands, each acknowledged entry is in exactly one state, with its whole text."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from agent_mem.model.markdown.document import Document
from tests.harness import Project
from tests.ops.revise.life_cycle import OLD_NOTES, old, traces

pytestmark = pytest.mark.thorough

ENDINGS = st.sampled_from(
    [
        "",
        " 横浜 🌊",
        "\n\n  indented\n- a bullet",
        "\n- [2020-01-01 10:00] like an entry <!-- id:zzzz -->",
        "\n### [2020-01-01 10:00] like a lesson\n**Problem:** none",
        "\n---\nread_only: true\n---",
        "\n<<<<<<< ours\n=======\n>>>>>>> theirs",
        "\n```\nan open fence",
    ]
)
PICKS = st.integers(0, 30)


class LifeCycle(RuleBasedStateMachine):
    """The model is each entry's text, notes and states. An operation's record is what it changed of them."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = Project(Path(self.folder.name) / "harbour")
        self.model, self.operations, self.serial = {}, [], 0

    def teardown(self):
        self.folder.cleanup()

    @initialize()
    def start_with_old_entries(self):
        self.project.ok("init")
        self.project.write(".context/memory/old.md", OLD_NOTES)
        self.project.load([old("trivia", "Old trivia", importance="low"), old("vital", "Old rule", importance="high")])
        for entry in self.project.entries():
            self.acknowledge(entry["id"], entry["text"], entry["path"])
        self.old_texts = {name: entry["text"] for name, entry in self.model.items()}

    def acknowledge(self, name, text, home):
        self.model[name] = {"text": text, "home": home, "notes": (), "archived": 0, "superseded": 0, "forgotten": 0}

    def state(self, name):
        return next((state for state in ("forgotten", "superseded", "archived") if self.model[name][state]), "live")

    def pick(self, number):
        return list(self.model)[number % len(self.model)]

    def new_text(self, ending):
        self.serial += 1
        return f"Fact number{self.serial}x holds{ending}"

    def tick(self):
        """Each entry into a state has a time of its own, which `undo` tells apart."""
        self.serial += 1
        return self.serial

    def record(self, changes):
        """Apply {(id, field): value}, which the newest commit did."""
        changes = {key: (self.model[key[0]][key[1]], value) for key, value in changes.items()}
        changes = {key: pair for key, pair in changes.items() if pair[0] != pair[1]}
        for (name, field), (_, value) in changes.items():
            self.model[name][field] = value
        if changes:
            self.operations.append((self.project.memory.log(1).commits[0].commit, changes))

    def is_refused(self, name, *command):
        return self.state(name) == "forgotten" and "forgotten" in self.project.refused(*command)

    @rule(ending=ENDINGS, kind=st.sampled_from(["note", "decision", "task"]))
    def remember(self, ending, kind):
        text = self.new_text(ending)
        entry = self.project.json("remember", text, "--kind", kind)
        self.acknowledge(entry["id"], text, entry["path"])

    @rule(ending=ENDINGS)
    def lesson(self, ending):
        problem = self.new_text(ending)
        entry = self.project.json("lesson", "--problem", problem, "--resolution", "Mend\nit")
        self.acknowledge(entry["id"], f"{problem} — Mend\nit", entry["path"])

    @rule(number=PICKS, ending=ENDINGS, merge=st.booleans())
    def update(self, number, ending, merge):
        name, text = self.pick(number), self.new_text(ending)
        merge = merge or self.model[name]["home"].endswith("lessons.md")
        command = ("update", name, text, *["--merge"] * merge)
        if not self.is_refused(name, *command):
            self.project.ok(*command)
            self.record({(name, "text"): f"{self.model[name]['text']}\n{text}" if merge else text})

    @rule(number=PICKS, ending=ENDINGS)
    def evolve(self, number, ending):
        name, note = self.pick(number), self.new_text(ending)
        if not self.is_refused(name, "evolve", name, note):
            self.project.ok("evolve", name, note)
            self.model[name]["notes"] += (note,)

    @rule(number=PICKS, ending=ENDINGS)
    def supersede(self, number, ending):
        name, text = self.pick(number), self.new_text(ending)
        if self.model[name]["superseded"]:
            assert "already superseded" in self.project.refused("remember", text, "--supersedes", name)
        else:
            entry = self.project.json("remember", text, "--supersedes", name)
            self.acknowledge(entry["id"], text, entry["path"])
            self.model[name]["superseded"] = self.tick()

    @rule(number=PICKS)
    def forget(self, number):
        name = self.pick(number)
        self.project.ok("forget", name)
        self.record({(name, "forgotten"): self.model[name]["forgotten"] or self.tick()})

    @rule(number=PICKS, overwrite=st.booleans())
    def lose_a_file(self, number, overwrite):
        home = self.model[self.pick(number)]["home"]
        live = [name for name, entry in self.model.items() if entry["home"] == home and self.state(name) == "live"]
        if live:
            self.project.ok(*(("write", home, "--content", self.new_text("")) if overwrite else ("forget", home)))
            self.record({(name, "forgotten"): self.tick() for name in live})

    @rule(number=PICKS)
    def restore(self, number):
        name = self.pick(number)
        self.project.ok("restore", name)
        self.record({(name, state): 0 for state in ("archived", "superseded", "forgotten")})

    @rule(hard=st.booleans())
    def compact(self, hard):
        self.project.ok("compact", *["--hard"] * hard)
        live = [name for name in self.model if self.state(name) == "live"]
        going = live if hard else self.newly_archived(set(live) & set(self.old_texts) - {"vital"})
        self.record({(name, "archived"): self.tick() for name in going})

    @rule(ending=ENDINGS)
    def end_session(self, ending):
        text = self.new_text(ending)
        entry = self.project.json("session", "end", text)["entry"]
        self.acknowledge(entry["id"], text, entry["path"])
        self.record({(name, "archived"): self.tick() for name in self.newly_archived({"trivia"})})

    def newly_archived(self, allowed):
        """Whether an old entry goes depends on its stamps. No other may."""
        archived = {entry["id"] for entry in self.project.entries("--all") if entry["state"] == "archived"}
        return [name for name in archived & allowed if self.state(name) == "live"]

    @rule(command=st.sampled_from([("commit",), ("reflect", "defrag"), ("reflect", "save", "## Summary\nFine")]))
    def keep_up(self, command):
        self.project.ok(*command)

    @precondition(lambda self: self.operations)
    @rule(number=PICKS)
    def undo(self, number):
        commit, changes = self.operations[-1 - number % len(self.operations)]
        self.project.ok("undo", commit)
        self.record({key: was for key, (was, now) in changes.items() if self.model[key[0]][key[1]] == now})

    @precondition(lambda self: len(self.model) > 4)
    @rule(number=PICKS)
    def purge(self, number):
        name = self.pick(number)
        self.project.ok("purge", name, "--yes")
        assert traces(self.project, self.model.pop(name)["text"].partition("\n")[0]) == []
        # The commits have new names.
        self.operations.clear()

    @invariant()
    def each_entry_is_in_one_state_with_its_whole_text(self):
        assert sorted(
            (entry["id"], entry["state"], entry["text"], tuple(note["text"] for note in entry["notes"]))
            for entry in self.project.entries("--all")
        ) == sorted((name, self.state(name), entry["text"], entry["notes"]) for name, entry in self.model.items())

    @invariant()
    def each_entry_stands_in_one_file(self):
        files = {path.removeprefix(".context/"): data for path, data in self.project.files().items()}
        documents = (Document(path, data.decode()) for path, data in files.items() if path.endswith(".md"))
        assert sorted(entry.id for document in documents for entry in document.entries()) == sorted(self.model)


TestLifeCycle = LifeCycle.TestCase
TestLifeCycle.settings = settings(max_examples=6, stateful_step_count=25)
