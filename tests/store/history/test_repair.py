"""A corrupt, empty or missing part of the store's history does not stop work."""

import shutil
from unittest import mock

import pytest

from agent_mem.errors import AmemError, DamagedHistoryError
from agent_mem.store.history.repository import History
from agent_mem.workspace.runner import open_workspace, run
from agent_mem.workspace.transaction import changing
from tests.harness import Project, git

NOTES = "memory/notes.md"
TEXTS = ["Berths are numbered from the north", "Tides come from the harbour office"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("original"))


@pytest.fixture
def stocked(original, empty):
    if not original.store.exists():
        original.ok("init")
        for text in TEXTS:
            original.remember(text)
            original.ok("commit", text)
    shutil.copytree(original.store, empty.store)
    return empty


def part(project, name):
    folder = project.store / ".git"
    if name.startswith("@"):
        found = git(project.store, "rev-parse", name)
        return folder / "objects" / found[:2] / found[2:]
    return next(folder.glob(name))


def spoil(path, how):
    data = path.read_bytes()
    path.unlink()
    middle = len(data) // 2
    if how != "missing":
        path.write_bytes(b"" if how == "empty" else data[:middle] + b"\xff\0\xfe\1" + data[middle + 4 :])


def subjects(project):
    return git(project.store, "log", "--format=%s").splitlines()


@pytest.mark.parametrize(
    ("name", "how", "keeps_commits"),
    [
        (f"@:{NOTES}", "corrupt", True),
        ("@:memory", "missing", True),
        ("@", "corrupt", False),
        ("HEAD", "empty", True),
        ("HEAD", "corrupt", True),
        ("refs/heads/main", "missing", True),
    ],
)
def test_the_next_change_repairs_it(stocked, name, how, keeps_commits):
    spoil(part(stocked, name), how)
    saved = stocked.run("remember", "Fuel is sold by the litre")
    committed = stocked.run("commit", "Fuel")
    assert (saved.code, committed.code) == (0, 0), committed.err
    assert (saved.err + committed.err).count("history was damaged") == 1
    assert [(entry["state"]) for entry in stocked.entries("--all")] == ["live"] * 3
    assert (TEXTS[0] in subjects(stocked)) == keeps_commits
    stocked.assert_history_is_clean()


@pytest.mark.parametrize(
    ("name", "how", "keeps_commits"),
    [
        ("index", "corrupt", True),
        ("objects/pack/*.idx", "corrupt", True),
        ("packed-refs", "empty", True),
        ("objects/pack/*.pack", "corrupt", None),
    ],
)
def test_doctor_repairs_a_packed_history(stocked, name, how, keeps_commits):
    stocked.ok("gc")
    git(stocked.store, "pack-refs", "--all")
    before = stocked.files()
    spoil(part(stocked, name), how)
    assert stocked.run("doctor").code == 1
    stocked.ok("doctor", "--fix")
    assert stocked.files() == before
    assert keeps_commits in (None, TEXTS[0] in subjects(stocked))
    stocked.assert_history_is_clean()


def test_a_reader_is_tried_again_and_the_sound_commits_stay(stocked):
    first = subjects(stocked)[-1]
    spoil(part(stocked, f"@~:{NOTES}"), "corrupt")
    stocked.ok("gc")
    assert subjects(stocked) == ["repair: started again from the files", first]
    spoil(part(stocked, "objects/pack/*.pack"), "empty")
    assert "repair: started again" in stocked.ok("log")
    assert len(list((stocked.store / ".local").glob("damaged-history-*"))) == 2
    stocked.run("undo")
    assert stocked.texts() == TEXTS


def test_an_entry_deleted_by_hand_is_still_archived_and_no_other(stocked):
    notes = stocked.store / NOTES
    notes.write_text("".join(line for line in notes.read_text().splitlines(True) if "Tides" not in line))
    spoil(part(stocked, "@"), "empty")
    stocked.ok("commit")
    assert {entry["text"]: entry["state"] for entry in stocked.entries("--all")} == {
        TEXTS[0]: "live",
        TEXTS[1]: "forgotten",
    }
    stocked.assert_history_is_clean()


def test_a_store_that_lost_its_objects_still_shares(stocked, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    stocked.ok("push", "--remote", tmp_path / "remote.git")
    stocked.remember("Fuel is sold by the litre")
    shutil.rmtree(stocked.store / ".git/objects")
    stocked.ok("push")
    other = Project(tmp_path / "other")
    other.ok("pull", "--remote", tmp_path / "remote.git")
    assert other.texts() == stocked.texts("--all") == sorted([*TEXTS, "Fuel is sold by the litre"])
    stocked.assert_history_is_clean()


def test_an_operation_that_changed_files_is_not_run_twice(stocked):
    old = part(stocked, f"@~:{NOTES}")

    def add_then_read(workspace):
        with changing(workspace, "write") as change:
            change.draft.write("memory/log.md", change.draft.text("memory/log.md") + "once\n")
        spoil(old, "missing")
        with History(workspace.store) as history:
            history.blob(old.parent.name + old.name)

    with pytest.raises(AmemError, match="now repaired"):
        run(open_workspace(str(stocked.folder)), add_then_read)
    assert (stocked.store / "memory/log.md").read_text() == "once\n"
    stocked.assert_history_is_clean()


def test_a_sound_history_is_left_alone_whatever_an_error_says(stocked):
    before = subjects(stocked)
    with mock.patch.object(History, "own_line", side_effect=DamagedHistoryError("a remote's object")):
        assert "a remote's object" in stocked.refused("log")
    assert subjects(stocked) == before
    assert not list((stocked.store / ".local").glob("damaged-history-*"))
