"""`purge` leaves the text in no file, index or git object, and takes nothing else."""

import json

import pytest

from tests.harness import git, needs_shared
from tests.ops.revise.life_cycle import OLD_NOTES, found, id_of, newest_commit, states, traces, unpack_npm_store

# Shaped like a word, so that redaction lets it in.
SECRET = "zebrafjord" + "quux"


def test_an_entry_goes_with_all_its_versions(project):
    kept = project.remember("Keep the harbour map")
    name = project.remember(f"The door opens to {SECRET}\nsecond line")
    project.ok("commit", "Save")
    project.ok("evolve", name, f"Said {SECRET} again")
    project.ok("update", name, "Ask at the desk")
    project.ok("compact", "--hard")
    project.ok("forget", name)
    git(project.store, "tag", "-a", "v1", "-m", "Release")
    git(project.store, "gc", "-q")
    assert traces(project, SECRET)
    out = project.ok("purge", name, "--yes")
    assert traces(project, SECRET) == traces(project, "Ask at the desk") == []
    assert "remotes" in out
    assert "clones" in out
    assert name in (project.store / "purged.txt").read_text()
    assert states(project) == {kept: "archived"}
    assert "Save" in project.ok("log")
    project.assert_history_is_clean()


def test_a_string_goes_from_everywhere(project):
    kept, mended = project.remember("Keep the harbour map"), project.remember(f"Was {SECRET}")
    project.ok("update", mended, "Mended")
    project.ok("lesson", f"Locked out -> say {SECRET}")
    project.remember("Tagged", "-t", SECRET)
    project.write(".context/memory/old.md", OLD_NOTES.replace("west", SECRET).replace("Prose", SECRET))
    project.write(f".context/memory/{SECRET}.bin", b"\xff" + SECRET.encode())
    project.write(".context/memory/.old.md.swp", SECRET)
    project.ok("commit", f"Add {SECRET}")
    project.ok("reflect", "save", f"## Summary\nWe use {SECRET}")
    project.remember(f"Not yet committed {SECRET}")
    assert found(project, SECRET)
    project.ok("purge", "--text", "-", "--yes", stdin=SECRET + "\n")
    assert traces(project, SECRET) == []
    assert project.texts("--all") == ["Fuel dock closes at six", "Keep the harbour map", "Mended"]
    assert states(project)[kept] == "live"
    assert "PURGED that stays." in project.ok("read", "memory/old.md")
    project.assert_history_is_clean()


def test_without_yes_it_only_lists(project):
    name = project.remember(f"Say {SECRET}")
    before = project.files(), newest_commit(project)
    for target in ([name], ["--text", SECRET]):
        result = project.run("purge", *target)
        assert name in result.out
        assert "--yes" in result.out + result.err
        assert SECRET not in result.out + result.err
    assert (project.files(), newest_commit(project)) == before


def test_undo_works_after_it_and_brings_nothing_back(project):
    kept, name = project.remember("Keep the harbour map"), project.remember(f"Say {SECRET}")
    project.ok("compact", "--hard")
    project.ok("purge", name, "--yes")
    assert "cannot be undone" in project.refused("undo", newest_commit(project))
    project.ok("undo")
    assert states(project) == {kept: "live"}
    assert traces(project, SECRET) == []


def test_an_export_from_before_does_not_bring_it_back(project):
    name = project.remember(f"Say {SECRET}")
    exported = project.entries()
    project.ok("purge", name, "--yes")
    project.load(exported)
    assert traces(project, SECRET) == []


def test_the_twin_of_an_old_entry_outlives_this_purge_and_the_next(project):
    project.write(".context/memory/old.md", f"- [2020-01-05 10:00] Twin\n{SECRET}\n- [2020-01-05 10:00] Twin\nkept\n")
    twin = id_of(project, "Twin\nkept")
    project.ok("purge", id_of(project, f"Twin\n{SECRET}"), "--yes")
    project.ok("purge", project.remember("Another"), "--yes")
    assert states(project) == {twin: "live"}
    assert traces(project, SECRET) == []


def test_a_secret_in_a_files_name_costs_none_of_its_entries(project):
    project.remember("Keep the harbour map", "--file", f"{SECRET}.md")
    project.write(".context/memory/PURGED.md", "Prose from an earlier purge\n")
    project.ok("purge", "--text", SECRET, "--yes")
    assert project.texts() == ["Keep the harbour map"]
    assert found(project, "earlier") == ["Prose from an earlier purge"]
    assert traces(project, SECRET) == []


def test_it_finds_text_that_json_or_markdown_escaped(project):
    secret = f'é"<!-- {SECRET}'
    project.remember(json.dumps({"door": secret}))
    project.remember(f"Say {secret}")
    project.ok("purge", "--text", secret, "--yes")
    assert project.entries("--all") == traces(project, SECRET) == []


def test_a_name_goes_from_authors_and_branches_and_their_entries_stay(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("AMEM_AUTHOR", SECRET)
        project.ok("branch", SECRET, "Try it")
        project.remember("Keep the harbour map")
        project.ok("commit")
    project.ok("purge", "--text", SECRET, "--yes")
    assert traces(project, SECRET) == []
    assert project.texts() == ["Keep the harbour map"]


def test_the_copy_of_a_file_that_install_replaced_loses_only_the_text(project):
    copy = project.write(".context/.local/replaced/.cursor/rules.md", f"My rules\r\nSay {SECRET}\r\n")
    project.ok("purge", "--text", SECRET, "--yes")
    assert copy.read_bytes() == b"My rules\r\nSay PURGED\r\n"


def test_it_reaches_what_plain_git_kept(project):
    project.write(".context/main.md", f"Say {SECRET}\n")
    git(project.store, "stash", "-m", f"Has {SECRET}")
    project.write(".context/memory/staged.md", SECRET)
    git(project.store, "add", "memory/staged.md")
    (project.store / "memory/staged.md").unlink()
    git(project.store, "tag", "-a", "v1", "-m", f"Has {SECRET}")
    project.ok("purge", "--text", SECRET, "--yes")
    assert traces(project, SECRET) == []
    project.assert_history_is_clean()


def test_it_reaches_an_object_that_no_commit_names(project):
    project.write("loose.txt", SECRET)
    git(project.store, "hash-object", "-w", "../loose.txt")
    project.ok("purge", "--text", SECRET, "--yes")
    assert traces(project, SECRET) == []


def test_refusals(project):
    project.remember("Keep the harbour map")
    assert "Say what to purge" in project.refused("purge", "--yes")
    assert "not found" in project.refused("purge", "zzzzzz", "--yes")
    for text in ("", "abc", "retain_days", "memory", "notes.md", "forgotten", "Amem-Operation"):
        assert "whole secret" in project.refused("purge", "--text", text, "--yes")
    assert "Nothing to purge" in project.ok("purge", "--text", SECRET, "--yes")


@needs_shared
@pytest.mark.parametrize("by_id", [True, False])
def test_an_entry_of_the_npm_tool_goes_with_its_cut_copy(empty, by_id):
    project = unpack_npm_store(empty)
    name = id_of(project, "Resume streams")
    others = [(entry["id"], entry["text"]) for entry in project.entries("--all") if entry["id"] != name]
    project.ok("purge", *([name] if by_id else ["--text", "Last-Event-ID"]), "--yes")
    assert traces(project, "Last-Event-ID") == traces(project, "and replay at mo") == []
    assert [(entry["id"], entry["text"]) for entry in project.entries("--all")] == others
    project.assert_history_is_clean()
