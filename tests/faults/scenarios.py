"""Every command that changes the store, with the store that it starts from."""

import json
from collections.abc import Callable
from typing import NamedTuple

from agent_mem.workspace.inbox import item_id
from tests.faults.injection import HOOK, TRANSFER, run_forked
from tests.harness import Project, git

ERASED = "the-harbour-masters-door-code"
NEW = "Die Boje ist grün\nи стоит у третьего причала, 港の入口の近くに。港の入口の近くに。港の入口の近くに。"
# The remote and the import lie beside the project.
REMOTE = "../remote.git"
_TURN_END = json.dumps({"session_id": "one", "hook_event_name": "Stop"})
_START = json.dumps({"session_id": "one", "hook_event_name": "SessionStart", "source": "startup"})
_RULE, _APPROVED, _UNAPPROVED = "Moor with two lines", "Sound the horn in fog", "Moor wherever you like"
_REQUEST, _EARLIER_REQUEST = "Remember that the crane needs oil on Mondays", "Remember that pilots board at the buoy"
_MESSAGE, _PICK = "im using vercel btw", "The site is deployed with Vercel"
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
    # The facts, as `trial.facts_of` words them, that a whole run adds (+) and removes (-). It must change no other.
    changes: tuple[str, ...] | None = None
    # Whether a fault may leave the old and the new side by side, as when an entry is saved before its item is removed.
    has_steps: bool = False
    pushes: bool = False
    is_copy: bool = False


def fill(project):
    project.ok("init")
    project.load(_ENTRIES)


def after(*steps):
    """Each step is a command, or a function of the project."""
    return lambda project: [step(project) if callable(step) else project.ok(*step) for step in steps]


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
    run_forked(project, _HOOK, json.dumps(payload))


def _edited_by_hand(project):
    notes = project.store / "memory/notes.md"
    notes.write_bytes(notes.read_bytes().replace(b"north", b"west"))


def _prompt(text):
    return json.dumps({"session_id": "one", "hook_event_name": "UserPromptSubmit", "prompt": text})


def _typed(*texts):
    return lambda project: [run_forked(project, _HOOK, _prompt(text)) for text in texts]


def _teammate_changed_a_rule(project):
    """The user reviews, and has approved one change. Another is on the remote."""
    project.load([{"id": "ffff6666", "text": _RULE, "importance": "critical"}])
    _teammate_pushed(project)
    teammate = Project(project.folder.parent / "teammate")
    project.ok("config", "set", "--local", "share.review", "rules")
    after(("remember", "-i", "critical", _APPROVED), ("push",))(teammate)
    after(("pull",), ("inbox", "accept", "--all"))(project)
    after(("update", "ffff6666", _UNAPPROVED), ("push",))(teammate)


def _saved_in_a_sandbox(project):
    blocker = project.write("../home/.local/share", "No folder can be made here")
    project.ok("remember", "--global", NEW)
    blocker.unlink()


def _origin(project):
    _empty_remote(project)
    project.git("remote", "add", "origin", project.folder.parent / "remote.git")


def _teammate_pushed_to_origin(project):
    _origin(project)
    teammate = Project(project.folder.parent / "teammate")
    teammate.git("clone", "-q", "--template=", REMOTE, ".")
    if project.store.exists():
        project.ok(*_PUSH_TO_ORIGIN)
        teammate.ok("pull", "--origin")
    else:
        teammate.ok("init")
    after(("remember", NEW), _PUSH_TO_ORIGIN)(teammate)


_HOOK = (HOOK, "claude")
_PUSH_TO_ORIGIN = ("push", "--origin", "--yes")
_AUTO = ("config", "set", "--local", "share.auto", "true")
_OWN = ("remember", "--global", "I like short answers")
_OWN_TO_MOVE = ("import", "--global", "../more.jsonl")
_IN_A_RULE_FILE = after(("update", "cccc3333", "-i", "critical"), ("sync", "--claude"))
_CAPTURED = _typed(_EARLIER_REQUEST, _REQUEST)
_ITEM = item_id(_REQUEST)
_HELD = after(_teammate_changed_a_rule, ("pull",))
_TO_PULL = after(_teammate_changed_a_rule, _AUTO)
_TO_PUSH = after(_origin, _PUSH_TO_ORIGIN, _AUTO, ("remember", NEW))
_JUDGE = f"echo '{json.dumps({'text': _PICK})}'"
_PENDING = ("remember", "Not committed yet")
_ON_A_BRANCH = after(("branch", "tides", "Try tide tables"), ("remember", "Tides come twice a day"))

