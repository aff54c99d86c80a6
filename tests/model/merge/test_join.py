"""Two copies of an entry merge to the same result in any order, whatever the clocks say."""

from hypothesis import given, settings
from hypothesis import strategies as st

from agent_mem.model.entry import Entry, Note
from agent_mem.model.merge.join import join, merge_copies, stamp_hand_edits
from tests.model.strategies import NOON

BASE = Entry("subject1", NOON, "one")
YEAR = 365 * 86_400_000

# There are few times and few values, so that ties are common.
clocks = st.sampled_from((0, NOON - YEAR, NOON, NOON + 1, NOON + 2, NOON + YEAR))
changes = st.sampled_from(
    (
        *({"text": text} for text in ("", "one", "two", "one\nmore")),
        *({"tags": tags} for tags in ((), ("a",), ("b", "a"))),
        {"importance": "high", "text": "three"},
        {"forgotten": NOON},
        {"forgotten": 0},
        {"archived": NOON},
    )
)


@st.composite
def copies(draw):
    entry = BASE._replace(**draw(st.just({}) | changes))
    for now, change in draw(st.lists(st.tuples(clocks, changes), max_size=4)):
        entry = entry.changed(now, **change)
    # Some copies get more changes than an entry keeps stamps for.
    for count in range(draw(st.sampled_from((0, 0, 0, 20)))):
        entry = entry.changed(0, text=str(count))
    return entry.with_notes(*draw(st.lists(st.builds(Note, clocks, st.just("kim"), st.just("seen")), max_size=2)))


@settings(max_examples=50)
@given(copies(), copies(), copies())
def test_the_join_is_commutative_associative_and_idempotent(a, b, c):
    assert join(a, b) == join(b, a)
    assert join(join(a, b), c) == join(a, join(b, c))
    assert join(a, a) == a
    assert join(join(a, b), b) == join(a, b)


@settings(max_examples=50)
@given(copies(), copies())
def test_both_sides_get_the_same_notes_and_a_second_merge_adds_none(a, b):
    merged = merge_copies(a, b)
    assert merged == merge_copies(b, a)
    assert merged._replace(notes=()) == join(a, b)._replace(notes=())
    assert merge_copies(merged, a) == merge_copies(merged, b) == merged


@settings(max_examples=50)
@given(copies(), clocks, changes)
def test_a_change_wins_over_the_copy_it_was_made_from_whatever_the_clock_says(entry, now, change):
    changed = entry.changed(now, **change)
    assert merge_copies(entry, changed) == changed


@settings(max_examples=50)
@given(copies(), clocks, changes)
def test_a_stamped_hand_edit_beats_what_it_replaced(entry, now, change):
    edited = entry._replace(**change)
    assert join(entry, stamp_hand_edits(entry, edited, now))._replace(stamps=()) == edited._replace(stamps=())


def test_the_losing_text_of_two_changes_is_kept_as_a_note():
    merged = merge_copies(BASE.changed(NOON + 5, text="earlier"), BASE.changed(NOON + 9, text="later"))
    assert merged.text == "later"
    assert [note.text for note in merged.notes] == ["Other version of the text: earlier"]


def test_a_later_compaction_or_edit_does_not_undo_a_forget():
    elsewhere = BASE.changed(NOON + YEAR, archived=NOON + YEAR, text="two")
    assert join(BASE.changed(0, forgotten=NOON), elsewhere).state == "forgotten"


def test_the_whole_text_beats_a_copy_cut_to_its_first_line():
    whole = BASE._replace(text="one\nmore")
    assert merge_copies(BASE, whole) == whole
