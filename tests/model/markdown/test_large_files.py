"""A large file is handled part by part. Each result must be what handling it whole gives."""

import random
from contextlib import contextmanager
from unittest import mock

import pytest

from agent_mem.index import indexer
from agent_mem.index.index import Index, delete_index
from agent_mem.index.lookups import every_entry_row
from agent_mem.model import limits
from agent_mem.model.entry import Entry, Note
from agent_mem.model.markdown import draft as draft_module
from agent_mem.model.markdown import parts
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.markdown.entry_syntax import write_entry
from agent_mem.model.merge.entry_diff import Version, compare, differing_lines
from agent_mem.model.merge.tree_merge import merge_trees
from agent_mem.store.locate import find_store

NOTES, NOW = "memory/notes.md", 1_800_000_000_000


@contextmanager
def cut_at(size):
    with (
        mock.patch.object(parts, "MIN_BYTES_TO_CUT", size),
        mock.patch.object(draft_module, "MIN_BYTES_TO_CUT", size),
    ):
        yield


def new_entry(chance):
    """One id in four starts a part."""
    name = chance.choice(("a0", "bb", "cc", "dd")) + f"{chance.getrandbits(24):06x}" + chance.choice(("", "zz"))
    entry = Entry(
        name, NOW - chance.randrange(10**9), chance.choice(("Short", "Two\nlines", "Caf\u00e9")) + f" {name[::-1]}"
    )
    if chance.random() < 0.2:
        entry = entry._replace(title="Title", problem="It broke", resolution="Mend it", kind="lesson")
    return entry.with_notes(Note(NOW, "Ana", "Still so")) if chance.random() < 0.2 else entry


def new_file(chance):
    others = ["\n## Heading\n\n", "\nProse {}.\n\n", *(["- [2026-01-01 09:00] Twin\n"] * (chance.random() < 0.3))]
    pieces = (
        chance.choice(others).format(number) if chance.random() < 0.1 else write_entry(new_entry(chance))
        for number in range(60)
    )
    return ("# Notes\n\n" + "".join(pieces)).replace("\n", chance.choice(("\n", "\r\n"))).encode()


def edited(files, seed):
    """The files after a few changes, as amem and an editor make them."""
    chance, draft, version = random.Random(seed), Draft(files.get), Version(files)
    for key in chance.sample(sorted(version), 3):
        values = chance.choice(({"text": f"New {seed}"}, {"forgotten": NOW}, {"text": "Now\nthree\nlines"}))
        draft.put(version.entry(key).changed(NOW + chance.randrange(10**6), **values), "main", version.paths(key))
    draft.put(new_entry(chance), "main")
    result = files | draft.changes()
    result[NOTES] = result[NOTES].replace(b"Prose %d" % chance.randrange(30), b"Words %d" % chance.randrange(99), 1)
    return {path: data for path, data in result.items() if data}


@pytest.mark.parametrize("seed", range(40))
def test_edits_differences_and_merges(seed):
    base = {NOTES: new_file(random.Random(seed))}
    ours, theirs = edited(base, seed), edited(base, seed + 1000)
    whole = Draft(ours.get)
    report = merge_trees(whole, base, theirs, list(ours))
    with cut_at(1):
        assert len(parts.part_spans(base[NOTES])) > 3
        assert edited(base, seed) == ours
        pairs = (base[NOTES], ours[NOTES]), differing_lines(base[NOTES], ours[NOTES])
        expected, found = (compare(*(Version({NOTES: side}) for side in pair)) for pair in pairs)
        assert found == expected
        in_parts = Draft(ours.get)
        with in_parts.with_excerpts():
            old, new = in_parts.narrow(NOTES, base[NOTES], theirs[NOTES])
            assert b"Twin" in base[NOTES] or b"Words" in ours[NOTES] + theirs[NOTES] or len(old) < len(base[NOTES])
            other = merge_trees(in_parts, {NOTES: old}, theirs | {NOTES: new}, list(ours))
    assert (in_parts.changes(), vars(other)) == (whole.changes(), vars(report))


