"""Shell completion: the names in a store that start with what the user has typed so far."""

from collections.abc import Sequence
from typing import NamedTuple

from agent_mem.index.lookups import newest_with_id_prefix
from agent_mem.index.rows import TAG
from agent_mem.index.scope import LIVE, Scope
from agent_mem.index.tallies import marks_starting, topic_counts
from agent_mem.model.locations import MAIN
from agent_mem.model.secrets.redaction import masked
from agent_mem.workspace.overview import branch_names
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace

_MAX_CANDIDATES = 200


class Candidate(NamedTuple):
    """One completion, with the description that the shell shows beside it."""

    value: str
    meaning: str = ""


def ids(workspace: Workspace, start: str, states: Sequence[str]) -> list[Candidate]:
    """Returns the matching ids of entries in these states, newest first, each with the entry's text."""
    scope = Scope(workspace.branch, states)
    rows = newest_with_id_prefix(workspace.index, scope, start, _MAX_CANDIDATES)
    return [Candidate(row.entry.id, masked(row.entry.wording)) for row in rows]


def branches(workspace: Workspace, start: str) -> list[Candidate]:
    """Returns the matching branch names."""
    return [Candidate(name) for name in (MAIN, *branch_names(workspace)) if name.startswith(start)]


def topics(workspace: Workspace, start: str) -> list[Candidate]:
    """Returns the matching topics, most frequent first."""
    counted = topic_counts(sources_for(workspace, Scope(workspace.branch, LIVE)))
    return [Candidate(name) for name, _ in counted if name.startswith(start)][:_MAX_CANDIDATES]


def tags(workspace: Workspace, start: str) -> list[Candidate]:
    """Returns the matching tags, ignoring case."""
    return list(map(Candidate, marks_starting(workspace.index, TAG, start.casefold(), _MAX_CANDIDATES)))


def commits(workspace: Workspace, start: str) -> list[Candidate]:
    """Returns the matching short hashes of recent commits, each with its subject."""
    from agent_mem.ops.save.commit import log

    return [
        Candidate(line.commit[:7], line.message) for line in log(workspace).commits if line.commit.startswith(start)
    ]


def paths(workspace: Workspace, start: str, under: Sequence[str] = ("",)) -> list[Candidate]:
    """Returns the matching files in the folders `under`, except hidden ones.

    Each is a whole path, because a shell would put a space after a folder's name.
    """
    found = (path for path in workspace.store.scan() if path.startswith(start) and path.startswith(tuple(under)))
    return [Candidate(path) for path in found if "/." not in f"/{path}"]
