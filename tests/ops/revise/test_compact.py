"""`compact` moves old entries whole, and they can still be found."""

from tests.harness import needs_shared
from tests.ops.revise.life_cycle import (
    MULTI_LINE,
    OLD_NOTES,
    found,
    newest_commit,
    old,
    states,
    unpack_npm_store,
)


def test_only_old_and_ordinary_entries_go(project):
    project.load(
        [
            old("plain", MULTI_LINE),
            old("closed", "Closed task", kind="task"),
            old("open", "Open task", kind="task"),
            old("high", "High", importance="high"),
            old("critical", "Critical", importance="critical"),
            old("noted", "Noted lately"),
        ]
    )
    project.ok("update", "closed", "--done")
    project.ok("evolve", "noted", "Still true")
    project.remember("Recent")
    result = project.json("compact")
    assert {name for name, state in states(project).items() if state != "live"} == {"plain", "closed"}
    assert result["bytes_after"] < result["bytes_before"]
    assert found(project, "refund") == [MULTI_LINE]
    assert "pre-compact checkpoint" in project.ok("log")
    assert "Nothing to compact" in project.ok("compact")
    project.assert_history_is_clean()


def test_a_dry_run_changes_nothing_and_has_the_npm_tools_phrases(project):
    project.remember("Recent")
    before = project.files(), newest_commit(project)
    out = project.ok("compact", "--hard", "--dry-run")
    for phrase in ("COMPACT --hard (dry run)", "KEPT", "system/project.md — pinned", "ARCHIVED", "SIZE:", "ARCHIVE:"):
        assert phrase in out
    assert (project.files(), newest_commit(project)) == before
    assert not any((project.store / "archive").glob("*"))


def test_a_second_run_adds_to_the_days_archive_and_the_emptied_file_stays(project):
    for text in ("First", "Second"):
        project.remember(text, "-i", "critical")
        assert "COMMIT:" in project.ok("compact", "--hard")
    assert (project.texts(), project.texts("--all")) == ([], ["First", "Second"])
    assert (project.store / "memory/notes.md").read_text().strip().endswith("# Notes")


def test_an_old_crlf_file_keeps_its_prose(project):
    path = project.write(".context/memory/old.md", OLD_NOTES)
    before = [(entry["id"], entry["text"]) for entry in project.entries()]
    project.ok("compact")
    assert project.entries() == []
    assert [(entry["id"], entry["text"]) for entry in project.entries("--all")] == before
    assert path.read_bytes().strip() == OLD_NOTES.partition("- [")[0].strip().encode()


def test_retain_days_and_read_only_and_pins_hold_entries_back(project):
    project.write(".context/memory/fixed.md", "---\nread_only: true\n---\n- [2020-01-05 10:00] Carved\n")
    project.write(".context/system/rules.md", "- [2020-01-05 10:00] Pinned\n")
    project.load([old("aaaa", "Ancient")])
    project.ok("config", "set", "compact.retain_days", "99999")
    assert "Nothing to compact" in project.ok("compact")
    project.ok("compact", "--hard")
    assert project.texts() == ["Carved", "Pinned"]


def test_the_newest_reflection_stays(project):
    for name in ("2020-01-05", "2020-01-05-2", "2020-01-05-10"):
        project.write(f".context/reflections/{name}.md", f"# {name}\n")
    project.ok("compact")
    assert [path.name for path in (project.store / "reflections").iterdir()] == ["2020-01-05-10.md"]
    assert len(list(project.store.glob("archive/compact-*/reflections/*"))) == 2


@needs_shared
def test_the_npm_tools_store_loses_no_line(empty):
    project = unpack_npm_store(empty)

    def entries():
        return sorted((e["id"], e["branch"], e["text"], e["tags"], e.get("stale")) for e in project.entries("--all"))

    before = entries()
    project.ok("compact", "--hard")
    assert project.entries() == []
    assert entries() == before
    assert "SSE wins: a tenth of the requests" in project.ok("read", "memory/decisions.md")
