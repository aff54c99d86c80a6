"""`forget` and `restore`, of entries and of files."""

import re

import pytest

from tests.harness import needs_shared
from tests.ops.revise.life_cycle import MULTI_LINE, OLD_NOTES, found, id_of, meaning, old, states, unpack_npm_store


def test_an_entry_goes_to_the_archive_and_comes_back_whole(project):
    name = project.remember(MULTI_LINE)
    before = meaning(project)
    assert f"FORGOT: {name}" in project.ok("forget", name)
    assert re.fullmatch(r"archive/forgotten-[\d-]{10}/memory/notes.md", project.json("show", name)["path"])
    assert (found(project, "refund"), found(project, "refund", "--all")) == ([], [MULTI_LINE])
    assert "Nothing to forget" in project.ok("forget", name)
    project.ok("restore", name)
    assert meaning(project) == before
    assert "Nothing to restore" in project.ok("restore", name)


@pytest.mark.parametrize(("path", "content"), [("memory/api.md", "# API\r\n\r\nProse"), ("memory/a.bin", b"\xff\0")])
def test_a_file_comes_back_byte_for_byte(project, path, content):
    project.write(f".context/{path}", content)
    before = project.files()
    out = project.ok("forget", f"./memory/../{path}")
    assert f"FORGOT: {path}" in out
    assert "Archived" in out
    assert not (project.store / path).exists()
    project.ok("restore", path)
    assert project.files() == before


def test_a_second_forget_on_one_day_keeps_the_first(project):
    for text in ("First version", "Second version"):
        project.ok("write", "memory/api.md", text)
        project.ok("forget", "memory/api.md")
    assert sorted(path.read_text() for path in project.store.rglob("api.md")) == ["First version", "Second version"]
    project.ok("restore", "memory/api.md")
    assert (project.store / "memory/api.md").read_text() == "Second version"


def test_a_restored_file_joins_what_was_saved_since(project):
    project.write(".context/memory/notes.md", OLD_NOTES)
    project.ok("forget", "memory/notes.md")
    assert project.texts() == []
    project.remember("Later")
    project.ok("restore", "memory/notes.md")
    assert project.texts() == ["Fuel dock closes at six", "Later", "Moor bow first\nunless the wind is west"]
    assert "Prose that stays." in project.ok("read", "memory/notes.md")


@pytest.mark.parametrize("saves_since", [False, True])
def test_a_restored_file_leaves_what_was_forgotten_before_it(project, saves_since):
    wrong, right = project.remember("Wrong"), project.remember("Right")
    project.ok("forget", wrong)
    project.ok("forget", "memory/notes.md")
    if saves_since:
        project.remember("Later")
    project.ok("restore", "memory/notes.md")
    assert (states(project)[wrong], states(project)[right]) == ("forgotten", "live")


def test_a_forgotten_file_comes_back_though_it_was_compacted_once_and_exists_again(project):
    project.load([old("aaaa", "Ancient")])
    project.ok("compact")
    name = project.remember("Recent")
    project.ok("forget", "memory/notes.md")
    project.remember("Later")
    project.ok("restore", "memory/notes.md")
    assert (states(project)[name], states(project)["aaaa"]) == ("live", "archived")
    project.ok("restore", "memory/notes.md")
    assert states(project)["aaaa"] == "live"


def test_refusals(project):
    name = project.remember("Stays")
    for path, phrase in [
        ("system/project.md", "Cannot forget pinned"),
        ("memory/../system/project.md", "Cannot forget pinned"),
        ("./config.yaml", "Cannot forget config"),
        ("../outside.md", "Invalid path"),
        (".git/HEAD", "Invalid path"),
        ("memory/none.md", "not found"),
    ]:
        assert phrase in project.refused("forget", name, path)
    assert "not found" in project.refused("restore", "memory/none.md")
    assert "Invalid path" in project.refused("restore", "../outside.md")
    project.refused("forget", code=2)


@pytest.mark.parametrize("choice", [("--tag", "Spike"), ("--topic", "redis")])
def test_forgetting_many_needs_yes(project, choice):
    gone, kept = project.remember("Try Redis for the queue", "-t", "spike"), project.remember("Keep the harbour map")
    listing = project.run("forget", *choice)
    assert gone in listing.out
    assert "--yes" in listing.out + listing.err
    assert states(project) == {gone: "live", kept: "live"}
    project.ok("forget", *choice, "--yes")
    assert states(project) == {gone: "forgotten", kept: "live"}


def test_one_of_two_old_twins_goes_alone(project):
    project.write(".context/memory/old.md", "- [2020-01-05 10:00] Twin\none\n- [2020-01-05 10:00] Twin\ntwo\n")
    first, second = id_of(project, "Twin\none"), id_of(project, "Twin\ntwo")
    project.ok("forget", first)
    assert states(project) == {first: "forgotten", second: "live"}


def test_a_files_limit_does_not_bind_its_archive(project):
    project.write(
        ".context/memory/small.md", "---\nlimit: 100\n---\n- [2020-01-05 10:00] One\n- [2020-01-05 10:01] Two\n"
    )
    project.ok("forget", id_of(project, "One"))
    project.ok("forget", "memory/small.md")
    assert set(states(project).values()) == {"forgotten"}


@needs_shared
def test_all_that_the_npm_tool_archived_comes_back(empty):
    project = unpack_npm_store(empty)
    texts = project.texts("--all")
    project.ok("restore", "memory/old-vendor.md")
    assert project.json("show", id_of(project, "Old SMS vendor contract"))["state"] == "live"
    project.ok("restore", "archive")
    assert set(states(project).values()) == {"live"}
    assert project.texts("--all") == texts
