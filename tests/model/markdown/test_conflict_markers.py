"""Real conflict markers are found, and examples of them in code fences are not."""

import pytest

from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.prose import paragraphs

CONFLICT = "<<<<<<< HEAD\n- [2026-03-06 09:45] ours\n=======\n- [2026-03-06 09:46] theirs\n>>>>>>> other\n"


@pytest.mark.parametrize(
    "text",
    [CONFLICT, CONFLICT.rstrip(), CONFLICT.replace("\n", "\r\n"), "```\n" + CONFLICT, "\ufeff" + CONFLICT],
    ids=["plain", "no final newline", "CRLF", "unclosed fence", "BOM"],
)
def test_markers_are_found_and_belong_to_no_entry(text):
    (conflict,) = find_conflicts(text)
    assert [text[offset : offset + 7] for offset in conflict] == ["<" * 7, "=" * 7, "=" * 7, ">" * 7]
    assert [entry.text for entry in Document("memory/notes.md", text).entries()] == ["ours", "theirs"]


def test_each_of_several_conflicts_has_its_ancestor():
    text = CONFLICT.replace("=======", "||||||| base\nold\n=======") * 2
    assert [text[found.base : found.middle] for found in find_conflicts(text)] == ["||||||| base\nold\n"] * 2


@pytest.mark.parametrize(
    "text",
    [
        f"```\n{CONFLICT}```\n",
        f"\ufeff```\n{CONFLICT}```\n",
        f"````\n```\n{CONFLICT}```\n````\n",
        f"~~~\n```\n{CONFLICT}~~~\n",
        "  " + CONFLICT.replace("\n", "\n  "),
        "<<<<<<< HEAD\nTitle\n=======\n",
        "<" + CONFLICT,
    ],
)
def test_examples_and_stray_markers_are_not_conflicts(text):
    assert find_conflicts(text) == []


@pytest.mark.parametrize("code", ["````\n```\n\n# comment\n````\n", "~~~\n```\n\n# comment\n~~~\n", "```x``` y\n"])
def test_a_code_block_ends_at_its_own_fence(code):
    assert paragraphs(f"{code}\n# Heading\n") == [code, "\n# Heading\n"]
    (entry,) = Document("memory/notes.md", f"- [2026-03-06 09:45] Run:\n{code}\n# Heading\n").entries()
    assert entry.text == f"Run:\n{code}".strip()


def test_a_conflict_between_two_code_blocks_is_found():
    assert len(find_conflicts(f"~~~\n```\n~~~\n{CONFLICT}```\ncode\n```\n")) == 1
