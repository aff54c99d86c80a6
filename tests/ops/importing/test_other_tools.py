import json

import pytest

from tests.harness import Project, git

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
TASK = """---
date: 2026-02-19T15:10:10Z
status: done
repo_branch: feature/login
repo_commit: 9f3e1a2
related_paths: [src/limit.py]
tags:
  - auth
  - "rate-limit"
---
### Original User Request
Limit logins

### Final Outcome
Ten a minute
"""


def forge(project, *lines):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    return project.write(".forge/memory/notes.jsonl", text)


def note(number, text, **more):
    return {"id": f"5f0c7a1e-{number}", "note": text, "timestamp": "2026-01-02T03:04:05Z", "tags": ["db"], **more}


def record(text, **more):
    return {"d": text, "t": "decision", "g": ["db"], "i": "h", "b": "main", "c": "2026-01-02T12:00:00.123456", **more}


@pytest.fixture
def add_notes(git_project, monkeypatch):
    monkeypatch.setenv("TZ", "XXX-2")

    def add(branch, records):
        text = records if isinstance(records, str) else json.dumps(records, indent=1)
        git_project.git("notes", "--ref", f"mem-{branch}", "add", "-f", "-m", text, "HEAD")

    return add


def test_gitmemo_keeps_its_fields_and_takes_the_title_from_the_commit(project):
    memo = project.write(".mem/entries/20260219-limit.md", TASK).parent.parent
    git(memo, "init", "-q")
    git(memo, "add", ".")
    git(memo, "commit", "-qm", "[auth] limit logins")
    git(memo, "commit", "-qm", "Later", "--allow-empty")
    assert project.json("import", ".mem")["format"] == "gitmemo"
    (entry,) = project.entries()
    assert (entry["title"], entry["kind"], entry["created"]) == (
        "[auth] limit logins",
        "outcome",
        "2026-02-19T15:10:10Z",
    )
    assert (entry["tags"], entry["code_branch"]) == (["auth", "rate-limit"], "feature/login")
    assert (entry["refs"][0]["path"], entry["source"]) == ("src/limit.py", "gitmemo:entries/20260219-limit.md")
    assert entry["text"].endswith("Ten a minute")
    for same in ([".mem/entries"], [".mem/entries/20260219-limit.md"], ["--from", "gitmemo"]):
        assert project.json("import", *same)["unchanged"] == 1


def test_gitmemo_reports_a_bad_date_by_its_line(project):
    project.write(".mem/entries/a.md", TASK.replace("2026-02-19T15:10:10Z", "soon"))
    project.write(".mem/entries/b.md", "\ufeff" + TASK.replace("\n", "\r\n"))
    result = project.run("import", ".mem")
    assert (result.code, result.err) == (1, 'Skipped .mem/entries/a.md, line 2: "soon" is not a date.\n')
    assert [entry["title"] for entry in project.entries()] == ["b"]


def test_forge_skips_and_reports_bad_lines_and_redacts(project):
    forge(project, "{oops", note(1, f"Deploy with {TOKEN}"), {"id": "x"}, note(2, "x" * 70_000), note(3, "Use WAL"))
    result = project.run("--json", "import", ".forge")
    skipped = json.loads(result.out)["skipped"]
    assert result.code == 1
    assert [(one["file"], one["line"]) for one in skipped] == [(".forge/memory/notes.jsonl", n) for n in (1, 3, 4)]
    assert "64 KiB" in skipped[2]["reason"]
    first, second = project.entries()
    assert "Deploy with" in first["text"] and TOKEN.encode() not in b"".join(Project(project.store).files().values())
    assert (second["created"], second["tags"], second["source"]) == (
        "2026-01-02T03:04:05Z",
        ["db"],
        "forge:notes.jsonl",
    )


def test_repeating_revives_nothing_and_a_teammate_gets_the_same_ids(project, tmp_path):
    path = forge(project, *(note(number, f"Fact {number}") for number in range(4)))
    before = project.files()
    assert project.json("import", path, "--dry-run")["added"] == 4
    assert project.files() == before
    project.ok("import", "--from", "forge")
    ids = {entry["text"]: entry["id"] for entry in project.entries()}
    project.ok("forget", ids["Fact 0"])
    project.ok("update", ids["Fact 1"], "Edited here")
    project.ok("purge", ids["Fact 2"], "--yes")
    before = project.files()
    assert project.json("import", path)["unchanged"] == 4
    assert project.files() == before
    teammate = Project(tmp_path / "other")
    teammate.ok("init")
    teammate.ok("import", path)
    assert {entry["text"]: entry["id"] for entry in teammate.entries()} == ids


