"""With `branches.follow_git`: memory branches whose code has landed, and that still await `merge`."""

from agent_mem.model.branch_files import FOLLOWS
from agent_mem.ops.workspace import Workspace
from agent_mem.store.checkout import resolve_ref


def landed_branches(workspace: Workspace, purposes: dict[str, str]) -> list[str]:
    """A code branch has landed when the default branch has its commits, or when it is gone, as after a squash."""
    store, checkout = workspace.store, workspace.store.checkout
    followed = {
        name: purpose.removeprefix(FOLLOWS) for name, purpose in purposes.items() if purpose.startswith(FOLLOWS)
    }
    if not checkout or not followed:
        return []
    defaults = [tip for ref in checkout.default_refs() if (tip := resolve_ref(checkout.common_dir, ref))]
    tips = {name: resolve_ref(checkout.common_dir, f"refs/heads/{code}") for name, code in followed.items()}
    # A branch with no commit of its own is in the default branch too.
    worked_on = {name: tip for name, tip in tips.items() if tip and tip != checkout.start_of(followed[name])}

    def contained() -> list[str]:
        from agent_mem.store.project_git import reachable_from

        return reachable_from(checkout, defaults, list(worked_on.values()))

    merged = store.cached("landed.json", " ".join((*defaults, *worked_on.values())), contained) if worked_on else []
    landed = [
        name
        for name, tip in tips.items()
        if worked_on.get(name) in merged or (not tip and followed[name] != checkout.branch)
    ]
    if not landed:
        return []
    from agent_mem.ops.branches import describe, merge_records

    records = merge_records(workspace)
    return [name for name in landed if (state := describe(workspace, name, records)).unmerged and not state.merged]
