"""What the speed benchmark times. A case is one function, and one row of CASES."""

from collections.abc import Callable
from typing import NamedTuple

QUESTION = "what is the default value that is returned when the file is not found in the path"


class Target(NamedTuple):
    """The most that a median may be."""

    most: float
    # "floor", "s", or "smallest": times the case's own median on the run's smallest store.
    unit: str = "floor"


class Case(NamedTuple):
    name: str
    # Takes a `rig.Project`, prepares one round, and gives the `project.time(...)` of its command.
    round: Callable
    at_10k: Target | None
    at_100k: Target | None = None
    peak_mb: int = 60
    rounds: int = 21
    # Of the package, to install.
    extras: tuple[str, ...] = ()

    def target(self, entries):
        return {10_000: self.at_10k, 100_000: self.at_100k}.get(entries)


def snapshot(project):
    return project.time("snapshot")


def search(project):
    return project.time("search", QUESTION)


def remember(project):
    return project.time("remember", project.new_text())


def commit(project):
    project.amem("remember", project.new_text())
    return project.time("commit", "Save one note")


def first_index(project):
    (project.store / ".local/index.sqlite").unlink()
    return project.time("search", QUESTION)


def reflect(project):
    return project.time("reflect")


def defrag(project):
    """The first run on an old store, which marks nearly every entry. Each round starts from the same files."""
    start = project.git("-C", project.store, "rev-parse", "HEAD").strip()
    timing = project.time("reflect", "defrag")
    project.git("-C", project.store, "reset", "--hard", start)
    project.amem("snapshot")
    return timing


CASES = [
    Case("snapshot", snapshot, Target(1.5), Target(2)),
    Case("search", search, Target(1.5), Target(2)),
    Case("remember", remember, Target(1.5), Target(2)),
    Case("commit", commit, Target(3), Target(6)),
    Case("reflect", reflect, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=3),
    Case("defrag", defrag, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=3),
    Case("index", first_index, Target(25), Target(250), peak_mb=300, rounds=3),
]
