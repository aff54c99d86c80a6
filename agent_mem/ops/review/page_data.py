"""Gathers the data for the review page, on which a person checks what the agents have saved."""

from collections import defaultdict
from typing import NamedTuple

from agent_mem.index.lookups import rows_on_any_branch
from agent_mem.model import times
from agent_mem.ops.branches.manage import Branch, branches
from agent_mem.ops.branches.merge import Diff, diff
from agent_mem.ops.learn.inbox import inbox
from agent_mem.ops.review.page_concerns import Concern, concerns
from agent_mem.ops.review.page_entries import PageEntry, counts_of, page_entries
from agent_mem.ops.review.page_pinned import PinnedFile, pinned_files
from agent_mem.ops.review.page_sessions import Session, recent_sessions
from agent_mem.ops.session.snapshot import Snapshot, briefing
from agent_mem.workspace.inbox import InboxItem
from agent_mem.workspace.masking import masked_value
from agent_mem.workspace.workspace import Workspace


class Review(NamedTuple):
    # This covers every state and branch, and prose too. An entry appears again for each branch that changed it.
    entries: list[PageEntry]
    concerns: list[Concern]
    branches: list[Branch]
    # For each branch except main, this lists the days on which its entries, merged or not, were last written.
    branch_days: dict[str, list[str]]
    snapshot: Snapshot
    counts: dict[str, int]
    # What merging each branch would change on main.
    merges: list[Diff]
    pinned: list[PinnedFile]
    inbox: list[InboxItem]
    # This is None if sessions are not recorded, or the page is for others.
    sessions: list[Session] | None
    # The folder in which the page's commands run. A page for others names none.
    folder: str | None
    # The page is of the personal store alone, so its commands need `--global`.
    is_global: bool


def review(workspace: Workspace) -> Review:
    """Returns all that the review page shows, with credentials masked."""
    is_own = not workspace.is_for_others
    entries, next_snapshot, listed = page_entries(workspace), briefing(workspace), branches(workspace).branches
    rest: Review = masked_value(
        Review(
            entries=[],
            concerns=concerns(workspace, next_snapshot.status.conflicts),
            branches=listed,
            branch_days=_branch_days(workspace),
            snapshot=next_snapshot,
            counts=counts_of(entries, next_snapshot.status.branch),
            merges=[diff(workspace, branch.name) for branch in listed if branch.unmerged],
            pinned=pinned_files(workspace),
            inbox=inbox(workspace).items if is_own else [],
            sessions=recent_sessions(workspace, entries) if is_own else None,
            folder=None,
            is_global=workspace.store.is_personal,
        )
    )
    # The entries are masked already, and a masked folder would break every command.
    return rest._replace(entries=entries, folder=workspace.store.project if is_own else None)


def _branch_days(workspace: Workspace) -> dict[str, list[str]]:
    days = defaultdict(set)
    for row in rows_on_any_branch(workspace.index):
        days[row.layer].add(times.day(row.entry.updated))
    return {name: sorted(found) for name, found in days.items()}
