"""An editor saves a file as it was some time ago, or git does something that looks the same."""

import re
import shutil

import pytest

from tests.harness import Project, git
from tests.hooks.agents import Agent
from tests.ops.share.team import Team, settle

pytestmark = pytest.mark.thorough

NOTES = ".context/memory/notes.md"
SECRET = "plum-walrus-quay"


def open_in_editor(project, path=NOTES):
    """Returns the function that saves the buffer, after any replacement."""
    text = project.files()[path].decode()
    return lambda old="", new="": project.write(path, text.replace(old, new))


def save_in_git(project):
    project.git("add", "-A")
    project.git("commit", "-qm", "Work")


@pytest.fixture
def tracked(git_project):
    git_project.ok("track", "--enable")
    git_project.remember("The port is 8080")
    save_in_git(git_project)
    return git_project


@pytest.mark.parametrize("first_is_committed", [False, True])
@pytest.mark.parametrize("committer", ["commit", "hook"])
def test_an_entry_that_no_commit_had_is_archived_and_named(project, first_is_committed, committer):
    project.remember("A")
    if first_is_committed:
        project.ok("commit")
    save = open_in_editor(project)
    lost = project.remember("B")
    save()
    if committer == "hook":
        Agent(project).stop()
    assert f"`amem restore {lost}`" in project.run("commit" if committer == "commit" else "status").err
    assert project.texts() == ["A"]
    project.ok("restore", lost)
    assert project.texts() == ["A", "B"]
    project.assert_history_is_clean()


def test_an_old_copy_takes_back_nothing_and_keeps_what_was_typed(tmp_path):
    team = Team(tmp_path)
    ana, ben = team.founder(), team.clone("ben")
    updated, forgotten, _ = (ana.remember(text) for text in ("Port 8080", "Obsolete", "Paint it green"))
    settle(ana, ben)
    save = open_in_editor(ana)
    ben.ok("update", updated, "Port 9090")
    ben.ok("forget", forgotten)
    ben.remember("From Ben")
    ben.write(NOTES, ben.files()[NOTES] + b"\nBen's paragraph.\n")
    settle(ben, ana)
    ana.remember("From Ana")
    save("green", "red")
    assert "old copy" in ana.run("commit").err
    settle(ana, ben)
    for project in (ana, ben):
        assert project.texts() == ["From Ana", "From Ben", "Paint it red", "Port 9090"]
        assert project.json("show", updated)["notes"] == []
        assert b"Ben's paragraph." in project.files()[NOTES] and b"Obsolete" not in project.files()[NOTES]


@pytest.mark.parametrize("is_updated", [False, True])
def test_a_copied_project_is_protected_from_the_start(project, tmp_path, is_updated):
    entry = project.remember("Port 8080")
    old = project.files()[NOTES]
    if is_updated:
        project.ok("update", entry, "Port 9090")
    later = project.remember("Later")
    copy = Project(shutil.copytree(project.folder, tmp_path / "copy"))
    copy.write(NOTES, old)
    assert later in copy.run("commit").err
    assert copy.texts("--all") == ["Later", "Port 9090" if is_updated else "Port 8080"]


def test_a_second_edit_in_a_buffer_that_was_not_reloaded_wins(project):
    entry = project.remember("Paint it green")
    project.ok("commit")
    save = open_in_editor(project)
    for colour in ("red", "blue"):
        save("green", colour)
        project.ok("commit")
    shown = project.json("show", entry)
    assert (shown["text"], "Paint it red" in shown["notes"][0]["text"]) == ("Paint it blue", True)


def test_write_with_old_content_takes_back_nothing(project):
    entry = project.remember("Port 8080")
    old = project.ok("read", "memory/notes.md")
    project.ok("update", entry, "Port 9090")
    project.remember("Later")
    project.ok("write", "memory/notes.md", "-", stdin=old)
    assert project.texts() == ["Later", "Port 9090"]


@pytest.mark.parametrize("purger", ["self", "teammate"])
@pytest.mark.parametrize("path", [NOTES, ".context/main.md"])
def test_a_purged_secret_does_not_come_back(tmp_path, purger, path):
    team = Team(tmp_path)
    ana = team.founder()
    ana.remember("Stays")
    ana.remember(f"The gate opens to {SECRET}")
    ana.write(".context/main.md", f"# Plan\n\nSay {SECRET} at the gate.\n")
    ana.ok("push")
    editor = ana if purger == "self" else team.clone("ben")
    save = open_in_editor(editor, path)
    ana.ok("purge", "--text", SECRET, "--yes")
    ana.ok("push", "--after-purge")
    if editor is not ana:
        editor.ok("pull")
        editor.ok("purge", "--yes")
    save()
    editor.remember("Something to send")
    assert "erased again" in editor.run("push").err
    assert SECRET not in git(team.remote, "log", "-p", "--all") + git(editor.store, "log", "-p", "--all")
    assert not [file for file in editor.store.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]
    assert editor.texts() == ["Something to send", "Stays"]


