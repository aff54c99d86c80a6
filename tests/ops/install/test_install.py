"""`install`, and `uninstall` as its reverse."""

import json
import shutil
import tomllib
from unittest import mock

import pytest

from agent_mem.clients import client_named
from agent_mem.store import disk
from tests.harness import Project

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/amem.json",
}
SKILL = ".claude/skills/agent-mem/SKILL.md"
THEIRS = {"hooks": [{"type": "command", "command": "make lint"}]}
USERS_FILES = {
    ".claude/settings.json": json.dumps(
        {"env": {"A": "é"}, "hooks": {"Stop": [THEIRS], "PostToolUse": []}}, indent="\t"
    ),
    ".gemini/settings.json": '\ufeff{\r\n    // mine\r\n    "url": "a://b" /* too */, "hooks": { } // last\r\n}\r\n',
    ".codex/hooks.json": "{}",
    ".codex/config.toml": '# mine\r\n[mcp_servers.other]\r\ncommand = "x"',
    ".cursor/hooks.json": '{"hooks":{"stop":[{"command":"x"}]}}',
    ".cursor/mcp.json": "",
    ".mcp.json": '{"mcpServers": {}}\n',
    "CLAUDE.md": "Mine",
}


def tree(project):
    """With the folders, and without the store."""
    paths = {path.relative_to(project.folder).as_posix(): path for path in project.folder.rglob("*")}
    return {name: path.is_file() and path.read_bytes() for name, path in paths.items() if ".context" not in name}


def write_all(project, files):
    for path, content in files.items():
        project.write(path, content)


def test_each_event_gets_one_hook_and_a_second_run_changes_nothing(empty):
    assert "approve each hook with /hooks" in empty.ok("install", "--all", "--mcp")
    assert "STATUS" in empty.ok("status")
    files = empty.files()
    for name, path in HOOK_FILES.items():
        hooks = json.loads(files[path])["hooks"]
        assert list(hooks) == list(client_named(name).hooks.events)
        for event, (item,) in hooks.items():
            (hook,) = item.get("hooks", [item])
            command = hook.get("command", hook.get("bash"))
            assert command.startswith(f"amem hook {name} {event} ")
            assert command.endswith(f"{event} || exit 0") == (name in ("claude", "codex"))
            assert hook.get("timeout", hook.get("timeoutSec")) == (30_000 if name == "gemini" else 30)
            assert ("matcher" in item) == ("Tool" in event)
    server = {"amem": {"command": "amem", "args": ["mcp"]}}
    for path in (".mcp.json", ".gemini/settings.json", ".cursor/mcp.json"):
        assert json.loads(files[path])["mcpServers"] == server
    assert tomllib.loads(files[".codex/config.toml"].decode())["mcp_servers"] == server
    assert "{{args}}" in tomllib.loads(files[".gemini/commands/recall.toml"].decode())["prompt"]
    assert {SKILL, ".claude/commands/recall.md", "AGENTS.md"} <= set(files)
    assert empty.json("install", "--all", "--mcp")["changes"] == []


@pytest.mark.parametrize("has_store", [True, False])
@pytest.mark.parametrize("files", [{}, USERS_FILES])
def test_uninstall_leaves_the_project_as_it_was(empty, files, has_store):
    write_all(empty, files)
    (empty.folder / ".github").mkdir()
    if has_store:
        empty.ok("init")
    before = tree(empty)
    empty.ok("install", "--gemini", "--claude")
    empty.ok("install", "--all", "--mcp")
    empty.remember("a fact")
    for _ in range(2):
        empty.ok("uninstall")
        assert tree(empty) == before
    assert empty.texts() == ["a fact"]


def test_everything_takes_what_init_installed_too(project):
    project.ok("install", "--claude")
    assert "--everything" in project.ok("uninstall")
    project.ok("uninstall", "--everything")
    assert tree(project) == {}


def test_later_edits_stay(project):
    write_all(project, USERS_FILES)
    project.ok("install", "--all", "--mcp")
    files = project.files()
    settings = json.loads(files[".claude/settings.json"])
    assert settings["hooks"]["Stop"][0] == THEIRS
    settings["hooks"]["SessionStart"][0]["hooks"] += THEIRS["hooks"]
    project.write(".claude/settings.json", json.dumps({"model": "x", **settings}))
    project.write(".codex/config.toml", files[".codex/config.toml"] + b"[later]\r\n")
    project.ok("uninstall")
    files = project.files()
    hooks = {"Stop": [THEIRS], "SessionStart": [THEIRS]}
    assert json.loads(files[".claude/settings.json"]) == {"model": "x", "env": {"A": "é"}, "hooks": hooks}
    assert files[".codex/config.toml"].decode() == USERS_FILES[".codex/config.toml"] + "\r\n[later]\r\n"


