"""Finds what the review page lists under "Needs attention"."""

from typing import NamedTuple

from agent_mem.model.locations import LOCAL_OVERLAPS
from agent_mem.model.merge.prose_conflicts import open_overlaps
from agent_mem.ops.review.reflect.pairs import AlikePair, alike_pairs
from agent_mem.ops.review.verify import entries_with_changed_code
from agent_mem.workspace.workspace import Workspace

_EXCERPT_LINES, _EXCERPT_CHARACTERS = 12, 2000
# If A and B are a pair for one of these reasons, and so are B and C, then all three are about the same thing.
_TRANSITIVE_REASONS = ("different numbers", "same words")


class Concern(NamedTuple):
    """Something in memory that needs a person's attention."""

    # This is "contradiction", "code", "prose", "markers" or "duplicate".
    kind: str
    # The entries concerned, as the current branch sees them, oldest first.
    ids: list[str]
    reason: str | None = None
    # This is relative to the store.
    path: str | None = None
    line: int | None = None
    excerpt: str | None = None


def concerns(workspace: Workspace, conflicts: list[str]) -> list[Concern]:
    """Returns the concerns. Those that could mislead an agent come before those that only waste its tokens."""

    def read(path: str) -> bytes | None:
        return None if workspace.is_for_others and path == LOCAL_OVERLAPS else workspace.store.read(path)

    groups = _grouped(alike_pairs(workspace))
    return [
        *(Concern("markers", [], path=path) for path in conflicts),
        *(group for group in groups if group.kind == "contradiction"),
        *(Concern("code", [record.id]) for record in reversed(entries_with_changed_code(workspace))),
        *(_prose_conflict(workspace, path, line) for _, path, line in open_overlaps(read)),
        *(group for group in groups if group.kind == "duplicate"),
    ]


def _grouped(pairs: list[AlikePair]) -> list[Concern]:
    """Returns a concern for each pair, newest first, but only one for a chain of pairs that are about one thing."""
    found: list[Concern] = []
    holding: dict[tuple[str, str], Concern] = {}
    for older, newer, _, relation, reason in reversed(pairs):
        group = holding.get((reason, older.entry.id)) if reason in _TRANSITIVE_REASONS else None
        if not group:
            found.append(group := Concern(relation, [older.entry.id], reason))
        group.ids.append(newer.entry.id)
        holding[reason, older.entry.id] = holding[reason, newer.entry.id] = group
    return found[::-1]


def _prose_conflict(workspace: Workspace, path: str, line: int) -> Concern:
    """Returns the concern for a passage that both sides of a merge edited, with an excerpt of it."""
    lines = workspace.store.lenient_text(path).replace("\r\n", "\n").split("\n")
    excerpt = "\n".join(lines[line - 1 :][:_EXCERPT_LINES]).strip()[:_EXCERPT_CHARACTERS]
    return Concern("prose", [], path=path, line=line, excerpt=excerpt)
