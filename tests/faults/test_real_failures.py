"""Failures that the operating system itself delivers. A read-only store is in tests/store."""

import multiprocessing
import os
import signal
import subprocess
import sys

import pytest

from tests.faults.crowd import kill_at_random
from tests.faults.full_disk import check_with_room, keep_mounts_private, small_disk
from tests.faults.injection import import_everything, run_forked
from tests.faults.scenarios import NEW, fill
from tests.faults.trial import Trial, assert_sound
from tests.harness import AMEM

pytestmark = [pytest.mark.thorough, pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")]

_CANNOT_MOUNT = 77


def test_random_kills_among_sixteen_writers(project):
    assert kill_at_random(project, kills=8)


def test_a_file_size_limit_that_stops_an_append_half_way(tmp_path):
    import resource

    trial = Trial("remember", tmp_path)
    trial.reset()
    trial.project.ok("status")
    limit = (trial.project.store / "memory/notes.md").stat().st_size + 100
    outcome = trial.run(prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert (outcome.code, "Free some space" in outcome.err) == (1, True)
    trial.check_recovery(outcome)


def test_a_disk_that_is_really_full(tmp_path):
    def fill_the_disk():
        if not keep_mounts_private():
            sys.exit(_CANNOT_MOUNT)
        with small_disk(tmp_path):
            trial = Trial("forget", tmp_path)
            for blocks in (0, 6):
                check_with_room(trial, blocks)

    import_everything()
    child = multiprocessing.get_context("fork").Process(target=fill_the_disk)
    child.start()
    child.join()
    if child.exitcode == _CANNOT_MOUNT:
        pytest.skip("needs the right to mount a file system")
    assert child.exitcode == 0


def test_sigint_in_the_middle_of_a_change(tmp_path):
    def interrupt_the_first_rename():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(
            lambda event, paths: event == "os.rename" and paths[1][-3:] == ".md" and signal.raise_signal(signal.SIGINT)
        )

    trial = Trial("compact", tmp_path)
    trial.reset()
    outcome = trial.run(prepare=interrupt_the_first_rename)
    assert (outcome.code, "Interrupted" in outcome.err) == (130, True)
    trial.check_recovery(outcome)


def run_with_closed(stream, project, *arguments):
    reader, writer = os.pipe()
    os.close(reader)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    done = subprocess.run([*AMEM, *arguments], cwd=project.folder, **pipes)
    os.close(writer)
    return done


def test_a_closed_pipe_does_not_fail_a_command(project):
    for arguments in (("remember", NEW), ("--help",)):
        done = run_with_closed("stdout", project, *arguments)
        assert (done.returncode, done.stderr) == (0, b"")
    assert project.texts() == [NEW]


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_does_not_hide_a_failure(project, stream):
    assert run_with_closed(stream, project, "--json", "forget", "nothing").returncode == 1
    assert project.texts() == []


def test_a_warning_that_nobody_reads_does_not_hold_back_the_answer(project):
    done = run_with_closed("stderr", project, "--json", "remember", "Log in at https://robin:hunter22@example.com")
    assert done.returncode == 0
    assert b"REDACTED" in done.stdout


DAMAGE = {
    "rubbish": lambda data: b"\xff\x00rubbish" * 99,
    "cut": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: data[:5000] + bytes(max(0, len(data) - 5000)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_the_index_and_every_other_local_file_mends_itself(empty, damage):
    fill(empty)
    empty.ok("search", "berths")
    before = empty.texts()
    for path in (*(empty.store / ".local").glob("[!.]*"), empty.store / ".git/index"):
        path.write_bytes(DAMAGE[damage](path.read_bytes()))
    for name in ("writing", "appending"):
        empty.write(f".context/.local/{name}", DAMAGE[damage](b"12 ../outside\n[1, 2]\n7"))
    empty.remember(NEW)
    empty.ok("update", "aaaa1111", "--tags", "north")
    assert empty.texts() == sorted([*before, NEW])
    assert_sound(empty)


@pytest.mark.parametrize("content", [b"\xff\x00rubbish", b"auto_commit: [true\n", b"- a list\n"])
def test_a_corrupt_config_is_named_and_can_be_replaced(project, content):
    project.write(".context/config.yaml", content)
    assert "config.yaml" in project.refused("remember", NEW)
    assert run_forked(project, ("write", "config.yaml", "format: 1")).code == 0
    project.remember(NEW)
    assert project.texts() == [NEW]
