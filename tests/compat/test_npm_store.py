"""A store that the npm tool wrote, against the list of what is in it."""

import json
import tarfile

import pytest

from tests.harness import SHARED, git, needs_shared

pytestmark = needs_shared


@pytest.fixture
def expected():
    return json.loads((SHARED / "fixtures/node-store.expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def old(empty):
    with tarfile.open(SHARED / "fixtures/node-store.tar.gz") as archive:
        archive.extractall(empty.folder, filter="data")
    return empty


def test_every_entry_is_read_whole_and_no_file_changes(old, expected):
    before = old.files()
    found = {(entry["path"], entry["line"]): entry for entry in old.entries("--all")}
    # What a merge copied whole to main is one entry, and is listed once.
    on_main = [(entry["date"], entry["time"], entry["text"]) for entry in expected["entries"] if "branch" not in entry]
    distinct = [
        entry
        for entry in expected["entries"]
        if "branch" not in entry or (entry["date"], entry["time"], entry["text"]) not in on_main
    ]
    assert found.keys() == {(entry["file"], entry["line"]) for entry in distinct}
    for wanted in distinct:
        entry = found[wanted["file"], wanted["line"]]
        assert entry["created"] == f"{wanted['date']}T{wanted['time']}:00Z"
        assert entry["state"] == {"compact": "archived", "forget": "forgotten", None: "live"}[wanted.get("archived_by")]
        assert entry["branch"] == wanted.get("branch", "main")
        assert bool(entry.get("stale")) == wanted["stale"]
        if wanted["kind"] == "lesson":
            parts = (entry["title"], entry["problem"], entry["resolution"])
            assert parts == (wanted["text"], wanted["problem"], wanted["resolution"])
            assert entry["tags"] == (wanted["tags"] or "").replace(",", " ").split()
        else:
            assert entry["text"] == wanted["text"]
    assert len(old.entries()) == expected["counts"]["live"]
    assert old.files() == before


def test_its_state_and_settings_are_read(old, expected):
    status = old.json("status")
    assert (status["branch"], status["uncommitted"]) == (expected["active_branch"], expected["uncommitted"])
    assert status["branches"] == [branch["name"] for branch in expected["branches"]]
    assert status["reflections"] == expected["reflections"]
    snapshot, config = old.ok("snapshot"), old.memory.config().config
    assert all(path in snapshot for path in expected["pinned"])
    for key, value in expected["config_overrides"].items():
        assert config[key] == value


def test_its_history_is_shown_and_continued(old, expected):
    commits = git(old.store, "rev-list", "HEAD").split()
    assert len(commits) == expected["commits"]
    assert [commit["commit"] for commit in old.json("log")["commits"]] == commits
    ids = {entry["id"] for entry in old.entries()}
    ids.add(old.remember("Neap tides need no alert"))
    old.ok("commit", "Carry on")
    assert {entry["id"] for entry in old.entries()} == ids
    assert git(old.store, "rev-list", expected["git_branch"]).split()[1:] == commits
    old.assert_history_is_clean()
