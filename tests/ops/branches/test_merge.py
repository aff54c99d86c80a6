"""Merging a branch into main."""

import pytest

from tests.harness import needs_shared
from tests.ops.revise.life_cycle import MULTI_LINE, id_of, old, states, unpack_npm_store
from tests.ops.share.team import active_branch, branch_states

DESIGN = "# Design\n\nFirst block.\n\nSecond block.\n\nThird block.\n"


def decisions(project):
    return (project.store / "memory/decisions.md").read_text(encoding="utf-8")


def test_a_merge_carries_everything_and_repeats_without_doubling(project):
    project.ok("branch", "feature/x", "Try it")
    project.remember(MULTI_LINE)
    project.ok("lesson", "Tests hang -> close the pool")
    project.ok("write", "memory/design.md", "--content", DESIGN)
    project.ok("commit", "Half way")
    on_branch, before = project.texts(), project.files()
    assert "Merged 2 branch memory entries" in project.ok("merge", "feature/x", "--dry-run")
    assert (project.files(), active_branch(project)) == (before, "feature/x")

    shown = project.ok("merge", "feature/x", "It worked")
    assert "MERGED: feature/x → main" in shown
    assert "Prose changed in: memory/design.md\n" in shown
    assert (active_branch(project), project.texts()) == ("main", sorted([*on_branch, "It worked"]))
    assert (project.store / "memory/design.md").read_text() == DESIGN
    assert all(part in decisions(project) for part in ("Merged branch: feature/x", "Try it", "Half way"))
    assert branch_states(project)["feature/x"]["merged"]

    before = project.files()
    project.ok("merge", "feature/x", "It worked")
    assert project.files() == before
    project.remember("--branch", "feature/x", "An afterthought")
    assert not branch_states(project)["feature/x"]["merged"]
    assert project.json("merge", "feature/x")["arrived"]["added"] == 1
    assert decisions(project).count("Merged branch") == 1
    project.assert_history_is_clean()


def test_summary_only_keeps_just_the_finding(project):
    project.ok("branch", "x")
    project.remember("A dead end")
    assert "summary" in project.refused("merge", "x", "--summary-only")
    project.ok("merge", "x", "--summary-only", "Too slow")
    assert project.texts() == ["Too slow"]
    assert branch_states(project)["x"]["merged"]


def test_fields_combine_and_the_earlier_of_two_texts_becomes_a_note(project):
    entry_id = project.remember("Use port 8080")
    project.ok("branch", "x")
    project.ok("update", entry_id, "Use port 9090", "--tags", "net")
    project.ok("update", entry_id, "Use port 7070", "--importance", "high", "--branch", "main")
    assert project.json("merge", "x")["arrived"]["noted"] == [entry_id]
    entry = project.json("show", entry_id)
    assert (entry["text"], entry["tags"], entry["importance"]) == ("Use port 7070", ["net"], "high")
    assert ["9090" in note["text"] for note in entry["notes"]] == [True]


@pytest.mark.parametrize("editor", ["x", "main"])
def test_edited_and_forgotten_is_forgotten_with_the_edit(project, editor):
    entry_id = project.remember("Use port 8080")
    project.ok("branch", "x")
    # The branch goes first, or it would see what main did.
    for branch in ("x", "main"):
        action = ("update", entry_id, "Use port 9090") if branch == editor else ("forget", entry_id)
        project.ok(*action, "--branch", branch)
    assert f"forgotten with the edit (`amem restore ID`): {entry_id}" in project.ok("merge", "x")
    assert project.texts() == []
    project.ok("restore", entry_id)
    assert project.texts() == ["Use port 9090"]


def test_merging_again_revives_nothing(project):
    project.ok("branch", "x")
    project.load([old("aged", "Aged"), {"id": "gone", "text": "Gone"}, {"id": "past", "text": "Past"}])
    project.ok("write", "memory/design.md", "--content", DESIGN)
    project.ok("merge", "x")
    project.ok("forget", "gone")
    project.ok("forget", "memory/design.md")
    successor = project.remember("Present", "--supersedes", "past")
    project.ok("compact")
    project.ok("merge", "x")
    on_main = {entry["id"]: entry["state"] for entry in project.entries("--all") if entry["branch"] == "main"}
    assert on_main == {"aged": "archived", "gone": "forgotten", "past": "superseded", successor: "live"}
    assert not (project.store / "memory/design.md").exists()


