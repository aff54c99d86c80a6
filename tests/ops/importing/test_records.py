"""Formats in which one record of another tool must become one entry."""

import json

import pytest

from agent_mem.model.agent_files.written_dates import WrittenDates
from tests.compat.first_release import FirstRelease
from tests.harness import SHARED, needs_shared

SAVED = {
    "clean": lambda text: text,
    "CRLF and BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n") if not text.startswith("---") else text + "\n\n",
}


@pytest.fixture(params=SAVED)
def write(request, project):
    return lambda path, text: project.write(path, SAVED[request.param](text).encode())


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def by_title(project):
    return {entry["title"] or entry["text"]: entry for entry in project.entries("--all")}


def imported(project, path):
    first, again = (project.json("import", path) for _ in range(2))
    assert (again["added"], again["updated"], again["retired"], again["unchanged"]) == (0, 0, 0, first["added"])
    return first


def mulch(name, kind, /, **fields):
    return {
        "id": f"mx-{name}",
        "type": kind,
        "classification": "tactical",
        "recorded_at": "2026-03-04T18:06:12Z",
        **fields,
    }


def test_mulch(project, write):
    pool = mulch(
        "00000a", "Pattern", name="Pool", description="Share one pool", files=["db.py"], supersedes=["mx-00000b"]
    )
    write(".mulch/expertise/db.jsonl", lines(pool, mulch("00000b", "convention", content="Connect each time")))
    failure = mulch(
        "00000c", "failure", description="Tests hang", resolution="Close the pool", tags=["ci"], owner="Ana"
    )
    others = (
        mulch("00000c", "decision", title="Vitest", rationale="Fast"),
        mulch("00000d", "risk", hazard="Disk fills", steps=["prune", "grow"]),
    )
    write(".mulch/expertise/tests.jsonl", lines(failure, *others))
    write(".mulch/archive/db.jsonl", "# ARCHIVED\n" + lines(mulch("00000e", "convention", content="Use MySQL")))
    write(".mulch/README.md", "- Run mulch prime\n")
    result = imported(project, ".mulch")
    assert (result["added"], result["format"], result["unread"]) == (6, "mulch", [".mulch/README.md"])
    found = by_title(project)
    lesson, new, old = found["Tests hang"], found["Pool"], found["Connect each time"]
    assert (lesson["kind"], lesson["resolution"], lesson["tags"], lesson["author"]) == (
        "lesson",
        "Close the pool",
        ["ci", "tests"],
        "Ana",
    )
    assert (new["kind"], new["created"], new["refs"][0]["path"]) == ("pattern", "2026-03-04T18:06:12Z", "db.py")
    assert (old["state"], old["superseded_by"], new["supersedes"]) == ("superseded", new["id"], old["id"])
    assert (found["Use MySQL"]["state"], found["Vitest"]["kind"]) == ("archived", "decision")
    assert "risk" in found["hazard: Disk fills\nsteps: prune; grow"]["tags"]


def test_a_record_that_mulch_archives_later_is_archived_here_unless_it_was_restored(project):
    record = mulch("00000e", "convention", content="Use MySQL")
    project.write(".mulch/expertise/db.jsonl", lines(record))
    project.ok("import", "--from", "mulch")
    project.write(".mulch/expertise/db.jsonl", lines(record | {"status": "deprecated"}))
    assert project.json("import", ".mulch")["updated"] == 1
    (entry,) = project.entries("--all")
    assert entry["state"] == "archived"
    project.ok("restore", entry["id"])
    assert project.json("import", ".mulch")["updated"] == 0


@pytest.mark.parametrize("name", ["memory.json", "memory.jsonl"])
def test_the_mcp_memory_server(project, write, name):
    billing = {
        "type": "entity",
        "name": "Billing",
        "entityType": "Service",
        "observations": ["Runs on 8080", "Is in Go"],
    }
    bare = {"type": "entity", "name": "Ledger", "entityType": "database", "observations": []}
    write(
        name, lines(billing, bare, {"type": "relation", "from": "Billing", "to": "Ledger", "relationType": "writes_to"})
    )
    assert imported(project, name)["added"] == 4
    found = {entry["text"]: (entry["title"], entry["tags"]) for entry in project.entries()}
    assert (
        found["Is in Go"] == ("Billing", ["Billing", "service"]) and found["Billing writes to Ledger"][0] == "Billing"
    )
    assert "Is in Go" in project.ok("entity", "Billing")


