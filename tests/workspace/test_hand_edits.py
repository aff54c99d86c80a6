"""The next commit turns an edit by hand into a change that merges."""

import pytest

from tests.harness import git

NOTES = ".context/memory/notes.md"
FIRST = "- [2026-03-06 09:45] Paint the buoy a bright green <!-- id:first001 -->\n"
SECOND = "- [2026-03-06 09:46] Dredge the channel <!-- id:second01 -->\n"


@pytest.fixture
def saved(project):
    project.write(NOTES, FIRST + SECOND)
    project.ok("commit")
    return project


def states(project):
    return {entry["text"]: entry["state"] for entry in project.entries("--all")}


def test_a_changed_entry_is_stamped_and_beats_its_old_copy(saved):
    saved.write(NOTES, FIRST.replace("a bright green", "red") + SECOND)
    saved.ok("commit")
    saved.assert_history_is_clean()
    saved.write(".context/memory/copy.md", FIRST)
    entry = saved.json("show", "first001")
    assert (entry["text"], entry["notes"]) == ("Paint the buoy red", [])
    assert entry["updated"] > entry["created"]
    assert (saved.folder / NOTES).read_bytes().endswith(SECOND.encode())


def test_a_dropped_entry_is_archived_and_stays_forgotten(saved):
    saved.write(NOTES, SECOND)
    saved.ok("commit")
    saved.assert_history_is_clean()
    assert saved.json("show", "first001")["path"].startswith("archive/forgotten-")
    saved.write(NOTES, FIRST + SECOND)
    assert states(saved) == {"Paint the buoy a bright green": "forgotten", "Dredge the channel": "live"}


def test_the_entries_of_a_deleted_file_are_archived(saved):
    (saved.folder / NOTES).unlink()
    saved.ok("commit")
    assert states(saved) == {"Paint the buoy a bright green": "forgotten", "Dredge the channel": "forgotten"}


def test_an_entry_moved_to_another_file_stays_live(saved):
    saved.write(NOTES, SECOND)
    saved.write(".context/memory/buoys.md", FIRST)
    saved.ok("commit")
    entry = saved.json("show", "first001")
    assert (entry["state"], entry["path"]) == ("live", "memory/buoys.md")


def test_saving_with_other_line_ends_stamps_nothing(saved):
    content = ("\ufeff" + SECOND + FIRST).replace("\n", "\r\n").rstrip().encode()
    saved.write(NOTES, content)
    saved.ok("commit")
    assert (saved.folder / NOTES).read_bytes() == content
    assert set(states(saved).values()) == {"live"}


def test_rewording_an_entry_without_an_id_loses_neither_text(project):
    project.write(NOTES, "- [2026-03-06 09:45] Old words\n")
    project.ok("commit")
    project.write(NOTES, "- [2026-03-06 09:45] New words\n")
    project.ok("commit")
    assert states(project) == {"Old words": "forgotten", "New words": "live"}


def test_nothing_is_archived_in_a_tracked_store(empty):
    empty.write(NOTES, FIRST + SECOND)
    git(empty.folder, "init", "-q")
    empty.git("add", ".")
    empty.ok("commit")
    empty.write(NOTES, SECOND)
    empty.ok("commit")
    assert states(empty) == {"Dredge the channel": "live"}


@pytest.mark.parametrize("place", ["after", "before", "another file"])
def test_an_entry_typed_over_a_copy_of_another_gets_its_own_id(saved, place):
    copy = FIRST.replace("Paint the buoy a bright green", "Production needs VPN")
    if place == "another file":
        saved.write(".context/memory/access.md", copy)
    else:
        saved.write(NOTES, FIRST + SECOND + copy if place == "after" else copy + FIRST + SECOND)
    saved.ok("commit")
    assert saved.texts() == ["Dredge the channel", "Paint the buoy a bright green", "Production needs VPN"]
    assert saved.json("show", "first001")["text"] == "Paint the buoy a bright green"
    assert len(saved.entries("--all")) == 3
    saved.assert_history_is_clean()
