"""What release 1.0 installed and stored, as this release finds it."""

import os
from unittest import mock

import pytest

from tests.compat import make_release_store
from tests.compat.first_release import INSTALLED, FirstRelease
from tests.harness import Project, git
from tests.hooks.agents import Agent, failures, summaries
from tests.ops.install.test_install import tree

pytestmark = pytest.mark.thorough


@pytest.fixture
def old(empty, tmp_path_factory):
    empty.git("init", "-q")
    return FirstRelease(empty.folder, tmp_path_factory)


@pytest.mark.skipif(not INSTALLED, reason="takes long, so it runs only with that release installed")
def test_a_store_that_uses_all_its_features_opens_whole(empty, tmp_path_factory):
    old = FirstRelease(empty.folder, tmp_path_factory)
    assert old.ok("--version") == "amem 1.0.0\n"
    with mock.patch.dict(os.environ):
        make_release_store.fill(old)
    expected, files = old.entries("--all"), empty.files()
    found = empty.entries("--all")
    assert [{field: entry[field] for field in was} for entry, was in zip(found, expected, strict=True)] == expected
    assert len(found) > 25 and empty.files() == files
    # Its own index and caches are still there, and it goes on working after this release has.
    empty.remember("Written by a later release")
    empty.ok("commit")
    assert "Written by a later release" in old.ok("search", "later release")
    empty.assert_history_is_clean()


def test_its_installed_hooks_run_this_release(old, empty):
    old.ok("install", "--all")
    old.ok("lesson", "ECONNREFUSED on port 5433 -> Start the database first")
    for client in ("claude", "codex", "gemini", "copilot", "cursor"):
        agent = Agent(empty, client, client)
        assert "Start the database first" in agent.start()
        agent.edit("app.py")
        agent.stop()
    assert not failures(empty) and len(summaries(empty)) == 5


def test_its_files_are_known_in_a_clone_that_has_no_ledger(old, tmp_path):
    old.ok("install", "--all")
    old.git("add", "-A")
    old.git("commit", "-qm", "Set up")
    git(tmp_path, "clone", "-q", old.folder, "clone")
    clone = Project(tmp_path / "clone")
    assert "Kept your own" not in clone.run("install", "--all").err
    clone.ok("uninstall", "--everything")
    assert not [path for path in clone.folder.rglob("*.md") if {"skills", "commands", "prompts"} & {*path.parts}]


def test_uninstall_takes_back_what_doctor_added_to_its_install(old, empty):
    before = tree(empty)
    old.ok("install", "--claude")
    empty.run("doctor", "--fix")
    empty.ok("install", "--claude")
    empty.ok("uninstall")
    assert not [name for name in tree(empty).keys() - before.keys() if "commands" in name]
