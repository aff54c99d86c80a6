"""The review page of a large store: `python -m tests.bench.page [ENTRIES]`. Needs Chromium."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.bench import corpus
from tests.harness import Project
from tests.views.page.chromium import Chromium

_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_REVISED = 20


def milliseconds(action):
    start = time.perf_counter()
    action()
    return round(1000 * (time.perf_counter() - start))


def measure(folder, count):
    project = Project(folder / "large")
    project.ok("init")
    project.load(corpus.entries(count))
    for entry in project.entries()[:: count // _REVISED]:
        project.ok("evolve", entry["id"], "Checked again")
    print("amem view, ms:", [milliseconds(lambda: project.spawn("view")) for _ in range(3)])
    page = project.memory.view()
    print(page)
    browser = Chromium(folder / "browser")
    print("load, ms:", [milliseconds(lambda: browser.open(page.path).value(_PAINTED)) for _ in range(3)])
    browser.press("/")
    keys = [milliseconds(lambda key=key: (browser.press(key), browser.value(_PAINTED))) for key in "return the file"]
    print(f"keystroke, ms: median {median(keys)}, slowest {max(keys)}")
    for name in ("attention", "pinned", "activity", "snapshot"):
        print(f"{name}, ms:", milliseconds(lambda name=name: (browser.section(name), browser.value(_PAINTED))))
    browser.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 10_000)
