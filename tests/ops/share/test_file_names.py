"""Names that one teammate's file system keeps, and another's refuses or confuses."""

import json
import os
from contextlib import contextmanager
from unittest import mock

import pytest

from agent_mem.model.file_names import is_refused_by_windows, local_paths
from agent_mem.store import file_system
from tests.harness import git
from tests.ops.share.team import Team

REFUSED = ["why-pkce?.md", "a:b.md", "CON.md", "nul", "com1.tar.md", "end./x.md", "end /x.md", 'q"<>|*.md']
TWINS = ["Auth.md", "auth.md", "caf\u00e9.md", "cafe\u0301.md", "API/one.md", "api/two.md"]
linux_only = pytest.mark.skipif(os.name == "nt", reason="Windows cannot make these files")


@contextmanager
def on_windows():
    """Under wine this changes nothing, and the file system really behaves so."""
    with mock.patch.object(file_system, "IS_WINDOWS", True), mock.patch.object(file_system, "folds_case", bool):
        yield


def commit_files(team, names, word="first"):
    tree = {}
    for number, name in enumerate(names):
        folder, _, file = name.rpartition("/")
        blob = team.add_object("blob", f"# Notes\n\nThe {word} text of file{number}.\n".encode())
        tree.setdefault(folder, []).append(("100644", file, blob))
    items = tree.pop("", []) + [("40000", folder, team.add_tree(sorted(files))) for folder, files in tree.items()]
    team.commit_item(
        "40000", "memory", team.add_tree(sorted(items, key=lambda item: item[1] + "/" * (item[0] == "40000")))
    )


def texts(project):
    return sorted(
        path.read_text()
        for path in (project.store / "memory").rglob("*")
        if path.is_file() and "text of" in path.read_text()
    )


@pytest.mark.parametrize("is_clone", [True, False])
def test_every_file_arrives_and_follows_its_later_changes(tmp_path, is_clone):
    team, names = Team(tmp_path), REFUSED + TWINS
    ben = team.founder("ben")
    commit_files(team, names)
    with on_windows():
        if is_clone:
            ben = team.clone("new")
        else:
            assert "cannot be used here" in ben.run("pull").err
        assert len(texts(ben)) == len(names)
        commit_files(team, names, "second")
        ben.ok("pull")
        assert len(texts(ben)) == len(names) and all("second" in text and "first" not in text for text in texts(ben))
        ben.ok("update", ben.remember("Still writable"), "Still changeable")
        assert not [finding for finding in ben.json("doctor")["findings"] if finding["check"] in ("names", "store")]
        ben.ok("push")
    shared = git(team.remote, "ls-tree", "-r", "-z", "--name-only", "HEAD").strip("\0").split("\0")
    assert not any(map(is_refused_by_windows, shared)) and len({*map(str.lower, shared)}) == len(shared)


@linux_only
def test_teammates_on_two_systems_lose_no_entry(tmp_path):
    team = Team(tmp_path)
    ana = team.founder()
    first = ana.remember("--file", "memory/why?.md", "PKCE protects public clients")
    ana.ok("push")
    with on_windows():
        ben = team.clone("ben")
        ben.ok("update", first, "PKCE protects mobile clients")
        ben.ok("push")
    ana.remember("--file", "memory/why?.md", "Tokens last an hour")
    ana.ok("push")
    with on_windows():
        ben.ok("push")
    ana.ok("pull")
    for project in (ana, ben):
        assert sorted(entry["text"] for entry in project.entries()) == [
            "PKCE protects mobile clients",
            "Tokens last an hour",
        ]


@pytest.mark.parametrize("name", ["a:b.md", "memory/a\\b.md"])
def test_a_name_that_reads_as_a_windows_path_does_not_block_a_pull(tmp_path, name):
    team = Team(tmp_path)
    ana = team.founder()
    team.commit_file(name, b"The kept text.\n")
    ana.ok("pull")
    assert any(path.read_text() == "The kept text.\n" for path in ana.store.rglob("a_b-*.md"))


def test_a_share_file_with_such_names_is_imported_once(project, tmp_path):
    files = {f"memory/{name}": f"The text of file{number}.\n" for number, name in enumerate(["what?.md", *TWINS])}
    (tmp_path / "share.json").write_text(json.dumps({"version": 1, "files": files}))
    with on_windows():
        for _ in range(2):
            project.ok("import", tmp_path / "share.json")
            assert len(texts(project)) == len(files)


@pytest.mark.parametrize("name", REFUSED)
def test_windows_refuses_to_make_one_and_goes_on(project, name):
    with on_windows():
        assert "Windows does not allow" in project.refused("write", f"memory/{name}", "Text")
        project.ok("write", "memory/fine.md", "Text")


def test_another_spelling_names_the_same_file_where_case_is_ignored(project):
    with on_windows():
        project.remember("--file", "memory/auth.md", "Tokens last an hour")
        project.remember("--file", "Memory/AUTH.md", "Keys rotate monthly")
    assert {entry["path"] for entry in project.entries()} == {"memory/auth.md"}


@linux_only
def test_making_one_warns_and_doctor_lists_it(project):
    assert "Windows does not allow" in project.run("write", "memory/what?.md", "Text").err
    assert project.run("write", "memory/auth.md", "Text").err == ""
    assert "cannot tell from memory/auth.md" in project.run("write", "memory/Auth.md", "Text").err
    assert len([finding for finding in project.json("doctor")["findings"] if finding["check"] == "names"]) == 3


def test_our_own_file_keeps_its_name():
    paths = local_paths(["a.md", "A.md"], ["A.md"], is_refused_by_windows, folds_case=True)
    assert paths["A.md"] == "A.md" and paths["a.md"].startswith("a-")
    assert local_paths(["a.md"], paths.values(), is_refused_by_windows, folds_case=True) == {"a.md": paths["a.md"]}


@linux_only
def test_only_the_twin_of_amems_own_folder_is_blamed(project):
    project.remember("A note")
    project.ok("write", "Memory/z.md", "Text")
    (finding,) = (finding for finding in project.json("doctor")["findings"] if finding["check"] == "names")
    assert finding["message"].startswith(".context/Memory has")
