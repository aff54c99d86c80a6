"""Which memory branch each worktree has chosen. It is local state, so a pull never changes it."""

from agent_mem.model.locations import MAIN, layer_folder
from agent_mem.store.local_files import ACTIVE_BRANCH
from agent_mem.store.store import Store


def _worktree(store: Store) -> str:
    """Returns git's name for a linked worktree, which stays the same when the project moves."""
    checkout = store.checkout
    return checkout.git_dir.removeprefix(checkout.common_dir) if checkout else ""


def _code_branch(store: Store) -> str:
    return store.checkout.branch if store.checkout else ""


def chosen_branch(store: Store, *, on_this_code_branch: bool = False) -> str:
    choice = store.load_local(ACTIVE_BRANCH).get(_worktree(store))
    if not isinstance(choice, dict) or (on_this_code_branch and choice.get("code_branch") != _code_branch(store)):
        return ""
    name = str(choice.get("name", ""))
    # A warning would quote the name of a branch that is gone, and a stranger may have written it.
    if name == MAIN or store.load_sealed(ACTIVE_BRANCH):
        return name
    return name if name and any(map(store.scan, (layer_folder(name), f"branches/{name}/"))) else ""


def choose_branch(store: Store, name: str) -> None:
    choice = {"name": name, "code_branch": _code_branch(store)}
    saved = store.load_local(ACTIVE_BRANCH)
    choices = saved | {_worktree(store): choice}
    if saved.keys() <= {"seal", _worktree(store)} or store.load_sealed(ACTIVE_BRANCH):
        store.save_sealed(ACTIVE_BRANCH, choices)
    else:
        store.save_local(ACTIVE_BRANCH, choices)
