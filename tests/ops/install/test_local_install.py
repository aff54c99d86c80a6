"""`install --local`, which leaves no trace in the project's git."""

import json

import pytest

from agent_mem import AmemError
from agent_mem.clients import NAMES
from tests.harness import Project
from tests.hooks.agents import Agent, failures, run_hook, text_of
from tests.ops.install.test_install import tree, write_all
from tests.ops.install.test_team_block import clone_of, commit, found

pytestmark = pytest.mark.thorough

PERSONAL_HOOKS, PERSONAL_RULES = ".claude/settings.local.json", "CLAUDE.local.md"
USAGE = "This project keeps long-term memory"
TEAMS_RULES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".windsurfrules", ".github/copilot-instructions.md")
TEAMS_SETTINGS = (".claude/settings.json", ".gemini/settings.json", ".mcp.json", ".cursor/hooks.json")
TEAMS_FILES = dict.fromkeys(TEAMS_RULES, "Ours\n") | dict.fromkeys(TEAMS_SETTINGS, "{}\n") | {".codex/config.toml": ""}


def repository(project, files=()):
    project.git("init", "-q", "-b", "main")
    write_all(project, {"web/app.js": "", **dict(files)})
    commit(project)
    return project


def work_tree(project):
    return {name: content for name, content in tree(project).items() if name.partition("/")[0] != ".git"}


def status(project):
    return project.git("status", "--porcelain")


def hook(project, client, event):
    """The installed command may be in personal settings, or nowhere, so this calls the hook directly."""
    return text_of(client, event, run_hook(project, (client, event), Agent(project, client).payload(event)))


def work(project):
    project.remember("-i", "critical", "Mine everywhere")
    project.remember("-i", "high", "--scope", "web", "Mine for the web")
    hook(project, "claude", "Stop")
    assert (status(project), failures(project)) == ("", "")
    for command in (("sync",), ("init", "--force"), ("doctor", "--fix")):
        project.run(*command)
        assert status(project) == ""
    project.ok("sync", "--check")


@pytest.mark.parametrize("files", [{}, TEAMS_FILES])
@pytest.mark.parametrize("name", [*NAMES, "all"])
def test_git_sees_nothing_and_uninstall_takes_it_all_back(empty, name, files):
    exclude = repository(empty, files).write(".git/info/exclude", "# mine\r\n*.log")
    before = work_tree(empty)
    empty.ok("install", "--local", f"--{name}", "--mcp")
    assert status(empty) == ""
    assert empty.json("install", "--local", f"--{name}", "--mcp")["changes"] == []
    empty.remember("-i", "high", "--scope", "web", "For the web")
    hook(empty, "claude", "Stop")
    assert status(empty) == ""
    empty.ok("uninstall")
    assert (work_tree(empty), status(empty)) == (before, "")
    assert exclude.read_bytes() == b"# mine\r\n*.log\r\n/.context"


@pytest.mark.parametrize("files", [{}, TEAMS_FILES, {".gitignore": "!*.md\n"}])
def test_later_commands_leave_no_trace_either(empty, files):
    repository(empty, files).ok("install", "--local", "--all", "--mcp")
    work(empty)
    empty.ok("uninstall", "--local", "--everything")
    assert status(empty) == ""


def test_beside_a_committed_install_it_adds_only_what_is_missing(empty):
    team = found(empty)
    team.remember("-i", "high", "--scope", "web", "Buttons come from the design kit")
    team.ok("install", "--all", "--mcp")
    commit(team)
    clone = clone_of(team)
    before = work_tree(clone)
    assert "is the team's" not in clone.run("install", "--local", "--all", "--mcp").err
    work(clone)
    assert PERSONAL_HOOKS not in clone.files()
    own = clone.files()[PERSONAL_RULES].decode()
    assert "Mine everywhere" in own and "Mine for the web" in own
    assert not any(words in own for words in (USAGE, "tide table", "Books berths", "@AGENTS.md"))
    assert USAGE not in hook(clone, "codex", "SessionStart")
    clone.ok("uninstall")
    assert work_tree(clone) == before


def test_only_the_hooks_that_the_team_lacks_are_added(empty):
    stop = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "amem hook claude Stop || exit 0"}]}]}}
    repository(empty, {".claude/settings.json": json.dumps(stop)}).ok("install", "--local", "--claude")
    events = json.loads(empty.files()[PERSONAL_HOOKS])["hooks"]
    assert "SessionStart" in events and "Stop" not in events


@pytest.mark.parametrize(
    ("other", "is_imported"),
    [("README.md", True), ("CLAUDE.md", False), (".claude/CLAUDE.md", False), (PERSONAL_RULES, False)],
)
def test_claude_reads_agents_md_exactly_if_it_did_before(empty, other, is_imported):
    repository(empty, {"AGENTS.md": "Ours\n", ".gitignore": PERSONAL_RULES, other: "Text\n"})
    empty.ok("install", "--local", "--claude")
    assert (b"@AGENTS.md" in empty.files()[PERSONAL_RULES]) == is_imported
    assert USAGE not in hook(empty, "claude", "SessionStart")
    empty.write("CLAUDE.md", "Added later\n")
    empty.ok("sync")
    assert b"@AGENTS.md" not in empty.files()[PERSONAL_RULES]


