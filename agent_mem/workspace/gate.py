"""The one gate for text that reaches a model unasked: in the snapshot, through a hook or in a rule file.

Callers say what they would like to send. Only `admit` decides what may be sent.
"""

import re
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.index import Index
from agent_mem.index.rows import Row
from agent_mem.index.scope import CURRENT, LIVE, Scope
from agent_mem.model.locations import MAIN
from agent_mem.model.paths import is_hidden
from agent_mem.workspace.workspace import Workspace

# Picks entries from those in the scope. It is given the scope, so that its limits count only entries that may be sent.
Query = Callable[[Index, Scope], Iterable[Row]]


class Audience(NamedTuple):
    """Who the text is for."""

    # A rule file is read by the whole team and on every branch, so it gets main's memory.
    is_rule_file: bool = False
    # An entry that answers a prompt, a file or an error is still worth sending after `compact` has archived it.
    takes_archived: bool = False
    # The ids of entries and the paths of files that this reader has already.
    already_sent: Container[str] = ()


class FileText(NamedTuple):
    path: str
    text: str


class Admitted(NamedTuple):
    rows: list[Row]
    files: list[FileText]


def admit(workspace: Workspace, audience: Audience, query: Query | None = None, paths: Iterable[str] = ()) -> Admitted:
    """Returns what may be sent of the entries that `query` picks and of the files at `paths`.

    That is what is current, unexpired, not closed, on the reader's branch and not yet sent, with credentials masked.
    """
    rows: list[Row] = []
    if query:
        scope = Scope(
            branch=MAIN if audience.is_rule_file else workspace.branch,
            states=CURRENT if audience.takes_archived else LIVE,
            in_force_at=workspace.now,
        )
        rows = [_masked(row) for row in query(workspace.index, scope) if row.entry.id not in audience.already_sent]
    texts = (FileText(path, _text_of(workspace, path)) for path in paths if path not in audience.already_sent)
    return Admitted(rows, [file for file in texts if file.text])


def pinned_paths(workspace: Workspace) -> list[str]:
    return [path for path in workspace.store.scan("system/") if not is_hidden(path)]


def _masked(row: Row) -> Row:
    # Most hook calls send nothing, and so need not load these modules.
    from agent_mem.model.secrets.redact_file import redacted_entry
    from agent_mem.model.secrets.redaction import masked

    return row._replace(entry=redacted_entry(row.entry, masked), is_masked=True)


def _text_of(workspace: Workspace, path: str) -> str:
    """Returns the file's text without front matter, and with each entry's comment cut down to its id."""
    from agent_mem.model.markdown.front_matter import without_front_matter
    from agent_mem.model.secrets.redaction import masked

    try:
        text = without_front_matter(workspace.store.text(path)).strip()
    except AmemError as error:
        workspace.warn(f"{error} {error.hint} It is left out.")
        return ""
    if "<!-- id:" in text:
        text = re.sub(r"<!-- (?:id:(\w+)|note )[^<>\n]*-->", lambda found: f"[{found[1] or 'note'}]", text)
    return masked(text)
