import os
import re
import shutil

import pytest

FIRST_HITS = {
    "部署前重跑gen-api脚本": ["部署", "脚本", "gen-api"],
    "call getUserById first": ["getUserById", "getuserbyid", "get user by id"],
    "the user_id column": ["user_id", "userId"],
    "edit src/a.py now": ["src/a.py", "a.py"],
    "don't do that": ["don't", "don\u2019t"],
    "we use C++ here": ["C++"],
    "prefer std::map": ["std::map"],
    "never --force push": ["--force"],
    "NOT this": ["NOT"],
    'say " once': ['"'],
    "café naïve": ["cafe", "CAFÉ"],
    "running migrations": ["migration run"],
    "한국어 검색": ["검색"],
}


def found(project, *arguments, command="search"):
    return [entry["text"] for entry in project.json(command, *arguments)["results"]]


@pytest.fixture
def stocked(project):
    project.load(
        [
            {"id": "aaaa1", "text": "redis cache", "kind": "decision", "tags": ["db", "ops"], "created": "2026-01-01"},
            {"id": "aaaa2", "text": "redis queue", "importance": "high", "tags": ["db"], "created": "2026-02-01T12:00"},
            {"id": "bbbb1", "text": "disk cache\nsecond line", "created": "2026-03-01"},
        ]
    )
    return project


def test_the_literal_match_comes_first(project):
    project.load(
        {"text": text} for text in [*FIRST_HITS, "a py src thing", "plain c code", "force of habit", "std map"]
    )
    wanted = {query: [text] for text, queries in FIRST_HITS.items() for query in queries}
    assert {query: found(project, "--", query)[:1] for query in wanted} == wanted


@pytest.mark.parametrize("query", ["--force", "->"])
def test_a_query_may_start_with_a_dash(project, query):
    project.remember(f"mind the {query} here")
    assert found(project, query) == [f"mind the {query} here"]


def test_one_line_a_hit(stocked):
    head, hit = stocked.ok("search", "disk").splitlines()
    assert head == 'SEARCH: "disk" (1 matches)'
    assert re.match(r"1\. memory/notes\.md:\d+ — disk cache.*\[bbbb1 ", hit)
    assert "No results" in stocked.ok("search", "walrus")


def test_modes_and_pages(stocked):
    assert found(stocked, "redis cache", "--mode", "and") == ["redis cache"]
    ranked = found(stocked, "redis cache", "--mode", "or")
    assert (ranked[0], len(ranked)) == ("redis cache", 3)
    assert found(stocked, "redis cache")[0] == "redis cache"
    page = stocked.json("search", "redis cache", "--mode=or", "--limit=1", "--skip=1")
    assert ([entry["text"] for entry in page["results"]], page["total"]) == (ranked[1:2], 3)
    assert "... and 1 more matches" in stocked.ok("search", "redis", "--limit", 1)


def test_filters(stocked):
    assert found(stocked, "redis", "--tag", "db,ops") == ["redis cache"]
    assert found(stocked, "redis", "--kind", "decision") == ["redis cache"]
    assert found(stocked, "redis", "-i", "h") == ["redis queue"]
    assert found(stocked, "redis", "--since", "2026-02-01", "--until", "2026-02-01") == ["redis queue"]


def test_recall_lists_the_newest(stocked):
    assert found(stocked, "--last", 2, command="recall") == ["disk cache\nsecond line", "redis queue"]
    assert found(stocked, "--tag", "db", command="recall") == ["redis queue", "redis cache"]
    assert found(stocked, "queue", command="recall") == ["redis queue"]


def test_show_takes_an_unambiguous_start_of_an_id(stocked):
    assert "disk cache\nsecond line\n" in stocked.ok("show", "bbbb")
    assert all(entry_id in stocked.refused("show", "aaaa") for entry_id in ("aaaa1", "aaaa2"))
    assert "not found" in stocked.refused("show", "zzzz")


def test_prose_and_the_archive_are_searched(project):
    project.write(".context/memory/guide.md", "# Guide\n\nFeed the walrus daily.\n")
    project.write(".context/archive/compact-2026-01-01/notes.md", "- [2025-01-01 10:00] ancient narwhal\n")
    assert "1. memory/guide.md:3 — Feed the walrus daily." in project.ok("search", "walrus")
    assert re.search(r"ancient narwhal \[.*archived", project.ok("search", "narwhal"))


def test_a_hand_edit_is_noticed_even_at_the_same_size_and_time(project):
    project.remember("use port 8080")
    assert found(project, "8080") == ["use port 8080"]
    path = project.store / "memory/notes.md"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"port 8080", b"port 9090"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert found(project, "port") == ["use port 9090"]
    path.unlink()
    assert found(project, "port") == []


def test_the_index_is_rebuilt_when_corrupt_or_missing(stocked):
    assert found(stocked, "queue") == ["redis queue"]
    (stocked.store / ".local/index.sqlite").write_bytes(b"not a database" * 500)
    assert found(stocked, "queue") == ["redis queue"]
    shutil.rmtree(stocked.store / ".local")
    assert found(stocked, "queue") == ["redis queue"]


def test_bad_input(project):
    assert "Usage" in project.refused("search", code=2)
    assert "empty" in project.refused("search", " ")
    assert "not a date" in project.refused("search", "x", "--since", "01/02/2026")
    assert "Unknown kind" in project.refused("search", "x", "--kind", "idea")
    assert "--limit" in project.refused("search", "x", "--limit", 0, code=2)
