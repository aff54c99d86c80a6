"""An entry keeps its identity and fields through mdformat and prettier."""

import re

import pytest

from tests.formatters import MODES, prettier, reformat

pytestmark = pytest.mark.thorough

LONG = "Use the pool for every query, because opening a connection takes far too long on the staging cluster"
CHARTER = '---\ndescription: "Rules: ours"\nlimit: 500\nread_only: true\n---\n\n# Charter\n\nBe kind.\n'
OLD_STYLE = f"- [2025-01-02 03:04] Without an id: {LONG}\n"


@pytest.fixture
def varied(git_project):
    project = git_project
    project.remember(LONG, "-t", "db,pool", "-i", "high")
    project.remember("First line\nsecond line\n\nMore\n* item\n```text\nx  =  1\n```\nlast", "--title", LONG)
    project.remember("Has <!-- id:fake1234 --> inside, C:\\dir\\x, [1] and 2 * 3")
    project.remember("部署前重跑脚本" * 8)
    noted = project.remember("A short one")
    lesson = project.json("lesson", "--problem", LONG, "--resolution", "Close it\nin teardown\n\nThen\n- retry")["id"]
    tagged = project.json("lesson", "Tests hang -> close the pool", "-t", "ci,test suite")["id"]
    for entry in (noted, lesson, tagged):
        project.ok("evolve", entry, f"{LONG}\nand a second line")
        project.ok("evolve", entry, "Still true")
    with (project.store / "memory/notes.md").open("a") as notes:
        notes.write("- [2026-01-01 STALE] ^^^ flagged by reflection — may be outdated\n")
    project.ok("write", "memory/charter.md", CHARTER)
    project.ok("commit")
    project.ok("lesson", f"Saved and not committed -> {LONG}\nsecond line")
    return project


def fields(project, normalise=lambda value: value):
    entries = ({**entry, "line": 0} for entry in project.entries("--all"))
    return {entry["id"]: normalise(entry) for entry in entries}


def words(entry):
    return re.findall(r"\w+", re.sub(r"\\+n?", " ", repr(entry)))


@pytest.mark.parametrize(("program", "wrap"), MODES)
def test_the_next_commit_has_every_entry_exactly_as_it_was(varied, program, wrap):
    before, before_in_words = fields(varied), fields(varied, words)
    reformat(varied, program, wrap)
    assert fields(varied, words) == before_in_words
    assert "read-only" in varied.refused("remember", "More", "--file", "charter")
    assert varied.run("commit").err == ""
    assert fields(varied) == before
    assert varied.files()[".context/memory/charter.md"].decode() == CHARTER
    varied.assert_history_is_clean()


def test_a_tracked_store_stays_as_one_formatter_after_another_leaves_it(varied):
    varied.ok("track", "--enable")
    before = fields(varied, words)
    for mode in (("mdformat", 60), ("prettier", "always"), ("mdformat", "keep"), ("prettier", "never")):
        reformat(varied, *mode)
        files = varied.files()
        assert varied.run("commit").err == ""
        assert (fields(varied, words), varied.files()) == (before, files)
    assert "Rules: ours" in varied.ok("snapshot")


@pytest.mark.parametrize("bom_comes_first", [False, True])
def test_front_matter_survives_mdformat_and_a_bom(project, bom_comes_first):
    file = project.write(".context/memory/charter.md", "\ufeff" + CHARTER if bom_comes_first else CHARTER)
    project.ok("commit")
    reformat(project, "mdformat", "keep")
    if not bom_comes_first:
        file.write_bytes("\ufeff".encode() + file.read_bytes())
    project.ok("commit")
    assert file.read_text(encoding="utf-8-sig") == CHARTER


def test_an_entry_without_an_id_keeps_the_one_derived_for_it(project):
    project.write(".context/memory/notes.md", f"---\ndescription: Notes\n---\n\n{OLD_STYLE}")
    project.ok("commit")
    before = fields(project)
    reformat(project, "mdformat", 40)
    project.ok("commit")
    assert fields(project) == before


def test_a_hand_edit_and_prose_survive_beside_the_formatting(project):
    entry = project.json("lesson", f"{LONG} -> Use port 80\nand retry")["id"]
    project.ok("lesson", "Tests hang -> close the pool")
    lessons = project.store / "memory/lessons.md"
    lessons.write_text(lessons.read_text() + "\nA paragraph of my own.\n")
    project.ok("commit")
    lessons.write_text(lessons.read_text().replace("**Problem:** Use the pool", "**Problem:** Skip the pool"))
    reformat(project, "mdformat", 50)
    project.ok("commit")
    shown = project.json("show", entry)
    assert (shown["problem"], shown["resolution"]) == (LONG.replace("Use", "Skip"), "Use port 80\nand retry")
    assert project.json("search", "paragraph")["results"][0]["kind"] == "prose"


def test_one_change_of_spacing_or_escapes_is_an_edit_by_hand(project):
    entry = project.remember("The pattern is a.b")
    project.ok("commit")
    notes = project.store / "memory/notes.md"
    notes.write_text(notes.read_text().replace("a.b", "a\\.b"))
    project.ok("commit")
    assert project.json("show", entry)["text"] == "The pattern is a\\.b"


@pytest.mark.parametrize("is_tracked", [False, True])
def test_prettier_is_kept_away_and_an_edit_of_many_words_can_be_undone(git_project, is_tracked):
    if is_tracked:
        git_project.ok("track", "--enable")
    for name in ("init", "main", "all"):
        git_project.remember(f"Keep __{name}__.py empty")
    before = git_project.texts()
    prettier(git_project, ".context")
    assert git_project.texts() == before
    reformat(git_project, "prettier", "preserve")
    assert "Keep **init**.py empty" in git_project.texts()
    undo = re.search(r"3 entries were edited.*`amem (undo \w+)`", git_project.run("commit").err)[1]
    git_project.ok(*undo.split())
    assert git_project.texts() == before


def test_an_entry_that_the_first_release_archived_after_a_formatter_is_still_live(project):
    comment = "<!-- id:wrapped1 importance:high"
    project.write(".context/memory/notes.md", f"- [2026-03-06 09:45] Paint the\n  buoy\n  {comment} -->\n")
    tombstone = (
        f"- [2026-03-06 09:45] Paint the buoy {comment} forgotten:2026-03-07T00:00:00Z at:mmfk0000=forgotten -->\n"
    )
    project.write(".context/archive/forgotten-2026-03-07/memory/notes.md", tombstone)
    project.git("-C", ".context", "add", ".")
    project.git("-C", ".context", "commit", "-qm", "By the first release")
    assert [(entry["text"], entry["importance"]) for entry in project.entries()] == [("Paint the buoy", "high")]
    project.remember("Another")
    project.ok("forget", "wrapped1")
    assert project.texts() == ["Another"]
