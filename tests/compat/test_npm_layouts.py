"""The three places where the npm tool left a store's history."""

import pytest

from tests.harness import git

NOTES = '---\ndescription: "Notes"\n---\n\n# Notes\n\n- [2025-01-02 03:04] Moorings are numbered\nfrom the north'


def old_store(project, layout):
    project.write(".context/config.yaml", "# agent-mem configuration\nauto_commit: false\nbranch: main\n")
    project.write(".context/main.md", "# harbour\n")
    project.write(".context/memory/notes.md", NOTES)
    project.write(".context.lock", '{"pid":1,"timestamp":1}')
    project.write("app.py", "")
    if layout != "tracked":
        project.write(".gitignore", ".context/\n")
    for folder in (project.store, project.folder) if layout == "own" else (project.folder,):
        git(folder, "init", "-q", "-b", "master")
        git(folder, "add", ".")
        git(folder, "commit", "-qm", "init: bootstrap context")
    project.git("remote", "add", "origin", project.folder.parent / "origin.git")
    project.write("app.py", "staged = True\n")
    project.git("add", "app.py")


def git_files(project):
    return {path: path.read_bytes() for path in (project.folder / ".git").rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("layout", "history", "commits"), [("own", True, 2), ("tracked", False, 1), ("ignored", True, 1)]
)
def test_it_opens_and_takes_commits_with_the_projects_git_untouched(empty, layout, history, commits):
    old_store(empty, layout)
    repository, files = git_files(empty), empty.files()
    assert empty.texts() == ["Moorings are numbered\nfrom the north"]
    assert "Moorings" in empty.ok("snapshot")
    assert "Moorings" in empty.ok("search", "north")
    assert empty.json("status")["entries"] == 1
    assert empty.files() == files

    empty.remember("Visitors moor at the quay")
    assert "COMMITTED" in empty.ok("commit", "Carry on")
    assert empty.texts() == ["Moorings are numbered\nfrom the north", "Visitors moor at the quay"]
    assert (empty.store / "memory/notes.md").read_text(encoding="utf-8").startswith(NOTES + "\n")
    assert len(empty.json("log")["commits"]) == commits
    assert (empty.store / ".git").exists() == history
    assert git_files(empty) == repository
    assert ".local" not in empty.git("status", "--porcelain", "-uall")


@pytest.mark.parametrize("name", ["trial", "feature/trial"])
def test_the_branch_in_an_old_config_is_the_one_in_force(empty, name):
    empty.write(".context/config.yaml", f"branch: {name}\n")
    empty.write(".context/memory/notes.md", NOTES)
    empty.write(f".context/branches/{name}/purpose.md", f"# Branch: {name}\n")
    empty.write(f".context/branches/{name}/memory/notes.md", "# Notes\n\n- [2025-01-03 03:04] Only here")
    empty.remember("And this")
    assert empty.json("status")["branch"] == name
    assert empty.texts() == ["And this", "Moorings are numbered\nfrom the north", "Only here"]
    assert empty.texts("--branch", "main") == ["Moorings are numbered\nfrom the north"]
