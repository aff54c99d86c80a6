"""A short digest of each past session that an agent had in this project."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits, times
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.locations import SESSIONS
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.importing.add_records import Found
from agent_mem.ops.importing.source import Source, json_object, printable
from agent_mem.store.checkout import upwards
from agent_mem.workspace.validation import without_secrets
from agent_mem.workspace.workspace import Workspace

_SESSIONS_KEPT = 20
_PROMPTS_KEPT = 3
_PROMPT_LENGTH, _ANSWER_LENGTH = 200, 300
# Clients wrap what they add to a prompt in tags such as <system-reminder> and <environment_context>.
_INJECTED = re.compile(r"<([a-z]+(?:[-_][a-z]+)+|INSTRUCTIONS|skill)(?: [^<>]*)?>.*?(</\1>|\Z)", re.DOTALL)
_NOT_TYPED = ("[Request interrupted", "Caveat: ", "# AGENTS.md instructions", "This session is being continued")


class Event(NamedTuple):
    """What one record of a transcript tells. Any part may be missing, or of the wrong type."""

    folder: object = None
    session: object = None
    branch: object = None
    time: object = None
    asked: Iterable[object] = ()
    answered: Iterable[object] = ()
    is_subagent: bool = False


Interpret = Callable[[dict[str, Any]], Event]


def part(record: object, *keys: str) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def project_roots(workspace: Workspace) -> list[str]:
    """The project's folder, in each worktree."""
    project, checkout = workspace.store.project, workspace.store.checkout
    if not checkout:
        return [project]
    twins = (os.path.join(root, os.path.relpath(project, checkout.root)) for root in checkout.all_roots())
    return list(dict.fromkeys((project, *map(os.path.realpath, twins))))


def is_in_project(roots: list[str], folder: str) -> bool:
    """A repository or a store further in is another project."""
    if not os.path.isabs(folder) or not folder.isprintable():
        return False
    for parent in upwards(os.path.realpath(folder)):
        if parent in roots:
            return True
        if any(os.path.exists(os.path.join(parent, sign)) for sign in (".git", STORE_FOLDER)):
            return False
    return False


def starting_folder(path: str, interpret: Interpret) -> str:
    """Empty if the transcript does not say."""
    with suppress(OSError):
        for _, line in _lines(path):
            with suppress(AmemError):
                if isinstance(folder := interpret(json_object(line)).folder, str):
                    return folder
    return ""


def digests(
    workspace: Workspace, source: Source, tool: str, paths: Iterable[str], interpret: Interpret
) -> Iterator[Found]:
    """Of the newest among `paths` that started in this project."""
    roots, kept = project_roots(workspace), 0
    files = sorted((path for path in paths if os.path.isfile(path) and source.holds(path)), key=os.path.getmtime)
    for path in source.counting(files[::-1]):
        if kept < _SESSIONS_KEPT and is_in_project(roots, starting_folder(path, interpret)):
            file = printable(os.path.basename(path))
            with source.skipping(file):
                limits.check_size("It", os.path.getsize(path), limits.IMPORT_BYTES)
                if fields := _digest(workspace, roots, _events(source, path, file, interpret), path):
                    kept += 1
                    yield Found(file, None, fields | {"source": f"{tool}:{file}"}, f"{tool} {fields['session']}")


def _lines(path: str) -> Iterator[tuple[int, bytes]]:
    with open(path, "rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.IMPORT_BYTES), b""), 1):
            if file.tell() > limits.IMPORT_BYTES:
                return
            if line.strip():
                yield number, line


def _events(source: Source, path: str, file: str, interpret: Interpret) -> Iterator[Event]:
    for number, line in _lines(path):
        try:
            yield interpret(json_object(line))
        except AmemError as error:
            source.skip(file, number, str(error))


def _digest(workspace: Workspace, roots: list[str], events: Iterable[Event], path: str) -> dict[str, Any] | None:
    prompts: list[str] = []
    facts: dict[str, str] = {}
    answer, folder, is_here = "", "", True
    for event in events:
        if event.is_subagent:
            return None
        if isinstance(event.folder, str) and event.folder != folder:
            folder, is_here = event.folder, is_in_project(roots, event.folder)
        for name in ("session", "branch", "time"):
            if isinstance(value := getattr(event, name), str) and value:
                facts.setdefault(name, value)
        if is_here:
            prompts += filter(None, ["\n".join(filter(None, map(_typed, event.asked)))])
            answer = next((text for text in event.answered if isinstance(text, str) and text.strip()), answer)
    if not prompts:
        return None
    lines = [f"Asked: {_short(workspace, text, _PROMPT_LENGTH)}" for text in prompts[:_PROMPTS_KEPT]]
    lines += [f"(and {len(prompts) - _PROMPTS_KEPT} more)"] * (len(prompts) > _PROMPTS_KEPT)
    lines += [f"Last answer: {_short(workspace, answer, _ANSWER_LENGTH)}"] * bool(answer)
    time = int(os.path.getmtime(path)) * 1000
    with suppress(ValueError):
        time = times.from_iso(facts.get("time", ""))
    return {
        "text": "\n".join(lines),
        "kind": "session",
        "created": times.iso(time),
        "path": f"{SESSIONS}{times.day(time)}.md",
        "session": facts.get("session") or os.path.splitext(os.path.basename(path))[0],
        "code_branch": facts.get("branch"),
    }


def _typed(text: object) -> str:
    if not isinstance(text, str) or text.lstrip().startswith(_NOT_TYPED):
        return ""
    if text.lstrip().startswith("<command-") and "<command-args>" in text:
        name, arguments = (text.partition(f"<command-{tag}>")[2].partition("</command-")[0] for tag in ("name", "args"))
        return f"{name.strip()} {arguments.strip()}" if arguments.strip() else ""
    return _INJECTED.sub(lambda found: found[0] if _is_talked_about(found) else "", text).strip()


def _is_talked_about(tag: re.Match[str]) -> bool:
    """One that never closes, and stands in a sentence."""
    return not tag[2] and (tag.start() > 0 or tag[0].partition(">")[2].startswith(" "))


def _short(workspace: Workspace, text: str, length: int) -> str:
    # Redacted before it is cut, since half of a credential is not recognised.
    text = without_secrets(workspace, without_surrogates(text[: limits.ENTRY_BYTES]))
    for folder, name in ((workspace.store.project, "."), (os.path.expanduser("~"), "~")):
        if len(folder) > 1:
            text = re.sub(re.escape(folder) + r"(?![\w-])", name, text)
    return shortened(" ".join(text.split()), length)
