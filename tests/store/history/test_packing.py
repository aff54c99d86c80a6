"""Packing shrinks the history and keeps every version of every file."""

import random
from unittest import mock

import pytest
from dulwich.pack import apply_delta
from hypothesis import given
from hypothesis import strategies as st

from agent_mem.store.history import pack_schedule
from agent_mem.store.history.deltas import DeltaBase, target_size
from agent_mem.store.history.packing import repack
from agent_mem.store.history.repository import History
from agent_mem.store.locate import require_store
from tests.harness import git

LINES = st.lists(st.sampled_from([b"", b"short\n", b"a line that is worth a copy\n", b"x" * 70_000 + b"\n", b"no end"]))


@given(LINES, LINES)
def test_a_delta_produces_its_target(base, target):
    base, target = b"".join(base), b"".join(target) + b"!"
    assert b"".join(apply_delta(base, DeltaBase(base).delta_to(target))) == target


@given(LINES, LINES)
def test_a_delta_records_the_size_of_its_target(base, target):
    base, target = b"".join(base), b"".join(target)
    assert target_size(DeltaBase(base).delta_to(target)) == len(target)


def versions(project):
    return git(project.store, "log", "-p", "--format=%H")


@pytest.fixture
def grown(project):
    chance = random.Random(1)
    project.load([{"text": chance.randbytes(60).hex(" ", 3)} for _ in range(300)])
    return project


def commit_notes(project, number):
    for at in range(number):
        project.remember(f"note number {at}")
        project.ok("commit")


def test_gc_shrinks_the_history_and_keeps_every_version(grown):
    commit_notes(grown, 12)
    before = versions(grown)
    packed = grown.json("gc")
    assert packed["bytes_after"] * 4 < packed["bytes_before"]
    assert versions(grown) == before
    grown.assert_history_is_clean()
    assert grown.json("gc")["bytes_after"] == packed["bytes_after"]


def test_packing_again_keeps_versions_that_later_ones_do_not_start_with(grown):
    for round_ in range(3):
        commit_notes(grown, 3 * round_ + 3)
        if round_ == 1:
            grown.ok("update", grown.entries()[0]["id"], "Reworded")
        before = versions(grown)
        grown.ok("gc")
        assert versions(grown) == before
    grown.assert_history_is_clean()


def test_packing_again_does_not_load_versions_that_the_newest_starts_with(grown):
    for at in range(7):
        grown.remember(f"note number {at}")
        grown.ok("commit")
        if at in (2, 5):
            grown.ok("gc")
    older = {git(grown.store, "rev-parse", f"HEAD~{back}:memory/notes.md").encode() for back in range(1, 7)}
    with History(require_store(str(grown.folder))) as history:
        with mock.patch.object(history.objects, "get_raw", wraps=history.objects.get_raw) as get_raw:
            repack(history)
        assert older.isdisjoint(call.args[0] for call in get_raw.call_args_list)
    grown.assert_history_is_clean()


def test_large_files_are_committed_and_packed_whole(project):
    lines = b"".join(b"line %d of a long log\n" % number for number in range(200_000))
    contents = [b"first\n" + lines, lines, lines + b"appended\n"]
    for content in contents:
        project.write(".context/log.bin", content)
        project.ok("commit")
    project.assert_history_is_clean()
    assert project.json("gc")["bytes_after"] < len(lines) / 4
    project.assert_history_is_clean()
    assert [git(project.store, "show", f"HEAD~{back}:log.bin") for back in (2, 1, 0)] == [
        content.decode().strip() for content in contents
    ]


def test_a_commit_repairs_a_large_object_that_was_cut_short(project):
    project.write(".context/log.bin", bytes(5 << 20))
    project.ok("commit")
    name = git(project.store, "rev-parse", "HEAD:log.bin")
    blob = project.store / ".git/objects" / name[:2] / name[2:]
    blob.write_bytes(blob.read_bytes()[:-1000])
    project.remember("Berth 5 is taken")
    project.run("commit")
    project.assert_history_is_clean()


def test_history_packs_itself_and_merges_small_packs(grown, monkeypatch):
    monkeypatch.setattr(pack_schedule, "_MAX_UNPACKED_BYTES", 1)
    monkeypatch.setattr(pack_schedule, "_MAX_UNPACKED_VERSIONS", 0)
    commit_notes(grown, 10)
    counts = dict(line.split(": ") for line in git(grown.store, "count-objects", "-v").splitlines())
    assert counts["count"] == "0"
    assert 0 < int(counts["packs"]) < 7
    grown.assert_history_is_clean()
    assert grown.json("log")["total"] == 12
