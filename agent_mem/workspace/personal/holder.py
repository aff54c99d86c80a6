"""Runs an operation that takes ids in the store that has them: the project's or the personal one."""

from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from agent_mem.errors import AmemError
from agent_mem.index.lookups import rows_with_id_prefix
from agent_mem.index.rows import Row
from agent_mem.index.scope import ANY_STATE, Scope
from agent_mem.model.locations import MAIN
from agent_mem.model.standing import is_in_force
from agent_mem.store.personal import has_personal_store
from agent_mem.workspace.lookup import find_row, id_prefix, rows_with_prefix
from agent_mem.workspace.needs import needs
from agent_mem.workspace.personal.opening import personal_workspace, private_folders
from agent_mem.workspace.personal.outbox import deliver, waiting_entries
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.runner import run
from agent_mem.workspace.workspace import Workspace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Operation = Callable[Concatenate[Workspace, Arguments], Result]


def holder_of(workspace: Workspace, given: str) -> Workspace:
    """Returns the personal store's workspace if it has the entry whose id starts with `given`, and else `workspace`."""
    prefix = id_prefix(given)
    if workspace.store.is_personal or not prefix.isalnum():
        return workspace
    _refuse_if_undelivered(workspace, prefix)
    if not has_personal_store():
        return workspace
    personal = personal_workspace(workspace)
    scope = Scope(states=ANY_STATE, prose=True, private_folders=private_folders(workspace))
    own = [row.entry for row in rows_with_id_prefix(personal.index, scope, prefix, 2)]
    shared = [row.entry for row in rows_with_prefix(workspace, prefix, workspace.branch)] if own else []
    if not own or not shared:
        return personal if own else workspace
    if own[0].id != shared[0].id:
        raise AmemError(f'The id "{given}" is ambiguous.', f"Give more of {shared[0].id} or of {own[0].id} (personal).")
    # An entry that was moved leaves a forgotten copy behind.
    if is_in_force(own[0]) != is_in_force(shared[0]):
        return personal if is_in_force(own[0]) else workspace
    return personal if own[0].updated > shared[0].updated and not is_in_force(own[0]) else workspace


def visible_row(workspace: Workspace, given: str, *, prose: bool = False) -> tuple[Workspace, Row]:
    """Returns the entry with this id wherever the reader has it from, and the workspace of its store."""
    prefix = id_prefix(given)
    deliver(workspace)
    if waiting := [entry for entry in waiting_entries(workspace) if prefix and entry.id.startswith(prefix)]:
        return workspace, Row(0, MAIN, waiting[0].home, 1, waiting[0], is_personal=True)
    holder = holder_of(workspace, given)
    held = held_by_review(holder)
    # Someone may have deleted the entry from the files, where its approved version is still in force.
    if held and held.stand_ins and prefix and not rows_with_prefix(holder, prefix, holder.branch):
        for row in rows_with_id_prefix(held.stand_ins, Scope(holder.branch, prose=prose), prefix, 1):
            return holder, row
    return holder, find_row(holder, given, prose=prose)


def _refuse_if_undelivered(workspace: Workspace, prefix: str) -> None:
    deliver(workspace)
    if found := [entry.id for entry in waiting_entries(workspace) if entry.id.startswith(prefix)]:
        raise AmemError(
            f"{found[0]} has not reached the personal store, which cannot be written from here.",
            "Run this command outside the sandbox.",
        )


def run_in(holder: Workspace, workspace: Workspace, call: Callable[[Workspace], Result]) -> Result:
    """Calls the function with `holder`. Any other workspace than the operation's own needs its own run."""
    return call(holder) if holder is workspace else run(holder, call)


def in_store_of_id(operation: Operation[Arguments, Result]) -> Operation[Arguments, Result]:
    """Decorates an operation whose first argument is `id`."""

    @needs(without_project=True)
    @wraps(operation)
    def call(workspace: Workspace, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        holder = holder_of(workspace, str(args[0] if args else kwargs.get("id", "")))
        return run_in(holder, workspace, lambda chosen: operation(chosen, *args, **kwargs))

    return call


def by_store(workspace: Workspace, targets: Sequence[str], call: Callable[[Workspace, list[str]], Result]) -> Result:
    """Calls the function once for each store that has some of the targets, and joins the results."""
    groups: dict[Workspace, list[str]] = {} if targets else {workspace: []}
    for target in targets:
        groups.setdefault(holder_of(workspace, target), []).append(target)
    # The project goes first, since a target that is found nowhere fails there before anything is changed.
    holders = sorted(groups, key=lambda holder: holder is not workspace)
    results = [run_in(holder, workspace, lambda chosen: call(chosen, groups[chosen])) for holder in holders]
    return reduce(_joined, results)


def are_ids(*targets: str, **options: object) -> bool:
    """Whether a command was given nothing but ids, which it can look up without a project."""
    return bool(targets) and all(id_prefix(target).isalnum() for target in targets) and not options.get("text")


def _joined(one: Any, other: Any) -> Any:
    if hasattr(one, "_make"):
        return one._make(map(_joined, one, other))
    if isinstance(one, dict):
        return one | other
    return one + other if type(one) in (list, int) and type(other) is type(one) else one or other
