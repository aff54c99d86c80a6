"""Merging one file combines both sides' prose, and keeps its entries in place."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_mem.model.markdown.document import Document
from agent_mem.model.merge.markdown_merge import Overlap, key_of, merge_layout, pieces_of
from agent_mem.model.merge.single_file_merge import merge_single_file

PATH = "memory/notes.md"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("A\n\nB\n", "A1\n\nB\n", "A\n\nB2\n", "A1\n\nB2\n"),
        ("A\n\nB\n", "B\n", "A\n\nB\n\nC\n", "B\n\nC\n"),
        ("- a\n", "- a\n- b", "- a\n- c\n", "- a\n- b\n- c\n"),
        ("- a\r\n", "- a\r\n- b\r\n", "- a\n- c\n", "- a\r\n- b\r\n- c\r\n"),
        ("A\n\nB\n", "A\n", "A\n\nB2\n", "A\n\nB2\n"),
        (None, "# T\n\nA\n", "# T\n\nB\n", "# T\n\nA\n\nB\n"),
    ],
)
def test_changes_to_different_blocks_combine(base, ours, theirs, merged):
    assert merge_layout(PATH, base, ours, theirs) == (merged, [])


def test_two_versions_of_a_paragraph_stay_two_paragraphs():
    assert merge_layout(PATH, "# T\nA\n", "# T\nB\n", "# T\nC\n") == ("# T\nB\n\nC\n", [Overlap("B", "C")])


SHAPES = ("\nParagraph {}\n", "- item {}\n", "## Heading {}\n", "- [2026-01-02 03:04] Entry {0} <!-- id:aaaa{0} -->\n")


def ids_and_keys(text):
    return [key for block in pieces_of(PATH, text) if (key := block.id or key_of(block))]


@st.composite
def versions(draw):
    def draw_blocks(first):
        return [shape.format(at) for at, shape in enumerate(draw(st.lists(st.sampled_from(SHAPES), max_size=5)), first)]

    base = draw_blocks(0)
    sides = []
    for first in (10, 20):
        blocks = [block for block in base if draw(st.integers(0, 3))]
        for block in draw_blocks(first):
            blocks.insert(draw(st.integers(0, len(blocks))), block)
        sides.append("".join(blocks))
    return "".join(base), *sides


@settings(max_examples=80)
@given(versions())
def test_nothing_added_is_lost_or_doubled_and_an_entry_missing_on_one_side_stays(texts):
    base, ours, theirs = (set(ids_and_keys(text)) for text in texts)
    merged = merge_single_file(PATH, *(text.encode() for text in texts)).content.decode()
    entries = {entry.id for text in texts[1:] for entry in Document(PATH, text).entries()}
    assert sorted(ids_and_keys(merged)) == sorted((ours & theirs) | ((ours | theirs) - base) | entries)
