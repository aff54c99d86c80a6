import os

import pytest

from agent_mem.model.agent_files.managed_block import with_block
from tests.harness import Project

NOTES = """---
tags: [ops, db]
importance: high
date: 2026-01-05
---
# Harbour

<!-- for
editors -->
## Decisions
- [2026-03-06 09:45] Chose Postgres
  - for its ranges
* Cache nothing

## Staging
To deploy:

1. build
2. ship

Run this.

```sh
# not a heading

- not a bullet
```

2026-02-01
----------
Port 8080
"""


def said(project):
    return {entry["text"]: entry for entry in project.entries()}


@pytest.mark.parametrize("text", [NOTES, "\ufeff" + NOTES.replace("\n", "\r\n").rstrip()], ids=["plain", "windows"])
def test_bullets_and_paragraphs_become_entries(project, text):
    project.ok("import", project.write("notes.md", text))
    entries = said(project)
    assert {text: (entry["title"] or "", entry["created"][:16]) for text, entry in entries.items()} == {
        "Chose Postgres\n- for its ranges": ("Harbour / Decisions", "2026-03-06T09:45"),
        "Cache nothing": ("Harbour / Decisions", "2026-01-05T00:00"),
        "To deploy:\n\n1. build\n2. ship": ("Harbour / Staging", "2026-01-05T00:00"),
        "Run this.\n\n```sh\n# not a heading\n\n- not a bullet\n```": ("Harbour / Staging", "2026-01-05T00:00"),
        "Port 8080": ("Harbour", "2026-02-01T00:00"),
    }
    entry = entries["Cache nothing"]
    assert (entry["kind"], entry["tags"], entry["importance"]) == ("decision", ["ops", "db"], "high")
    assert entry["source"] == "markdown:notes.md"


def test_a_touched_moved_or_grown_file_brings_only_what_is_new(project):
    path = project.write("a.md", "- one\n- two\n- three cafés\n")
    project.ok("import", path)
    project.ok("forget", said(project)["one"]["id"])
    project.ok("update", said(project)["two"]["id"], "edited")
    os.utime(project.write("docs/b.md", "- zero\n- one\n- two\n- three\n  cafe\u0301s\n"), (10**9, 10**9))
    assert project.json("import", "docs")["added"] == 1
    assert project.texts() == ["edited", "three cafés", "zero"]


def test_what_amem_wrote_or_already_keeps_is_left_out(empty):
    empty.write("CLAUDE.md", "- Use tabs\n")
    empty.write("AGENTS.md", with_block("- Mine\n", "- Generated", "AGENTS.md"))
    empty.ok("init")
    empty.ok("import", ".")
    assert empty.texts() == ["Mine"]
    assert "in this store" in empty.run("import", ".context/memory").err


