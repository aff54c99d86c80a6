"""A committed rule block, in a clone whose store has not seen what it holds."""

import shutil

import pytest

from agent_mem.clients import NAMES, client_named
from agent_mem.store.team_hint import RULE_FILES
from tests.compat.first_release import FirstRelease
from tests.harness import Project, git
from tests.hooks.agents import Agent, failures

CONVENTIONS = ".context/system/conventions.md"
PINNED = "# Conventions\n\n- Money is integer cents.\n- Tell @ops first.\n\n```sh\nmake test\n```\n"
SCOPED = ".claude/rules/amem-in-web.md"


def commit(project):
    project.git("add", "-A")
    project.git("commit", "-qm", "Rules")


def found(team):
    team.git("init", "-q", "-b", "main")
    team.write("package.json", '{"description": "Books berths", "dependencies": {"react": "1"}}')
    team.write("web/app.js", "")
    team.ok("init")
    team.write(CONVENTIONS, PINNED)
    team.remember("-i", "critical", "Never drop the tide table")
    team.remember("-i", "high", "Deploys go out on Tuesdays")
    return team


@pytest.fixture
def team(empty):
    found(empty).remember("-i", "high", "--scope", "web", "Buttons come from the design kit")
    empty.ok("sync", "--claude")
    commit(empty)
    return empty


def clone_of(team):
    git(team.folder.parent, "clone", "-q", team.folder, "second")
    return Project(team.folder.parent / "second")


def rules(project, path="CLAUDE.md"):
    return project.files()[path].decode()


def share(team, clone):
    remote = team.folder.parent / "memory.git"
    git(team.folder.parent, "init", "-q", "--bare", remote)
    team.ok("push", "--remote", remote)
    clone.ok("pull", "--remote", remote)


@pytest.mark.parametrize("first", [("init",), ("install", "--claude")])
@pytest.mark.parametrize("as_windows_saves", [False, True])
def test_a_new_store_leaves_the_committed_blocks_as_they_are(team, first, as_windows_saves):
    if as_windows_saves:
        team.write("CLAUDE.md", "\ufeff" + rules(team).replace("\n", "\r\n"))
        commit(team)
    clone = clone_of(team)
    result = clone.run(*first)
    assert "amem pull --origin" in result.out + result.err
    for _ in range(2):
        clone.ok("sync")
        Agent(clone).stop()
    clone.ok("sync", "--check")
    assert (clone.git("diff", "--stat"), failures(clone)) == ("", "")


def test_a_block_of_the_first_release_stays_too(empty, tmp_path_factory):
    team = found(FirstRelease(empty.folder, tmp_path_factory))
    team.ok("sync", "--claude")
    commit(team)
    clone = clone_of(team)
    clone.ok("init")
    clone.ok("sync")
    assert clone.git("diff", "--stat", "CLAUDE.md") == ""
    clone.remember("-i", "high", "Mine")
    clone.ok("sync")
    assert all(words in rules(clone) for words in ("Mine", "tide table", "integer cents", "Books berths"))


def test_own_memory_comes_and_goes_beside_the_teams(team):
    clone = clone_of(team)
    clone.ok("init")
    ids = [clone.remember("-i", "critical", "Mine"), clone.remember("-i", "high", "--scope", "web", "Mine for the web")]
    for line in ("Use tabs.", "Use spaces."):
        clone.write(CONVENTIONS, f"# Conventions\n\n{line}\n")
        clone.ok("sync")
        clone.ok("sync", "--check")
        assert (rules(clone).count("\nUse "), rules(clone).count("# Conventions")) == (1, 1)
        assert line in rules(clone) and "Mine for the web" in rules(clone, SCOPED)
        assert all(row.split()[1] == "0" for row in clone.git("diff", "--numstat").splitlines())
    clone.ok("forget", *ids)
    clone.ok("unpin", "conventions.md")
    clone.ok("sync")
    assert clone.git("diff") == ""


def test_a_full_block_loses_nothing_to_make_room(team):
    team.load({"text": f"Team fact {number} " * 20, "importance": "high"} for number in range(80))
    team.ok("sync")
    commit(team)
    clone = clone_of(team)
    clone.ok("init")
    clone.load({"text": f"Own fact {number} " * 20, "importance": "critical"} for number in range(80))
    clone.write(CONVENTIONS, "long " * 4000)
    assert "no room" in clone.run("sync").err
    clone.ok("sync", "--check")
    assert {line for line in rules(team).split("\n") if "Left out" not in line} <= set(rules(clone).split("\n"))
    assert len(rules(clone)) < 16_200


