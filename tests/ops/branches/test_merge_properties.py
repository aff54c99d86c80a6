"""Whatever three copies did apart, and whatever their clocks said, merging them loses nothing in any order."""

import os
import random
from itertools import permutations

import pytest

from agent_mem.model.entry import Entry, Note
from agent_mem.model.locations import MAIN
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.tree_merge import merge_trees

NOON, DAY = 1_772_798_400_000, 86_400_000
HOMES = ("memory/notes.md", "memory/ideas.md")
PLAN = "memory/plan.md"


def applied(files, draft):
    return {path: data for path, data in (files | draft.changes()).items() if data is not None}


def entries(files):
    version = Version(files)
    assert all(len(version.paths(key)) == 1 for key in version)
    return {key[1]: version.entry(key) for key in version}


def put(files, entry):
    draft = Draft(files.get)
    draft.put(entry, MAIN, Version(files).paths((MAIN, entry.id)))
    return applied(files, draft)


def blocks(files):
    return set(files[PLAN].decode().strip().split("\n\n"))


def merged(base, ours, theirs):
    def changed(side):
        return sorted(path for path in {*base, *side} if base.get(path) != side.get(path))

    draft = Draft(ours.get)
    merge_trees(draft, *({path: side.get(path) for path in changed(theirs)} for side in (base, theirs)), changed(ours))
    return applied(ours, draft)


def worked_on(files, name, chance, now):
    for step in range(8):
        now += chance.randrange(1, 60_000)
        entry, words = chance.choice(list(entries(files).values())), f"Said by {name} in step {step}."
        outcomes = [
            Entry(f"{name}new{step}", now, f"{words}\nSecond line", home=chance.choice(HOMES)),
            *[entry.changed(now, text=words)] * 3,
            entry.changed(now, tags=(f"{name}{step}",)),
            entry.changed(now, home=chance.choice(HOMES)),
            entry.changed(now, **{chance.choice(("forgotten", "archived", "superseded")): now}),
            entry.with_notes(Note(entry.next_stamp(now), name, words)),
        ]
        files = put(files, chance.choice(outcomes))
    old = f"Block {chance.randrange(3)}."
    new = chance.choice((f"Rewritten by {name}.", f"{old}\n\nAdded by {name}."))
    return files | {PLAN: files[PLAN].replace(old.encode(), new.encode())}


def apart(seed):
    """Two of the clocks are days behind the one that wrote the entries."""
    chance, base = random.Random(seed), {PLAN: b"# Plan\n\nBlock 0.\n\nBlock 1.\n\nBlock 2.\n"}
    for number in range(4):
        base = put(base, Entry(f"base{number}", NOON + number, f"Original {number}", home=HOMES[number % 2]))
    skews = chance.choice(((0, 0, 0), (3, -2, 0), (-1, -2, 3)))
    return base, [worked_on(base, name, chance, NOON + skew * DAY) for name, skew in zip("abc", skews, strict=True)]


SEEDS = range(20 * int(os.environ.get("AMEM_TEST_FUZZ", "1")))


@pytest.fixture(scope="module")
def histories():
    return {seed: apart(seed) for seed in SEEDS}


def test_nothing_is_lost_or_revived(histories):
    for seed, (base, sides) in histories.items():
        result = merged(base, merged(base, sides[0], sides[1]), sides[2])
        found, original = entries(result), entries(base)
        assert set(found) == {name for side in sides for name in entries(side)}, seed
        for side in sides:
            assert blocks(side) - blocks(base) <= blocks(result), seed
            for name, entry in entries(side).items():
                kept = found[name]
                assert set(entry.notes) <= set(kept.notes), seed
                for state in ("forgotten", "archived", "superseded"):
                    assert getattr(kept, state) or not getattr(entry, state), seed
                if name not in original or entry.text != original[name].text:
                    assert any(entry.text in text for text in (kept.text, *(note.text for note in kept.notes))), seed


def test_merging_again_changes_no_byte(histories):
    for seed, (base, (ours, theirs, _)) in histories.items():
        once = merged(base, ours, theirs)
        assert merged(base, once, theirs) == once, seed
        assert merged(base, once, once) == once, seed
        assert entries(merged({}, once, theirs)) == entries(once), seed


def test_every_order_gives_the_same_entries_and_prose(histories):
    for seed, (base, sides) in histories.items():
        first, *others = (merged(base, merged(base, a, b), c) for a, b, c in permutations(sides))
        for other in others:
            assert entries(other) == entries(first), seed
            assert blocks(other) == blocks(first), seed