def test_a_folder_reports_links_out_and_unreadable_files(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.md").write_text("- private\n")
    docs = project.write("docs/good.md", "- good\n\n- " + "x" * 70_000).parent
    project.write("docs/latin.md", b"ok\ncaf\xe9\n")
    (docs / "file.md").symlink_to(tmp_path / "outside/private.md")
    (docs / "folder").symlink_to(tmp_path / "outside")
    (docs / "loop").symlink_to(docs / "good.md")
    skipped = project.memory.import_file("docs").skipped
    names = ["docs/file.md", "docs/folder", "docs/good.md", "docs/latin.md"]
    assert [(one.file, one.line) for one in skipped] == list(zip(names, (None, None, 3, None), strict=True))
    assert "line 2" in skipped[3].reason and project.texts() == ["good"]


def test_a_folder_past_the_limit_is_refused(project):
    for name in "ab":
        os.truncate(project.write(f"../big/{name}.md", ""), 129 * 2**20)
    assert "256 MiB" in project.refused("import", "../big")
    assert "200000 lines" in project.refused("import", project.write("long.md", "- a\n" * 200_001))


def test_another_stores_file_keeps_its_ids_and_lessons(project, tmp_path):
    other = Project(tmp_path / "other")
    other.ok("init")
    other.remember("--decision", "Chose PKCE", "-t", "auth")
    other.ok("lesson", "It hangs -> Close the pool")
    project.ok("import", other.store / "memory")
    names = ("id", "text", "kind", "tags", "created")
    ours, theirs = ([[entry[name] for name in names] for entry in side.entries()] for side in (project, other))
    assert ours == theirs


def test_claude_memory_and_memory_keeper(project):
    files = {
        "MEMORY.md": "# Memory\n- [Real db](real_db.md) — no mocks\n- CI is slow\n",
        "real_db.md": "---\nname: real-db\ndescription: Tests: no mocks\nmetadata:\n  type: feedback\n---\nA\n\nB\n",
        "lessons/docker.md": "- 2026-01-04: Pin the base image\n",
        "preferences/index.md": "- Short answers\n",
        "sessions/2026-01-07.md": "## Morning\n- Fixed login\n- Wrote tests\n",
        "queue.md": "- raw event\n",
    }
    for path, text in files.items():
        project.write(f"memory/{path}", text)
    assert project.json("import", "memory")["format"] == "claude"
    entries = said(project)
    assert {text: (entry["kind"], entry["tags"]) for text, entry in entries.items()} == {
        "CI is slow": ("info", []),
        "A\n\nB": ("preference", ["feedback"]),
        "Pin the base image": ("learning", ["docker"]),
        "Short answers": ("preference", []),
        "- Fixed login\n- Wrote tests": ("session", []),
    }
    assert entries["A\n\nB"]["title"] == "Tests: no mocks"
    assert entries["Pin the base image"]["source"] == "memory-keeper:memory/lessons/docker.md"
    assert entries["- Fixed login\n- Wrote tests"]["path"] == "memory/sessions/2026-01-07.md"


def test_records_that_differ_only_in_their_top_heading_stay_apart(project):
    for name in ("Postgres", "Kafka"):
        project.write(f"adr/{name}.md", f"# Use {name}\n## Status\nAccepted\n")
    project.write("adr/README.md", "# Harbour\n## Records\nOne a file\n")
    project.ok("import", "adr")
    assert sorted(entry["title"] for entry in project.entries()) == [
        "Records",
        "Use Kafka / Status",
        "Use Postgres / Status",
    ]


@pytest.mark.parametrize("head", ["", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,3F17F5316E2BAC89\n"])
@pytest.mark.parametrize("end", ["", "-----END RSA PRIVATE KEY-----\n"])
def test_a_private_key_with_a_blank_line_is_redacted(project, head, end):
    body = "lQOYBFowIBAAKCAQEAx7Qk3LmN9pRsT2uVwXyZ0aBcDeFgHiJkLmNoPqRsTuVwXy"
    project.ok("import", project.write("k.md", f"-----BEGIN RSA PRIVATE KEY-----\n{head}\n{body}\n{end}\nRotate it\n"))
    assert "Rotate it" in project.texts()
    assert body not in project.ok("export")


def test_a_heading_that_says_something_by_itself_is_an_entry(project):
    text = "# Rules\n## Never deploy on Friday\n## Open questions\n## How we test things\n### Units\nQuickly\n"
    project.ok("import", project.write("a.md", text))
    assert project.texts() == ["Never deploy on Friday", "Quickly"]


def test_comments_in_front_matter_are_no_values(project):
    header = "date: 2025-04-01 # when\ntags: # topics\n- ops # first\n- 'a # b'\nimportance: high # really\n"
    project.ok("import", project.write("a.md", f"---\n{header}title: Fix # 12\n---\n- fact\n"))
    (entry,) = project.entries()
    assert (entry["created"][:10], entry["tags"], entry["importance"], entry["title"]) == (
        "2025-04-01",
        ["ops", "a # b"],
        "high",
        "Fix # 12",
    )