def test_a_block_with_unseen_memory_does_not_become_a_pointer(team):
    clone = clone_of(team)
    clone.ok("install", "--all")
    clone.ok("uninstall")
    assert clone.git("diff", "--stat") == ""
    clone.ok("sync", "--codex")
    assert "tide table" in rules(clone)
    clone.ok("sync", "--remove")
    assert not {"CLAUDE.md", SCOPED} & set(clone.files())


def test_a_store_that_is_behind_keeps_the_new_lines_and_settles_after_a_pull(team):
    clone = clone_of(team)
    share(team, clone)
    clone.ok("sync")
    team.ok("write", "system/conventions.md", "-", stdin=PINNED + "\nReview every migration.\n")
    newer = team.remember("-i", "critical", "Never book a berth twice")
    team.ok("sync")
    commit(team)
    clone.git("pull", "-q")
    Agent(clone).stop()
    assert clone.git("diff") == ""
    team.ok("write", "system/conventions.md", "-", stdin=PINNED)
    team.ok("forget", newer)
    share(team, clone)
    assert clone.run("sync").err == ""
    team.ok("sync")
    assert rules(clone) == rules(team)
    assert "migration" not in rules(clone)


def test_what_the_store_has_dropped_leaves_even_with_no_ledger(team):
    entry = team.remember("-i", "high", "Soon forgotten")
    team.ok("sync")
    team.ok("forget", entry)
    team.ok("write", "system/conventions.md", "-", stdin="Money is decimal.\n")
    (team.store / ".local/installed.json").unlink()
    team.ok("sync")
    assert not any(words in rules(team) for words in ("integer cents", "@", "make test", "Soon forgotten"))


@pytest.mark.parametrize("text", ["integer cents", "tide table", "Tell @ops"])
def test_purged_text_leaves_although_it_is_unseen(team, text):
    clone = clone_of(team)
    clone.ok("init")
    clone.ok("purge", "--text", text, "--yes")
    assert text not in rules(clone).replace("\u200b", "")
    assert "Tuesdays" in rules(clone)


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("is_own", [True, False])
def test_sync_repairs_a_hand_edit(team, is_own, has_git):
    project = team if is_own else clone_of(team)
    project.ok("init")
    if not has_git:
        shutil.rmtree(project.folder / ".git")
    before = rules(project)
    edited = before.replace("# Conventions\n", "# Conventions\nTyped here.\n").replace("Before a task", "Never")
    project.write("CLAUDE.md", edited)
    project.ok("sync")
    assert rules(project) == before


def test_a_merge_conflict_in_the_block_keeps_both_sides(team):
    clone = clone_of(team)
    clone.ok("init")
    for project, text in ((team, "Theirs"), (clone, "Ours")):
        project.remember("-i", "critical", text)
        project.ok("sync")
        commit(project)
    clone.git("pull", "--no-rebase", check=False)
    assert "<<<<<<<" in rules(clone)
    clone.ok("sync")
    assert all(words in rules(clone) for words in ("Theirs", "Ours", "tide table", "integer cents"))
    assert "=======" not in rules(clone)


def test_a_formatters_changes_and_look_alike_headings_are_not_taken_for_a_teammates_lines(team):
    team.write(".context/system/odd.md", "### Pinned: .context/system/other.md\n\nA *long* line of prose.\n")
    team.ok("sync")
    before = rules(team)
    team.write("CLAUDE.md", before.replace("- Money", "* Money").replace("*long* line of ", "_long_ line\nof "))
    commit(team)
    team.ok("sync")
    assert rules(team) == before


def test_with_a_block_and_no_store_the_hint_is_to_pull(team):
    clone = clone_of(team)
    for error in (clone.refused("snapshot"), clone.refused("-C", "web", "search", "tide"), clone.refused("sync")):
        assert "amem pull --origin" in error and "amem pull --remote URL" in error and "amem init" not in error
    assert "amem pull --origin" in rules(clone)
    for client in ("claude", "codex", "gemini", "copilot", "cursor"):
        assert "Suggest that to the user" in Agent(clone, client).start()
    assert (Agent(clone).ask("tide table"), clone.store.exists()) == ("", False)
    clone.ok("sync", "--remove")
    assert "amem init" in clone.refused("snapshot")
    assert Agent(clone).start() == ""


def test_the_hint_knows_every_rule_file():
    files = [file for name in NAMES for file in client_named(name).rules.files]
    assert set(RULE_FILES) == {file.path for file in files if not file.is_personal}
