"""`remember --supersedes`, and the hint that leads to it."""

from tests.ops.revise.life_cycle import OLD_NOTES, found, id_of, states


def test_a_contradiction_is_named_and_then_retired(project):
    first = project.remember("use port 8080")
    assert f"--supersedes {first}" in project.ok("remember", "use port 9090")
    second = project.remember("use port 9090", "--supersedes", first)
    assert states(project) == {first: "superseded", second: "live"}
    assert found(project, "port") == ["use port 9090"]
    assert found(project, "port", "--all") == ["use port 8080", "use port 9090"]
    assert "8080" not in project.ok("snapshot")
    assert f"superseded by {second}" in project.ok("show", first)


def test_unlike_and_retired_entries_are_not_named(project):
    project.ok("forget", project.remember("use port 8080"))
    project.remember("The harbour office closes at six")
    assert "Similar" not in project.ok("remember", "use port 9090")


def test_repeating_it_changes_nothing(project):
    first = project.remember("use port 8080")
    second = project.remember("use port 9090", "--supersedes", first)
    before = project.files()
    assert project.remember("use port 9090", "--supersedes", first) == second
    assert project.files() == before


def test_a_fact_can_come_back(project):
    first = project.remember("use port 8080")
    second = project.remember("use port 9090", "--supersedes", first)
    third = project.remember("use port 8080", "--supersedes", second)
    assert states(project) == {first: "superseded", second: "superseded", third: "live"}


def test_an_old_entry_is_retired_whole(project):
    project.write(".context/memory/old.md", OLD_NOTES)
    name = id_of(project, "Moor")
    project.remember("Stern first", "--supersedes", name)
    entry = project.json("show", name)
    assert (entry["state"], entry["text"]) == ("superseded", "Moor bow first\nunless the wind is west")


def test_a_refusal_saves_nothing(project):
    first = project.remember("use port 8080")
    assert "not found" in project.refused("remember", "use port 1", "--supersedes", "zzzzzz")
    assert "itself" in project.refused("remember", "use port 8080", "--supersedes", first)
    second = project.remember("use port 9090", "--supersedes", first)
    assert f"--supersedes {second}" in project.refused("remember", "use port 1", "--supersedes", first)


def test_restore_makes_it_current_again(project):
    first = project.remember("use port 8080")
    project.remember("use port 9090", "--supersedes", first)
    project.ok("restore", first)
    assert "use port 8080" in found(project, "port", "--as-of", "2999-01-01")