SCENARIOS = {
    "init": Scenario(("init", "--claude"), has_store=False),
    "remember": Scenario(("remember", NEW), after(_PENDING)),
    "remember in a copy": Scenario(("remember", NEW), after(_PENDING), is_copy=True),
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
    "push": Scenario(("push", "--remote", REMOTE), _empty_remote, pushes=True),
    "track": Scenario(("track", "--enable")),
    "untrack": Scenario(("track", "--disable"), after(("track", "--enable"))),
    "gc": Scenario(("gc",), after(("gc",), ("forget", "aaaa1111"))),
    "turn-end hook": Scenario(_HOOK, _edited_a_file, _TURN_END),
    "prompt hook": Scenario(
        _HOOK,
        _typed(_EARLIER_REQUEST),
        _prompt(_REQUEST),
        has_steps=True,
        changes=(f"+waits {_REQUEST}", f"+sent {_REQUEST}", f"+unjudged {_REQUEST}"),
    ),
    "accept": Scenario(("inbox", "accept", _ITEM), _CAPTURED, changes=(f"-waits {_REQUEST}",)),
    "accept --global": Scenario(("inbox", "accept", _ITEM, "--global"), _CAPTURED, changes=(f"-waits {_REQUEST}",)),
    "accept in other words": Scenario(
        ("inbox", "accept", _ITEM, "--text", NEW),
        _CAPTURED,
        has_steps=True,
        changes=(f"-waits {_REQUEST}", f"-sent {_REQUEST}", f"+sent {NEW}"),
    ),
    "reject": Scenario(
        ("inbox", "reject", _ITEM),
        _CAPTURED,
        changes=(f"-waits {_REQUEST}", f"-sent {_REQUEST}", f"-unjudged {_REQUEST}"),
    ),
    "pull under review": Scenario(("pull",), _teammate_changed_a_rule, changes=(f"+waits {_UNAPPROVED}",)),
    "accept a change": Scenario(
        ("inbox", "accept", "ffff6666"),
        _HELD,
        changes=(f"-waits {_UNAPPROVED}", f"-sent {_RULE}", f"+sent {_UNAPPROVED}"),
    ),
    "reject a change": Scenario(("inbox", "reject", "ffff6666"), _HELD, changes=(f"-waits {_UNAPPROVED}",)),
    "remember under review": Scenario(("remember", "-i", "critical", NEW), _HELD, changes=(f"+sent {NEW}",)),
    "update under review": Scenario(
        ("update", "aaaa1111", "-i", "critical", NEW),
        _HELD,
        changes=(f"+sent {NEW}", "-sent Berths are numbered from the south"),
    ),
    "forget --local": Scenario(
        ("forget", "--local", "cccc3333"),
        after(_IN_A_RULE_FILE, ("forget", "--local", "bbbb2222")),
        changes=(f"-sent {_ENTRIES[2]['text']}",),
    ),
    "first remember --global": Scenario(("remember", "--global", NEW), changes=(f"+sent {NEW}",)),
    "remember --global": Scenario(("remember", "--global", NEW), after(_OWN), changes=(f"+sent {NEW}",)),
    "first remember --private": Scenario(("remember", "--private", NEW), changes=(f"+sent {NEW}",)),
    "remember --private": Scenario(
        ("remember", "--private", NEW), after(("remember", "--private", "My berth is 7")), changes=(f"+sent {NEW}",)
    ),
    "deliver from a sandbox": Scenario(("snapshot",), _saved_in_a_sandbox, changes=()),
    "move to --global": Scenario(
        ("update", "cccc3333", "--global"), after(_empty_remote, _IN_A_RULE_FILE, _OWN), changes=(), has_steps=True
    ),
    "move a pushed entry to --global": Scenario(
        ("update", "cccc3333", "--global"), after(_teammate_pushed, _OWN), changes=(), has_steps=True
    ),
    "move to --shared": Scenario(
        ("update", "dddd4444", "--shared"), after(_import_file, _OWN_TO_MOVE), changes=(), has_steps=True
    ),
    "learn --with": Scenario(
        ("learn", "--with", _JUDGE),
        _typed(_EARLIER_REQUEST, _MESSAGE),
        has_steps=True,
        changes=(f"+waits {_PICK}", f"+sent {_PICK}", f"-unjudged {_MESSAGE}", f"-unjudged {_EARLIER_REQUEST}"),
    ),
    "learn --done": Scenario(
        ("learn", "--done"), after(_typed(_MESSAGE), ("learn",)), changes=(f"-unjudged {_MESSAGE}",)
    ),
    "push --origin": Scenario(_PUSH_TO_ORIGIN, _origin, pushes=True),
    "pull --origin": Scenario(("pull", "--origin"), _teammate_pushed_to_origin),
    "clone --origin": Scenario(("pull", "--origin"), _teammate_pushed_to_origin, has_store=False),
    "start hook with share.auto": Scenario(_HOOK, _TO_PULL, _START, changes=(f"+waits {_UNAPPROVED}",)),
    "automatic pull": Scenario((TRANSFER, "pull"), _TO_PULL, changes=(f"+waits {_UNAPPROVED}",)),
    "turn-end hook with share.auto": Scenario(_HOOK, _TO_PUSH, _TURN_END, pushes=True),
    "automatic push": Scenario((TRANSFER, "push"), _TO_PUSH, pushes=True),
}