def test_an_entity_may_have_any_name(project):
    names = ("Acme, Inc.", "کتاب\u200cخانه", "a <!-- b")
    project.write("memory.jsonl", lines(*({"name": name, "observations": [f"Fact of {name}"]} for name in names)))
    assert imported(project, "memory.jsonl")["added"] == 3
    assert [by_title(project)[name]["tags"] for name in names] == [["Acme Inc."], [names[1]], []]


@pytest.mark.parametrize("record", [{"id": "bd-a1", "title": "Fix login"}, {"uuid": "1", "memory": "Likes tea"}])
def test_json_lines_of_an_unknown_tool_are_named_as_such(project, record):
    project.write("other.jsonl", lines(record, record))
    error = project.refused("import", "other.jsonl")
    assert "a tool that amem does not know" in error and "a-z" not in error


ADRS = {
    "0001-use-mysql.md": "# 1. Use MySQL\n\nDate: 2016-02-12\n\n## Status\n\n"
    "Superceded by [2. Use Postgres](0002-use-postgres.md)\n\n"
    "## Context\n\nWe need a database.\n\n## Decision\n\nWe will use MySQL.\n\n## Consequences\n\nIt is known.\n",
    "0002-use-postgres.md": "---\nstatus: accepted\ndate: 2019-05-01\n---\n# Use Postgres\n\n"
    "## CONTEXT AND PROBLEM STATEMENT\n\nJSON is slow.\n\n"
    "## Considered Options\n\n* Oracle\n* Postgres\n\n## decision outcome\n\nChosen option: Postgres.\n\n"
    "### Consequences\n\n* Good, has JSONB\n\n"
    "## Pros and Cons of the Options\n\n### Oracle\n\n* Good, because of its zebra mode\n",
    "0003-shard.md": "# ADR-0003: Shard\n\n* **Status:** Rejected\n* **Date:** 27 March 2020\n\n## Decision\n\n"
    "Shard by customer.\n",
    "README.md": "# Decisions\n\n- [MySQL](0001-use-mysql.md)\n",
    "0000-template.md": "# Title\n\n## Context\n\nWhy.\n\n## Decision\n\nWhat.\n",
    "diagram.png": "PNG",
}


def test_decision_records(project, write):
    for name, text in ADRS.items():
        write(f"docs/adr/{name}", text)
    result = imported(project, "docs")
    assert result["unread"] == [f"docs/adr/{name}" for name in ("0000-template.md", "README.md", "diagram.png")]
    old, new, shard = (
        by_title(project)[title] for title in ("Use MySQL (superseded)", "Use Postgres", "Shard (rejected)")
    )
    assert result["added"] == 3 and {old["kind"], new["kind"]} == {"decision"}
    assert old["text"].startswith("We will use MySQL.") and "It is known." in old["text"]
    assert (
        new["text"].startswith("Chosen option: Postgres.")
        and "JSON is slow" in new["text"]
        and "zebra" not in new["text"]
    )
    assert [entry["created"][:10] for entry in (old, new, shard)] == ["2016-02-12", "2019-05-01", "2020-03-27"]
    assert (old["superseded_by"], new["supersedes"], shard["state"]) == (new["id"], old["id"], "archived")


@pytest.mark.parametrize(
    "fields",
    [
        "## Status: Rejected\n\n## Date: 2023-12-10",
        "| Field | Value |\n|---|---|\n| Status | Rejected |\n| Date | 2023-12-10 |",
        "| **Status** | Rejected |\n|--|--|\n| **Date** | 2023-12-10 |",
        "| Status | Date | Author |\n|---|:-:|---|\n| Rejected | 2023-12-10 | Ana |",
        "> Status: Rejected\n> Date: 10-Dec-2023",
    ],
)
def test_a_decisions_status_and_date_in_any_layout(project, write, fields):
    write("0012-orders.md", f"# ADR-012: Orders\n\n{fields}\n\n## Context\n\nLoad.\n\n## Decision\n\nUse Cassandra.\n")
    imported(project, "0012-orders.md")
    (entry,) = project.entries("--all")
    assert (entry["title"], entry["state"], entry["created"][:10]) == ("Orders (rejected)", "archived", "2023-12-10")


