"""Parsing a file loses nothing, and derived ids are stable."""

import pytest
from hypothesis import given, settings

from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.model.markdown.prose import paragraphs
from tests.model.strategies import PATH, files, texts


def entries_of(text):
    return list(Document(PATH, text).entries())


@settings(max_examples=80)
@given(files() | texts)
def test_what_was_read_renders_to_the_same_text(text):
    document = Document(PATH, text)
    for entry in list(document.entries()):
        assert entry in document.copies(entry.id)
    assert document.render() == text


@settings(max_examples=50)
@given(files() | texts)
def test_paragraphs_join_to_the_same_text(text):
    assert "".join(paragraphs(text)) == text


@settings(max_examples=50)
@given(files())
def test_line_ends_a_bom_and_a_final_newline_change_no_entry(text):
    bare = text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip("\n")
    assert entries_of(text) == entries_of(bare)
    assert front_matter(text).values == front_matter(bare).values


def test_a_derived_id_is_the_same_in_every_release():
    (entry,) = entries_of("- [2026-03-06 09:45] Tides are in metres")
    assert entry.id == "ssmw9ov1nw"


def test_a_derived_id_depends_on_the_time_and_the_first_line_alone():
    (cut,) = entries_of("- [2026-03-06 09:45] one")
    (whole,) = Document("archive/compact-2026-03-10/x.md", "# X\r\n\r\n- [2026-03-06 09:45] one \r\ntwo").entries()
    others = entries_of("- [2026-03-06 09:46] one\n- [2026-03-06 09:45] One")
    assert (whole.id, whole.state) == (cut.id, "archived")
    assert cut.id not in [entry.id for entry in others]


@pytest.mark.parametrize("removed", range(3))
def test_entries_with_the_same_first_line_keep_their_ids_when_one_is_removed(removed):
    document = Document(PATH, "".join(f"- [2026-03-06 09:45] same\n{n}\n" for n in range(3)))
    twins = list(document.entries())
    assert len({twin.id for twin in twins}) == 3
    document.remove(twins.pop(removed).id)
    assert entries_of(document.render()) == twins


def test_unknown_words_in_a_comment_survive_a_change():
    document = Document(PATH, "- [2026-03-06 09:45] x <!-- id:abcd1234 colour:red importance:vast -->\n")
    (entry,) = document.entries()
    document.put(entry._replace(text="y"))
    assert document.render() == "- [2026-03-06 09:45] y <!-- id:abcd1234 colour:red importance:vast -->\n"
