"""`show --history` across branches, merges and edits by hand."""

from tests.people import Person


def history(project, name, branch="main"):
    events = project.json("show", name, "--history", "--branch", branch)["history"][1:]
    return [(event["operation"], event.get("branch"), sorted(event["changes"])) for event in events]


def test_a_branch_sees_mains_changes_and_its_own_but_no_others(project):
    name = project.remember("The crane lifts ten tonnes")
    for branch in ("one", "two"):
        project.ok("branch", branch)
    project.ok("update", name, "The crane lifts twelve tonnes", "--branch", "one")
    project.ok("forget", name, "--branch", "two")
    project.ok("update", name, "-i", "high", "--branch", "main")
    project.ok("evolve", name, "Tested", "--branch", "one")
    on_main = ("update", None, ["importance"])
    assert history(project, name) == [on_main]
    assert history(project, name, "one") == [("update", "one", ["text"]), on_main, ("evolve", "one", ["notes"])]
    assert history(project, name, "two") == [("forget", "two", ["state"]), on_main]


def test_a_merged_change_keeps_its_author(project):
    name = project.remember("The crane lifts ten tonnes")
    project.ok("branch", "heavy")
    Person(project.folder, "Ana").ok("update", name, "The crane lifts twelve tonnes")
    project.ok("merge", "heavy")
    assert history(project, name) == [("update", "heavy", ["text"])]
    assert "update on heavy by Ana" in project.ok("show", name, "--history")


def test_an_edit_by_hand_is_listed_once_before_and_after_its_commit(project):
    name = project.remember("The crane lifts ten tonnes")
    project.ok("commit", "Save")
    path = project.store / project.json("show", name)["path"]
    path.write_text(path.read_text().replace("ten tonnes", "two tonnes"))
    before = history(project, name)
    project.ok("commit", "Save again")
    assert before == history(project, name) == [("edit by hand", None, ["text"])]