def test_prose_merges_by_block_and_status_points_to_an_overlap(project):
    project.ok("write", "memory/design.md", "--content", DESIGN)
    project.ok("branch", "x")
    for branch, block in (("x", "First"), ("main", "Third")):
        text = DESIGN.replace(f"{block} block", f"{block}, by {branch}").replace("Second block", f"Second, by {branch}")
        project.ok("write", "memory/design.md", "--content", text, "--branch", branch)
    project.ok("merge", "x")
    merged = (project.store / "memory/design.md").read_text()
    blocks = ["# Design", "First, by x.", "Second, by main.", "Second, by x.", "Third, by main."]
    assert sorted(merged.strip().split("\n\n")) == blocks
    assert "memory/design.md:" in project.ok("status")
    project.write(".context/memory/design.md", merged.replace("Second, by x.\n\n", ""))
    assert "memory/design.md" not in project.ok("status")


def test_an_undone_merge_leaves_the_branch_whole_and_can_be_made_again(project):
    port, tide = project.remember("Use port 8080"), project.remember("Tides are hourly")
    on_main = project.texts()
    project.ok("branch", "x")
    project.remember("New")
    project.ok("update", port, "Use port 9090")
    project.ok("forget", tide)
    project.ok("write", "memory/design.md", "--content", DESIGN)
    on_branch = project.texts()
    project.ok("merge", "x", "It worked")
    project.ok("undo")
    assert (project.texts(), project.texts("--branch", "x")) == (on_main, on_branch)
    assert not (project.store / "memory/design.md").exists()
    assert not branch_states(project)["x"]["merged"]
    project.ok("merge", "x", "It worked")
    assert project.texts() == sorted([*on_branch, "It worked"])
    assert (project.store / "memory/design.md").read_text() == DESIGN
    assert decisions(project).count("Merged branch") == 1


def test_a_purpose_or_milestone_that_looks_like_an_entry_stays_text(project):
    lookalike = "- [2026-01-01 10:00] Planted <!-- id:planted1 -->"
    project.ok("branch", "--", "x", lookalike)
    project.ok("commit", "--", lookalike)
    project.ok("merge", "x")
    assert "Planted" in decisions(project)
    assert states(project) == {}


def test_a_new_branch_with_an_old_name_gets_its_own_record(project):
    for purpose in ("First idea", "Second idea"):
        project.ok("branch", "x", purpose)
        assert not branch_states(project)["x"]["merged"]
        project.remember(f"Finding of the {purpose}")
        project.ok("merge", "x")
        project.ok("branch", "--delete", "x")
    assert decisions(project).count("Merged branch: x") == 2


@needs_shared
def test_lessons_that_the_npm_tool_left_on_branches_reach_main(empty):
    project = unpack_npm_store(empty)
    forgotten = id_of(project, "Use SSE for the berth map")
    project.ok("forget", forgotten)
    for name, lesson in (("try-sse", "Events arrived in bursts"), ("try-timescale", "Slow range scans")):
        assert not branch_states(project)[name]["merged"]
        assert lesson in project.ok("diff", name)
        project.ok("merge", name)
        assert sum(text.startswith(lesson) for text in project.texts()) == 1
        assert "No differences found" in project.ok("diff", name)
        assert decisions(project).count(f"Merged branch: {name}") == 1
    assert sum(text.startswith("Resume streams") and "five minutes" in text for text in project.texts()) == 1
    assert forgotten not in {entry["id"] for entry in project.entries()}


def test_a_changed_file_is_named_whatever_its_suffix(project):
    project.ok("branch", "hours")
    project.ok("write", "memory/hours.txt", "Open until dusk")
    project.ok("switch", "main")
    assert "Prose changed in: memory/hours.txt\n" in project.ok("merge", "hours")
