"""With `branches.follow_git`: memory branches whose code has landed, and that still await `merge`."""

from agent_mem.index.lookups import rows_on_branch
from agent_mem.model.markdown.branch_files import FOLLOWS
from agent_mem.store.checkout import Checkout, resolve_ref
from agent_mem.store.identity import current_identity
from agent_mem.store.local_files import LANDED
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.workspace import Workspace


def landed_branches(workspace: Workspace, purposes: dict[str, str]) -> list[str]:
    """A code branch has landed when the default branch has its commits, or when it is gone, as after a squash."""
    checkout = workspace.store.checkout
    followed = {
        name: purpose.removeprefix(FOLLOWS) for name, purpose in purposes.items() if purpose.startswith(FOLLOWS)
    }
    if not checkout or not followed:
        return []
    contained = _in_default_branch(workspace, checkout, list(followed.values()))
    landed = [name for name, code in followed.items() if code in contained or _is_gone(workspace, checkout, name, code)]
    if not landed:
        return []
    from agent_mem.ops.branches.manage import describe, merge_records

    records = merge_records(workspace)
    return [name for name in landed if (state := describe(workspace, name, records)).unmerged and not state.merged]


def _in_default_branch(workspace: Workspace, checkout: Checkout, code_branches: list[str]) -> set[str]:
    def tip_of(ref: str) -> str:
        return resolve_ref(checkout.common_dir, ref)

    defaults = list(filter(None, map(tip_of, checkout.default_refs())))
    tips = {code: tip_of(f"refs/heads/{code}") or tip_of(f"refs/remotes/origin/{code}") for code in code_branches}
    # A branch with no commit of its own is in the default branch too.
    worked_on = {code: tip for code, tip in tips.items() if tip and tip != checkout.start_of(code)}
    if not worked_on:
        return set()

    def contained() -> list[str]:
        from agent_mem.store.project.repository import reachable_from

        return reachable_from(checkout, defaults, list(worked_on.values()))

    merged = workspace.store.cached(LANDED, " ".join((*defaults, *worked_on.values())), contained)
    return {code for code, tip in worked_on.items() if tip in merged}


def _is_gone(workspace: Workspace, checkout: Checkout, name: str, code: str) -> bool:
    """A teammate's code branch is not gone for never having been here. Tracked memory only arrives with its code."""
    if code == checkout.branch or resolve_ref(checkout.common_dir, f"refs/heads/{code}"):
        return False
    rows = rows_on_branch(workspace.index, name)
    authors = {row.entry.author for row in rows if row.entry.code_branch == code}
    return not authors or current_identity(workspace.store).name in authors or is_tracked(workspace.store)
