import os

import pytest

from tests.hooks.agents import Agent
from tests.workspace.test_code_refs import CODE, EDITED, HEAD, TAIL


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


def test_only_live_entries_of_the_branch_in_force(project, cited):
    project.load([{"text": "Old news", "refs": ["gone.py"], "state": "archived"}])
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
