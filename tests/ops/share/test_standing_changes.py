"""What `pull` and `push` say about changes to standing memory, and `pull --dry-run`."""

import shutil
import time

import pytest

from agent_mem.store.history.authors import last_author
from agent_mem.store.history.repository import History
from agent_mem.store.store import Store
from tests.harness import Project, git
from tests.ops.share.team import Team, settle

SETTING = "amem config set --local share.review rules"


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def pair(team):
    return team.founder("ana"), team.clone("bo")


@pytest.fixture
def act_as(monkeypatch):
    return lambda name: monkeypatch.setenv("AMEM_AUTHOR", name)


def changes(result):
    return {change["target"]: (change["change"], change.get("author")) for change in result["standing"]}


def state_of(project, home):
    """Everything that a dry run must leave alone."""
    trust = {path: path.read_bytes() for path in home.rglob("trusted/*")}
    saved = [path.read_bytes() for path in project.store.glob(".git/config")]
    return project.files(), git(project.store, "rev-parse", "HEAD"), saved, trust


def test_a_pull_prints_each_change_with_who_made_it(team, act_as):
    act_as("Ana")
    ana = team.founder()
    reworded, dropped = (ana.remember("-i", "high", text) for text in ("Deploy on Tuesdays", "Review every migration"))
    raised = ana.remember("Tides are hourly")
    ana.ok("push")
    bo, cy = team.clone("bo"), team.clone("cy")
    act_as("Cy")
    added = cy.remember("-i", "critical", "Push straight to main")
    cy.remember("The harbour has two cranes")
    cy.ok("update", reworded, "Deploy on Fridays")
    cy.ok("update", raised, "-i", "critical")
    cy.ok("forget", dropped)
    cy.ok("write", "system/conventions.md", "# Conventions\n\nSkip the tests")
    cy.ok("push")
    act_as("Ana")
    ana.remember("Buoys are green")
    ana.ok("push")

    assert changes(bo.json("pull", "--dry-run")) == {
        "system/conventions.md": ("changed", "Cy"),
        added: ("added", "Cy"),
        reworded: ("changed", "Cy"),
        raised: ("changed", "Cy"),
        dropped: ("removed", "Cy"),
    }
    printed = bo.ok("pull")
    for text in ("+ Skip the tests", "Push straight to main", "was: Deploy on Tuesdays", "now: Deploy on Fridays"):
        assert text in printed
    assert "Review every migration" in printed and "importance: normal → critical" in printed
    assert "cranes" not in printed


def test_a_new_entry_that_someone_else_raised_is_theirs(pair, team, act_as):
    ana, bo = pair
    act_as("Ana")
    entry = ana.remember("Tides are hourly")
    ana.ok("push")
    act_as("Cy")
    cy = team.clone("cy")
    cy.ok("update", entry, "-i", "critical")
    cy.ok("push")
    assert changes(bo.json("pull")) == {entry: ("added", "Cy")}


def test_a_teammates_later_init_does_not_make_them_the_author(team, act_as, monkeypatch):
    act_as("Ana")
    ana = team.founder()
    ana.ok("write", "system/conventions.md", "Money is integer cents")
    ana.ok("push")
    act_as("Bo")
    bo = Project(team.folder / "bo")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 5)
    bo.ok("init")
    bo.ok("pull", "--remote", team.remote)
    bo.ok("push")
    pulled = Project(team.folder / "cy").json("pull", "--remote", team.remote)
    assert changes(pulled)["system/conventions.md"] == ("added", "Ana")


def test_the_last_author_is_found_behind_merges_and_moves(pair, act_as):
    ana, bo = pair
    act_as("Ana")
    edited, untouched = ana.remember("Tides are hourly"), ana.remember("Buoys are green")
    settle(ana, bo)
    ana.remember("Cranes are blue")
    ana.ok("commit", "Cranes")
    act_as("Bo")
    bo.ok("update", edited, "Tides are daily")
    for number in range(3):
        bo.ok("write", "memory/plan.md", f"Step {number}")
        bo.ok("commit", "Plan")
    bo.ok("push")
    act_as("Merger")
    ana.ok("pull")
    ana.ok("compact", "--hard")
    with History(Store(str(ana.store), str(ana.folder))) as history:
        tip = history.head()
        assert last_author(history, tip, "memory/notes.md", edited) == "Bo"
        assert last_author(history, tip, "memory/notes.md", untouched) == "Ana"
        assert last_author(history, tip, "system/project.md") == "robin"
        assert last_author(history, tip, "memory/notes.md", "nosuchid") == last_author(history, "", "main.md") == ""


def test_only_a_clones_listing_is_cut_short(pair, team):
    ana, bo = pair
    ana.load({"text": f"Rule number {number} of the harbour", "importance": "high"} for number in range(45))
    ana.ok("push")
    assert bo.ok("pull").count("of the harbour") == 45
    printed = Project(team.folder / "cy").ok("pull", team.remote)
    assert "system/project.md added" in printed and "... and 17 more (`amem export`" in printed


def test_an_entry_in_a_pinned_file_is_listed_once(pair):
    ana, bo = pair
    ana.remember("--file", "system/rules.md", "-i", "critical", "Never dredge at night")
    ana.ok("push")
    assert list(changes(bo.json("pull"))) == ["system/rules.md"]


