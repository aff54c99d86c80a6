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

from tests.bench.cases import CASES
from tests.bench.rig import Rig, Timing

COLUMNS = ("Case", "Entries", "ms", "Floor ms", "× floor", "CPU × floor", "Target", "Time", "Peak MB", "Memory")
UNIT_LABELS = {"floor": "× floor", "s": " s", "smallest": "× smallest"}


def parse_options():
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--entries", type=int, nargs="+", default=[10_000], metavar="N", help="sizes of store")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores here, and reuse them")
    return parser.parse_args()


def measure(case, project):
    """The case and the floor in turn, so that other load falls on both. The first round only warms caches."""
    rounds = [(project.time_floor(), case.round(project)) for _ in range(case.rounds + 1)][1:]
    floors, timings = zip(*rounds, strict=True)
    floors += tuple(project.time_floor() for _ in range(11 - case.rounds))
    return summary(floors), summary(timings)


def summary(timings):
    wall, cpu, peak = zip(*timings, strict=True)
    return Timing(median(wall), median(cpu), max(peak))


def verdict(value, most):
    return "met" if value <= most else "MISS"


def row(case, entries, floor, timing, smallest):
    goal = outcome = "-"
    if target := case.target(entries):
        unit_ms = {"floor": floor.wall_ms, "s": 1000, "smallest": smallest.wall_ms}[target.unit]
        goal = f"{target.most:g}{UNIT_LABELS[target.unit]}"
        if target.unit != "smallest" or timing is not smallest:
            outcome = verdict(timing.wall_ms / unit_ms, target.most)
    return (
        case.name,
        f"{entries:,}",
        f"{timing.wall_ms:.0f}",
        f"{floor.wall_ms:.0f}",
        f"{timing.wall_ms / floor.wall_ms:.2f}",
        f"{timing.cpu_ms / floor.cpu_ms:.2f}",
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
        rig = Rig((options.keep or Path(scratch)).resolve(), sorted({name for case in cases for name in case.extras}))
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
        print(f"Python {platform.python_version()}, {machine}. Medians of whole processes.\n")
        print_row(COLUMNS)
        print_row(["---"] * len(COLUMNS))
        smallest = {}
        for entries in sorted(options.entries):
            for case in cases:
                floor, timing = measure(case, rig.project(entries))
                cells = row(case, entries, floor, timing, smallest.setdefault(case.name, timing))
                print_row(cells)
                missed |= "MISS" in cells
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
