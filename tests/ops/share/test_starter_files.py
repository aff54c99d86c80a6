"""A pull into a store that `init` made separately."""

import pytest

from tests.harness import Project
from tests.ops.share.team import Team, settle

STARTERS = ("main.md", "system/project.md", "system/conventions.md", "config.yaml")


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def started(team, name, *flags):
    project = Project(team.folder / name)
    project.write(f"{name}-code/app.py", "")
    project.ok("init", *flags)
    return project


def text(project, path="system/project.md"):
    return (project.store / path).read_text()


def edit(project, old, new, path="system/project.md"):
    assert old in text(project, path)
    project.write(f".context/{path}", text(project, path).replace(old, new))


def meet(team, ana, bo):
    ana.ok("push", "--remote", team.remote)
    bo.ok("pull", "--remote", team.remote)
    settle(bo, ana)
    assert [text(bo, path) for path in STARTERS] == [text(ana, path) for path in STARTERS]


def test_untouched_starters_take_the_teams(team):
    ana, bo = started(team, "ana"), started(team, "bo")
    ana.ok("config", "set", "compact.retain_days", "30")
    theirs = [text(ana, path) for path in STARTERS]
    meet(team, ana, bo)
    assert [text(bo, path) for path in STARTERS] == theirs


def test_a_new_title_alone_is_reported(team):
    team.founder("ana")
    assert "system/project.md" in team.outsider("bo").json("pull", team.remote)["arrived"]["files"]


def test_the_users_edits_and_options_stay(team):
    ana, bo = started(team, "ana"), started(team, "bo", "--follow-git")
    edit(ana, "## Goals\n", "## Goals\n- Open the north quay\n", "main.md")
    edit(bo, "## Goals\n", "## Goals\n- Dredge the channel\n", "main.md")
    edit(bo, "## Stack", "It plans berths.\n\n## Stack")
    meet(team, ana, bo)
    assert "north quay" in text(bo, "main.md") and "Dredge" in text(bo, "main.md")
    assert "It plans berths." in text(bo) and "bo-code" not in text(bo)
    assert "follow_git: true" in text(bo, "config.yaml")
    for path in STARTERS[:2]:
        headings = [line for line in text(bo, path).splitlines() if line.startswith("#")]
        assert headings[0] == "# ana" and "# bo" not in headings and len(headings) == len(set(headings))


@pytest.mark.parametrize(("theirs", "kept"), [("# ana", "# Berths"), ("# Harbour", "# Harbour")])
def test_a_chosen_title_beats_a_generated_one_and_the_teams_beats_ours(team, theirs, kept):
    ana, bo = started(team, "ana"), started(team, "bo")
    edit(ana, "# ana", theirs)
    edit(bo, "# bo", "# Berths")
    meet(team, ana, bo)
    assert [line for line in text(bo).splitlines() if line.startswith("# ")] == [kept]
