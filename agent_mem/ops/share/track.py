"""`track`: putting the store in the project's git as ordinary files, and taking it out again."""

import os
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG, OVERLAPS, PRETTIER_CONFIG, PRETTIER_RULE, PURGED, ROADMAP
from agent_mem.model.settings import BY_BRANCH_SETTING
from agent_mem.ops.setup.config import config_set
from agent_mem.store.git_dirs import git_dir, own_git_dir
from agent_mem.store.history.repository import move_history
from agent_mem.store.history.unfinished import unfinished
from agent_mem.store.project import tracking
from agent_mem.store.project.exclude import exclude_store, unexclude_store
from agent_mem.store.project.gitignore import ignore_store, restore_gitignore, unignore_store
from agent_mem.store.project.repository import in_project_index, visible_to_project
from agent_mem.store.project.tracked import is_tracked
from agent_mem.workspace.needs import needs
from agent_mem.workspace.transaction import changing, checkpoint_before
from agent_mem.workspace.workspace import Workspace

_ATTRIBUTE_LINES = [
    b"# Memory merges entry by entry in each clone that has run `amem track --enable`.",
    *(f"{pattern} merge=amem".encode() for pattern in ("*.md", f"/{CONFIG}", f"/{PURGED}", f"/{OVERLAPS}")),
]
# These paths, one for each kind of file that a team must share, are checked against git's ignore rules.
_SAMPLE_PATHS = [
    ROADMAP,
    CONFIG,
    PURGED,
    tracking.ATTRIBUTES,
    *(f"{folder}/a.md" for folder in ("system", "memory", "memory/sessions", "archive", "branches", "reflections")),
]


class Tracking(NamedTuple):
    # This is "show", "enable" or "disable".
    action: str
    tracked: bool
    changed: bool
    in_repository: bool
    ignored: bool
    # Whether any of the store's files are in the project's git index.
    in_index: bool
    # Whether this clone has the merge driver.
    driver: bool
    # Whether new entries go to files of their git branch's own.
    by_branch: bool = False


@needs(project_only="Personal memory never goes in a project's git. `amem push --global` carries it.")
def track(workspace: Workspace, *, enable: bool = False, disable: bool = False, by_branch: bool = False) -> Tracking:
    """Starts or stops keeping the store in the project's git repository, and returns the tracking state.

    `enable` stops git from ignoring `.context/` and installs the merge driver, and `disable` reverses that. With
    neither, the call only reports. It never commits to the project. With `by_branch`, new entries go to files of their
    git branch's own, so that pull requests merge without the driver.
    """
    store = workspace.store
    if enable and disable:
        raise AmemError("Give --enable or --disable, not both.", "Usage: amem track [--enable | --disable]")
    if by_branch and not enable:
        raise AmemError("--by-branch goes with --enable.", "Usage: amem track --enable --by-branch")
    in_repository = bool(tracking.holder_of(store))
    changed = False
    if enable or (disable and (in_repository or is_tracked(store))):
        with workspace.locked():
            changed = _enable(workspace) if enable else _disable(workspace)
            if (by_branch or disable) and workspace.config.flag(BY_BRANCH_SETTING) != by_branch:
                config_set(workspace, BY_BRANCH_SETTING, by_branch)
                changed = True
    action = "show"
    if enable or disable:
        action = "enable" if enable else "disable"
    return Tracking(
        action=action,
        tracked=is_tracked(store),
        changed=changed,
        in_repository=in_repository,
        ignored=in_repository and not visible_to_project(store),
        in_index=in_project_index(store),
        driver=in_repository and tracking.has_git() and bool(tracking.registered_driver(store)),
        by_branch=is_tracked(store) and workspace.config.flag(BY_BRANCH_SETTING),
    )