def test_git_notes_keep_their_fields_and_a_branch_holds_only_its_own(git_project, add_notes):
    main = {
        "a1": record("Use Postgres", ev=[{"n": "Now 16", "t": "2026-01-03T12:00:00"}]),
        "b2": record({"topic": "tides"}, t="unheard-of", i="c"),
        "c3": record("Pool of 5"),
    }
    add_notes("main", main)
    own = {"c3": record("Pool of 9", u="2026-02-01T00:00:00"), "d4": record("Try Redis", b="try/redis")}
    add_notes("try-redis", main | own)
    assert git_project.json("import", "--from", "git-notes")["added"] == 4
    entries = {entry["text"]: entry for entry in git_project.entries()}
    assert sorted(entries) == ["Pool of 5", "Use Postgres", '{"topic": "tides"}']
    first = entries["Use Postgres"]
    assert (first["created"], first["importance"], first["kind"]) == ("2026-01-02T10:00:00.123Z", "high", "decision")
    assert (first["notes"][0]["text"], first["tags"], first["source"]) == ("Now 16", ["db"], "git-notes:mem-main")
    assert git_project.texts("--branch", "try/redis")[:2] == ["Pool of 9", "Try Redis"]
    assert len(git_project.entries("--all")) == 5
    for step in (["status"], ["merge", "try/redis"], ["branch", "--delete", "try/redis"]):
        git_project.ok(*step)
        before = git_project.files()
        git_project.ok("import", "--from", "git-notes")
        assert git_project.files() == before
    assert git_project.texts()[:2] == ["Pool of 9", "Try Redis"]


def test_a_record_that_changed_in_git_notes_becomes_a_note_once(git_project, add_notes):
    add_notes("master", {"a1": record("Pool of 5")})
    git_project.ok("import", "--from", "git-notes")
    add_notes("master", {"a1": record("Pool of 9", u="2026-02-01T00:00:00")})
    assert [git_project.json("import", "--from", "git-notes")["updated"] for _ in range(2)] == [1, 0]
    (entry,) = git_project.entries()
    assert (entry["text"], entry["notes"][0]["text"]) == ("Pool of 5", "Later in git-notes:mem-master: Pool of 9")


def test_bad_git_notes_are_named(git_project, add_notes):
    assert "git fetch" in git_project.refused("import", "--from", "git-notes")
    add_notes("main", {"a1": 7, "b2": record("x", c="soon"), "c3": record("good")})
    add_notes("broken", "{oops")
    result = git_project.run("import", "--from", "git-notes")
    assert result.code == 1 and git_project.texts() == ["good"]
    assert 'mem-main, line 3: Record b2: "soon" is not a date' in result.err
    assert "mem-broken, line 1: Not JSON" in result.err


def test_our_json_lines_skip_bad_ones_only_when_asked(project):
    project.write("in.jsonl", '{"text": "good"}\n{"text": 1}\n')
    assert "--skip-bad" in project.refused("import", "in.jsonl")
    result = project.run("import", "in.jsonl", "--skip-bad")
    assert result.code == 1 and "Skipped in.jsonl, line 2: " in result.err
    assert [(entry["text"], entry["source"]) for entry in project.entries()] == [("good", "jsonl:in.jsonl")]
    project.write("in.txt", "just\nwords\n")
    assert "--from" in project.refused("import", "in.txt", "--skip-bad")
    assert project.json("import", "in.txt", "--from", "markdown")["added"] == 1


def test_a_source_is_needed_where_the_format_has_no_usual_place(project):
    assert "SOURCE" in project.refused("import", code=2)
    assert "SOURCE" in project.refused("import", "--from", "markdown", code=2)


def test_progress_ends_complete(project):
    steps = []
    project.memory.import_file(forge(project, note(1, "a"), note(2, "b")), progress=lambda *step: steps.append(step))
    assert steps[-3:] == [(0, 2), (1, 2), (2, 2)]


def test_forge_takes_odd_records_and_a_log_cut_inside_a_character(project):
    path = forge(
        project, note(1, "one", timestamp=1740823200, tags=[2025]), note(1, "two", timestamp="2025-02-04 10:11 UTC")
    )
    path.write_bytes(path.read_bytes() + b'{"note": "caf\xc3')
    assert "line 3: Not JSON (Unterminated string)" in project.run("import", ".forge").err
    assert {entry["text"]: (entry["created"], entry["tags"]) for entry in project.entries()} == {
        "one": ("2025-03-01T10:00:00Z", ["2025"]),
        "two": ("2025-02-04T10:11:00Z", ["db"]),
    }


def test_git_notes_keeps_an_unknown_type_and_names_a_bad_record(git_project, add_notes):
    add_notes("main", json.dumps({"aa": record("kept", t="architecture"), "bb": record("bad", i="x")}))
    assert "Record bb: Unknown importance" in git_project.run("import", "--from", "git-notes").err
    assert [entry["tags"] for entry in git_project.entries()] == [["db", "architecture"]]


def test_a_line_of_the_index_that_says_more_than_its_file_is_kept(project):
    project.write("memory/deploy.md", "- Deploys go through the blue cluster first\n")
    warning = "[Deploy](deploy.md): never release on Friday, ask Kim"
    project.write("memory/MEMORY.md", f"- [Deploy](deploy.md) — blue cluster gets deploys first\n- {warning}\n")
    project.ok("import", "memory")
    assert project.texts() == ["Deploys go through the blue cluster first", warning]


def test_memory_keeper_is_known_without_its_index(project):
    project.write("kept/lessons/ci.md", "- Close the pool\n")
    project.write("kept/sessions/2026-01-02.md", "## Morning\n- one\n- two\n")
    project.ok("import", "kept")
    assert sorted(entry["kind"] for entry in project.entries()) == ["learning", "session"]
