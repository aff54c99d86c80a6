"""A teammate on release 1.0 loses nothing over the fields that it does not know."""

from tests.compat.first_release import FirstRelease
from tests.harness import git


def test_scope_and_expiry_survive_the_teammates_edits_and_merges(project, tmp_path, tmp_path_factory):
    git(tmp_path, "init", "--bare", "remote.git")
    for folder in ("web", "admin", "api"):
        project.write(f"{folder}/index.ts", "")
    entry = project.remember("Run tests with vitest", "--scope", "web", "--expires", "2999-01-01")
    project.ok("update", entry, "--scope", "admin", "-t", "testing")
    project.ok("push", "--remote", tmp_path / "remote.git")
    older = FirstRelease(tmp_path / "older", tmp_path_factory)
    older.ok("pull", "--remote", tmp_path / "remote.git")
    assert "scope" not in older.json("show", entry)

    older.ok("update", entry, "Run the tests with vitest", "-i", "high")
    project.ok("update", entry, "--scope", "api", "-t", "tests", "--expires", "2998-01-01")
    project.ok("push")
    older.ok("pull")
    older.ok("push")
    project.ok("pull")

    shown = project.json("show", entry)
    assert (shown["text"], shown["importance"], shown["tags"]) == ("Run the tests with vitest", "high", ["tests"])
    assert (shown["scope"], shown["valid_until"][:4], shown["notes"]) == (["api"], "2998", [])
    assert (older.store / "memory/notes.md").read_bytes() == (project.store / "memory/notes.md").read_bytes()


def test_a_handoff_reaches_the_teammate_as_a_task_and_comes_back(project, tmp_path, tmp_path_factory):
    git(tmp_path, "init", "--bare", "remote.git")
    (handoff,) = project.json("handoff", "pager", "just begun")["handoffs"]
    project.ok("push", "--remote", tmp_path / "remote.git")
    older = FirstRelease(tmp_path / "older", tmp_path_factory)
    older.ok("pull", "--remote", tmp_path / "remote.git")
    older.ok("update", handoff["id"], "-t", "ui")
    project.ok("handoff", "pager", "Next: the last page")
    project.ok("push")
    older.ok("pull")
    assert "pager: Next: the last page" in older.ok("snapshot")
    older.ok("push")
    project.ok("pull")
    (merged,) = project.json("handoff")["handoffs"]
    assert (merged["text"], merged["tags"], merged["notes"]) == ("Next: the last page", ["ui"], [])
