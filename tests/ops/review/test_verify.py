import os
import subprocess

import pytest

from agent_mem.workspace.records import RefStatus
from tests.hooks.agents import Agent
from tests.workspace.test_code_refs import BOOK, CODE, EDITED, HEAD, TAIL


@pytest.fixture
def cited(project):
    """The id of an entry about one function."""
    project.write("desk.py", CODE)
    project.remember("The harbour closes at dusk")
    return project.remember("Bookings lock the berth first", "--ref", "desk.py:8-12")


def test_moved_then_edited_then_deleted(project, cited):
    project.write("desk.py", "# Harbour\n" + CODE)
    assert "1 entry checked" in project.ok("verify", "--check")
    for code, status in ((HEAD + EDITED + TAIL, "changed"), (HEAD + TAIL, "missing")):
        project.write("desk.py", code)
        listing = project.ok("verify")
        assert f"{status}: desk.py:8-12" in listing
        assert f"amem verify --accept {cited}" in listing
        assert project.run("verify", "--check").code == 1
        assert [entry["id"] for entry in project.json("verify")["results"]] == [cited]
        assert project.memory.verify().results[0].refs[0].status == status
    assert "timeout" not in (project.store / project.json("show", cited)["path"]).read_text()


def test_accept_ties_it_to_the_code_as_it_is_now(project, cited):
    os.remove(project.folder / "desk.py")
    project.write("office.py", "# Harbour\n" + HEAD + EDITED + TAIL)
    assert "changed: office.py:9-13 (was desk.py)" in project.ok("verify")
    assert project.ok("verify", "--accept", cited[:5], "--check") == f"ACCEPTED: {cited} cites office.py:9-13\n"
    project.assert_history_is_clean()
    assert project.memory.verify(accept=cited).commit is None
    project.write("office.py", CODE)
    assert project.json("verify")["total"] == 1


def test_accept_drops_code_that_is_gone(project, cited):
    named = project.remember("Prices are worked out in desk.py")
    os.remove(project.folder / "desk.py")
    assert "1 entry left" in project.ok("verify", "--accept", named)
    assert "gone: desk.py:8-12" in project.ok("verify", "--accept", cited)
    assert "No entry cites code" in project.ok("verify", "--check")
    assert len(project.entries()) == 3


def test_one_unknown_id_accepts_nothing(project, cited):
    project.write("desk.py", HEAD + EDITED + TAIL)
    assert "not found" in project.refused("verify", "--accept", cited, "--accept", "zzzzzz")


def test_an_archived_entry_is_checked_and_counted_and_several_are_accepted_at_once(project, cited):
    project.load([{"id": "older", "text": "Old news", "refs": ["gone.py"], "state": "archived"}])
    project.write("desk.py", HEAD + EDITED + TAIL)
    assert project.json("status")["code_changed"] == project.json("verify")["total"] == 2
    assert "changed or gone for 2 entries" in project.ok("status")
    assert project.run("verify", cited).code == 2
    assert project.ok("verify", "--accept", cited, "older", "--check").count("ACCEPTED") == 2


def test_lines_that_moved_to_another_file_are_fresh(project, cited):
    project.write("desk.py", HEAD + TAIL)
    project.write("booking.py", "import berths\n" + BOOK)
    assert project.memory.show(cited).refs == [RefStatus("desk.py", "fresh", "2-6", "booking.py")]
    assert cited in Agent(project).edit("booking.py")
    assert project.ok("verify", "--accept", cited) == f"ACCEPTED: {cited} cites booking.py:2-6\n"


def commit_code(project):
    subprocess.run(["git", "add", "desk.py"], cwd=project.folder, check=True)
    identity = ("-c", "user.name=Robin", "-c", "user.email=robin@example.com")
    subprocess.run(["git", *identity, "commit", "-qm", "Change the desk"], cwd=project.folder, check=True)


def test_since_lists_what_a_branch_changed_and_diff_shows_it(project, cited):
    earlier = project.remember("A released berth has no boat", "--ref", "desk.py:15-17")
    assert "no commit" in project.refused("verify", "--since", "main")
    subprocess.run(["git", "init", "-q"], cwd=project.folder, check=True)
    for code in (CODE, CODE.replace("None", "NOBODY"), HEAD + EDITED + TAIL.replace("None", "NOBODY")):
        project.write("desk.py", code)
        commit_code(project)
    assert [entry["id"] for entry in project.json("verify", "--since", "HEAD~1")["results"]] == [cited]
    assert "no change since HEAD" in project.ok("verify", "--since", "HEAD", "--check")
    assert "    -    berth.lock(timeout=5)\n    +    berth.lock(timeout=9)\n" in project.ok("verify", "--diff")
    diffs = {diff["id"]: diff["diff"] for diff in project.json("verify", "--diff")["diffs"]}
    assert "-    berth.boat = None\n+    berth.boat = NOBODY" in diffs[earlier]
    assert "no commit" in project.refused("verify", "--since=--all")


def test_only_entries_of_the_branch_in_force(project, cited):
    project.write(".context/branches/trial/purpose.md", "# Trial\n")
    project.write("desk.py", HEAD + EDITED + TAIL)
    project.ok("--branch", "trial", "verify", "--accept", cited)
    assert project.json("--branch", "trial", "verify")["total"] == 0
    assert project.json("verify")["total"] == 1


def test_an_entry_is_found_by_the_new_name_of_its_file(project, cited):
    os.renames(project.folder / "desk.py", project.folder / "front/counter.py")
    for path in ("front/counter.py", "front"):
        assert [entry["id"] for entry in project.json("recall", "--path", path)["results"]] == [cited]
    project.write("fro/other.py", "")
    assert project.json("recall", "--path", "fro")["total"] == 0
    assert cited in Agent(project).edit("front/counter.py")
