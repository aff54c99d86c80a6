"""The npm tool wrote no ids, indented nothing and escaped nothing."""

import pytest

from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.front_matter import front_matter

HEADER = '---\ndescription: "The "why": of things"\nlimit: 5000\n---\n\n# Decisions\n'
STALE = "- [2025-02-01 STALE] ^^^ flagged by reflection — may be outdated"


def read(body):
    return Document("memory/decisions.md", HEADER + body)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "one line",
        "Steps:\n- build\n- [ ] ship\n\nthen rest",
        "Code:\nif x:\n    y()",
        "Run:\n```\n\n# a comment\nmake\n```",
        "a <!-- remark --> b",
    ],
)
def test_raw_text_is_read_whole_and_survives_getting_an_id(text):
    document = read(f"\n- [2025-01-02 03:04] {text}\n\n- [2025-01-01 00:00] next")
    first, second = document.entries()
    assert (first.text, first.kind, second.text) == (text, "decision", "next")
    changed = first.changed(0, importance="high")
    document.put(changed)
    assert list(Document("memory/decisions.md", document.render()).entries()) == [changed, second]


def test_a_time_may_be_a_day_or_have_seconds():
    day, exact = read("\n- [2025-01-02] a\n- [2025-01-02 00:01:05] b").entries()
    assert exact.created - day.created == 65_000


def test_stale_markers_inside_an_entry_mark_it_and_are_not_text():
    (entry,) = read(f"\n- [2025-01-02 03:04] first\n{STALE}\n{STALE}\nsecond").entries()
    assert (entry.text, entry.stale) == ("first\nsecond", "2025-02-01")


def test_a_lessons_fields_span_lines():
    body = "\n### [2025-01-02 03:04] Slow\n**Problem:** a\n\n- b\n**Resolution:** c -> d\ne\n**Tags:** x,y z\n"
    (lesson,) = read(body).entries()
    assert (lesson.kind, lesson.title, lesson.tags) == ("lesson", "Slow", ("x", "y z"))
    assert (lesson.problem, lesson.resolution) == ("a\n\n- b", "c -> d\ne")


def test_a_merge_record_is_prose_between_entries():
    record = "## [2025-01-03] Merged branch: trial\n### Purpose\nTry it\n\nCreated: 2025-01-01\n### Commits\nNone\n"
    document = read(f"\n- [2025-01-02 03:04] before\n{record}- [2025-01-01 09:00] merged")
    assert [entry.text for entry in document.entries()] == ["before", "merged"]
    assert record in document.prose()


def test_front_matter_need_not_be_yaml():
    header = front_matter(HEADER)
    assert (header.values["description"], header.limit) == ('The "why": of things', 5000)