def test_a_teammate_with_no_record_can_uninstall(empty):
    files = {
        ".claude/settings.json": '{\n  "model": "x"\n}\n',
        ".gemini/settings.json": "// mine\n{\n}",
        "AGENTS.md": "x",
    }
    write_all(empty, files)
    before = tree(empty)
    empty.ok("install", "--all", "--mcp")
    shutil.rmtree(empty.store)
    empty.ok("uninstall")
    assert (tree(empty), empty.store.exists()) == (before, False)


def test_what_another_client_needs_stays(empty):
    empty.ok("install", "--codex", "--gemini")
    empty.ok("uninstall", "--codex")
    assert {path.partition("/")[0] for path in tree(empty)} == {".agents", ".gemini", "GEMINI.md"}
    assert "keeps long-term memory" in (empty.folder / "GEMINI.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".claude/settings.json", '{"a": 1,}'),
        (".claude/settings.json", "// not here\n{}"),
        (".codex/hooks.json", "[]"),
        (".cursor/hooks.json", '{"hooks": {"stop": {}}}'),
        (".gemini/settings.json", '{"hooks": {}, "hooks": {}}'),
        (".mcp.json", '{"mcpServers": null}'),
        (".codex/config.toml", "a = "),
        (".codex/config.toml", "mcp_servers = {}"),
        (".codex", "a file"),
        ("GEMINI.md", "<!-- amem:end -->"),
    ],
)
def test_invalid_settings_are_refused_before_anything_is_made(empty, path, content):
    empty.write(path, content)
    assert path in empty.refused("install", "--all", "--mcp")
    assert not empty.store.exists()


def test_a_full_disk_leaves_no_half_install(project):
    before, replace = tree(project), disk.replace_file

    def failing(path, data, **options):
        if path.endswith("GEMINI.md"):
            raise OSError(28, "No space left on device")
        replace(path, data, **options)

    with mock.patch.object(disk, "replace_file", failing):
        assert "No space" in project.refused("install", "--all")
    assert tree(project) == before


def test_a_users_own_files_are_replaced_only_by_force_and_come_back(empty):
    server = '{"mcpServers": {"amem": {"command": "uvx"}}}'
    write_all(empty, {SKILL: "Edited\n", ".claude/commands/recall.md": "Mine\n", ".mcp.json": server})
    before = tree(empty)
    warnings = empty.run("install", "--claude", "--mcp").err
    assert all(path in warnings for path in (SKILL, ".claude/commands/recall.md", ".mcp.json"))
    assert before.items() <= tree(empty).items()
    empty.ok("install", "--claude", "--force")
    assert b"name: agent-mem" in empty.files()[SKILL]
    empty.ok("uninstall")
    assert tree(empty) == before


def test_an_older_skill_is_updated_and_an_edited_one_outlives_uninstall(empty):
    with mock.patch("agent_mem.ops.install.assets.skill_files", lambda: {"SKILL.md": b"Older\n"}):
        empty.ok("install", "--claude")
    empty.ok("install", "--claude")
    assert b"name: agent-mem" in empty.files()[SKILL]
    empty.write(SKILL, "Edited\n")
    assert SKILL in empty.run("uninstall").err
    assert [path for path, data in tree(empty).items() if data] == [SKILL]


def test_a_dry_run_makes_nothing(empty):
    assert "amem hook claude Stop || exit 0" in empty.ok("install", "--claude", "--dry-run")
    assert list(empty.folder.iterdir()) == []


def test_global_touches_only_the_home_folder(empty, home):
    user = Project(home)
    write_all(user, {".claude.json": '{"numStartups": 3}', ".gemini/settings.json": "{ }"})
    before = tree(user)
    empty.ok("install", "--all", "--global", "--mcp")
    assert {SKILL, ".copilot/hooks/amem.json", ".codex/hooks.json"} <= set(user.files())
    assert "amem" in json.loads(user.files()[".claude.json"])["mcpServers"]
    empty.ok("uninstall", "--global")
    assert (tree(user), list(empty.folder.iterdir())) == (before, [])


def test_with_no_flag_it_looks_in_the_project_and_then_at_home(project, home, monkeypatch):
    assert "--claude" in project.refused("install")
    (home / ".codex").mkdir()
    assert project.json("install", "--dry-run")["clients"] == ["codex"]
    project.write(".gemini/settings.json", "{}")
    monkeypatch.setenv("PATH", str(home))
    assert "`amem` is not on PATH" in project.run("-C", ".gemini", "install").err
    assert ("GEMINI.md" in project.files(), "AGENTS.md" in project.files()) == (True, False)
