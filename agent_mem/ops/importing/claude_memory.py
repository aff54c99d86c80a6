"""Reads Claude Code's memory folder, including the files that memory-keeper adds to it."""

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
from agent_mem.ops.importing import markdown, markdown_file
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.source import Source
from agent_mem.workspace.workspace import Workspace

_INDEX, _QUEUE = "MEMORY.md", "queue.md"
_KEEPER_KINDS = {"lessons": "learning", "preferences": "preference", "sessions": "session"}
_CLAUDE_KINDS = {"user": "preference", "feedback": "preference", "project": None, "reference": None}
# If fewer words than this follow a link, they are only its label and state no fact.
_MIN_FACT_WORDS = 4
_LINK_LINE = re.compile(r"\[[^\]\n]*\]\(([^)\n]+)\)([^\n]*)$")


def recognises(source: Source) -> bool:
    """Whether the source is such a memory folder, or a Markdown file in one."""

    def has(*names: str) -> bool:
        return any(os.path.exists(os.path.join(source.folder, name)) for name in names)

    if source.is_folder:
        keeper_names = [name for name in (_QUEUE, *_KEEPER_KINDS) if has(name)]
        return has(_INDEX, "preferences/index.md") or len(keeper_names) > 1
    # A single file from a memory folder must produce the same entries as when the whole folder is imported.
    return markdown.is_markdown(source.path) and has(_INDEX) and os.path.basename(source.folder) == "memory"


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    for path, text in source.read_files(markdown.is_markdown):
        folder, name = os.path.split(os.path.relpath(path, source.folder))
        if (folder, name) == ("", _QUEUE):
            source.leave_unread(path)
            continue
        header, kind = header_of(text), _KEEPER_KINDS.get(folder)
        tool = "memory-keeper" if kind else "claude"
        tags = []
        split = sections if kind == "session" else statements
        if header.word("name") and header.word("description", "type"):
            # Claude Code writes one memory in each such file.
            split = partial(_as_one_statement, header.word("description", "name"))
            kind, tags = kind or _CLAUDE_KINDS.get(header.word("type")), header.items("type")
        elif folder == "lessons" and name != "index.md":
            tags = [os.path.splitext(name)[0]]
        for record in markdown_file.read_file(workspace, source, path, text, tool, split):
            fields = record.fields
            if name in (_INDEX, "index.md") and _is_only_a_link(source, path, fields.get("text", "")):
                continue
            fields |= {
                "tags": [*fields["tags"], *tags],
                "kind": fields["kind"] if "problem" in fields else kind or fields["kind"],
            }
            if kind == "session":
                day = fields["created"][:10]
                record = record._replace(fields=fields | {"path": f"{SESSIONS}{day}.md"})
            yield record


def _as_one_statement(title: str, text: str) -> Iterator[Statement]:
    """Yields the whole text as one statement. If the text is empty, the title is the statement."""
    line = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
    if text.strip():
        yield Statement(line, (title,), text.strip())
    else:
        yield Statement(1, (), title)


def _is_only_a_link(source: Source, index: str, text: str) -> bool:
    """Whether a line of the index file only links to another imported file and adds no fact of its own.

    That is so if few words follow the link, or if at least half of them are also in the linked file.
    """
    if not (link := _LINK_LINE.match(text)):
        return False
    target = os.path.join(os.path.dirname(index), link[1].replace("\0", ""))
    if not (source.is_folder and markdown.is_markdown(target) and os.path.isfile(target) and source.contains(target)):
        return False
    target_text = ""
    with suppress(OSError), open(target, encoding="utf-8", errors="replace") as file:
        target_text = file.read(limits.ENTRY_BYTES).casefold()
    stems = [word[:5] for word in words(link[2].casefold()) if word not in STOP_WORDS]
    repeated = [stem for stem in stems if stem in target_text]
    return len(stems) < _MIN_FACT_WORDS or 2 * len(repeated) >= len(stems)
