"""Which memory branch each worktree has chosen. It is local state, so a pull never changes it."""

from agent_mem.store.store import Store

_FILE = "active-branch.json"


def _worktree(store: Store) -> str:
    """git's name for a linked worktree, which stays the same when the project moves."""
    checkout = store.checkout
    return checkout.git_dir.removeprefix(checkout.common_dir) if checkout else ""


def _code_branch(store: Store) -> str:
    return store.checkout.branch if store.checkout else ""


def chosen_branch(store: Store, *, on_this_code_branch: bool = False) -> str:
    choice = store.load_local(_FILE).get(_worktree(store))
    if not isinstance(choice, dict) or (on_this_code_branch and choice.get("code_branch") != _code_branch(store)):
        return ""
    return str(choice.get("name", ""))


def choose_branch(store: Store, name: str) -> None:
    choice = {"name": name, "code_branch": _code_branch(store)}
    store.save_local(_FILE, store.load_local(_FILE) | {_worktree(store): choice})
