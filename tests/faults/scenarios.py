"""Every command that changes the store, with the store that it starts from."""

import json
from collections.abc import Callable
from typing import NamedTuple

from tests.faults.injection import run_forked
from tests.harness import Project, git

ERASED = "the-harbour-masters-door-code"
NEW = "Die Boje ist grün\nи стоит у третьего причала, 港の入口の近くに。港の入口の近くに。港の入口の近くに。"
# The remote and the import lie beside the project.
REMOTE = "../remote.git"
_TURN_END = json.dumps({"session_id": "one", "hook_event_name": "Stop"})
_REFLECTION = "## Lessons Learned\n- Ropes fray -> check them weekly\n\n## Gaps Filled\n- The tide table is printed\n"
_ENTRIES = [
    {"id": "aaaa1111", "text": "Berths are numbered from the north", "created": "2020-01-05T10:00:00Z"},
    {"id": "bbbb2222", "text": "Fees are in cents\nand never rounded", "kind": "decision"},
    {"id": "cccc3333", "text": f"The office opens with {ERASED}"},
]


class Scenario(NamedTuple):
    arguments: tuple[str, ...]
    prepare: Callable[[Project], object] = lambda project: None
    stdin: str = ""
    has_store: bool = True
    # Whether a second whole run changes the store again, as a second `undo` does.
    adds_up: bool = False


def fill(project):
    project.ok("init")
    project.load(_ENTRIES)


def after(*commands):
    return lambda project: [project.ok(*command) for command in commands]


def _empty_remote(project):
    git(project.folder.parent, "init", "-q", "--bare", "--template=", "-b", "main", "remote.git")


def _teammate_pushed(project):
    _empty_remote(project)
    teammate = Project(project.folder.parent / "teammate")
    if project.store.exists():
        project.ok("push", "--remote", REMOTE)
        teammate.ok("pull", REMOTE)
    else:
        fill(teammate)
    teammate.ok("update", "aaaa1111", "Berths are numbered from the south")
    teammate.ok("push", "--remote", REMOTE)


def _import_file(project):
    lines = ({"id": "dddd4444", "text": NEW}, {"id": "eeee5555", "text": "Check twice", "kind": "pattern"})
    project.write("../more.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def _edited_a_file(project):
    tool = {"tool_name": "Write", "tool_input": {"file_path": "berths.py"}, "tool_use_id": "1"}
    payload = {"session_id": "one", "hook_event_name": "PostToolUse", **tool}
    run_forked(project, ("hook", "claude"), json.dumps(payload))


def _edited_by_hand(project):
    notes = project.store / "memory/notes.md"
    notes.write_bytes(notes.read_bytes().replace(b"north", b"west"))


_PENDING = ("remember", "Not committed yet")
_ON_A_BRANCH = after(("branch", "tides", "Try tide tables"), ("remember", "Tides come twice a day"))

SCENARIOS = {
    "init": Scenario(("init", "--claude"), has_store=False),
    "remember": Scenario(("remember", NEW), after(_PENDING)),
    "remember in a new file": Scenario(("remember", "--file", "memory/buoys.md", NEW)),
    "remember with auto_commit": Scenario(("remember", NEW), after(("config", "set", "auto_commit", "true"))),
    "lesson": Scenario(("lesson", f"It drifts -> {NEW}"), after(("lesson", "It leaks -> seal it"))),
    "commit": Scenario(("commit", "Done"), after(_PENDING)),
    "commit a hand edit": Scenario(("commit", "Done"), _edited_by_hand),
    "commit on a branch": Scenario(("commit", "Готово: 港の入口の近くに"), _ON_A_BRANCH, adds_up=True),
    "write": Scenario(("write", "system/conventions.md", NEW)),
    "pin": Scenario(("pin", "memory/decisions.md")),
    "config set": Scenario(("config", "set", "auto_commit", "true")),
    "update": Scenario(("update", "aaaa1111", NEW), after(_PENDING)),
    "evolve": Scenario(("evolve", "aaaa1111", NEW), adds_up=True),
    "supersede": Scenario(("remember", "--supersedes", "bbbb2222", NEW)),
    "forget": Scenario(("forget", "aaaa1111")),
    "restore": Scenario(("restore", "aaaa1111"), after(("forget", "aaaa1111"))),
    "undo": Scenario(("undo",), after(("update", "aaaa1111", NEW)), adds_up=True),
    "compact": Scenario(("compact", "--hard")),
    "purge": Scenario(("purge", "cccc3333", "--yes")),
    "purge text": Scenario(("purge", "--text", ERASED, "--yes"), after(("gc",))),
    "reflect save": Scenario(("reflect", "save"), stdin=_REFLECTION, adds_up=True),
    "defrag": Scenario(("reflect", "defrag")),
    "session end": Scenario(("session", "end", NEW), adds_up=True),
    "branch": Scenario(("branch", "tides", "Try tide tables")),
    "delete a branch": Scenario(("branch", "--delete", "tides"), _ON_A_BRANCH),
    "merge": Scenario(("merge", "tides", "Tables win"), _ON_A_BRANCH, adds_up=True),
    "spawn": Scenario(("spawn", "audit", "Check the ropes", "Check the lights")),
    "import": Scenario(("import", "../more.jsonl"), _import_file),
    "clone": Scenario(("pull", REMOTE), _teammate_pushed, has_store=False),
    "pull": Scenario(("pull", REMOTE), _teammate_pushed),
    "push": Scenario(("push", "--remote", REMOTE), _empty_remote),
    "track": Scenario(("track", "--enable")),
    "untrack": Scenario(("track", "--disable"), after(("track", "--enable"))),
    "gc": Scenario(("gc",), after(("gc",), ("forget", "aaaa1111"))),
    "turn-end hook": Scenario(("hook", "claude"), _edited_a_file, _TURN_END),
}
