import random

import pytest
from dulwich.pack import apply_delta
from hypothesis import given
from hypothesis import strategies as st

from agent_mem.store.history import pack_schedule
from agent_mem.store.history.deltas import DeltaBase, length_if_start
from tests.harness import git

LINES = st.lists(st.sampled_from([b"", b"short\n", b"a line that is worth a copy\n", b"x" * 70_000 + b"\n", b"no end"]))


@given(LINES, LINES)
def test_a_delta_gives_its_target(base, target):
    base, target = b"".join(base), b"".join(target) + b"!"
    assert b"".join(apply_delta(base, DeltaBase(base).delta_to(target))) == target


@given(LINES, LINES)
def test_a_delta_tells_whether_it_only_takes_the_start_of_its_base(start, rest):
    start, rest = b"".join(start) + b"!", b"".join(rest)
    base = DeltaBase(start + rest)
    assert length_if_start(base.delta_to(start)) == len(start)
    assert length_if_start(base.delta_to(start + b"?")) == 0
    assert length_if_start(base.delta_to(b"?" + start[1:])) == 0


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


def test_a_commit_mends_a_large_object_that_was_cut_short(project):
    project.write(".context/log.bin", bytes(5 << 20))
    project.ok("commit")
    name = git(project.store, "rev-parse", "HEAD:log.bin")
    blob = project.store / ".git/objects" / name[:2] / name[2:]
    blob.write_bytes(blob.read_bytes()[:-1000])
    project.remember("Berth 5 is taken")
    project.run("commit")
    project.assert_history_is_clean()


def test_history_packs_itself_and_merges_small_packs(grown, monkeypatch):
    monkeypatch.setattr(pack_schedule, "_MOST_BYTES", 1)
    monkeypatch.setattr(pack_schedule, "_MOST_VERSIONS", 0)
    commit_notes(grown, 10)
    counts = dict(line.split(": ") for line in git(grown.store, "count-objects", "-v").splitlines())
    assert counts["count"] == "0"
    assert 0 < int(counts["packs"]) < 7
    grown.assert_history_is_clean()
    assert grown.json("log")["total"] == 12
