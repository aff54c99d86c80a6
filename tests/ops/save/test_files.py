"""read, write, pin, unpin, commit and log."""

import re

import pytest

from tests.harness import git

NOTES = (
    '---\ndescription: "Mine"\n---\n\n# Notes\n\n'
    "- [2026-03-06 09:45] café <!-- id:k3f9x2ab by:robin -->\n  second line\n- [2026-03-07 10:00] typed by hand\n"
)


def test_write_keeps_exact_bytes_from_the_flag_the_words_or_stdin(project):
    assert "CREATED: .context/memory/a/b.md (9 chars)" in project.ok("write", "memory/a/b.md", "two", "words")
    assert project.files()[".context/memory/a/b.md"] == b"two words"
    _, out, err = project.run("write", "memory/a/b.md", "words", "--content", "- flag", stdin="piped")
    assert "UPDATED" in out and "left out the words" in err
    assert project.ok("read", "memory/a/b.md") == "- flag\n"
    project.ok("write", "memory/c.md", stdin="a\r\nb")
    assert project.files()[".context/memory/c.md"] == b"a\r\nb"


def test_write_over_uncommitted_entries_loses_none(project):
    project.remember("precious")
    project.ok("write", "memory/notes.md", "--content", "x")
    assert [(entry["text"], entry["state"]) for entry in project.entries("--all")] == [("precious", "forgotten")]
    assert "precious" in git(project.store, "show", "HEAD~:memory/notes.md")


def test_read_last_keeps_the_header_and_whole_entries(project):
    project.write(".context/memory/notes.md", NOTES)
    out = project.ok("read", "memory/notes.md", "--last", 1)
    assert all(part in out for part in ("# Notes", "typed by hand", "(1 older entries hidden — showing last 1)"))
    assert "second line" not in out


@pytest.mark.parametrize(
    "content", [NOTES.replace("\n", "\r\n"), "\ufeff" + NOTES, NOTES.rstrip()], ids=["crlf", "bom", "no final newline"]
)
def test_files_from_other_editors_read_the_same_and_keep_their_bytes(project, content):
    project.write(".context/memory/notes.md", NOTES)
    expected = project.entries()
    path = project.write(".context/memory/notes.md", content)
    assert project.entries() == expected
    project.remember("appended")
    project.ok("commit")
    assert path.read_bytes().startswith(content.encode())
    assert project.texts() == ["appended", "café\nsecond line", "typed by hand"]


def test_a_file_that_is_not_utf8_is_named_and_left_out(project):
    project.remember("a café")
    project.write(".context/memory/old.md", "café".encode("latin-1"))
    result = project.run("search", "cafe")
    assert (result.code, "(1 matches)" in result.out, "memory/old.md is not UTF-8" in result.err) == (0, True, True)


@pytest.mark.parametrize("by_link", [False, True])
def test_paths_stay_in_the_store(project, by_link):
    outside = project.write("outside.md", "private")
    paths = ["../outside.md", "..\\outside.md", outside, ".GIT/HEAD", "memory/../.local/a.md"]
    if by_link:
        (project.store / "memory/link").symlink_to(project.folder)
        paths = ["memory/link/outside.md"]
    for path in paths:
        for command in (["read", path], ["write", path, "x"], ["pin", path], ["remember", "x", "--file", path]):
            assert "Invalid path" in project.refused(*command)
    assert "No results" in project.ok("search", "private")


def test_bad_reads_and_writes(project):
    assert "File not found: .context/memory/a.md" in project.refused("read", "memory/a.md")
    assert "empty" in project.refused("write", "memory/a.md")
    assert "folder" in project.refused("write", "system", "x")
    assert "is a file" in project.refused("write", "main.md/a.md", "x")


def test_pin_and_unpin_move_a_file_and_its_entries(project):
    entry_id = project.remember("Deploy on Fridays", "--file", "memory/deploy.md")
    assert "PINNED: memory/deploy.md → system/deploy.md" in project.ok("pin", "memory/deploy.md")
    assert not (project.store / "memory/deploy.md").exists()
    assert "--- system/deploy.md ---" in project.ok("snapshot")
    assert "Already pinned" in project.ok("pin", "system/deploy.md")
    assert "UNPINNED: system/deploy.md → memory/deploy.md" in project.ok("unpin", "deploy.md")
    assert [(entry["id"], entry["path"]) for entry in project.entries("--all")] == [(entry_id, "memory/deploy.md")]


def test_a_pin_overwrites_nothing(project):
    project.ok("write", "memory/project.md", "mine")
    assert "already exists" in project.refused("pin", "memory/project.md")
    assert "already exists" in project.refused("unpin", "system/project.md")
    assert "Cannot pin" in project.refused("pin", "config.yaml")
    assert "not found" in project.refused("unpin", "absent.md")


def test_commit_and_log(project):
    assert "No changes to commit." in project.ok("commit")
    project.remember("first")
    assert "uncommitted changes" in project.ok("status")
    assert re.match(r'COMMITTED: "two words"\nCommit: [0-9a-f]{7} \| Total: 2\n', project.ok("commit", "two", "words"))
    project.remember("second")
    assert re.match(r'COMMITTED: "checkpoint \d{4}-\d\d-\d\dT\d\d:\d\d"', project.ok("commit"))
    logged = [commit["commit"] for commit in project.json("log", "--last", 2)["commits"]]
    assert logged == git(project.store, "log", "-2", "--format=%H").split()
    project.assert_history_is_clean()
