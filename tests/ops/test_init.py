import json

import pytest

from tests.harness import git

IMPORTED = ".context/memory/imported-claude-md.md"


def test_makes_the_tree_and_one_commit_without_git_or_an_identity(empty):
    assert empty.ok("init").startswith("INITIALIZED: .context/")
    made = (".prettierrc", "main.md", "config.yaml", "system/project.md", "system/conventions.md")
    assert {path for path in empty.files() if "/skills/" not in path} == {f".context/{path}" for path in made}
    assert (empty.store / "memory").is_dir()
    assert git(empty.store, "log", "--format=%s") == "init: bootstrap context"
    status = empty.ok("status")
    assert all(phrase in status for phrase in ("STATUS: harbour", "Branch: main | Commits: 1\n", "Files: 2 pinned"))
    empty.assert_history_is_clean()


def test_describes_the_project(empty):
    needs = {"dependencies": {"next": "1", "react": "1", "express": "1"}, "devDependencies": {"typescript": "1"}}
    empty.write("package.json", json.dumps(needs | {"description": "Books berths"}))
    empty.write("node_modules/a.js", "")
    empty.ok("init")
    text = empty.ok("read", "system/project.md")
    assert all(word in text for word in ("# harbour\n", "Books berths", "Next.js", "React", "Express", "TypeScript"))
    assert "node_modules" not in text


def test_leaves_the_projects_repository_alone(empty):
    empty.git("init", "-q")
    empty.write(".gitignore", "dist\r\nbuild")
    empty.git("add", ".")
    empty.git("commit", "-qm", "Start")
    before = empty.git("rev-parse", "HEAD"), (empty.folder / ".git/index").read_bytes()
    for command in (["init"], ["remember", "a fact"], ["commit"]):
        empty.ok(*command)
    assert (empty.git("rev-parse", "HEAD"), (empty.folder / ".git/index").read_bytes()) == before
    assert empty.git("status", "--porcelain", "--untracked-files=no") == "M .gitignore"
    assert empty.files()[".gitignore"].startswith(b"dist\r\nbuild\r\n")


def test_the_users_git_set_up_does_not_reach_the_store(git_project, home, monkeypatch):
    (home / "pre-commit").write_text("#!/bin/sh\nexit 1\n")
    (home / "pre-commit").chmod(0o755)
    (home / ".gitconfig").write_text(f"[commit]\ngpgsign = true\n[core]\nhooksPath = {home.as_posix()}\n")
    head = git_project.git("rev-parse", "HEAD")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(git_project.folder / ".git"))
        git_project.remember("a fact")
        assert "COMMITTED" in git_project.ok("commit")
    assert git_project.git("rev-parse", "HEAD") == head
    git_project.assert_history_is_clean()


@pytest.mark.parametrize(("flags", "said"), [((), "already exists"), (("--force",), "INITIALIZED: .context/")])
def test_a_second_run_destroys_nothing(project, flags, said):
    project.remember("a fact")
    project.write(".context/main.md", "# Mine\n")
    before = project.files()
    assert said in project.ok("init", *flags)
    assert project.files() == before


def test_force_adds_what_is_missing(project):
    (project.store / "main.md").unlink()
    project.ok("init", "--force")
    assert "## Goals" in project.ok("read", "main.md")


@pytest.mark.parametrize("content", ["Use tabs, café.\n", "\ufeffUse tabs, café.\r\n", "Use tabs, café."])
def test_imports_claude_md_once_and_keeps_its_bytes(empty, content):
    original = empty.write("CLAUDE.md", content)
    assert "Imported CLAUDE.md" in empty.ok("init")
    assert original.read_bytes().startswith(content.encode())
    imported = empty.files()[IMPORTED]
    assert imported.decode().rstrip().endswith("---\n\nUse tabs, café.")
    empty.write("CLAUDE.md", "Use spaces.")
    empty.ok("init", "--force")
    assert empty.files()[IMPORTED] == imported


def test_unreadable_project_files_do_not_stop_it(empty):
    empty.write("CLAUDE.md", "Use tabs.".encode("utf-16"))
    empty.write("package.json", "{")
    result = empty.run("init")
    assert (result.code, IMPORTED in empty.files()) == (0, False)
    assert "CLAUDE.md is not UTF-8" in result.err


def test_a_file_in_the_stores_place_is_refused(empty):
    empty.write(".context", "mine")
    assert ".context" in empty.refused("init")