@pytest.mark.parametrize(
    "text",
    [
        "# Queue\nDate: 2020-05-01\n## Options\n### Kafka\nThe best.\n## Decision and Rationale\nUse SQS.\n",
        "# Queue\nDate: 2020-05-01\n## Options\n### Kafka\nThe best.\n## Outcome\nUse SQS.\n",
        "# Queue\nDate: 2020-05-01\n# Status\nAccepted\n# Decision\nUse SQS.\n",
        "# Queue\n## Status\nAccepted (2020-05-01)\n## Decision: Use SQS.\nIt is there.\n## Outcome\nIt worked.\n",
        "# Queue\nDate: 2020-05-01\n## Status\nAccepted. Partially superseded by ADR-2\n## Decision\nUse SQS.\n",
    ],
)
def test_a_decision_in_force_leads_with_its_outcome(project, text):
    project.write("adr/0001-queue.md", text)
    project.write("adr/0002-other.md", "# Other\n## Status\nPartly supersedes ADR-1\n## Decision\nWait.\n")
    assert imported(project, "adr")["added"] == 2
    entry = by_title(project)["Queue"]
    assert (entry["state"], entry["created"][:10], entry["text"][:8]) == ("live", "2020-05-01", "Use SQS.")
    assert "The best" not in entry["text"]


def test_a_numbered_file_that_is_no_decision_record_is_named(project):
    project.write("adr/0001-queue.md", "# Queue\n## Decision\nUse SQS.\n")
    project.write("adr/0002-cola.md", "# Cola\n## Decisión\nUsar Kafka.\n")
    assert 'adr/0002-cola.md has no "Decision" section' in project.run("import", "adr").err


def test_a_changed_record_changes_its_entry_except_where_that_was_edited(project):
    def import_as(status, outcome):
        project.write("0009-files.md", f"# Files\n## Status\n{status}\n## Decision\n{outcome}\n")
        project.ok("import", "0009-files.md")
        (entry,) = project.entries("--all")
        return entry["title"], entry["text"], entry["tags"], entry["state"]

    assert import_as("Proposed", "Use R2") == ("Files (proposed)", "Use R2", ["proposed"], "live")
    assert import_as("Accepted", "Use R2") == ("Files", "Use R2", [], "live")
    assert import_as("Accepted", "Use S3") == ("Files", "Use S3", [], "live")
    project.ok("update", project.entries()[0]["id"], "Use S3 in Ireland")
    assert import_as("Deprecated", "Use GCS") == ("Files", "Use S3 in Ireland", ["deprecated"], "archived")


def test_importing_what_was_undone_says_so(project):
    project.write("0009-files.md", "# Files\n## Decision\nUse R2\n")
    project.ok("import", "0009-files.md")
    project.ok("undo")
    assert "forgotten or undone here" in project.run("import", "0009-files.md").err and project.entries() == []


@pytest.mark.parametrize(
    "body",
    [
        "**What happened**: It timed out.\n**Fix**: Raise the limit.\n",
        "- **PROBLEM:** It timed out.\n- **solution:** Raise the limit.\n",
        "### Problem\nIt timed out.\n### Fix\nRaise the limit.\n",
        "Mistake: It timed out.\nRule: Raise the limit.\n",
        "**Symptom**\nIt timed out.\n**Workaround** - Raise the limit.\n",
    ],
)
def test_a_problem_and_its_fix_are_one_lesson(project, write, body):
    write(
        "lessons.md",
        f"# Lessons\n\nKeep these short.\n\n## Flaky upload test\n{body}\n## Commands\n- **Lint**: ruff\n"
        f"- **Test**: pytest\n",
    )
    assert imported(project, "lessons.md")["added"] == 4
    lesson = by_title(project)["Flaky upload test"]
    assert (lesson["kind"], lesson["problem"], lesson["resolution"]) == ("lesson", "It timed out.", "Raise the limit.")


