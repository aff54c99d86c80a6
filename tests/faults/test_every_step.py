"""A seeded sample of what `python -m tests.bench.faults` runs in full, and each point that once failed."""

import os
import random

import pytest

from tests.faults.injection import FAULTS, FULL, INTERRUPT, KILL
from tests.faults.scenarios import ERASED, NEW, REMOTE, SCENARIOS
from tests.faults.trial import Trial
from tests.harness import git

pytestmark = [pytest.mark.thorough, pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")]


def point_of(trial, call, offset=0):
    """The last call that starts so."""
    return max(at for at, name in enumerate(trial.calls, 1) if name.startswith(call)) + offset


@pytest.mark.parametrize("name", random.Random(8).sample(list(SCENARIOS), 5))
def test_a_fault_at_a_random_step(tmp_path, name):
    trial, chance = Trial(name, tmp_path), random.Random(name)
    trial.check(chance.choice(FAULTS), chance.randint(1, len(trial.calls)))


@pytest.mark.parametrize("name", ["remember", "lesson"])
def test_no_half_of_an_entry_stays(tmp_path, name):
    trial = Trial(name, tmp_path)
    for fault in FAULTS:
        trial.check(fault, point_of(trial, "fsync", -1))


def test_a_torn_append_that_was_edited_since_is_left_alone(tmp_path):
    trial = Trial("remember", tmp_path)
    trial.reset()
    trial.run(fault=KILL, point=point_of(trial, "fsync", -1))
    notes = trial.project.store / "memory/notes.md"
    mended = notes.read_bytes().decode(errors="ignore") + "\n- Typed by hand\n"
    notes.write_bytes(mended.encode())
    trial.project.ok("status")
    assert notes.read_bytes().decode() == mended


@pytest.mark.parametrize(
    ("name", "points"),
    [
        ("remember in a new file", [(KILL, "replace buoys.md", 0)]),
        ("commit", [(KILL, "replace index", -3), (FULL, "replace index", -2), (KILL, "replace main", 0)]),
        ("init", [(KILL, "replace SKILL.md", 0)]),
        ("forget --local", [(KILL, "replace CLAUDE.md", 0)]),
        ("update under review", [(KILL, "replace notes.md", 0)]),
        ("move to --global", [(KILL, "remove move-unfinished", 0)]),
        ("move to --shared", [(KILL, "replace plan", 0)]),
        ("clone", [(KILL, "replace .git", 0), (KILL, "replace index", 0)]),
    ],
)
def test_nothing_is_left_behind_and_the_command_can_be_run_again(tmp_path, name, points):
    trial = Trial(name, tmp_path)
    for fault, call, offset in points:
        trial.check(fault, point_of(trial, call, offset))


def test_a_pack_that_was_left_without_its_index_is_no_damage(tmp_path):
    trial = Trial("gc", tmp_path)
    point = next(at for at, call in enumerate(trial.calls, 1) if call.startswith("replace") and call.endswith(".idx"))
    for fault in (KILL, FULL):
        trial.reset()
        assert "Traceback" not in trial.run(fault=fault, point=point).err
        assert "damaged" not in trial.project.run("doctor").out


def test_a_change_that_missed_its_commit_can_still_be_undone(tmp_path):
    trial = Trial("forget", tmp_path)
    for fault in (KILL, FULL, INTERRUPT):
        trial.reset()
        trial.run(fault=fault, point=point_of(trial, "replace index"))
        assert trial.project.json("log")["commits"][0]["operation"] == "forget"
    trial.project.ok("undo")
    assert "Berths are numbered from the north" in trial.project.texts()


def test_an_interrupted_change_of_ones_own_approves_nothing_that_came_after_it(tmp_path):
    trial = Trial("update under review", tmp_path)
    trial.reset()
    trial.run(fault=KILL, point=point_of(trial, "commit approvals"))
    notes = trial.project.store / "memory/notes.md"
    notes.write_bytes(notes.read_bytes().replace(b"Boje", b"Tonne"))
    git(trial.project.store, "commit", "-qam", "Arrived by plain git")
    assert "Tonne" not in trial.project.ok("snapshot")
    assert NEW.replace("Boje", "Tonne") in [item["text"] for item in trial.project.json("inbox")["items"]]


def test_an_entry_that_is_moved_back_after_an_interrupted_move_survives_the_next_push(tmp_path):
    trial = Trial("move to --global", tmp_path)
    trial.reset()
    trial.run(fault=KILL, point=point_of(trial, "replace move-unfinished", 1))
    trial.project.ok("update", "cccc3333", "--shared")
    trial.project.ok("push", "--remote", REMOTE)
    assert ERASED in trial.project.ok("export")


def test_a_read_that_delivers_personal_entries_keeps_its_index_open(tmp_path):
    trial = Trial("deliver from a sandbox", tmp_path)
    assert "remove index.sqlite" not in trial.calls
    trial.check(FULL, point_of(trial, "replace notes.md"))


def test_a_purge_that_was_cut_short_says_so_until_it_is_run_again(tmp_path):
    trial = Trial("purge", tmp_path)
    trial.reset()
    outcome = trial.run(fault=KILL, point=point_of(trial, "replace pack-"))
    assert "purge was cut short" in trial.project.run("status").err
    trial.check_recovery(outcome)
    assert trial.project.run("status").err == ""
