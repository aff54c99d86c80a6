"""`undo` of each operation, also twice and with later writes."""

import pytest

from tests.harness import needs_shared
from tests.ops.revise.life_cycle import (
    MULTI_LINE,
    OLD_NOTES,
    id_of,
    meaning,
    newest_commit,
    old,
    states,
    unpack_npm_store,
)

OPERATIONS = [
    ("update", "aaaa", "New text", "-i", "low", "-t", "x", "--kind", "decision"),
    ("evolve", "aaaa", "A note"),
    ("forget", "aaaa"),
    ("forget", "memory/old.md"),
    ("restore", "gone"),
    ("compact", "--hard"),
    ("write", "memory/old.md", "--content", "x"),
    ("pin", "memory/old.md"),
    ("reflect", "defrag"),
]


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: " ".join(operation[:2]))
def test_each_operation_is_reversed_and_redone_around_a_later_write(project, operation):
    project.write(".context/memory/old.md", OLD_NOTES)
    project.load([old("aaaa", MULTI_LINE), old("gone", "Gone", state="forgotten")])
    before = meaning(project)
    project.ok(*operation)
    after = meaning(project)
    assert after != before
    later = project.remember("Written since")

    def others():
        assert states(project)[later] == "live"
        return [entry for entry in meaning(project) if entry["id"] != later]

    project.ok("undo")
    assert others() == before
    assert "Prose that stays." in project.ok("read", "memory/old.md")
    project.ok("undo", newest_commit(project))
    assert [(entry["text"], entry["state"], entry["path"], entry["notes"]) for entry in others()] == [
        (entry["text"], entry["state"], entry["path"], entry["notes"]) for entry in after
    ]
    project.assert_history_is_clean()


def test_one_undo_brings_back_uncommitted_notes(project):
    for text in ("One", "Two", "Three"):
        project.remember(text)
    project.ok("write", "memory/notes.md", "--content", "x")
    project.ok("undo")
    assert project.texts() == ["One", "Three", "Two"]


def test_each_undo_goes_one_further_back(project):
    name = project.remember("First")
    for text in ("Second", "Third"):
        project.ok("update", name, text)
    for text in ("Second", "First"):
        project.ok("undo")
        assert project.texts() == [text]
    assert "Nothing to undo" in project.ok("undo")


def test_what_only_added_is_passed_over(project):
    project.ok("config", "set", "auto_commit", "true")
    project.ok("forget", project.remember("Wanted"))
    project.remember("Later")
    project.ok("lesson", "a -> b")
    project.ok("write", "memory/new.md", "New prose")
    project.ok("session", "end", "Stopped")
    project.ok("undo")
    assert project.texts() == ["Later", "Stopped", "Wanted", "a — b"]
    assert (project.store / "memory/new.md").exists()


def test_a_later_change_to_the_same_field_stays(project):
    name = project.remember("First")
    project.ok("update", name, "Second", "-i", "high")
    commit = newest_commit(project)
    project.ok("update", name, "Third")
    assert f"Later changes stay in: {name}" in project.ok("undo", commit[:7])
    entry = project.json("show", name)
    assert (entry["text"], entry["importance"]) == ("Third", "normal")
    assert "Nothing is left to undo" in project.ok("undo", commit[:7])


def test_undoing_a_supersession_keeps_the_new_text_in_the_archive(project):
    first = project.remember("port 8080")
    second = project.remember("port 9090", "--supersedes", first)
    project.ok("undo")
    assert states(project) == {first: "live", second: "forgotten"}


def test_prose_written_since_stays(project):
    project.ok("write", "memory/api.md", "One\n\nTwo\n")
    project.ok("write", "memory/api.md", "Uno\n\nTwo\n")
    project.write(".context/memory/api.md", "Uno\n\nTwo\n\nThree\n")
    project.ok("undo")
    assert (project.store / "memory/api.md").read_text() == "One\n\nTwo\n\nThree\n"


def test_refusals(project):
    assert "cannot be undone" in project.refused("undo", newest_commit(project))
    assert "init: bootstrap" in project.refused("undo", "zzzz")
    assert "not found" in project.refused("undo", "")


@needs_shared
@pytest.mark.parametrize(
    ("commit", "text"), [("f8208a1", "Old SMS vendor contract"), ("b648f9d", "Chose PostgreSQL over SQLite")]
)
def test_an_operation_of_the_npm_tool_is_reversed(empty, commit, text):
    project = unpack_npm_store(empty)
    names, live = states(project).keys(), project.texts()
    project.ok("undo", commit)
    assert states(project)[id_of(project, text)] == "live"
    assert states(project).keys() == names
    assert set(live) < set(project.texts())
