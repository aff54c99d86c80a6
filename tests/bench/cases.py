"""What the speed benchmark times. A case is one function, and one row of CASES."""

import json
import os
import shutil
from collections.abc import Callable
from itertools import cycle, islice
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
    rounds: int = 41
    # Of the package, to install.
    extras: tuple[str, ...] = ()

    def target(self, entries):
        return {10_000: self.at_10k, 100_000: self.at_100k}.get(entries)


def snapshot(project):
    return project.time("snapshot")


def search(project):
    return project.time("search", QUESTION)


def semantic(project):
    """The round that warms caches builds the vectors. They are kept beside the stores, since that takes long."""
    vectors, kept = project.store / ".local/vectors", project.rig.folder / "vectors"
    if not vectors.exists():
        if kept.exists():
            shutil.copytree(kept, vectors)
        project.amem("config", "set", "search.semantic", "true")
        hub = {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_", "AMEM_MODEL"))}
        project.rig.environment |= hub
    timing = project.time("search", QUESTION)
    assert not (project.store / ".local/semantic-warning.json").exists(), "the search went by words alone"
    shutil.copytree(vectors, kept, dirs_exist_ok=True)
    return timing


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


def compact(project):
    """The first run on an old store, which moves nearly every entry. Each round starts from the same files."""
    start = project.git("-C", project.store, "rev-parse", "HEAD").strip()
    timing = project.time("compact")
    project.git("-C", project.store, "reset", "--hard", start)
    project.amem("snapshot")
    return timing


def pull(project):
    """A teammate has pushed 100 entries, and we have one of our own, so there is something to merge."""
    remote, teammate = project.folder / ".git/memory.git", project.folder / ".git/teammate"
    if not remote.exists():
        project.git("init", "--bare", remote)
        project.amem("push", "--remote", remote)
        project.git("init", teammate)
        project.amem("-C", teammate, "pull", "--remote", remote)
    kinds = islice(cycle(("decision", "pattern", "mistake", "note")), 100)
    lines = (json.dumps({"text": project.new_text(), "kind": kind}) + "\n" for kind in kinds)
    (teammate / "new.jsonl").write_text("".join(lines), encoding="utf-8")
    project.amem("-C", teammate, "import", teammate / "new.jsonl")
    project.amem("-C", teammate, "push")
    project.amem("remember", project.new_text())
    return project.time("pull")


def _hook(project, event, expected, **fields):
    """Each call is a new session, so the timed one injects what the untimed one shows that it does."""

    def payload():
        common = {"session_id": os.urandom(8).hex(), "cwd": str(project.folder), "hook_event_name": event}
        return json.dumps(common | fields)

    assert expected in project.amem("hook", "claude", event, stdin=payload()), f"{event} injected nothing"
    return project.time("hook", "claude", event, stdin=payload())


def _save_for_hooks(project):
    code = project.folder / "berths.py"
    if not code.exists():
        code.write_text("DEPTH = 4\n", encoding="utf-8")
        project.amem("remember", "The default berth depth is read from the tide table file", "--ref", "berths.py")
        project.amem("lesson", "OperationalError: the berths database is locked -> close the pool in teardown")
        project.amem("commit")
        project.amem("snapshot")
    return str(code)


def prompt_hook(project):
    _save_for_hooks(project)
    prompt = "The import returns the wrong value for one record. Which file is the default berth depth read from?"
    return _hook(project, "UserPromptSubmit", "tide table", prompt=prompt)


def tool_hook(project):
    """An edit, which is captured, of a file that has an entry tied to it."""
    edit = {"file_path": _save_for_hooks(project)}
    return _hook(project, "PostToolUse", "tide table", tool_name="Edit", tool_input=edit, tool_use_id="call")


def failure_hook(project):
    _save_for_hooks(project)
    error = (
        'Exit code 1\nTraceback (most recent call last):\n  File "berths.py", line 9, in read_value\n'
        "    return connection.execute(query)\nsqlite3.OperationalError: database is locked"
    )
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}, "tool_use_id": "call"}
    return _hook(project, "PostToolUseFailure", "close the pool", error=error, **call)


CASES = [
    Case("snapshot", snapshot, Target(1.5), Target(2)),
    Case("search", search, Target(1.5), Target(2)),
    Case("semantic", semantic, Target(8), Target(12), peak_mb=300, rounds=11, extras=("semantic",)),
    Case("remember", remember, Target(1.5), Target(2)),
    Case("prompt-hook", prompt_hook, Target(1), Target(1.5)),
    Case("tool-hook", tool_hook, Target(1), Target(1.5)),
    Case("failure-hook", failure_hook, Target(1), Target(1.5)),
    # With enough rounds that the history is packed, and its packs merged.
    Case("commit", commit, Target(3), Target(6), rounds=61),
    Case("compact", compact, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=3),
    Case("reflect", reflect, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=3),
    Case("defrag", defrag, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=3),
    Case("pull", pull, Target(1, "s"), peak_mb=500, rounds=5),
    Case("index", first_index, Target(25), Target(250), peak_mb=300, rounds=7),
]
