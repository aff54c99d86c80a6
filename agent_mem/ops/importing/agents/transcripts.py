"""Reads the sessions that an agent had in this project: as a short digest of each, or as the user's messages."""

import errno
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from typing import Any, BinaryIO, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits, times
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.locations import SESSIONS
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.model.text.truncate import shortened
from agent_mem.model.text.users_words import typed_text
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.source import Source, json_object, printable
from agent_mem.store.checkout import upwards
from agent_mem.workspace.validation import without_secrets
from agent_mem.workspace.workspace import Workspace

_SESSIONS_KEPT = 20
_PROMPTS_KEPT = 3
_PROMPT_LENGTH, _ANSWER_LENGTH = 200, 300


class Event(NamedTuple):
    """The data in one record of a transcript. Any field may be missing or have the wrong type."""

    folder: object = None
    session: object = None
    branch: object = None
    time: object = None
    asked: Iterable[object] = ()
    answered: Iterable[object] = ()
    is_subagent: bool = False

    @property
    def prompt(self) -> str:
        """The part of what was asked that the user typed."""
        return "\n".join(filter(None, map(typed_text, self.asked)))


class TypedMessage(NamedTuple):
    session: str
    time: int
    text: str


EventParser = Callable[[dict[str, Any]], Event]


def value_at(record: object, *keys: str) -> Any:
    """Returns the value that `keys` lead to in nested dicts, or None if there is none."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def project_roots(workspace: Workspace) -> list[str]:
    """Returns the project's folder in each worktree of its repository."""
    project, checkout = workspace.store.project, workspace.store.checkout
    if not checkout:
        return [project]
    in_worktrees = (os.path.join(root, os.path.relpath(project, checkout.root)) for root in checkout.all_roots())
    return list(dict.fromkeys((project, *map(os.path.realpath, in_worktrees))))


def is_in_project(roots: list[str], folder: str) -> bool:
    """Whether `folder` is inside one of `roots`. A nested repository or store counts as another project."""
    if not os.path.isabs(folder) or not folder.isprintable():
        return False
    for parent in upwards(os.path.realpath(folder)):
        if parent in roots:
            return True
        if any(os.path.exists(os.path.join(parent, marker)) for marker in (".git", STORE_FOLDER)):
            return False
    return False


def starting_folder(path: str, parse_event: EventParser) -> str:
    """Returns the folder in which the session started, or "" if the transcript does not record it."""
    with suppress(OSError):
        for event in _valid_events(path, parse_event):
            if isinstance(event.folder, str):
                return event.folder
    return ""


def digests(
    workspace: Workspace, source: Source, tool: str, paths: Iterable[str], parse_event: EventParser
) -> Iterator[ForeignRecord]:
    """Yields a digest of each of the newest transcripts in `paths` that started in this project."""
    roots, kept = project_roots(workspace), 0
    files = sorted((path for path in paths if os.path.isfile(path) and source.contains(path)), key=os.path.getmtime)
    for path in source.with_progress(files[::-1]):
        if kept < _SESSIONS_KEPT and is_in_project(roots, starting_folder(path, parse_event)):
            file = printable(os.path.basename(path).removesuffix(".zst"))
            with source.skip_on_error(file):
                limits.check_size("It", os.path.getsize(path), limits.IMPORT_BYTES)
                if fields := _digest(workspace, roots, _events(source, path, file, parse_event), path):
                    kept += 1
                    yield ForeignRecord(
                        file, None, fields | {"source": f"{tool}:{file}"}, f"{tool} {fields['session']}"
                    )


def typed_messages(roots: list[str], path: str, parse_event: EventParser, folder: str = "") -> Iterator[TypedMessage]:
    """Yields what the user typed in this project. `folder` is for a transcript that does not name its own."""
    if not is_in_project(roots, folder or starting_folder(path, parse_event)):
        return
    session, time = "", int(os.path.getmtime(path)) * 1000
    for event in _within_project(roots, _valid_events(path, parse_event)):
        if event.is_subagent:
            return
        session = event.session if isinstance(event.session, str) else session
        if text := event.prompt:
            with suppress(ValueError):
                time = times.from_iso(str(event.time))
            yield TypedMessage(without_surrogates(session), time, without_surrogates(text))


