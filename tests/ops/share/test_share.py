"""Share files: writing one, and importing ours and the npm tool's."""

import json

import pytest

from agent_mem.model.merge.entry_diff import Version
from tests.harness import SHARED, Project, needs_shared

SECRET = "ghp_" + "a1B2c3D4" * 5
LINE = "- [2026-01-02 03:04] From outside\n"


@pytest.fixture
def other(tmp_path):
    return Project(tmp_path / "other")


def share_file(project, files):
    path = project.folder.parent / "given.json"
    path.write_text(json.dumps({"version": 1, "files": files}), encoding="utf-8")
    return path


def assert_changes_nothing(project, path):
    before = project.files(), project.json("log")["total"]
    assert "Files written: 0" in project.ok("import", path)
    assert (project.files(), project.json("log")["total"]) == before


def test_a_share_file_has_the_npm_tools_shape_and_makes_a_store(project, other):
    project.remember("Two\nlines")
    project.ok("config", "set", "compact.retain_days", "3")
    project.write(".context/purged.txt", "abcd1234\n")
    assert "SHARED: context-harbour-" in project.ok("share")
    (path,) = project.folder.glob("context-harbour-????????.json")
    written = json.loads(path.read_bytes())
    assert list(written) == ["version", "tool", "project", "branch", "commits", "lastCommit", "createdAt", "files"]
    assert set(written["files"]) == {
        "config.yaml",
        "main.md",
        "memory/notes.md",
        "system/conventions.md",
        "system/project.md",
    }
    assert "(dry run)" in other.ok("import", path, "--dry-run")
    assert not other.store.exists()
    assert "IMPORTED: harbour" in other.ok("import", path)
    assert other.files() == {f".context/{name}": text.encode() for name, text in written["files"].items()}
    other.assert_history_is_clean()
    assert_changes_nothing(other, path)
    assert_changes_nothing(project, path)
    assert "inside .context" in project.refused("share", "--output", ".context/memory/notes.md")


@needs_shared
@pytest.mark.parametrize("has_store", [False, True])
def test_the_npm_tools_share_file(empty, has_store):
    path = SHARED / "fixtures/node-share.json"
    if has_store:
        empty.ok("init")
    empty.ok("import", path)
    given = Version({name: text.encode() for name, text in json.loads(path.read_bytes())["files"].items()})
    assert {entry["id"] for entry in empty.entries("--all")} == {entry_id for _, entry_id in given} != set()
    assert_changes_nothing(empty, path)
    empty.ok("compact", "--hard")
    assert_changes_nothing(empty, path)


@pytest.mark.parametrize("tracked", [False, True])
def test_importing_again_takes_back_nothing_that_we_did_since(git_project, other, tracked):
    project = git_project
    if tracked:
        project.ok("track", "--enable")
    other.ok("init")
    forgotten, edited, _ = (other.remember(text) for text in ("To forget", "To edit", "To edit by hand, at length"))
    other.write(".context/memory/guide.md", "# Guide\n\nFirst way.\n")
    other.write(".context/memory/vendor.md", "# Vendor\n\nCall them.\n")
    path = other.memory.share().path
    project.remember("Ours")
    project.ok("import", path)
    project.memory.forget(forgotten)
    project.memory.update(edited, "Edited")
    project.ok("forget", "memory/vendor.md")
    project.write(".context/memory/guide.md", "# Guide\n\nSecond way.\n")
    notes = project.files()[".context/memory/notes.md"]
    project.write(".context/memory/notes.md", notes.replace(b"To edit by hand, at length", b"By hand"))
    project.ok("commit")
    assert_changes_nothing(project, path)

    other.remember("Later")
    project.ok("import", other.memory.share().path)
    assert project.texts() == ["By hand", "Edited", "Later", "Ours"]


def test_it_overwrites_nothing_and_purges_nothing(project):
    ours = project.remember("Ours")
    project.write(".context/system/way.md", "# Way\nOur way\n")
    config = project.files()[".context/config.yaml"]
    files = {
        "config.yaml": "auto_commit: true\nbranch: theirs\nformat: 9\n",
        "branches/theirs/purpose.md": "# Branch: theirs\n",
        "system/way.md": "# Way\nTheir way\n",
        "memory/notes.md": LINE,
        "purged.txt": f"{ours}\n",
        ".gitattributes": "* filter=x\n",
    }
    assert "system/way.md:2" in project.ok("import", share_file(project, files))
    assert project.texts() == ["From outside", "Ours"]
    after = project.files()
    assert (after[".context/config.yaml"], after[".context/system/way.md"]) == (
        config,
        b"# Way\nOur way\n\nTheir way\n",
    )
    assert after.keys().isdisjoint((".context/purged.txt", ".context/.gitattributes"))


def test_a_new_store_does_not_take_their_branch_or_format(empty):
    files = {"config.yaml": "auto_commit: true\nbranch: x\nformat: 9\n", "branches/x/purpose.md": "# Branch: x\n"}
    empty.ok("import", share_file(empty, files))
    assert (empty.json("status")["branch"], empty.json("status")["auto_commit"]) == ("main", True)


def test_a_purged_entry_does_not_come_back(project):
    entry = project.remember("Not to be kept")
    path = project.memory.share(project.folder.parent).path
    project.ok("purge", entry, "--yes")
    assert_changes_nothing(project, path)


def test_secrets_neither_leave_nor_arrive(project, other):
    files = {"memory/notes.md": f"{LINE}- [2026-01-02 03:05] Use {SECRET}\n", "system/keys.md": f"It is {SECRET}\n"}
    for name, text in files.items():
        project.write(f".context/{name}", text)
    project.ok("share", "-o", "out.json")
    assert SECRET.encode() not in project.files()["out.json"]
    assert_changes_nothing(project, "out.json")
    other.ok("import", share_file(other, files))
    assert len(other.texts()) == 2
    assert SECRET.encode() not in b"".join(other.files().values())


@pytest.mark.parametrize(
    "path",
    [
        *("../out.md", "memory/../../out.md", "..\\out.md", "C:/out.md", ".git/config", ".GIT/a.md", ".local/a.md"),
        *("branches/%2E%2E/memory/a.md", "memory/a\0.md", "memory/notes.md/a.md", "config.yaml/a.md", ""),
    ],
)
def test_a_hostile_path_refuses_the_whole_file(empty, path):
    assert "Invalid path" in empty.refused("import", share_file(empty, {"memory/notes.md": LINE, path: LINE}))
    assert not empty.store.exists()


def test_it_writes_through_no_link_and_to_no_absolute_path(project, other):
    (project.store / "memory/out").symlink_to(other.folder)
    for path in ("memory/out/a.md", str(other.folder / "a.md")):
        assert "Invalid path" in project.refused("import", share_file(project, {path: LINE}))
    assert other.files() == {}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ('{\n "version": 1, "files": {', "Invalid snapshot file"),
        ('{"version": 1, "files": {"a.md": 3}}', "Invalid snapshot file"),
        ('{"version": 1, "files": {"a.md": "\\ud800"}}', "Invalid snapshot file"),
        ('{"version": 2, "files": {}}', "Unrecognized snapshot format"),
        ('{"text": "JSON Lines need a store"}', "No .context/ found"),
    ],
)
def test_a_file_that_is_no_share_file_makes_no_store(empty, text, phrase):
    assert phrase in empty.refused("import", empty.write("bad.json", text))
    assert not empty.store.exists()
