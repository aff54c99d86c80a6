"""`update`, `evolve` and `show --history`."""

import pytest

from tests.ops.revise.life_cycle import MULTI_LINE, OLD_NOTES, found, id_of, old


def test_the_id_stays_and_only_the_new_text_is_found(project):
    name = project.remember("Tokens last an hour", "-t", "auth")
    entry = project.json("update", name[:5], MULTI_LINE, "-i", "h")
    assert (entry["id"], entry["text"], entry["importance"], entry["tags"]) == (name, MULTI_LINE, "high", ["auth"])
    assert found(project, "tokens") == []
    assert found(project, "refund") == project.texts("--all") == [MULTI_LINE]
    project.assert_history_is_clean()


def test_merge_adds_text_and_tags_once(project):
    name = project.remember("First line", "-t", "a")
    entry = project.json("update", name, "--merge", "Second line", "-t", "b")
    assert (entry["text"], entry["tags"]) == ("First line\nSecond line", ["a", "b"])
    assert "Nothing changed" in project.ok("update", name, "--merge", "Second line", "-t", "b")
    assert project.json("update", name, "-t", "")["tags"] == []


def test_merge_adds_json_fields_at_any_depth(project):
    name = project.remember('{"port": 1, "db": {"host": "a", "pool": 2}}')
    project.ok("update", name, "--merge", '{"port": 2, "db": {"pool": 5, "name": "é"}}')
    entry = project.json("update", name, "--merge", "plain words")
    assert entry["fields"] == {"port": 2, "db": {"host": "a", "pool": 5, "name": "é"}, "text": "plain words"}


def test_a_new_kind_moves_the_entry_to_that_kinds_file(project):
    entry = project.json("update", project.remember("Use Postgres"), "--kind", "decision")
    assert (entry["kind"], entry["path"]) == ("decision", "memory/decisions.md")
    assert len(project.entries("--all")) == 1


def test_a_task_closes_and_reopens(project):
    name = project.remember("Write the manual", "--kind", "task")
    assert project.json("update", name, "--done")["done"]
    assert f"[{name}" not in project.ok("snapshot")
    assert not project.json("update", name, "--reopen").get("done")
    assert f"[{name}" in project.ok("snapshot")


@pytest.mark.parametrize(
    ("arguments", "parts"),
    [
        (["CI is slow -> cache wheels"], ("CI is slow", "cache wheels")),
        (["use a timeout"], ("Tests hang", "use a timeout")),
        (["--merge", "and the socket"], ("Tests hang", "close the pool\nand the socket")),
        (["--problem", "Tests\nfreeze"], ("Tests\nfreeze", "close the pool")),
        (["use a timeout", "--problem", "Tests freeze"], ("Tests freeze", "use a timeout")),
    ],
)
def test_a_lesson_changes_by_its_parts(project, arguments, parts):
    name = project.json("lesson", "Tests hang -> close the pool")["id"]
    entry = project.json("update", name, *arguments)
    assert (entry["problem"], entry["resolution"]) == parts
    assert entry["text"] == " — ".join(parts)


def test_a_lesson_refuses_two_values_for_one_part(project):
    name = project.json("lesson", "Tests hang -> close the pool")["id"]
    assert "twice" in project.refused("update", name, "one way", "--resolution", "another")
    assert "twice" in project.refused("update", name, "a -> b", "--problem", "c")


def test_an_old_entry_in_a_crlf_file_keeps_its_id_and_its_neighbours(project):
    path = project.write(".context/memory/old.md", OLD_NOTES)
    name = id_of(project, "Moor")
    assert project.json("update", name, "Moor stern first\nalways")["id"] == name
    assert project.texts() == ["Fuel dock closes at six", "Moor stern first\nalways"]
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    assert b"Prose that stays." in path.read_bytes()


def test_history_tells_who_changed_what_and_show_counts_uses(project, monkeypatch):
    name = project.remember("Tokens last an hour")
    monkeypatch.setenv("AMEM_AUTHOR", "mei")
    project.ok("update", name, "Tokens last a day")
    (note,) = project.json("evolve", name, "Still\ntrue")["notes"]
    assert (note["author"], note["text"]) == ("mei", "Still\ntrue")
    shown = project.ok("show", name, "--history")
    assert "update by mei" in shown
    assert "evolve by mei" in shown
    assert '"Tokens last an hour" → "Tokens last a day"' in shown
    assert "Uses: 1" in shown
    assert "Uses: 2" in project.ok("show", name)


def test_bad_input_changes_nothing(project):
    project.load([old("aaaa1", "First"), old("aaaa2", "Second")])
    for command in (["update", "aaaa", "x"], ["evolve", "aaaa", "x"], ["forget", "aaaa"], ["restore", "aaaa9"]):
        error = project.refused(*command)
        assert "aaaa1 First" in error
        assert "aaaa2 Second" in error
    assert "Nothing to change" in project.refused("update", "aaaa1")
    assert "empty" in project.refused("update", "aaaa1", " ")
    assert "empty" in project.refused("evolve", "aaaa1", " ")
    assert "not a lesson" in project.refused("update", "aaaa1", "--problem", "p")
    assert "not a date" in project.refused("update", "aaaa1", "--valid-from", "soon")
    assert "64" in project.refused("update", "aaaa1", "--merge", "x " * 32768)
    project.ok("forget", "aaaa1")
    assert "amem restore aaaa1" in project.refused("update", "aaaa1", "x")


def test_front_matter_holds_back_edits(project):
    project.write(".context/memory/fixed.md", "---\nread_only: true\n---\n- [2020-01-05 10:00] Carved\n")
    project.write(".context/memory/small.md", "---\nlimit: 200\n---\n- [2020-01-05 10:00] Brief\n")
    for command in (["update", id_of(project, "Carved"), "x"], ["forget", id_of(project, "Carved")]):
        assert "read-only" in project.refused(*command)
    assert "limit" in project.refused("evolve", id_of(project, "Brief"), "long " * 50)
