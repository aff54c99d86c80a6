"""The user's own git settings do not reach the store's history."""

import pytest

from tests.harness import git


def git_files(project):
    return {path: path.read_bytes() for path in (project.folder / ".git").rglob("*") if path.is_file()}


@pytest.mark.parametrize("variables", [False, True], ids=["config", "config and variables"])
def test_signing_hooks_filters_and_git_dir_change_nothing(empty, home, monkeypatch, variables):
    empty.git("init", "-q")
    empty.git("commit", "-qm", "Start", "--allow-empty")
    before = git_files(empty)
    (home / "hooks").mkdir()
    for name in ("pre-commit", "commit-msg", "post-commit", "reference-transaction"):
        (home / "hooks" / name).write_text(f"#!/bin/sh\ntouch '{home}/ran'\nexit 1\n")
        (home / "hooks" / name).chmod(0o755)
    (home / "ignore").write_text("*.md\n")
    (home / ".gitconfig").write_text(
        "[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly = true\n"
        f"[core]\nhooksPath = {home.as_posix()}/hooks\nexcludesFile = {home.as_posix()}/ignore\nautocrlf = true\n"
        f"[init]\ndefaultBranch = trunk\ntemplateDir = {home.as_posix()}\n"
    )
    with monkeypatch.context() as patch:
        patch.delenv("USER")
        if variables:
            patch.setenv("GIT_DIR", str(empty.folder / ".git"))
            patch.setenv("GIT_WORK_TREE", str(empty.folder))
            patch.setenv("GIT_INDEX_FILE", str(empty.folder / ".git/index"))
            patch.setenv("GIT_OBJECT_DIRECTORY", str(empty.folder / ".git/objects"))
        empty.ok("init")
        empty.write(".context/memory/windows.md", "One\r\nTwo\r\n")
        empty.remember("Tides are in metres")
        assert "COMMITTED" in empty.ok("commit", "Saved")
    (home / ".gitconfig").unlink()

    assert git_files(empty) == before
    assert not (home / "ran").exists()
    assert git(empty.store, "log", "-1", "--format=%s %an", "main") == "Saved agent"
    assert git(empty.store, "cat-file", "-s", "HEAD:memory/windows.md") == "10"
    empty.assert_history_is_clean()


def test_a_broken_git_config_stops_nothing(empty, home):
    empty.git("init", "-q")
    (home / ".gitconfig").write_bytes(b"[user\nname \xff\n")
    empty.ok("init")
    assert empty.json("remember", "Tides are in metres")["author"] == "robin"
    assert "COMMITTED" in empty.ok("commit")


def test_history_goes_on_after_git_packs_it_and_leaves_locks(project):
    git(project.store, "gc", "-q")
    for name in ("index.lock", "refs/heads/main.lock"):
        project.write(f".context/.git/{name}", "")
    project.remember("Tides are in metres")
    project.ok("commit")
    assert git(project.store, "rev-list", "--count", "HEAD") == "2"
    project.assert_history_is_clean()