@pytest.mark.parametrize("command", ["checkout -q HEAD~", "revert --no-edit HEAD", "stash"])
def test_what_git_does_to_a_tracked_store_stays(tracked, command):
    tracked.ok("update", tracked.entries()[0]["id"], "The port is 9090")
    tracked.remember("Later")
    if command != "stash":
        save_in_git(tracked)
    tracked.git(*command.split())
    files = tracked.files()
    assert tracked.run("commit").err == ""
    assert (tracked.files(), tracked.texts()) == (files, ["The port is 8080"])
    assert tracked.json("doctor")["findings"] == []


def test_an_overwritten_entry_of_a_tracked_store_can_be_restored(tracked):
    save = open_in_editor(tracked)
    lost = tracked.remember("B")
    save()
    assert lost in tracked.run("commit").err
    assert (tracked.texts(), tracked.json("doctor")["findings"][0]["fix"]) == (
        ["The port is 8080"],
        f"amem restore {lost}",
    )
    tracked.ok("restore", lost)
    assert tracked.texts() == ["B", "The port is 8080"]


@pytest.mark.parametrize(
    "command", ["compact --hard", "pin memory/notes.md", "write memory/api.md REST", "lesson a->b"]
)
def test_doctor_brings_back_what_git_clean_took(tracked, command):
    assert "git add .context" in tracked.run(*command.split()).err
    if command.startswith("write"):
        tracked.ok("commit")
    files = tracked.files()
    tracked.git("commit", "-qam", "x", "--allow-empty")
    tracked.git("clean", "-fd")
    code, out, _ = tracked.run("doctor")
    assert (code, "amem doctor --fix" in out) == (1, True)
    tracked.ok("doctor", "--fix")
    assert tracked.files() == files


@pytest.mark.parametrize("how", ["merge", "rebase", "resolve"])
def test_a_hand_edit_survives_a_merge_of_two_compactions(tracked, how):
    tracked.git("checkout", "-qb", "side")
    tracked.ok("compact", "--hard")
    (archive,) = (path for path in tracked.files() if "archive/" in path)
    open_in_editor(tracked, archive)("8080", "80")
    save_in_git(tracked)
    tracked.git("checkout", "-q", "main")
    tracked.ok("compact", "--hard")
    save_in_git(tracked)
    if how == "resolve":
        tracked.git("config", "--remove-section", "merge.amem")
        tracked.git("merge", "side", check=False)
        tracked.ok("resolve")
    else:
        tracked.git(how, "side")
    assert tracked.texts("--all") == ["The port is 80"]


def test_a_shorter_text_that_loses_a_tie_is_kept_as_a_note(project):
    for name, port in (("a", "80"), ("b", "8080")):
        project.write(f".context/memory/{name}.md", f"- [2026-03-06 09:45] Port {port} <!-- id:same1234 -->\n")
    assert [note["text"] for note in project.json("show", "same1234")["notes"]] == [
        "Other version of the text: Port 80"
    ]


def test_an_unknown_stamp_costs_no_other(project):
    line = "- [2026-03-06 09:45] {} <!-- id:same1234{} -->\n"
    project.write(NOTES, line.format("New", " at:mmfk0000=text+colour,junk,mmfk0001=scope"))
    project.write(".context/memory/copy.md", line.format("The old and longer text", ""))
    assert project.texts() == ["New"]
    project.ok("update", "same1234", "-i", "high")
    words = re.findall(r"at:\S+", project.files()[NOTES].decode() + project.files()[".context/memory/copy.md"].decode())
    # The first release reads only a word whose fields it all knows.
    assert words[0].startswith("at:mmfk0000=text,") and words[1:] == ["at:mmfk0000=colour,mmfk0001=scope", "at:junk"]


def test_what_a_clock_that_was_ahead_saved_does_not_stay_on_top(project):
    project.write(
        ".context/memory/sessions/2099-01-01.md", "- [2099-01-01 09:00] From the future <!-- id:future01 -->\n"
    )
    project.write(NOTES, "".join(f"- [2099-01-01 09:{minute}] Future {minute}\n" for minute in range(10, 30)))
    assert project.json("snapshot")["last_session"]["text"] == "From the future"
    project.ok("session", "end", "Stopped at the buoys")
    project.remember("Saved today")
    snapshot = project.json("snapshot")
    assert (snapshot["last_session"]["text"], snapshot["recent"]["entries"][0]["text"]) == (
        "Stopped at the buoys",
        "Saved today",
    )


@pytest.mark.parametrize("command", ["evolve ID Noted", "forget ID", "remember Another fact", "session end Done"])
def test_a_zeroed_page_of_the_index_makes_no_change_run_twice(project, command):
    index = project.store / ".local/index.sqlite"
    project.remember("First")
    for page in range(index.stat().st_size // 4096):
        entry = project.remember(f"Fact {page}")
        before = len(project.entries("--all"))
        with index.open("r+b") as file:
            file.seek(4096 * page)
            file.write(bytes(4096))
        words = command.replace("ID", entry).replace("fact", f"fact {page}").split()
        said = project.ok(*words)
        index.unlink()
        assert "Nothing" not in said and "already" not in said
        assert len(project.json("show", entry)["notes"]) == command.count("evolve")
        assert len(project.entries("--all")) == before + (0 if "ID" in command else 1)
