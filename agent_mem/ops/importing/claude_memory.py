"""Claude Code's memory folder, and what memory-keeper adds to it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from agent_mem.index.tokens import words
from agent_mem.model import limits
from agent_mem.model.agent_files.foreign_markdown import Statement, header_of, sections, statements
from agent_mem.model.locations import SESSIONS
from agent_mem.model.text.stop_words import STOP_WORDS
from agent_mem.ops.importing import markdown
from agent_mem.ops.importing.add_records import Found
from agent_mem.ops.importing.source import Source
from agent_mem.workspace.workspace import Workspace

_INDEX, _QUEUE = "MEMORY.md", "queue.md"
_KEEPER_KINDS = {"lessons": "learning", "preferences": "preference", "sessions": "session"}
_CLAUDE_KINDS = {"user": "preference", "feedback": "preference", "project": None, "reference": None}
# Fewer words after a link only label it.
_WORDS_OF_A_FACT = 4
_POINTER = re.compile(r"\[[^\]\n]*\]\(([^)\n]+)\)([^\n]*)$")


def recognises(source: Source) -> bool:
    def has(*names: str) -> bool:
        return any(os.path.exists(os.path.join(source.folder, name)) for name in names)

    if source.is_folder:
        return has(_INDEX, "preferences/index.md") or sum(map(has, (_QUEUE, *_KEEPER_KINDS))) > 1
    # One file of such a folder must give the same entries as it does with the rest.
    return markdown.is_markdown(source.path) and has(_INDEX) and os.path.basename(source.folder) == "memory"


def read(workspace: Workspace, source: Source) -> Iterator[Found]:
    for path, text in source.texts(markdown.is_markdown):
        folder, name = os.path.split(os.path.relpath(path, source.folder))
        if (folder, name) == ("", _QUEUE):
            continue
        header, kind = header_of(text), _KEEPER_KINDS.get(folder)
        tool, tags = "memory-keeper" if kind else "claude", []
        cut = sections if kind == "session" else statements
        if header.word("name") and header.word("description", "type"):
            # Claude Code writes one memory in each such file.
            cut = partial(_whole, header.word("description", "name"))
            kind, tags = kind or _CLAUDE_KINDS.get(header.word("type")), header.items("type")
        elif folder == "lessons" and name != "index.md":
            tags = [os.path.splitext(name)[0]]
        for found in markdown.read_file(workspace, source, path, text, tool, cut):
            fields = found.fields
            if name in (_INDEX, "index.md") and _only_points(source, path, fields["text"]):
                continue
            fields |= {"tags": [*fields["tags"], *tags], "kind": kind or fields["kind"]}
            if kind == "session":
                day = fields["created"][:10]
                found = found._replace(fields=fields | {"path": f"{SESSIONS}{day}.md"})
            yield found


def _whole(title: str, text: str) -> Iterator[Statement]:
    line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    yield Statement(line, (title,), text.strip()) if text.strip() else Statement(1, (), title)


def _only_points(source: Source, index: str, text: str) -> bool:
    """A line of the index about a file that is imported itself, and that has most of the line's words."""
    if not (link := _POINTER.match(text)):
        return False
    target = os.path.join(os.path.dirname(index), link[1].replace("\0", ""))
    if not (source.is_folder and markdown.is_markdown(target) and os.path.isfile(target) and source.holds(target)):
        return False
    told = ""
    with suppress(OSError), open(target, encoding="utf-8", errors="replace") as file:
        told = file.read(limits.ENTRY_BYTES).casefold()
    stems = [word[:5] for word in words(link[2].casefold()) if word not in STOP_WORDS]
    return len(stems) < _WORDS_OF_A_FACT or 2 * sum(stem in told for stem in stems) >= len(stems)