def test_it_says_what_is_not_possible(empty):
    warnings = repository(empty, TEAMS_FILES).run("install", "--local", "--all", "--mcp").err
    for advice in ("amem install --global --gemini", "claude mcp add --scope local", "Gemini CLI gets no rule block"):
        assert advice in warnings
    assert "AGENTS.override.md" not in empty.files()


@pytest.mark.parametrize(("budget", "has_usage"), [(8000, True), (1500, True), (600, False)])
def test_the_start_hook_stands_in_for_a_missing_block(empty, budget, has_usage):
    repository(empty, TEAMS_FILES).ok("install", "--local", "--codex")
    empty.ok("config", "set", "--local", "hooks.snapshot_bytes", budget)
    empty.load({"text": f"Fact {number} " * 30, "importance": "critical"} for number in range(60))
    text = Agent(empty, "codex").start()
    assert (USAGE in text, "\nCONTEXT SNAPSHOT" in text, len(text.encode()) <= budget) == (has_usage, True, True)
    empty.ok("uninstall")
    assert USAGE not in hook(empty, "codex", "SessionStart")


def test_a_project_in_a_sub_folder_of_a_linked_worktree(empty):
    repository(empty, {"apps/a [b]/CLAUDE.md": "Ours\n", "apps/a [b]/web/app.js": ""})
    exclude = empty.write(".git/info/exclude", "")
    empty.git("worktree", "add", "-q", "../linked")
    main, linked = Project(empty.folder / "apps/a [b]"), Project(empty.folder.parent / "linked/apps/a [b]")
    for project in (linked, main):
        project.ok("install", "--local", "--claude")
    work(linked)
    linked.ok("uninstall")
    assert (status(main), status(linked), PERSONAL_RULES in main.files()) == ("", "", True)
    main.ok("uninstall")
    assert (status(main), exclude.read_text()) == ("", "/apps/a\\ \\[b]/.context\n")


def test_an_exclude_file_that_is_not_utf8_keeps_its_bytes(empty):
    exclude = repository(empty).write(".git/info/exclude", b"# caf\xe9\n")
    empty.ok("install", "--local", "--claude")
    assert status(empty) == "" and exclude.read_bytes().startswith(b"# caf\xe9\n")


def test_uninstalling_one_client_keeps_the_others_hidden(empty):
    repository(empty).ok("install", "--local", "--all")
    work(empty)
    empty.ok("uninstall", "--codex", "--cursor", "--opencode")
    assert (status(empty), PERSONAL_HOOKS in empty.files(), "AGENTS.md" in empty.files()) == ("", True, False)
    empty.ok("sync", "--check")


def test_a_plain_install_leaves_the_mode(empty):
    repository(empty, {"CLAUDE.md": "Ours\n"}).write(PERSONAL_HOOKS, '{"model": "x"}')
    empty.ok("install", "--local", "--claude", "--copilot")
    empty.ok("install", "--claude")
    assert (empty.files()[PERSONAL_HOOKS], PERSONAL_RULES in empty.files()) == (b'{"model": "x"}', False)
    changed = empty.git("status", "--porcelain", "--untracked-files=all")
    assert all(path in changed for path in ("M CLAUDE.md", ".claude/settings.json", ".claude/skills/"))
    assert "amem.instructions.md" not in changed and ".context" not in changed
    empty.ok("uninstall")
    assert status(empty) == "?? .claude/"


def test_a_dry_run_and_a_refusal_change_nothing(empty):
    exclude = repository(empty).write(".git/info/exclude", "")
    assert PERSONAL_RULES in empty.ok("install", "--local", "--claude", "--dry-run")
    for command in ("install", "uninstall"):
        assert "not both" in empty.refused(command, "--local", "--global", code=2)
    empty.write(PERSONAL_HOOKS, "{")
    assert PERSONAL_HOOKS in empty.refused("install", "--local", "--claude")
    assert (exclude.read_text(), empty.store.exists()) == ("", False)


def test_the_python_api_works_outside_a_repository(project):
    project.memory.install(["claude"], local=True)
    assert {PERSONAL_HOOKS, PERSONAL_RULES} <= set(project.files())
    with pytest.raises(AmemError, match="not both"):
        project.memory.install(local=True, globally=True)
    project.memory.uninstall(local=True)
    assert PERSONAL_RULES not in project.files()


def test_files_that_uninstall_keeps_stay_out_of_git(empty):
    repository(empty)
    for command in ("install --local --claude", "sync --all", "install --local --all", "uninstall"):
        empty.ok(*command.split())
        assert status(empty) == ""


def test_a_store_that_was_made_first_moves_its_ignore_rule_and_can_be_tracked_later(empty):
    repository(empty).ok("init")
    assert ".gitignore" in status(empty)
    empty.ok("install", "--local", "--claude")
    assert ".gitignore" not in status(empty)
    empty.ok("track", "--enable")
    assert ".context/" in status(empty)
