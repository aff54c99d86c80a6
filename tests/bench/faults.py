"""Every fault at every write, rename, removal and fsync of every command that changes the store.

Then each command on a tmpfs with 0 to 30 blocks free, where one can be mounted, and random kills among 16 writers.

python -m tests.bench.faults [--only KIND] [--every N] [SCENARIO...]
"""

import argparse
import os
import tempfile
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.faults.crowd import kill_at_random
from tests.faults.full_disk import check_with_room, keep_mounts_private, small_disk
from tests.faults.injection import FAULTS
from tests.faults.scenarios import SCENARIOS
from tests.faults.trial import Trial
from tests.harness import Project

TMPFS, CROWD = "tmpfs", "crowd"
FREE_BLOCKS = (0, 1, 2, 3, 4, 6, 8, 12, 20, 30)
RANDOM_KILLS = 200


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory() as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, USER="robin", GIT_CONFIG_NOSYSTEM="1")
        yield Path(scratch)


def sweep(label, kind, check, points):
    counts = Counter({kind: len(points)})
    for point in points:
        try:
            check(point)
        except Exception as error:
            counts["failed"] += 1
            print(f"  FAILED {label}, {kind} at {point}: {repr(error)[-400:]}")
    return counts


def sweep_scenario(name, kinds, every):
    counts = Counter()
    if faults := [fault for fault in FAULTS if fault in kinds]:
        with scratch_home() as folder:
            trial = Trial(name, folder)
            for fault in faults:
                counts += sweep(name, fault, partial(trial.check, fault), range(1, len(trial.calls) + 1, every))
    if TMPFS in kinds:
        with scratch_home() as folder, small_disk(folder):
            counts += sweep(name, TMPFS, partial(check_with_room, Trial(name, folder)), FREE_BLOCKS[::every])
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--only", choices=(*FAULTS, TMPFS, CROWD), action="append")
    parser.add_argument("--every", type=int, default=1, help="only every Nth point")
    options = parser.parse_args()
    kinds = set(options.only or (*FAULTS, TMPFS, CROWD))
    if TMPFS in kinds and not keep_mounts_private():
        print("No tmpfs can be mounted here, so that part is left out.")
        kinds.remove(TMPFS)
    total = Counter(failed=0)
    for name in options.scenarios:
        if counts := sweep_scenario(name, kinds, options.every):
            print(f"{name}: {dict(counts)}", flush=True)
            total.update(counts)
    print(f"{total.total() - total['failed']} points: {dict(total)}", flush=True)
    if CROWD in kinds:
        with scratch_home() as folder:
            project = Project(folder / "harbour")
            project.ok("init")
            acknowledged = kill_at_random(project, RANDOM_KILLS)
            print(f"{RANDOM_KILLS} random kills: each of {acknowledged} acknowledged entries is there once, and whole.")
    return int(total["failed"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