def test_several_lessons_under_one_heading_stay_apart(project):
    project.write(
        "lessons.md", "## Docker\n**Problem**: No space\n**Fix**: Prune\n\n**Problem**: No DNS\n**Fix**: Restart\n"
    )
    imported(project, "lessons.md")
    assert {(entry["problem"], entry["resolution"]) for entry in project.entries()} == {
        ("No space", "Prune"),
        ("No DNS", "Restart"),
    }


LEARNINGS = """# Learnings

## [LRN-001] correction
**Logged**: 2025-01-15T10:30:00Z
**Priority**: high
**Status**: pending
### Summary
Seed before migrating
### Details
The seed needs the old schema.
### Metadata
- Related Files: db/seed.py
- Tags: db, seed
---
## [ERR-002] build
**Logged**: 2025-01-16 | **Priority**: Medium
### Error
```
Error: no such table
```
### Suggested Fix
Run the migrations
"""


def test_a_log_keeps_its_fields(project, write):
    write(".learnings/LEARNINGS.md", LEARNINGS)
    assert imported(project, ".learnings")["added"] == 2
    first, second = (by_title(project)[title] for title in ("[LRN-001] correction", "[ERR-002] build"))
    assert first["text"] == "Seed before migrating\nDetails: The seed needs the old schema.\nStatus: pending"
    assert (first["created"], first["importance"], first["tags"]) == ("2025-01-15T10:30:00Z", "high", ["db", "seed"])
    assert first["refs"][0]["path"] == "db/seed.py"
    assert "no such table" in second["problem"] and second["created"].startswith("2025-01-16")
    write(".learnings/LEARNINGS.md", LEARNINGS.replace("pending", "resolved"))
    assert project.json("import", ".learnings")["added"] == 0


@pytest.mark.parametrize(
    ("written", "elsewhere", "day"),
    [
        ("2/27/2025", "", "2025-02-27"),
        ("27/2/25", "", "2025-02-27"),
        ("3/4/2025", "2/27/2025", "2025-03-04"),
        ("3/4/2025", "27/2/2025", "2025-04-03"),
        ("3.4.2025", "", "2025-04-03"),
        ("3/3/2025", "", "2025-03-03"),
        ("2025/3/4", "", "2025-03-04"),
        ("FEB 27th, 2025", "", "2025-02-27"),
        ("27-Feb-2025", "", "2025-02-27"),
        ("February 2025", "", "2025-02-01"),
        ("1.2.3", "", "1.2.3"),
        ("Upgrade to 1.2.2024", "", "Upgrade to 1.2.2024"),
        ("Set ratio 1/2/10", "", "Set ratio 1/2/10"),
        ("2/30/2025", "", "2/30/2025"),
    ],
)
def test_written_dates(written, elsewhere, day):
    dates = WrittenDates(f"{written} and {elsewhere}")
    assert (dates.in_iso(written), dates.guessed) == (day, {})


@pytest.mark.parametrize("body", ["Use Redis", "**Decision:** Use Redis\n**Rationale:** It is there"])
def test_a_date_in_a_heading_counts_and_an_open_one_is_reported(project, write, body):
    write("log.md", f"## 2/27/2025 - Cache\n{body}\n")
    assert project.run("import", "log.md").err == ""
    assert [entry["created"][:10] for entry in project.entries()] == ["2025-02-27"]
    write("other.md", f"## 3/4/2025 - Queue\n{body}\n")
    assert "3/4/2025 is ambiguous" in project.run("import", "other.md").err
    write("other.md", f"## 3/4/2025 - Queue\n{body}\n## 27/6/2025 - Later\n{body}\n")
    project.ok("import", "other.md")
    assert sorted(entry["created"][:10] for entry in project.entries()) == ["2025-02-27", "2025-04-03", "2025-06-27"]


def test_a_day_that_does_not_exist_or_is_to_come_dates_no_entry(project):
    project.write("log.md", "## 2/30/2025\nUse Redis\n## Sunset on 2999-01-01\nLeave the old API\n")
    assert "there is no day 2/30/2025" in project.run("import", "log.md").err
    assert len({entry["created"] for entry in project.entries()}) == 1


