"""A file that cannot be replaced, because another program has it open or, on Linux, another user owns it."""

import os
import sys
import threading
from contextlib import contextmanager

import pytest

from agent_mem.store import disk, journal
from tests.faults.injection import KILLED, run_forked
from tests.harness import in_processes, run_without_privileges

on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows protects a file that is open")
as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root, to give a file away")
NOTES, DECISIONS = "memory/notes.md", "memory/decisions.md"


@pytest.fixture
def entry(project):
    project.remember("Berths are numbered from the north", "--decision")
    entry = project.remember("Paint the buoy green")
    project.ok("commit")
    return entry


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(disk, "_HOLD_SECONDS", 0.05)


@contextmanager
def held(project, path):
    """Yields a function that runs commands while the file can be read and appended to, but not replaced."""
    file = project.store / path
    if os.name == "nt":
        with open(file, "rb"):
            yield lambda *commands: [project.run(*command) for command in commands]
        return
    # In a sticky folder, only the owner of a file or of the folder may replace it.
    for place, mode in ((file, 0o666), (file.parent, 0o1777)):
        place.chmod(mode)
        os.chown(place, 12345, -1)
    yield lambda *commands: in_processes(run_without_privileges, [(project, commands)])[0]
    file.parent.chmod(0o755)


@contextmanager
def held_exclusively(file):
    import _winapi

    handle = _winapi.CreateFile(str(file), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


@pytest.mark.skipif(os.name != "nt" and as_root.args[0], reason="needs Windows, or root to give a file away")
@pytest.mark.parametrize("change", [("Paint the buoy red",), ("--kind", "decision"), ("--kind", "mistake")])
def test_a_change_that_fails_is_taken_back_and_stops_no_other(project, entry, impatient, change):
    before = project.files()
    with held(project, NOTES) as run:
        (failed,) = run(("update", entry, *change))
        assert failed.code == 1
        assert "notes.md" in failed.err and "journal" not in failed.err and "taken effect" not in failed.err
        assert project.files() == before
        others = run(("remember", "Tides are in UTC", "--decision"), ("write", "memory/quay.md", "Long"), ("commit",))
        assert [(code, err) for code, _, err in others] == [(0, "")] * 3
    project.ok("commit")
    assert project.files()[f".context/{NOTES}"] == before[f".context/{NOTES}"]
    project.ok("update", entry, *change)
    project.assert_history_is_clean()


@as_root
def test_a_plan_that_a_crash_left_and_that_cannot_be_finished_is_dropped(project, entry):
    def die_once_the_plan_is_written():
        journal._move_files = lambda *_: os._exit(KILLED)

    update = ("update", entry, "Paint the buoy red")
    assert run_forked(project, update, prepare=die_once_the_plan_is_written).code == KILLED
    with held(project, NOTES) as run:
        (result,) = run(("remember", "Tides are in UTC", "--decision"))
    assert result.code == 0 and "could not be finished" in result.err
    assert "Paint the buoy green" in project.texts()


@on_windows
@pytest.mark.parametrize("path", [NOTES, ".git/refs/heads/main", ".git/index"])
def test_a_brief_hold_is_waited_out(project, entry, monkeypatch, path):
    was_refused, may_be_held = threading.Event(), disk.may_be_held
    monkeypatch.setattr(disk, "may_be_held", lambda error: was_refused.set() or may_be_held(error))
    monkeypatch.setattr(disk, "_HOLD_SECONDS", 60)
    with open(project.store / path, "rb") as file:
        threading.Thread(target=lambda: (was_refused.wait(60), file.close()), daemon=True).start()
        project.ok("update", entry, "Paint the buoy red")
    assert was_refused.is_set() and "Paint the buoy red" in project.texts()
    project.assert_history_is_clean()


@on_windows
@pytest.mark.parametrize("path", [".git/index", ".local/index.sqlite", ".local/head.json", ".local/writing"])
def test_a_held_file_that_can_be_rebuilt_stops_nothing(project, entry, impatient, path):
    (project.store / path).touch()
    with held(project, path):
        project.ok("update", entry, "Paint the buoy red")
        project.remember("Tides are in UTC")
    project.ok("commit")
    assert {"Paint the buoy red", "Tides are in UTC"} < set(project.texts())
    project.assert_history_is_clean()


@on_windows
def test_a_held_copy_of_new_entries_stops_nothing(project, entry, impatient):
    new = project.remember("Tides are in UTC")
    with held(project, ".local/uncommitted.jsonl"):
        project.ok("forget", new)
    project.ok("commit")
    assert "Tides are in UTC" not in project.texts()


@on_windows
def test_a_change_whose_commit_fails_says_that_it_is_made(project, entry, impatient):
    with held(project, ".git/refs/heads/main"):
        result = project.run("update", entry, "Paint the buoy red")
    assert result.code == 1 and "The files were changed" in result.err
    project.ok("commit")
    assert "Paint the buoy red" in project.texts()
    project.assert_history_is_clean()


@on_windows
def test_a_purge_that_cannot_erase_the_index_says_how_far_it_came(project, entry, impatient):
    with held(project, ".local/index.sqlite"):
        result = project.run("purge", entry, "--yes")
    assert result.code == 1 and "index.sqlite" in result.err and "has taken effect" in result.err
    assert "Run that purge again" in project.run("status").err


@on_windows
def test_a_file_that_could_not_be_read_is_back_once_it_is_closed(project, entry, impatient):
    project.write(".context/memory/quay.md", "- [2026-03-06 09:45] The quay is long\n")
    os.utime(project.store / "memory/quay.md", (1e9, 1e9))
    with held_exclusively(project.store / "memory/quay.md"):
        assert "left out" in project.run("search", "quay").err
        project.remember("Tides are in UTC")
        # A change first commits all pending work, so it needs every file.
        refused = project.run("update", entry, "Paint the buoy red")
        assert refused.code == 1 and "quay.md" in refused.err and "Close any program" in refused.err
    assert {"The quay is long", "Tides are in UTC", "Paint the buoy green"} < set(project.texts())


@on_windows
@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_a_held_rule_file_leaves_every_rule_file_as_it_was(project, entry, impatient, name):
    # Where the user wrote both files, each gets the full block.
    project.write("AGENTS.md", "Mine\n")
    project.write("CLAUDE.md", "Mine too\n")
    project.ok("sync", "--claude", "--codex")
    project.remember("Never book a berth twice", "--importance", "critical")
    with held(project, f"../{name}"):
        assert "Close any program" in project.refused("sync")
        project.ok("update", entry, "Paint the buoy red")
    project.ok("sync")
    assert "twice" in (project.folder / name).read_text("utf-8")
