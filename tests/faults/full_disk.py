"""A small tmpfs, which only this process and its children see, filled to the last block."""

import ctypes
import os
import subprocess
from contextlib import contextmanager, suppress

_CLONE_NEWNS = 0x20000
BLOCK = 4096


def keep_mounts_private():
    """False where this process may not mount."""
    unshare = getattr(ctypes.CDLL(None), "unshare", None)
    return bool(unshare) and unshare(_CLONE_NEWNS) == 0 and not subprocess.call(["mount", "--make-rprivate", "/"])


@contextmanager
def small_disk(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def check_with_room(trial, blocks):
    """Run the command with so many blocks free, and judge it once there is room again."""
    trial.reset()
    ballast = trial.place / "ballast"
    with suppress(OSError), open(ballast, "wb", buffering=0) as file:
        while file.write(bytes(256 * BLOCK)):
            pass
    os.truncate(ballast, ballast.stat().st_size - blocks * BLOCK)
    outcome = trial.run()
    assert outcome.code == 0 or (outcome.code == 1 and "space" in outcome.err), outcome.err
    if trial.scenario.has_store:
        assert "Fees" in trial.project.ok("export", "--all"), "it cannot be read while the disk is full"
    ballast.unlink()
    trial.check_recovery(outcome)
