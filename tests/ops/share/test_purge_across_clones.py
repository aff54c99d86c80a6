"""What was purged never comes back, and a purge costs teammates nothing else."""

import pytest

from tests.harness import git
from tests.ops.revise.life_cycle import traces
from tests.ops.share.team import Team, settle

pytestmark = pytest.mark.thorough

WORD = "zanzibar77"


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture(params=["entry", "prose"])
def leak(request, team):
    """Ana has purged what both she and Bo had, and has not pushed yet."""
    ana = team.founder("ana")
    ana.remember("Kept")
    if request.param == "entry":
        target = [ana.remember(f"The door code is {WORD}")]
    else:
        ana.ok("write", "memory/doors.md", "--content", f"# Doors\n\nThe door code is {WORD}\n")
        target = ["--text", WORD]
    ana.ok("push")
    bo = team.clone("bo")
    ana.ok("purge", *target, "--yes")
    return ana, bo


def assert_erased(team, *projects):
    assert WORD not in git(team.remote, "log", "--all", "-p")
    for project in projects:
        assert traces(project, WORD) == []
        project.assert_history_is_clean()


def test_a_clone_hides_it_and_must_purge_before_it_pushes(team, leak):
    ana, bo = leak
    assert "--after-purge" in ana.refused("push")
    ana.ok("push", "--after-purge")
    bo.remember("Unpushed")
    assert "amem purge --yes" in bo.ok("pull")
    assert not any(WORD.encode() in content for content in bo.files().values())
    for flags in ([], ["--after-purge"]):
        assert "amem purge --yes" in bo.refused("push", *flags)
    bo.ok("purge", "--yes")
    settle(bo, ana)
    assert ana.texts() == bo.texts() == ["Kept", "Unpushed"]
    assert_erased(team, ana, bo, team.clone("cy"))


def test_a_clone_that_pushes_without_pulling_sends_nothing(team, leak):
    ana, bo = leak
    ana.ok("push", "--after-purge")
    bo.remember("Unpushed")
    assert "amem purge --yes" in bo.run("push").err
    assert_erased(team, ana)


def test_history_is_replaced_only_if_the_remote_has_not_moved(team, leak):
    ana, bo = leak
    bo.remember("Meanwhile")
    bo.ok("push")
    assert "has moved" in ana.refused("push", "--after-purge")
    assert traces(ana, WORD) == []
    ana.ok("pull")
    assert traces(ana, WORD) == []
    ana.ok("push", "--after-purge")
    assert team.clone("cy").texts() == ["Kept", "Meanwhile"]
    assert_erased(team, ana)


def test_the_same_remote_at_a_new_address_brings_nothing_back(team, leak):
    ana, _ = leak
    team.remote = team.remote.rename(team.folder / "moved.git")
    ana.ok("pull", "--remote", team.remote)
    assert traces(ana, WORD) == []
    ana.ok("push", "--after-purge")
    assert_erased(team, ana)


def test_old_history_forced_back_onto_the_remote_brings_nothing_back(team, leak):
    ana, bo = leak
    ana.ok("push", "--after-purge")
    git(bo.store, "push", "--force", team.remote, "HEAD:main")
    ana.ok("pull")
    assert traces(ana, WORD) == []
    ana.ok("push", "--after-purge")
    assert_erased(team, ana)


def test_two_purges_at_once_both_hold(team):
    ana = team.founder("ana")
    first, second, _ = (ana.remember(text) for text in (f"First {WORD} code", f"Second {WORD} code", "Kept"))
    ana.ok("push")
    bo = team.clone("bo")
    ana.ok("purge", first, "--yes")
    bo.ok("purge", second, "--yes")
    for project in (ana, bo, ana):
        if project.json("pull")["purge_owed"]:
            project.ok("purge", "--yes")
        project.ok("push", "--after-purge")
    assert ana.texts() == bo.texts() == ["Kept"]
    assert_erased(team, ana, bo)


def test_purging_what_was_never_pushed_troubles_nobody(team):
    ana, bo = team.founder("ana"), team.clone("bo")
    ana.ok("purge", ana.remember(f"The door code is {WORD}"), "--yes")
    bo.remember("Meanwhile")
    settle(bo, ana, bo)
    assert ana.texts() == ["Meanwhile"]
    assert_erased(team, ana, bo)


def test_without_a_purge_the_flag_replaces_nothing(team):
    ana, bo = team.founder("ana"), team.clone("bo")
    bo.remember("From Bo")
    bo.ok("push")
    ana.remember("From Ana")
    ana.ok("push", "--after-purge")
    assert team.clone("cy").texts() == ["From Ana", "From Bo"]
