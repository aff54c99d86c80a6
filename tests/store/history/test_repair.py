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
def with_commits(original, empty):
    if not original.store.exists():
        original.ok("init")
        for text in TEXTS:
            original.remember(text)
            original.ok("commit", text)
    shutil.copytree(original.store, empty.store)
    return empty


def git_file(project, name):
    """Returns the loose object of a revision that starts with "@", or else the git file that matches a pattern."""
    folder = project.store / ".git"
    if name.startswith("@"):
        found = git(project.store, "rev-parse", name)
        return folder / "objects" / found[:2] / found[2:]
    return next(folder.glob(name))


def damage_file(path, how):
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
def test_the_next_change_repairs_it(with_commits, name, how, keeps_commits):
    damage_file(git_file(with_commits, name), how)
    saved = with_commits.run("remember", "Fuel is sold by the litre")
    committed = with_commits.run("commit", "Fuel")
    assert (saved.code, committed.code) == (0, 0), committed.err
    assert (saved.err + committed.err).count("history was damaged") == 1
    assert [(entry["state"]) for entry in with_commits.entries("--all")] == ["live"] * 3
    assert (TEXTS[0] in subjects(with_commits)) == keeps_commits
    with_commits.assert_history_is_clean()


@pytest.mark.parametrize(
    ("name", "how", "keeps_commits"),
    [
        ("index", "corrupt", True),
        ("objects/pack/*.idx", "corrupt", True),
        ("packed-refs", "empty", True),
        ("objects/pack/*.pack", "corrupt", None),
    ],
)
def test_doctor_repairs_a_packed_history(with_commits, name, how, keeps_commits):
    with_commits.ok("gc")
    git(with_commits.store, "pack-refs", "--all")
    before = with_commits.files()
    damage_file(git_file(with_commits, name), how)
    assert with_commits.run("doctor").code == 1
    with_commits.ok("doctor", "--fix")
    assert with_commits.files() == before
    assert keeps_commits in (None, TEXTS[0] in subjects(with_commits))
    with_commits.assert_history_is_clean()


def test_a_reader_is_retried_and_the_intact_commits_stay(with_commits):
    first = subjects(with_commits)[-1]
    damage_file(git_file(with_commits, f"@~:{NOTES}"), "corrupt")
    with_commits.ok("gc")
    assert subjects(with_commits) == ["repair: started again from the files", first]
    damage_file(git_file(with_commits, "objects/pack/*.pack"), "empty")
    assert "repair: started again" in with_commits.ok("log")
    assert len(list((with_commits.store / ".local").glob("damaged-history-*"))) == 2
    with_commits.run("undo")
    assert with_commits.texts() == TEXTS


def test_an_entry_deleted_by_hand_is_still_archived_and_no_other(with_commits):
    notes = with_commits.store / NOTES
    notes.write_text("".join(line for line in notes.read_text().splitlines(True) if "Tides" not in line))
    damage_file(git_file(with_commits, "@"), "empty")
    with_commits.ok("commit")
    assert {entry["text"]: entry["state"] for entry in with_commits.entries("--all")} == {
        TEXTS[0]: "live",
        TEXTS[1]: "forgotten",
    }
    with_commits.assert_history_is_clean()


def test_a_store_that_lost_its_objects_still_shares(with_commits, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    with_commits.ok("push", "--remote", tmp_path / "remote.git")
    with_commits.remember("Fuel is sold by the litre")
    shutil.rmtree(with_commits.store / ".git/objects")
    with_commits.ok("push")
    other = Project(tmp_path / "other")
    other.ok("pull", "--remote", tmp_path / "remote.git")
    assert other.texts() == with_commits.texts("--all") == sorted([*TEXTS, "Fuel is sold by the litre"])
    with_commits.assert_history_is_clean()


def test_an_operation_that_changed_files_is_not_run_twice(with_commits):
    old = git_file(with_commits, f"@~:{NOTES}")

    def add_then_read(workspace):
        with changing(workspace, "write") as change:
            change.draft.write("memory/log.md", change.draft.text("memory/log.md") + "once\n")
        damage_file(old, "missing")
        with History(workspace.store) as history:
            history.blob(old.parent.name + old.name)

    with pytest.raises(AmemError, match="now repaired"):
        run(open_workspace(str(with_commits.folder)), add_then_read)
    assert (with_commits.store / "memory/log.md").read_text() == "once\n"
    with_commits.assert_history_is_clean()


def test_an_intact_history_is_left_alone_whatever_an_error_says(with_commits):
    before = subjects(with_commits)
    with mock.patch.object(History, "first_parents", side_effect=DamagedHistoryError("a remote's object")):
        assert "a remote's object" in with_commits.refused("log")
    assert subjects(with_commits) == before
    assert not list((with_commits.store / ".local").glob("damaged-history-*"))
