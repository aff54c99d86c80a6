"""Conflict markers, written by hand and left by real git."""

import pytest

from tests.harness import git

NOTES = ".context/memory/notes.md"


def conflict(ours, theirs, base=None):
    ancestor = "" if base is None else f"||||||| base\n{base}"
    return f"<<<<<<< HEAD\n{ours}{ancestor}=======\n{theirs}>>>>>>> theirs\n"


def line(text):
    return f"- [2026-01-02 03:04] {text}\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("base", [None, ""])
def test_entries_from_both_sides_of_every_block_stay_once(project, newline, base):
    blocks = conflict(line("A") + line("Both"), line("Both") + line("B"), base), conflict(line("C"), line("D"), base)
    project.write(NOTES, ("# Notes\n\n" + line("Middle").join(blocks)).rstrip().replace("\n", newline))
    before = project.files()
    assert "RESOLVE (dry run)\nmemory/notes.md — append-only (2 conflicts)" in project.ok("resolve", "--dry-run")
    assert project.files() == before
    assert "Resolved 1 file(s)" in project.ok("resolve")
    assert project.texts("--all") == ["A", "B", "Both", "C", "D", "Middle"]
    written = project.files()[NOTES].decode()
    assert written.count(newline) == written.count("\n") == 8
    assert "No merge conflicts" in project.ok("resolve")
    project.assert_history_is_clean()


def test_markers_that_are_only_text_are_untouched(project):
    example = conflict("a\n", "b\n")
    project.remember(f"Markers look like this:\n{example}")
    project.write(".context/system/git.md", f"# Git\n\n```\n{example}```\n")
    project.write(".context/memory/decisions.md", f"```\n{example}```\n\n" + conflict(line("A"), line("B"), ""))
    before = project.files()
    assert [file["path"] for file in project.json("resolve")["files"]] == ["memory/decisions.md"]
    assert project.files() == before | {
        ".context/memory/decisions.md": f"```\n{example}```\n\n{line('A')}{line('B')}".encode()
    }


@pytest.mark.parametrize("base", [None, "Old way\n"])
def test_two_versions_of_prose_both_stay(project, base):
    project.write(".context/system/way.md", "# Way\n" + conflict("Our way\n", "Their way\n", base))
    said = project.ok("resolve")
    assert "keep-both" in said
    assert "system/way.md:2" in said
    assert project.files()[".context/system/way.md"] == b"# Way\nOur way\n\n--- merged ---\n\nTheir way\n"


@pytest.mark.parametrize("how", ["command", "api"])
def test_config_with_markers_names_the_cure_and_keeps_ours(project, how):
    project.write(".context/config.yaml", conflict("auto_commit: true\n", "auto_commit: false\nbranch: theirs\n"))
    assert "amem resolve" in project.refused("status")
    assert "prefer-ours" in (project.ok("resolve") if how == "command" else str(project.memory.resolve()))
    assert project.files()[".context/config.yaml"] == b"auto_commit: true\n"


def test_markers_inside_markers(project):
    project.write(NOTES, conflict(conflict(line("A"), line("B")), line("C")))
    project.ok("resolve")
    assert project.texts("--all") == ["A", "B", "C"]
    assert b"<<<" not in project.files()[NOTES]


def test_an_entry_cut_by_a_marker_is_not_taken_for_a_hand_edit(project):
    kept, dropped = project.remember("First line\nsecond line"), project.remember("--decision", "Dropped by hand")
    project.ok("commit")
    head, tail = project.files()[NOTES].decode().split("  second")
    project.write(NOTES, head + conflict("  second" + tail, "  second" + tail + line("Theirs")))
    project.write(".context/memory/decisions.md", "# Decisions\n")
    project.ok("resolve")
    entry = project.memory.show(kept)
    assert (entry.text, entry.updated) == ("First line\nsecond line", entry.created)
    assert project.memory.show(dropped).state == "forgotten"


def test_a_commit_before_resolve_stamps_no_entry_that_a_marker_cuts(project):
    kept = project.remember("First line\nsecond line")
    project.ok("commit")
    head, tail = project.files()[NOTES].decode().split("  second")
    project.write(NOTES, head + conflict("  second" + tail, "  second" + tail + line("Theirs")))
    project.ok("commit")
    project.ok("resolve")
    assert project.memory.show(kept).updated == project.memory.show(kept).created


def diverge(project, on_main, on_side):
    project.ok("commit")
    for checkout, work in ((("-b", "side"), on_side), (("main",), on_main)):
        git(project.store, "checkout", "-q", *checkout)
        work()
        project.ok("commit")


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_conflict_in_part_of_an_entry_keeps_the_newer_text(project, style):
    edited = project.remember("One\ntwo\nthree\nfour")
    diverge(project, lambda: project.remember("Added"), lambda: project.memory.update(edited, "One\ntwo\nthree\n4"))
    assert "CONFLICT" in git(project.store, "-c", f"merge.conflictStyle={style}", "merge", "side", check=False)
    assert project.json("resolve")["finished"] == "merge"
    assert project.texts("--all") == ["Added", "One\ntwo\nthree\n4"]
    assert project.memory.show(edited).notes == []
    assert git(project.store, "branch", "--no-merged") == ""
    project.assert_history_is_clean()


def test_what_one_side_archived_is_not_revived(project):
    project.remember("Old")
    diverge(project, lambda: project.ok("compact", "--hard"), lambda: project.remember("New"))
    git(project.store, "merge", "side", check=False)
    project.ok("resolve")
    assert (project.texts(), project.texts("--all")) == (["New"], ["New", "Old"])
    assert b"Old" not in project.files()[NOTES]


@pytest.mark.parametrize(("npm_resolved", "backend"), [(True, "--merge"), (False, "--apply")])
def test_a_rebase_that_the_npm_tool_left_is_finished(project, npm_resolved, backend):
    def ours():
        project.write(NOTES, line("Old") + line("Ours"))
        project.ok("commit")
        project.write(".context/memory/patterns.md", line("Not replayed yet"))

    project.write(NOTES, line("Old"))
    diverge(project, ours, lambda: project.write(NOTES, line("Old") + line("Theirs")))
    git(project.store, "rebase", backend, "side", check=False)
    if npm_resolved:
        project.write(NOTES, line("Old") + line("Theirs") + line("Ours") + line("While detached"))
        git(project.store, "commit", "-qam", "resolve: auto-resolved 1 conflict(s)")
    assert "Finished the rebase" in project.ok("resolve")
    assert project.texts("--all") == ["Not replayed yet", "Old", "Ours", "Theirs", *["While detached"] * npm_resolved]
    assert git(project.store, "branch", "--show-current") == "main"
    assert "rebas" not in git(project.store, "status")
    project.assert_history_is_clean()
