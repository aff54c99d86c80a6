"""Stopping a program that amem started, with all that it started in turn."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress


def stop_process(process: "subprocess.Popen[bytes]", *, leads_group: bool) -> None:
    """Ends the process and those that it started. SIGTERM comes first, so that they can remove their lock files."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        # To `kill`, a negative id means a process group.
        targets = [-process.pid] if leads_group else _with_descendants(process.pid)
        for number in (signal.SIGTERM, signal.SIGKILL):
            for target in targets:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(target, number)
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            time.sleep(0.02)
    process.wait()


def _with_descendants(pid: int) -> list[int]:
    """Returns the ids of a process and of all below it, for one that has to share amem's process group."""
    found = [pid]
    with suppress(OSError, ValueError):
        listed = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, check=False).stdout
        parents = {int(child): int(parent) for child, parent in map(bytes.split, listed.splitlines())}
        for ancestor in found:
            found += [child for child, parent in parents.items() if parent == ancestor]
    return found
