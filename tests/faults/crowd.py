"""Writers that run side by side, and are killed at random moments."""

import os
import random
import signal
import time
from collections import Counter
from itertools import count

from tests.faults.injection import import_everything
from tests.faults.trial import assert_sound

WRITERS = 16
# Longer than a page of memory, since the kernel can stop a write between two.
_REST = "\n" + "港の入口の近くに。" * 200


def _write_until_killed(project, name, log):
    """Logs each text that was acknowledged, and each failure."""
    try:
        for number in count():
            text = f"{name}-{number}"
            commands = [("remember", text + _REST), ("commit",), ("compact", "--hard")]
            for command in commands[: 1 + (number % 2 == 1) + (number % 4 == 3)]:
                code, _, err = project.run(*command)
                if code or command[0] == "remember":
                    os.write(log, (f"failed: {err!r}\n" if code else f"{text}\n").encode())
    except BaseException as error:
        os.write(log, f"failed: {error!r}\n".encode())
    finally:
        os._exit(1)


def _lock_holder(project, writers):
    """Where the system tells: a writer that only waits has nothing to break."""
    if not os.path.exists("/proc/locks"):
        return None
    inode = f":{(project.store / '.local/lock').stat().st_ino} "
    with open("/proc/locks") as locks:
        holders = (int(line.split()[4]) for line in locks if inode in line and " WRITE " in line)
        return next((holder for holder in holders if holder in writers), None)


def _wait_until_it_grows(log):
    """On a slow machine, every writer would otherwise be killed before it saved anything."""
    size, deadline = log.stat().st_size, time.monotonic() + 60
    while log.stat().st_size == size:
        assert time.monotonic() < deadline, "no writer gets on"
        time.sleep(0.01)


def kill_at_random(project, kills, seed=0):
    """Gives how many entries were acknowledged."""
    import_everything()
    chance, names, writers = random.Random(seed), count(), []
    path = project.folder.parent / "acknowledged"
    log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def kill(writer):
        os.kill(writer, signal.SIGKILL)
        os.waitpid(writer, 0)
        writers.remove(writer)

    try:
        for number in range(kills):
            while len(writers) < WRITERS:
                name = f"writer{next(names)}"
                writers.append(os.fork() or _write_until_killed(project, name, log))
            if number % 4 == 0:
                _wait_until_it_grows(path)
            time.sleep(chance.uniform(0, 0.15))
            kill(_lock_holder(project, writers) or chance.choice(writers))
    finally:
        for writer in list(writers):
            kill(writer)
        os.close(log)

    acknowledged = path.read_text().splitlines()
    assert [line for line in acknowledged if line.startswith("failed")] == []
    texts = project.texts("--all")
    assert all(text.endswith(_REST) for text in texts), "an entry is cut"
    found = Counter(text.removesuffix(_REST) for text in texts)
    assert set(acknowledged) <= set(found), "an entry is lost"
    assert set(found.values()) == {1}, "an entry is doubled"
    assert_sound(project)
    return len(acknowledged)
