"""Prepares the merge of files that `init` generated separately on each side, so that their text is not doubled."""

import re

from agent_mem.model.locations import CONFIG, ROADMAP
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.settings import config_template
from agent_mem.store.history.repository import History

# The copy of CLAUDE.md is not listed, because a person wrote its text.
_STARTERS = (ROADMAP, "system/project.md", "system/conventions.md")
# A title is the first line of text after the front matter.
_TITLE = re.compile(rb"(?>---\r?\n.*?\n---\r?\n)?\s*(# [^\r\n]*)", re.DOTALL)


def align_starters(history: History, tip: str, draft: Draft, base: Files, theirs: Files) -> None:
    """Gives a base and one title to each starter file that both sides have and the merge base lacks.

    The base is what our own `init` wrote. So an untouched file takes their version, and the user's edits stay.
    """
    paths = [path for path in (*_STARTERS, CONFIG) if theirs.get(path) and not base[path] and draft.read(path)]
    if not paths:
        return
    our_start, their_start = _generated(history, history.head()), _generated(history, tip)
    for path in paths:
        if path == CONFIG:
            # A setting that an option of `init` changed is the user's choice, so the base has only the defaults.
            base[path] = config_template({}).encode() if path in our_start else None
            continue
        ours, start = draft.read(path), our_start.get(path)
        title = _title(theirs[path])
        if title and title == _title(their_start.get(path)) and _title(ours) not in (b"", _title(start)):
            # The user chose our title, and theirs is only the name of a folder.
            title = _title(ours)
        base[path], theirs[path] = _retitled(start, title), _retitled(theirs[path], title)
        draft.write(path, _retitled(ours, title))


def _generated(history: History, tip: str) -> Files:
    """Returns the starter files as `init` wrote them, in the history up to `tip`."""
    files: Files = {}
    for revision in history.ancestry(tip):
        if revision.subject.startswith("init: ") and revision.trailers.get("operation", "init") == "init":
            created = {path: new for path, (old, new) in history.changes(revision).items() if not old}
            files |= {path: history.blob(created[path]) for path in (*_STARTERS, CONFIG) if path in created}
    return files


def _title(data: bytes | None) -> bytes:
    found = _TITLE.match(data or b"")
    return found[1] if found else b""


def _retitled(data: bytes | None, title: bytes) -> bytes | None:
    if not (data and title and (found := _TITLE.match(data))):
        return data
    return data[: found.start(1)] + title + data[found.end(1) :]
