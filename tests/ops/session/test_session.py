"""`session end` and `session start`."""

import re

from tests.ops.revise.life_cycle import MULTI_LINE, old, states


def test_the_next_snapshot_opens_with_where_work_stopped(project):
    project.remember("Pending")
    project.ok("session", "end", "Login works")
    entry = project.json("session", "end", "-", stdin=MULTI_LINE)["entry"]
    assert re.fullmatch(r"memory/sessions/[\d-]{10}\.md", entry["path"])
    assert project.texts() == ["Login works", "Pending", MULTI_LINE]
    project.assert_history_is_clean()
    snapshot = project.ok("session", "start")
    assert snapshot == project.ok("snapshot")
    assert snapshot.index("WHERE WORK STOPPED: Refund rules") < snapshot.index("PINNED")


def test_only_old_entries_of_low_importance_are_archived(project):
    project.load(
        [
            old("trivia", "Trivia", importance="low"),
            old("usual", "Usual"),
            old("task", "Do", importance="low", kind="task"),
        ]
    )
    project.remember("Recent trivia", "-i", "low")
    assert "Archived 1 entry" in project.ok("session", "end", "Done")
    assert [name for name, state in states(project).items() if state != "live"] == ["trivia"]
    project.ok("undo")
    assert set(states(project).values()) == {"live"}


def test_a_files_limit_does_not_stop_it(project):
    project.write(
        ".context/memory/small.md", "---\nlimit: 90\n---\n- [2020-01-05 10:00] Trivia <!-- id:aaaa importance:low -->\n"
    )
    project.ok("session", "end", "Done")
    assert states(project)["aaaa"] == "archived"


def test_it_needs_a_summary(project):
    assert "summary" in project.refused("session", "end", code=2)
    assert "summary" in project.refused("session", "end", " ")
    project.refused("session", "pause", code=2)
