"""Time whole amem processes against the floor: Python importing sqlite3, json, re and click.

python -m tests.bench.speed --entries 10000 100000
"""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench.cases import CASES
from tests.bench.rig import Rig

COLUMNS = ("Case", "Entries", "ms", "Floor ms", "× floor", "CPU × floor", "Target", "Time", "Peak MB", "Memory")
UNIT_LABELS = {"floor": "× floor", "s": " s", "smallest": "× smallest"}


class Figures(NamedTuple):
    wall_ms: float
    floor_ms: float
    floors: float
    cpu_floors: float
    peak_mb: float


def parse_options():
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entries", type=int, nargs="+", default=[10_000], metavar="N", help="sizes of store")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--personal", type=int, default=0, metavar="N", help="entries in the personal store")
    parser.add_argument("--review", choices=("off", "rules", "all"), default="off", help="the value of share.review")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores here, and reuse them")
    return parser.parse_args()


def measure(case, project):
    """Each round is compared with the floor just after it, under the same load. A first one warms the caches."""
    count = case.rounds + 1 if case.rounds > 1 else 1
    rounds = [(case.round(project), floor_for(case, project)) for _ in range(count)][-case.rounds :]
    return Figures(
        wall_ms=median(timing.wall_ms for timing, _ in rounds),
        floor_ms=median(floor.wall_ms for _, floor in rounds),
        floors=median(timing.wall_ms / floor.wall_ms for timing, floor in rounds),
        cpu_floors=median(timing.cpu_ms / floor.cpu_ms for timing, floor in rounds),
        peak_mb=max(timing.peak_mb for timing, _ in rounds),
    )


def floor_for(case, project):
    """A case with few rounds takes the median of several."""
    floors = sorted(project.time_floor() for _ in range(max(1, 15 // case.rounds)))
    return floors[len(floors) // 2]


def verdict(value, most):
    return "met" if value <= most else "MISS"


def row(case, entries, timing, smallest):
    goal = outcome = "-"
    if target := case.target(entries):
        value = {"floor": timing.floors, "s": timing.wall_ms / 1000, "smallest": timing.wall_ms / smallest.wall_ms}
        goal = f"{target.most:.3g}{UNIT_LABELS[target.unit]}"
        if target.unit != "smallest" or timing is not smallest:
            outcome = verdict(value[target.unit], target.most)
    return (
        case.name,
        f"{entries:,}",
        f"{timing.wall_ms:.0f}",
        f"{timing.floor_ms:.0f}",
        f"{timing.floors:.2f}",
        f"{timing.cpu_floors:.2f}",
        goal,
        outcome,
        f"{timing.peak_mb:.0f} of {case.peak_mb}",
        verdict(timing.peak_mb, case.peak_mb),
    )


def print_row(cells):
    print("| " + " | ".join(cell.ljust(max(len(name), 9)) for cell, name in zip(cells, COLUMNS, strict=True)) + " |")
    sys.stdout.flush()


def main():
    options = parse_options()
    cases = [case for case in CASES if case.name in options.only]
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        extras = sorted({name for case in cases for name in case.extras})
        rig = Rig((options.keep or Path(scratch)).resolve(), extras, options.personal, options.review)
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
        print(f"Python {platform.python_version()}, {machine}. Medians of whole processes.\n")
        print_row(COLUMNS)
        print_row(["---"] * len(COLUMNS))
        smallest = {}
        for entries in sorted(options.entries):
            for case in (case for case in cases if case.only_at in (0, entries)):
                timing = measure(case, rig.project(entries, case.store))
                cells = row(case, entries, timing, smallest.setdefault(case.name, timing))
                print_row(cells)
                missed |= "MISS" in cells
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
