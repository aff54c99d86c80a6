"""Damaged text is read with nothing lost, or refused with an AmemError."""

import json
from contextlib import suppress

import pytest

from agent_mem.errors import AmemError
from agent_mem.model.agent_files import jsonc_edit
from agent_mem.model.agent_files.managed_block import BEGIN, END, find_block, with_block, without_block
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.document import Document
from agent_mem.model.merge.file_merge import merge_file
from agent_mem.model.merge.resolve_markers import resolve_conflicts
from agent_mem.model.secrets.redaction import redact
from agent_mem.ops.review.reflect.parse import fields_of, sections_of, stale_claim
from tests.fuzz.mutations import damaged_texts

PATH = "memory/notes.md"
NOTES = """---
description: "Notes"
---

# Notes

- [2026-03-06 09:45] **PKCE** <!-- id:k3f9x2ab by:robin tags:a,b refs:a.py@1-2@x t:1a at:mmf0a1b2=text titled -->
  Further &#13; lines
  - [2026-03-06 09:50] A note <!-- note by:sam -->
- [2026-03-07 STALE] ^^^ flagged by reflection — may be outdated
- [2026-03-07 10:00] Typed by hand

### [2026-03-08 17:10] Doubles <!-- id:7hq2mw4c archived:2026-03-09T10:00:00Z escaped -->
**Problem:** Two requests
**Resolution:** A constraint
"""
CONFLICT = """# Notes

- [2026-03-06 09:45] Shared <!-- id:shared00 -->
<<<<<<< HEAD
- [2026-03-06 09:46] Ours <!-- id:ours0000 -->
||||||| base
=======
- [2026-03-06 09:47] Theirs <!-- id:theirs00 -->

Their prose
>>>>>>> other
"""
REFLECTION = """## Lessons Learned
- problem: Tests hang
  resolution: Close the pool
## Gaps Filled
1. type: decision, text: "Use WAL", tags: db
## Stale Entries
- memory/notes.md line 7: PKCE
## Summary
Fine.
"""


def ids(text):
    return {block.id for block in Document(PATH, text).blocks if block.id}


def test_entries_render_as_read_and_survive_an_addition():
    added = Entry("added000", 1_800_000_000_000, "Added")
    for text in damaged_texts(NOTES, 300):
        document = Document(PATH, text)
        before = list(document.entries())
        assert document.render() == text
        document.put(added)
        assert list(Document(PATH, document.render()).entries()) == [*before, added], text


def test_any_text_comes_back_from_an_entry():
    for text in damaged_texts(NOTES, 150):
        entry = Entry("added000", 1_800_000_000_000, text)
        document = Document(PATH, "")
        document.put(entry)
        assert list(Document(PATH, document.render()).entries()) == [entry]


def test_mending_conflicts_keeps_the_entries_of_both_sides():
    for text in damaged_texts(CONFLICT, 200):
        with suppress(AmemError):
            mended = resolve_conflicts(PATH, text.encode()).content.decode()
            # What the damage moved into the ancestor's part belongs to neither side.
            if text.count("|||||||") == text.count("||||||| base\n=======\n"):
                assert ids(text) & ids(CONFLICT) <= ids(mended), text
            assert not find_conflicts(mended), text


def test_a_reflections_items_point_at_their_lines():
    for text in damaged_texts(REFLECTION, 300):
        for item in (item for items in sections_of(text).values() for item in items):
            assert item.lines[0] in text.split("\n")[item.line - 1]
            assert stale_claim(item).text in " ".join(item.text.split())
            with suppress(AmemError):
                assert any(fields_of(item).values())


def test_a_managed_block_changes_no_byte_around_it():
    for text in damaged_texts("---\na: b\n---\n# Rules\n\nUse tabs.\n", 200):
        assert without_block(with_block(text, "body", "A.md"), "A.md") == text
    for text in damaged_texts(f"# Rules\n\n{BEGIN}\nold\n{END}\n\nMore\n", 200):
        with suppress(AmemError):
            if old := find_block(text, "A.md"):
                written = with_block(text, "body", "A.md")
                new = find_block(written, "A.md")
                assert (written[: new.start], new.body, written[new.end :]) == (
                    text[: old.start],
                    "body",
                    text[old.end :],
                )


def test_an_item_added_to_settings_and_removed_leaves_their_values():
    def parse(text):
        return jsonc_edit.parse(text, "settings.json", allows_comments=True)

    for text in damaged_texts('{\n  // Mine\n  "a": [1, {"b": "//"}], /* and */\n  "c": {}\n}\n', 1500):
        try:
            before = parse(text)
        except AmemError:
            continue
        added = jsonc_edit.appended(text, (), "ours", [1])
        assert parse(added) == before | {"ours": [1]}, text
        assert parse(jsonc_edit.removed(added, ("ours",))) == before, text


def test_redaction_keeps_json_valid():
    for text in damaged_texts("PGPASSWORD=" + "tq7Vx2mm psql; curl -u a:" + "b7c8d9e0 token: 'x9y8z7w6'", 200):
        assert list(json.loads(redact(json.dumps({"a": text, "b": 1})).text)) == ["a", "b"]


def test_text_that_once_took_quadratic_time():
    """At these sizes it would take minutes. `python -m tests.bench.hostile` measures the growth."""
    for text in ('\\"' * 300_000, "/* " * 300_000, "{} /* open"):
        with pytest.raises(AmemError, match="not valid JSON"):
            jsonc_edit.parse(text, "settings.json", allows_comments=True)
    base, ours = "same\n\n" * 1000, "same\n\nours\n\n" * 1000
    merged = merge_file("main.md", base.encode(), ours.encode(), f"{base}theirs\n".encode()).content
    assert [merged.count(word) for word in (b"same", b"ours", b"theirs")] == [1000, 1000, 1]
