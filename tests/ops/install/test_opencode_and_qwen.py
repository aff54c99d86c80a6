"""What `install`, `sync` and `doctor` do for OpenCode and Qwen Code that they do for no other client."""

import json
import shutil

import pytest

from tests.harness import Project
from tests.ops.install.test_install import tree, write_all

PLUGIN = ".opencode/plugins/amem.js"
SERVER = {"type": "local", "command": ["amem", "mcp"]}
USAGE = b"This project keeps long-term memory"


def with_usage(project):
    return {path for path, data in project.files().items() if USAGE in data}


def test_an_agents_md_brings_in_no_new_client(project):
    project.ok("install", "--codex")
    assert project.json("install")["clients"] == project.json("sync")["clients"] == ["codex"]
    project.ok("install", "--qwen")
    assert with_usage(project) == {"AGENTS.md"}


def test_the_agents_md_that_opencode_needs_does_not_bring_in_codex(project):
    project.ok("install", "--opencode")
    assert project.json("install")["clients"] == ["opencode"]
    assert "Codex" not in project.run("doctor").out


@pytest.mark.parametrize(("path", "name"), [("opencode.jsonc", "opencode"), ("QWEN.md", "qwen")])
def test_their_own_files_are_signs(project, path, name):
    project.write(path, "{}")
    assert f"amem install --{name}" in project.run("doctor").out
    assert project.json("install")["clients"] == [name]


def test_opencode_keeps_reading_a_claude_md_that_is_alone(empty):
    empty.write("CLAUDE.md", "Mine\n")
    before = tree(empty)
    empty.ok("install", "--opencode")
    assert (with_usage(empty), "AGENTS.md" in empty.files()) == ({"CLAUDE.md"}, False)
    empty.ok("uninstall", "--opencode")
    assert tree(empty) == before


def test_a_claude_md_that_opencode_does_not_read_is_claudes_alone(project):
    project.ok("install", "--opencode", "--claude")
    project.ok("uninstall", "--claude")
    assert "CLAUDE.md" not in project.files()
    project.ok("sync", "--claude")
    project.ok("sync", "--remove", "--opencode")
    assert with_usage(project) == {"CLAUDE.md"}


@pytest.mark.parametrize(
    "files",
    [
        {"opencode.json": '{\n  // mine\n  "model": "a,}"\n}\n'},
        {"opencode.jsonc": '{\r\n\t"mcp": {\r\n\t\t"x": {"command": ["y",],}, // mine\r\n\t},\r\n}\r\n'},
        {"opencode.jsonc": '{"model": "x",}'},
        {"opencode.json": '{\n  "model": "x",\n}\n', "opencode.jsonc": "{}"},
    ],
)
def test_the_server_goes_in_the_config_that_exists_and_leaves_no_trace(empty, files):
    write_all(empty, files)
    before = tree(empty)
    empty.ok("install", "--opencode", "--mcp")
    assert [path for path, data in empty.files().items() if b'"local"' in data] == [next(iter(files))]
    assert empty.json("install", "--opencode", "--mcp")["changes"] == []
    # Without the ledger, nothing can repair a careless removal.
    shutil.rmtree(empty.store)
    empty.ok("uninstall")
    assert tree(empty) == before


def test_a_broken_config_is_named(project):
    project.write("opencode.jsonc", "{,}")
    assert "opencode.jsonc is not valid JSON" in project.refused("install", "--opencode", "--mcp")
    assert "opencode.jsonc is not valid JSON" in project.run("doctor").out


def test_a_key_that_the_client_added_does_not_keep_our_file(empty, home):
    user = Project(home)
    empty.ok("install", "--opencode", "--qwen", "--mcp", "--global")
    config = ".config/opencode/opencode.json"
    assert json.loads(user.files()[config]) == {"mcp": {"amem": SERVER}}
    for path, key in ((config, "$schema"), (".qwen/settings.json", "$version")):
        user.write(path, json.dumps({key: 4} | json.loads(user.files()[path])))
    empty.ok("uninstall", "--global")
    assert tree(user) == {}


def test_an_older_plugin_is_updated_and_a_users_own_is_kept(project):
    project.write(PLUGIN, "// amem's hooks for OpenCode, as an earlier release wrote them.\n")
    assert f"Some hooks in {PLUGIN} are old" in project.run("doctor").out
    project.ok("install", "--opencode")
    assert PLUGIN not in project.run("doctor").out
    project.write(PLUGIN, "// Mine\n")
    assert "is not amem's" in project.run("install", "--opencode").err
    project.ok("uninstall")
    assert project.files()[PLUGIN] == b"// Mine\n"
