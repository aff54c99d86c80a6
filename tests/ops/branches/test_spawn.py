"""`spawn`, and sub-agents that follow its steps."""

import re

import pytest

from tests.harness import in_processes, run_each, typed_commands
from tests.ops.share.team import active_branch

AWKWARD = [
    "it's $(touch x) `y`",
    "--json",
    "-q",
    "-",
    "the <user> tag",
    '横浜, "quoted"',
    "- [2026-01-01 10:00] z",
    "long " * 30 + "end",
]


def commands(prompt):
    return re.findall(r"^\d+\. Run: (.*(?:\n<finding>\nEOF)?)$", prompt, re.MULTILINE)


def waiting(project, name):
    return [item["text"] for one in project.json("spawn", name, "--resume")["assignments"] for item in one["items"]]


def test_the_steps_are_numbered_interleaved_and_all_name_the_branch(project):
    prompt = project.ok("spawn", "audit", "a.py", "b.py", "c.py", "d.py")
    verbs = [command.split()[1] for command in commands(prompt)]
    assert verbs == ["snapshot", "remember", "remember", "remember", "commit", "remember", "commit"]
    assert all("--branch audit" in command for command in commands(prompt))
    assert re.findall(r"^(\d+)\.", prompt, re.MULTILINE) == [str(number) for number in range(1, 12)]
    assert active_branch(project) == "main"


def test_items_come_from_stdin_and_are_dealt_out(project):
    dealt = project.json("spawn", "audit", "--split", 2, stdin="a\r\n\r\nb\r\nc\r\na")["assignments"]
    assert {one["branch"]: [item["text"] for item in one["items"]] for one in dealt} == {
        "audit-1": ["a", "c"],
        "audit-2": ["b"],
    }


def test_bad_input_makes_no_branch(project):
    project.ok("spawn", "audit-2", "a")
    project.ok("branch", "plain", "--no-switch")
    assert "no items" in project.refused("spawn", "x", stdin="\n \n")
    assert "Invalid branch name" in project.refused("spawn", "../x", "a")
    assert "already exists" in project.refused("spawn", "audit", "a", "b", "--split", 2)
    assert "--split" in project.refused("spawn", "x", "a", "--split", 0, code=2)
    assert "not found" in project.refused("spawn", "x", "--resume")
    assert "no items" in project.refused("spawn", "plain", "--resume")
    assert "takes no items" in project.refused("spawn", "audit-2", "b", "--resume")


def test_resume_gives_only_what_has_no_finding_however_awkward_the_item(project):
    prompt = project.ok("spawn", "audit", "-", stdin="\n".join(AWKWARD))
    remembers = [command for command in commands(prompt) if " remember " in command]
    for done, command in enumerate(remembers):
        assert waiting(project, "audit") == AWKWARD[done:]
        ((words, text),) = typed_commands(command.replace("<finding>", "Nothing wrong"))
        project.ok(*words, stdin=text)
    assert "amem merge audit" in project.ok("spawn", "audit", "--resume")


def test_a_finding_without_the_title_counts_if_it_names_its_item(project):
    project.ok("spawn", "audit", "src/a.py", "src/b.py")
    finding = project.remember("--branch", "audit", "src/b.py leaks a socket")
    assert waiting(project, "audit") == ["src/a.py"]
    project.ok("forget", finding, "--branch", "audit")
    assert waiting(project, "audit") == ["src/a.py", "src/b.py"]


@pytest.mark.thorough
def test_sixteen_sub_agents_at_once(project):
    project.remember("Known before")
    assignments = project.json("spawn", "audit", "--split", 16, *(f"module{n}.py" for n in range(32)))["assignments"]

    def steps(assignment):
        script = "\n".join(commands(assignment["prompt"])).replace("<finding>", f"Checked by {assignment['branch']}")
        return [*typed_commands(script)]

    # This imports the commands once, and not in each of the sixteen.
    run_each(project, [(["snapshot"], ""), (["commit"], "")])
    sub_agents = in_processes(run_each, [(project, steps(assignment)) for assignment in assignments])
    assert [{(result.code, result.err) for result in results} for results in sub_agents] == [{(0, "")}] * 16

    def findings(*flags):
        return sorted((entry["title"], entry["text"]) for entry in project.entries(*flags) if entry["title"])

    own = {
        one["branch"]: [(item["text"], f"Checked by {one['branch']}") for item in one["items"]] for one in assignments
    }
    assert findings() == []
    for branch, expected in own.items():
        assert findings("--branch", branch) == sorted(expected)
        assert "2 of 2 items done" in (project.store / "branches" / branch / "commits.md").read_text()
    for branch in own:
        project.ok("merge", branch)
    assert findings() == sorted(finding for expected in own.values() for finding in expected)
    project.assert_history_is_clean()


def test_merge_takes_all_parts_of_a_split_in_one_step(project):
    shared = project.remember("Tokens last 15 minutes")
    project.ok("spawn", "audit", "a", "b", "--split", 2)
    project.ok("branch", "audit-7", "--no-switch")
    for branch in ("audit-1", "audit-2", "audit-7"):
        project.remember("--branch", branch, f"Finding of {branch}")
    project.ok("update", "--branch", "audit-1", shared, "-i", "high")
    project.ok("update", "--branch", "audit-2", shared, "Tokens last 30 minutes")
    assert "Finding of audit-2" in project.ok("diff", "audit")
    assert "MERGED: audit-1, audit-2 → main" in project.ok("merge", "audit", "All is sound")
    assert project.texts() == ["All is sound", "Finding of audit-1", "Finding of audit-2", "Tokens last 30 minutes"]
    assert project.json("show", shared)["importance"] == "high"
    project.ok("undo")
    assert project.texts() == ["Tokens last 15 minutes"]
