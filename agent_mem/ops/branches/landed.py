"""Finds the memory branches whose code has been merged but whose memory has not, for `branches.follow_git`."""

from agent_mem.index.lookups import rows_on_branch
from agent_mem.model.markdown.branch_files import FOLLOWS
from agent_mem.store.checkout import Checkout
from agent_mem.store.identity import current_identity
from agent_mem.store.local_files import LANDED
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.workspace import Workspace


def landed_branches(workspace: Workspace, purposes: dict[str, str]) -> list[str]:
    """Returns the unmerged memory branches whose code branch has landed. `purposes` is keyed by branch name.

    A code branch has landed if the default branch contains its commits, or if it was deleted, as after a squash merge.
    """
    checkout = workspace.store.checkout
    followed = {
        name: purpose.removeprefix(FOLLOWS) for name, purpose in purposes.items() if purpose.startswith(FOLLOWS)
    }
    if not checkout or not followed:
        return []
    contained = _in_default_branch(workspace, checkout, list(followed.values()))
    landed = [
        name for name, code in followed.items() if code in contained or _was_deleted(workspace, checkout, name, code)
    ]
    if not landed:
        return []
    from agent_mem.ops.branches.manage import describe, merge_records

    records = merge_records(workspace)
    described = [describe(workspace, name, records) for name in landed]
    return [branch.name for branch in described if branch.unmerged and not branch.merged]


def _in_default_branch(workspace: Workspace, checkout: Checkout, code_branches: list[str]) -> set[str]:
    """Returns the code branches whose commits are all in the project's default branch."""
    tip_of = checkout.commit_of
    defaults = list(filter(None, map(tip_of, checkout.default_refs())))
    tips = {code: tip_of(f"refs/heads/{code}") or tip_of(f"refs/remotes/origin/{code}") for code in code_branches}
    # A branch with no commits of its own is skipped, because the default branch always contains it.
    worked_on = {code: tip for code, tip in tips.items() if tip and tip != checkout.start_of(code)}
    if not worked_on:
        return set()

    def contained() -> list[str]:
        from agent_mem.store.project.repository import reachable_from

        return reachable_from(checkout, defaults, list(worked_on.values()))

    merged = workspace.store.cached(LANDED, " ".join((*defaults, *worked_on.values())), contained)
    return {code for code, tip in worked_on.items() if tip in merged}


def _was_deleted(workspace: Workspace, checkout: Checkout, name: str, code: str) -> bool:
    """Whether the code branch `code`, which the memory branch `name` follows, was deleted.

    A teammate's branch may be missing only because it was never checked out here, so it does not count. In a tracked
    store it does count, because there memory arrives only together with its code.
    """
    if code == checkout.branch or checkout.commit_of(f"refs/heads/{code}"):
        return False
    rows = rows_on_branch(workspace.index, name)
    authors = {row.entry.author for row in rows if row.entry.code_branch == code}
    return not authors or current_identity(workspace.store).name in authors or is_tracked(workspace.store)