def indexed(store, *, anew=False):
    if anew:
        delete_index(store)
    index = Index(store, 1)
    try:
        index.refresh()
        tallies = sorted(index.database.execute("SELECT * FROM tallies"))
        counts = [index.number(f"SELECT count(*) FROM {table}") for table in ("rows", "words", "marks")]
        return sorted((row.path, row.line, row.entry) for row in every_entry_row(index)), tallies, counts
    finally:
        index.close()


def write_all(project, files):
    for path, data in files.items():
        project.write(f".context/{path}", data)


@pytest.mark.parametrize("seed", range(8))
def test_the_index_follows_each_change(project, seed):
    store, files = find_store(str(project.folder)), {NOTES: new_file(random.Random(seed))}
    with cut_at(1):
        for step in range(4):
            files = edited(files, seed * 10 + step)
            write_all(project, files)
            project.remember(f"Appended {step}")
            files[NOTES] = store.read(NOTES)
        in_steps = indexed(store)
    assert in_steps == indexed(store, anew=True)


class DeadlineError(Exception):
    pass


@pytest.mark.parametrize("is_first_build", [True, False])
def test_indexing_that_is_cut_short_goes_on_where_it_stopped(project, monkeypatch, is_first_build):
    store, read_entry = find_store(str(project.folder)), indexer.read_entry
    files = {NOTES: new_file(random.Random(1))}
    write_all(project, files)
    delete_index(store) if is_first_build else indexed(store)
    files[NOTES] = files[NOTES].replace(b"Short", b"Brief") + new_file(random.Random(2))
    write_all(project, files | {"memory/copy.md": files[NOTES][:2000].rpartition(b"\n")[0]})
    monkeypatch.setattr(indexer, "_SECONDS_BETWEEN_SAVES", 0)
    for attempt in range(30):
        budget = iter(range(10))

        def read_until_deadline(*arguments, budget=budget):
            if next(budget, None) is None:
                raise DeadlineError
            return read_entry(*arguments)

        with cut_at(1), mock.patch.object(indexer, "read_entry", read_until_deadline):
            try:
                result = indexed(store)
                break
            except DeadlineError:
                unfinished = Index(store, 1)
                assert not unfinished.is_usable(), attempt
                unfinished.close()
    assert attempt > 3 and result == indexed(store, anew=True)


def test_whoever_changes_the_files_updates_the_index(project):
    project.write("notes.md", "- One\n- Two\n")
    for command in (("import", "notes.md"), ("compact", "--hard"), ("undo",)):
        project.ok(*command)
        index = Index(find_store(str(project.folder)), 1)
        sizes = {path: file.size for path, file in index.files.items()}
        index.close()
        assert sizes == {path: (project.store / path).stat().st_size for path in sizes}
        assert any(path.startswith("archive/") for path in sizes) == (command[0] == "compact")


def test_a_full_file_is_followed_by_another(project, monkeypatch):
    monkeypatch.setattr(limits, "FULL_FILE_BYTES", 1000)
    project.write("many.jsonl", "".join(f'{{"text": "Choice {number}", "kind": "decision"}}\n' for number in range(40)))
    monkeypatch.setattr(limits, "FILE_BYTES", 4000)
    project.ok("import", "many.jsonl")
    ids = [project.remember("--decision", f"Decided {number}") for number in range(15)]
    project.ok("update", ids[-1], "Decided otherwise")
    entries = project.entries()
    assert len(entries) == 55 and {entry["kind"] for entry in entries} == {"decision"}
    assert {"memory/decisions.md", "memory/decisions-3.md"} < {entry["path"] for entry in entries}
    assert max(path.stat().st_size for path in (project.store / "memory").iterdir()) < 1300
