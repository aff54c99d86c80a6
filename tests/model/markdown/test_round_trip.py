"""Any entry that is written to a file parses back the same, and leaves the rest of the file intact."""

from hypothesis import given, settings
from hypothesis import strategies as st

from agent_mem.model.encoding import newline_of
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.document import Document, appended, last_line_of
from agent_mem.model.markdown.entry_syntax import write_entry
from agent_mem.model.markdown.front_matter import front_matter
from tests.model.strategies import NOON, PATH, comment_fields, entries, files, times


def entries_of(text):
    return list(Document(PATH, text).entries())


def prose_of(text):
    return Document(PATH, text).prose().replace("<!-- -->", "").replace("\ufeff", "").split()


@settings(max_examples=80)
@given(entries, st.sampled_from(("\n", "\r\n")))
def test_any_text_round_trips_in_every_part(entry, newline):
    written = write_entry(entry).replace("\n", newline)
    assert entries_of(written) == [entry]
    assert (Document(PATH, written).prose(), find_conflicts(written), front_matter(written).end) == ("", [], 0)


@settings(max_examples=50)
@given(comment_fields, times)
def test_every_field_of_the_comment_round_trips_with_its_stamp(fields, now):
    entry = Entry("subject1", NOON, "text").changed(now, **fields)
    assert entries_of(write_entry(entry)) == [entry]


@settings(max_examples=50)
@given(files(), entries)
def test_an_append_changes_nothing_before_it(text, entry):
    grown = text + appended(entry, last_line_of(text), newline_of(text))
    assert entries_of(grown) == [*entries_of(text), entry]


@settings(max_examples=80)
@given(files(), st.lists(st.tuples(st.integers(0, 11), st.sampled_from(("add", "touch", "remove"))), max_size=4))
def test_neighbours_and_prose_survive_puts_and_removals(text, steps):
    document = Document(PATH, text)
    expected = list(document.entries())
    for number, (place, action) in enumerate(steps):
        if action == "add" or not expected:
            expected.append(Entry(f"added{number}", NOON, "new\n- [2026-03-06 09:45] twin", problem="p" * (place % 2)))
            document.put(expected[-1])
            continue
        entry = expected[place % len(expected)]
        expected = [other for other in expected if other.id != entry.id]
        if action == "remove":
            document.remove(entry.id)
        else:
            expected.append(entry.changed(NOON, importance="high"))
            document.put(expected[-1])
    rendered = document.render()
    assert sorted(entries_of(rendered)) == sorted(expected)
    assert prose_of(rendered) == prose_of(text)
    assert "\r\n" not in text or "\n" not in rendered.replace("\r\n", "")


@settings(max_examples=50)
@given(files(), entries)
def test_any_entry_can_take_the_place_of_another(text, entry):
    document = Document(PATH, text + "\n")
    document.put(entry)
    first, *others = document.entries()
    document.put(entry._replace(id=first.id))
    kept = [other for other in others if other.id != first.id]
    assert entries_of(document.render()) == [entry._replace(id=first.id), *kept]