def _enable(workspace: Workspace) -> bool:
    """Starts tracking, and returns whether anything changed."""
    store = workspace.store
    _check_it_can_be_tracked(workspace)
    old_rules, was_excluded = unignore_store(store), unexclude_store(store)
    if ignored := tracking.ignored_among(store, _SAMPLE_PATHS):
        if old_rules:
            restore_gitignore(store, old_rules)
        if was_excluded:
            exclude_store(store)
        raise AmemError(
            f"A rule of git's that is not amem's own ignores {ignored[0]}, so teammates would miss memory.",
            f"`git check-ignore -v --no-index {ignored[0]}` names it. Narrow that rule, and run this again.",
        )
    moved = git_dir(store) == own_git_dir(store)
    if moved:
        # Hand edits are committed now, because in a tracked store they look the same as a checkout's changes.
        checkpoint_before(workspace, "track")
    move_history(store, tracked=True)
    step_changed = (
        _set_attributes(workspace, wanted=True),
        tracking.drop_gitlink(store),
        tracking.untrack(store, ".local"),
        tracking.register_driver(store),
    )
    return moved or bool(old_rules) or any(step_changed)


def _check_it_can_be_tracked(workspace: Workspace) -> None:
    store = workspace.store
    holder = tracking.holder_of(store)
    if holder != store.checkout:
        raise AmemError(
            f"This worktree uses the store of another: {store.root}.", "Run `amem track --enable` in that one."
        )
    if not holder:
        raise AmemError("This project is not in a git repository.", "Run `git init`, or share it with `amem push`.")
    if not tracking.has_git():
        raise AmemError("Tracking needs the git program.", "Install git, or share the store with `amem push`.")
    if store.own_names() is not None and not is_tracked(store):
        raise AmemError(
            ".context/ also holds another tool's files, which git would then track too.", "Share it with `amem push`."
        )
    if os.path.islink(store.root):
        raise AmemError(".context is a symbolic link, so git would track no file of it.", "Share it with `amem push`.")
    if os.path.isfile(own_git_dir(store)):
        raise AmemError(".context/ is a submodule or a worktree.", "Make it a plain folder first.")
    if state := unfinished(store):
        raise AmemError(f"The store's history is in the middle of a {state.kind}.", "Run `amem resolve` first.")


def _disable(workspace: Workspace) -> bool:
    """Stops tracking, and returns whether anything changed."""
    store = workspace.store
    was_tracked = is_tracked(store)
    if was_tracked:
        # The changes that checkouts made are committed now, so that they do not count as hand edits afterwards.
        checkpoint_before(workspace, "track")
    untracked = False
    if tracking.holder_of(store) and tracking.has_git():
        untracked = tracking.untrack(store)
        tracking.unregister_driver(store)
    elif in_project_index(store):
        workspace.warn("There is no git program here. Finish with `git rm -r --cached .context`.")
    step_changed = (_set_attributes(workspace, wanted=False), ignore_store(store))
    move_history(store, tracked=False)
    return was_tracked or untracked or any(step_changed)


def _set_attributes(workspace: Workspace, *, wanted: bool) -> bool:
    """Adds or removes amem's lines in the store's `.gitattributes`, and returns whether any file changed.

    They go first, so that the user's own lines override them. The user's lines are never changed.
    """
    with changing(workspace, "track") as change:
        change.subject = f"track: {'enable' if wanted else 'disable'}"
        lines = (change.draft.read(tracking.ATTRIBUTES) or b"").splitlines(keepends=True)
        others = [line for line in lines if line.strip() not in _ATTRIBUTE_LINES]
        ours = [rule + b"\n" for rule in _ATTRIBUTE_LINES] if wanted else []
        if len(lines) - len(others) != len(ours):
            change.draft.write(tracking.ATTRIBUTES, b"".join(ours + others) or None)
        # Once git stops ignoring the store, Prettier stops skipping it, so the store needs its own Prettier rule.
        if wanted and not change.draft.exists(PRETTIER_CONFIG):
            change.draft.write(PRETTIER_CONFIG, PRETTIER_RULE)
    return bool(change.files)