def _within_project(roots: list[str], events: Iterable[Event]) -> Iterator[Event]:
    """Yields the events, but without what was asked and answered while the session was outside the project."""
    folder, in_project = "", True
    for event in events:
        if isinstance(event.folder, str) and event.folder != folder:
            folder, in_project = event.folder, is_in_project(roots, event.folder)
        yield event if in_project else event._replace(asked=(), answered=())


def _valid_events(path: str, parse_event: EventParser) -> Iterator[Event]:
    """Yields the transcript's events, and silently skips damaged records."""
    for _, line in _lines(path):
        with suppress(AmemError):
            yield parse_event(json_object(line))


def _lines(path: str) -> Iterator[tuple[int, bytes]]:
    """Yields each non-blank line with its number, and stops at the size limit for imports."""
    with _opened(path) as file:
        size = 0
        for number, line in enumerate(iter(lambda: file.readline(limits.IMPORT_BYTES), b""), 1):
            if (size := size + len(line)) > limits.IMPORT_BYTES:
                return
            if line.strip():
                yield number, line


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    with open(path, "rb") as file:
        if not path.endswith(".zst"):
            yield file
            return
        from zstandard import ZstdDecompressor, ZstdError

        try:
            yield BufferedReader(ZstdDecompressor().stream_reader(file, read_across_frames=True))
        except ZstdError as error:
            raise OSError(errno.EIO, "Its compression is damaged", path) from error


def _events(source: Source, path: str, file: str, parse_event: EventParser) -> Iterator[Event]:
    for number, line in _lines(path):
        try:
            yield parse_event(json_object(line))
        except AmemError as error:
            source.skip(file, number, str(error))


def _digest(workspace: Workspace, roots: list[str], events: Iterable[Event], path: str) -> dict[str, Any] | None:
    """Returns the fields of a session's entry, with its first prompts and its last answer.

    Returns None for a subagent's session, and for a session with no prompt in this project.
    """
    prompts: list[str] = []
    metadata: dict[str, str] = {}
    answer = ""
    for event in _within_project(roots, events):
        if event.is_subagent:
            return None
        for name in ("session", "branch", "time"):
            if isinstance(value := getattr(event, name), str) and value:
                metadata.setdefault(name, value)
        if prompt := event.prompt:
            prompts.append(prompt)
        answer = next((text for text in event.answered if isinstance(text, str) and text.strip()), answer)
    if not prompts:
        return None
    lines = [f"Asked: {_excerpt(workspace, text, _PROMPT_LENGTH)}" for text in prompts[:_PROMPTS_KEPT]]
    if len(prompts) > _PROMPTS_KEPT:
        lines.append(f"(and {len(prompts) - _PROMPTS_KEPT} more)")
    if answer:
        lines.append(f"Last answer: {_excerpt(workspace, answer, _ANSWER_LENGTH)}")
    time = int(os.path.getmtime(path)) * 1000
    with suppress(ValueError):
        time = times.from_iso(metadata.get("time", ""))
    return {
        "text": "\n".join(lines),
        "kind": "session",
        "created": times.iso(time),
        "path": f"{SESSIONS}{times.day(time)}.md",
        "session": metadata.get("session") or os.path.splitext(os.path.basename(path).removesuffix(".zst"))[0],
        "code_branch": metadata.get("branch"),
    }


def _excerpt(workspace: Workspace, text: str, length: int) -> str:
    """Returns the text as one line of limited length, with secrets redacted and local paths abbreviated."""
    # The text is redacted before it is shortened, because half of a credential would not be recognised.
    text = without_secrets(workspace, without_surrogates(text[: limits.ENTRY_BYTES]))
    for folder, name in ((workspace.store.project, "."), (os.path.expanduser("~"), "~")):
        if len(folder) > 1:
            text = re.sub(re.escape(folder) + r"(?![\w-])", name, text)
    return shortened(" ".join(text.split()), length)
