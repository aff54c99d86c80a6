import pytest

RULES = "".join(f"Rule {number:05}\n" for number in range(2800))


@pytest.fixture
def crowded(project):
    facts = [{"text": f"fact {n} " + "長い word " * 30, "path": f"memory/f{n % 40}.md"} for n in range(200)]
    project.load([{"text": "Never drop the table", "importance": "critical", "created": "2020-01-01"}, *facts])
    project.write(".context/system/rules.md", RULES)
    return project


def test_shows_what_a_session_needs(project):
    project.write(".context/main.md", "# h\n\n## Goals\n- [ ] Ship billing\n- [x] Ship login\n")
    project.write(".context/branches/try/purpose.md", "# Branch: try\n\nTry a queue\n")
    project.write(".context/reflections/2026-01-01.md", "## Summary\nfirst\n")
    project.write(".context/reflections/2026-01-01-2.md", "## Summary\nsecond\n")
    project.write(".context/system/deploy.md", "Deploy with make ship.\n")
    project.write(".context/memory/design.md", "---\ndescription: How it fits together\n---\nThree services.\n")
    critical = project.remember("--decision", "Money is cents", "-i", "c", "-t", "billing")
    task = project.remember("TODO: add retries", "-t", "billing")
    out = project.ok("snapshot")
    assert out.startswith("CONTEXT SNAPSHOT\nProject: harbour | Branch: main | Commits: 1 (uncommitted changes)\n")
    for part in (
        "PINNED (system/)",
        "--- system/deploy.md ---\nDeploy with make ship.\n",
        "- memory/design.md — How it fits together",
        "- Ship billing\n",
        f"CRITICAL:\n- Money is cents [{critical} ",
        f"OPEN TASKS:\n- TODO: add retries [{task} ",
        "try — Try a queue",
        "LAST REFLECTION (2026-01-01-2.md): second",
    ):
        assert part in out
    assert "Ship login" not in out
    assert "limit:" not in out
    data = project.json("snapshot")
    assert data["topics"][0] == {"name": "billing", "entries": 2}
    assert data["files"][0]["latest"]["id"] == critical
    assert "system/conventions.md" in [pin["path"] for pin in data["pinned"]]


def test_pinned_files_are_whole_and_the_rest_is_bounded(crowded):
    out = crowded.ok("snapshot")
    assert RULES in out
    rest = out.partition(RULES)[2]
    assert len(rest.encode()) <= 6000
    assert rest.index("Never drop the table") < rest.index("fact ")
    assert "other entries (amem search" in rest


def test_a_budget_caps_everything_and_names_what_did_not_fit(crowded):
    for budget in (1, 10, 200, 700, 2000):
        assert 0 < len(crowded.ok("snapshot", "--budget", budget).encode()) <= budget
    out = crowded.ok("snapshot", "--budget", 9000)
    assert len(out.encode()) <= 9000
    assert "Never drop the table" in out
    assert "system/rules.md" in out.partition("NOT SHOWN")[2]


def test_warns_of_conflict_markers(project):
    sides = [
        "<" * 7 + " a",
        "- [2026-01-01 10:00] ours",
        "|" * 7,
        "=" * 7,
        "- [2026-01-01 10:01] theirs",
        ">" * 7 + " b",
    ]
    project.write(".context/memory/decisions.md", "\n".join(sides))
    assert "conflict markers in memory/decisions.md" in project.ok("snapshot")
    assert project.texts() == ["ours", "theirs"]


def test_a_branch_shows_its_own_entries_and_mains(project):
    project.write(".context/branches/try/purpose.md", "# Branch: try\n")
    project.remember("shared fact")
    project.remember("--branch", "try", "trial fact")
    out = project.ok("snapshot", "--branch", "try")
    assert all(part in out for part in ("Branch: try", "shared fact", "trial fact"))
    assert "trial fact" not in project.ok("snapshot")


def test_a_summary_in_the_header_is_not_counted_as_left_out(project):
    project.ok("session", "end", "Refunds are half done")
    assert "NOT SHOWN" not in project.ok("snapshot")
