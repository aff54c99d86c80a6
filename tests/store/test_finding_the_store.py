"""The right store from any folder, also where another tool has a `.context/` of its own."""

import pytest

from tests.harness import Project, git
from tests.hooks.agents import Agent, run_hook, text_of

THEIRS = {".context/notes.md": b"Another tool's notes\n", ".context/todos.md": b"- [ ] Its task\n"}


def add_other_tool(project):
    for path, data in THEIRS.items():
        project.write(path, data)


def test_another_tools_folder_in_a_worktree_is_no_store(git_project):
    git_project.remember("Never book a berth twice", "-i", "critical")
    git_project.ok("sync", "--claude")
    git_project.git("add", "CLAUDE.md")
    git_project.git("commit", "-qm", "Rules")
    git_project.git("worktree", "add", "-q", "../linked")
    add_other_tool(linked := Project(git_project.folder.parent / "linked"))
    assert "berth twice" in linked.ok("search", "berth")
    linked.remember("From the worktree")
    Agent(linked).stop()
    assert "From the worktree" in git_project.texts()
    assert "berth twice" in (linked.folder / "CLAUDE.md").read_text()
    assert sorted(path.name for path in linked.store.iterdir()) == ["notes.md", "todos.md"]


@pytest.mark.parametrize("way", ["init", "install", "pull", "import"])
def test_a_store_in_another_tools_folder_leaves_its_files_out(empty, tmp_path, way):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    teammate = Project(tmp_path / "teammate")
    teammate.ok("init")
    teammate.ok("write", "glossary.md", "A berth is a mooring")
    teammate.ok("share", "--output", "../share.json")
    teammate.ok("push", "--remote", "../remote.git")
    empty.git("init", "-q")
    add_other_tool(empty)
    assert "No .context/ found" in empty.refused("remember", "Too early")
    arguments = {"init": [], "install": ["--claude"], "pull": ["../remote.git"], "import": ["../share.json"]}
    assert "another tool's files" in empty.run(way, *arguments[way]).err
    empty.write(".context/plans/later.md", "Another tool's plan\n")
    empty.remember("Ours")
    empty.ok("push", "--remote", "../remote.git")
    empty.ok("share", "--output", "../share.json")
    sent = git(tmp_path / "remote.git", "log", "-p", "--all") + (tmp_path / "share.json").read_text()
    assert "Ours" in sent and "Another tool" not in sent + empty.ok("search", "notes plan")
    assert "mooring" in empty.ok("search", "berth")
    assert "another tool" in empty.refused("write", "notes.md", "Ours") + empty.refused("track", "--enable")
    assert THEIRS.items() <= empty.files().items()
    assert ".context" not in empty.git("status", "--porcelain")
    empty.assert_history_is_clean()


def test_init_refuses_a_folder_in_which_it_needs_another_tools_name(empty):
    empty.write(".context/config.yaml", "theme: dark\n")
    assert "belongs to another tool" in empty.refused("init")


def test_a_worktree_uses_its_repositorys_store_before_a_parents(git_project):
    git_project.remember("The repository's")
    Project(git_project.folder.parent).ok("init")
    git_project.git("worktree", "add", "-q", "../linked")
    assert Project(git_project.folder.parent / "linked/src").texts() == ["The repository's"]


@pytest.mark.parametrize("has_store", [False, True])
def test_hooks_follow_the_project_when_the_agent_leaves_it(project, tmp_path, has_store):
    project.remember("Deploy to staging with make ship")
    elsewhere = Project(tmp_path / "elsewhere")
    if has_store:
        elsewhere.ok("init")
    prompt = {"prompt": "how do we deploy to staging?", "cwd": str(elsewhere.folder)}
    payload = Agent(project).payload("UserPromptSubmit", **prompt)
    reply = run_hook(elsewhere, ["claude"], payload, {"CLAUDE_PROJECT_DIR": str(project.folder)})
    assert "make ship" in text_of("claude", "UserPromptSubmit", reply)
    assert "make ship" in Agent(project, "cursor", "second").send("beforeSubmitPrompt", **prompt)


def test_a_pinned_link_is_named(project):
    (project.store / "system/style.md").symlink_to(project.write("STYLE.md", "Use tabs\n"))
    for command in ("snapshot", "status", "doctor"):
        assert "system/style.md" in (out := project.ok(command)) and "Use tabs" not in out