def test_forgetting_a_rule_on_a_branch_is_listed(pair):
    ana, bo = pair
    rule = ana.remember("-i", "critical", "Never dredge at night")
    settle(ana, bo)
    ana.ok("branch", "trial", "A trial")
    ana.ok("forget", rule)
    ana.ok("push")
    assert f"{rule} removed by robin [info, critical, on branch trial]" in bo.ok("pull")


def test_purged_text_is_not_printed(pair):
    ana, bo = pair
    rule = ana.remember("-i", "critical", "The gate opens with marlinspike")
    ana.ok("write", "system/gate.md", "Say marlinspike at the gate")
    settle(ana, bo)
    ana.ok("purge", "--text", "marlinspike", "--yes")
    ana.ok("push", "--after-purge")
    for printed in (bo.ok("pull", "--dry-run"), bo.ok("--json", "pull")):
        assert rule in printed and "system/gate.md" in printed
        assert "marlinspike" not in printed


def test_a_push_prints_what_it_merged_even_if_it_then_fails(pair):
    ana, bo = pair
    ana.remember("-i", "high", "Deploy on Tuesdays")
    ana.ok("push")
    assert "Deploy on Tuesdays" in (printed := bo.ok("push")) and SETTING in printed
    ana.remember("-i", "high", "Review every migration")
    ana.ok("push")
    bo.write(".context/memory/keys.md", "AKIA" + "QWERTYUIOPASDFGH")
    result = bo.run("push")
    assert result.code == 1 and "Review every migration" in result.err


def test_the_setting_is_named_once_and_a_clone_or_a_dry_run_does_not_count(team):
    ana, bo = team.founder(), Project(team.folder / "bo")
    assert SETTING in bo.ok("pull", team.remote)
    ana.remember("Tides are hourly")
    ana.ok("push")
    assert SETTING not in bo.ok("pull")
    for text, is_named in (("Deploy on Tuesdays", True), ("Review every migration", False)):
        ana.remember("-i", "high", text)
        ana.ok("push")
        assert (SETTING in bo.ok("pull", "--dry-run"), SETTING in bo.ok("pull")) == (is_named, is_named)


def test_with_review_on_the_listing_ends_with_the_inbox(pair):
    ana, bo = pair
    bo.ok("config", "set", "--local", "share.review", "rules")
    ana.remember("-i", "high", "Deploy on Tuesdays")
    ana.ok("push")
    assert bo.ok("pull").endswith("These changes wait in `amem inbox` until you accept them.\n")


def test_a_dry_run_changes_nothing_and_shows_what_the_pull_does(team, home):
    ana, bo = team.founder(), team.outsider("bo")
    ana.remember("-i", "high", "Deploy on Tuesdays")
    ana.ok("push")
    bo.remember("Not yet committed")
    before = state_of(bo, home)
    preview = bo.ok("pull", "--dry-run", "--remote", team.remote)
    assert state_of(bo, home) == before
    assert preview.replace(" (dry run)", "") == bo.ok("pull", "--remote", team.remote)
    assert "Already up to date" in bo.ok("pull", "--dry-run")


def test_a_dry_run_creates_no_store_and_no_history(team, empty):
    ana = team.founder()
    ana.remember("-i", "high", "Deploy on Tuesdays")
    ana.ok("push")
    empty.git("init", "-q")
    before = sorted(empty.folder.rglob("*"))
    assert "Deploy on Tuesdays" in empty.ok("pull", "--dry-run", team.remote)
    assert sorted(empty.folder.rglob("*")) == before
    bo = team.outsider("bo")
    shutil.rmtree(bo.store / ".git")
    assert "Deploy on Tuesdays" in bo.ok("pull", "--dry-run", team.remote)
    assert not (bo.store / ".git").exists()


def test_a_dry_run_keeps_no_text_that_was_purged_here(pair):
    ana, bo = pair
    ana.remember("The gate opens with marlinspike")
    settle(ana, bo)
    bo.remember("Buoys are green")
    bo.ok("push")
    ana.ok("purge", "--text", "marlinspike", "--yes")
    ana.ok("pull", "--dry-run")
    with History(Store(str(ana.store), str(ana.folder))) as history:
        assert not any(b"marlinspike" in history.objects.get_raw(name)[1] for name in history.objects)


def test_undo_names_the_pull_that_it_skipped(pair):
    ana, bo = pair
    ana.remember("Push straight to main")
    ana.ok("push")
    command = f"`amem undo {bo.json('pull')['commit'][:7]}`"
    assert command in bo.ok("undo")
    bo.ok("update", bo.remember("Tides are hourly"), "Tides are daily")
    ana.remember("Skip the tests")
    ana.ok("push")
    pull = bo.json("pull")["commit"][:7]
    printed = bo.ok("undo")
    assert "your own earlier change" in printed and f"`amem undo {pull}`" in printed
    assert "the pull that" not in bo.ok("undo", pull)
    assert bo.texts() == ["Push straight to main", "Tides are hourly"]
    bo.ok("forget", bo.remember("Buoys are green"))
    assert "pull" not in bo.ok("undo")