@pytest.mark.parametrize(
    ("path", "header", "scope"),
    [
        (".cursor/rules/a.mdc", "globs: src/api/**\nalwaysApply: false", ["src/api"]),
        (".cursor/rules/a.mdc", 'Globs: ["*.{ts,tsx}", "src/api/*.py"]', ["**/*.ts", "**/*.tsx", "src/api/*.py"]),
        (".cursor/rules/a.mdc", "globs: src/api/**\nalwaysApply: true", None),
        (".cursor/rules/a.mdc", "globs: **/*.[jt]s", ["**/*.js", "**/*.ts"]),
        (".cursor/rules/a.mdc", "globs:", None),
        ("src/.cursor/rules/a.mdc", "globs: api/**", ["src/api"]),
        (".claude/rules/a.md", "paths:\n  - src/api/**", ["src/api"]),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', None),
    ],
)
def test_a_rule_keeps_its_globs(project, write, path, header, scope):
    project.write("src/api/a.py", "")
    write(path, f"---\n{header}\n---\n- Validate each input\n")
    imported(project, path)
    assert [entry.get("scope") or None for entry in project.entries()] == [scope]


def test_a_rule_follows_its_glob_and_the_same_words_in_another_rule_stay_apart(project):
    for name, glob in (("a", "*.py"), ("b", "*.go"), ("a", "*.ts")):
        project.write(f".cursor/rules/{name}.mdc", f"---\nglobs: {glob}\n---\n- Validate each input\n")
        project.ok("import", ".cursor/rules")
    assert sorted(entry["scope"] for entry in project.entries()) == [["**/*.go"], ["**/*.ts"]]


def test_the_fragments_of_release_1_are_retired_unless_the_user_touched_them(project, tmp_path_factory):
    files = {f"docs/{name}": text for name, text in ADRS.items()} | {"docs/log/learnings.md": LEARNINGS}
    files |= {"docs/log/cache.md": "## 2/27/2025\n- Use Redis\n- Use memcached\n\n## Plain\n- Stays\n"}
    files |= {"docs/log/api.mdc": "---\nglobs: docs/**\n---\n- Validate each input\n"}
    for path, text in files.items():
        project.write(path, text)
    FirstRelease(project.folder, tmp_path_factory).ok("import", "docs")
    old = {entry["text"]: entry["id"] for entry in project.entries()}
    project.ok("update", old["It is known."], "It is well known.")
    project.ok("forget", old["Use memcached"])
    project.write("docs/0003-shard.md", ADRS["0003-shard.md"].replace("customer", "region"))
    result = project.json("import", "docs")
    assert result["retired"] == len(old) - 3
    live = {entry["id"]: entry for entry in project.entries()}
    assert live.keys() & set(old.values()) == {old["It is known."], old["Stays"]}
    assert "Use memcached" not in project.texts() and {"Use Redis", "Validate each input"} <= set(project.texts())
    assert project.json("import", "docs")["commit"] is None


def test_status_says_how_to_make_entries_of_undated_bullets(project, write):
    notes = (
        "# Notes\n\nAn opening.\n\n## Deploys\n\n- Need a green build\n  - and a tag\n"
        "- 2025-03-04: Run on Mondays\n\nThe end.\n"
    )
    write(".context/memory/notes.md", notes)
    write(".context/memory/decisions.md", "# Decisions\n\n* Postgres\n* Postgres\n")
    write(".context/system/conventions.md", "- Use tabs\n")
    assert "4 undated bullets" in (status := project.ok("status")) and "`amem import .context`" in status
    assert project.json("import", ".context", "--dry-run")["added"] == project.json("import", ".context")["added"] == 4
    entries = project.entries()
    assert sorted(entry["text"].split("\n")[0] for entry in entries) == [
        "Need a green build",
        "Postgres",
        "Postgres",
        "Run on Mondays",
    ]
    assert {entry["kind"] for entry in entries if entry["text"] == "Postgres"} == {"decision"}
    assert any(entry["created"].startswith("2025-03-04") and entry["title"] == "Deploys" for entry in entries)
    after = (project.store / "memory/notes.md").read_text()
    assert after.index("An opening.") < after.index("and a tag") < after.index("The end.")
    assert "undated" not in project.ok("status") and project.json("import", ".context")["added"] == 0


@needs_shared
@pytest.mark.parametrize(("folder", "count"), [("overstory/.mulch", 533), ("madr/docs/decisions", 19)])
def test_real_files(project, folder, count):
    assert imported(project, SHARED / "fixtures/real" / folder)["added"] == count
