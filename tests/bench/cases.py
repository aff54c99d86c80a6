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
    at_1k: Target | None = None
    # "imported", or one of the other kinds of `rig.Rig.project`.
    store: str = "imported"
    # The case runs at no other size, if this is set.
    only_at: int = 0

    def target(self, entries):
        return {1000: self.at_1k, 10_000: self.at_10k, 100_000: self.at_100k}.get(entries)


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
    """The first run on an old store, which marks nearly every entry."""
    return project.time("reflect", "defrag")


def compact(project):
    """The first run on an old store, which moves nearly every entry."""
    return project.time("compact")


def _teammate(project):
    remote, teammate = project.folder / ".git/memory.git", project.folder / ".git/teammate"
    if not remote.exists():
        project.git("init", "--bare", remote)
        project.amem("push", "--remote", remote)
        project.git("init", teammate)
        project.amem("-C", teammate, "pull", "--remote", remote)
    return teammate


def pull(project):
    """A teammate has pushed 100 entries, and we have one of our own, so there is something to merge."""
    teammate = _teammate(project)
    kinds = islice(cycle(("decision", "pattern", "mistake", "note")), 100)
    lines = (json.dumps({"text": project.new_text(), "kind": kind}) + "\n" for kind in kinds)
    (teammate / "new.jsonl").write_text("".join(lines), encoding="utf-8")
    project.amem("-C", teammate, "import", teammate / "new.jsonl")
    project.amem("-C", teammate, "push")
    project.amem("remember", project.new_text())
    return project.time("pull")


def pull_compaction(project):
    teammate = _teammate(project)
    project.amem("-C", teammate, "compact")
    project.amem("-C", teammate, "push")
    project.amem("remember", project.new_text())
    return project.time("pull")


def search_after_compact(project):
    project.amem("compact")
    return search(project)


def search_after_import(project):
    return search(project.rig.imported(project.entries, "other"))


def search_after_first_pull(project):
    _teammate(project)
    other = project.rig.empty("other")
    other.amem("pull", "--remote", project.folder / ".git/memory.git")
    return search(other)


def update(project):
    return project.time("update", project.old_id(), project.new_text())


def forget(project):
    return project.time("forget", project.old_id())


def undo(project):
    project.amem("forget", project.old_id())
    return project.time("undo")


def doctor(project):
    return project.time("doctor")


def first_push(project):
    remote = project.folder / ".git" / f"{os.urandom(4).hex()}.git"
    project.git("init", "--bare", remote)
    return project.time("push", "--remote", remote)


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


HOT = {"at_1k": Target(1), "at_10k": Target(1), "at_100k": Target(1.3)}
# This is 0.4 s where the floor is 65 ms.
CHANGE = Target(400 / 65)

CASES = [
    Case("snapshot", snapshot, **HOT),
    Case("snapshot-npm", snapshot, **HOT, store="npm"),
    Case("search", search, **HOT),
    Case("semantic", semantic, Target(8), Target(12), peak_mb=300, rounds=11, extras=("semantic",)),
    Case("remember", remember, **HOT),
    Case("prompt-hook", prompt_hook, **HOT),
    Case("tool-hook", tool_hook, Target(1), Target(1.5)),
    Case("failure-hook", failure_hook, Target(1), Target(1.5)),
    # With enough rounds that the history is packed, and its packs merged.
    Case("commit", commit, Target(3), Target(6), rounds=61),
    Case("compact", compact, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=1),
    Case("reflect", reflect, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=1),
    Case("defrag", defrag, Target(3, "s"), Target(15, "smallest"), peak_mb=500, rounds=1),
    Case("update", update, None, CHANGE, peak_mb=130, rounds=15),
    Case("forget", forget, None, CHANGE, peak_mb=130, rounds=15),
    Case("undo", undo, None, CHANGE, peak_mb=130, rounds=15),
    Case("pull", pull, Target(1, "s"), Target(1500 / 65), peak_mb=150, rounds=5),
    Case("pull-compaction", pull_compaction, None, peak_mb=500, rounds=1),
    # These are single runs, so they are held only to twice the target of a usual search.
    Case("after-compact", search_after_compact, None, Target(2.6), rounds=1),
    Case("after-import", search_after_import, None, Target(2.6), rounds=1),
    Case("after-first-pull", search_after_first_pull, None, Target(2.6), rounds=1),
    Case("doctor", doctor, None, peak_mb=200, rounds=1, store="long", only_at=10_000),
    Case("first-push", first_push, None, peak_mb=200, rounds=1, store="long", only_at=10_000),
    Case("index", first_index, Target(25), Target(250), peak_mb=300, rounds=3),
]
