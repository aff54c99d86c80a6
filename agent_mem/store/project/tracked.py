"""Whether the project's git tracks the store."""

import os

from agent_mem.store.git_dirs import git_dir, tracked_git_dir
from agent_mem.store.store import Store


def is_tracked(store: Store) -> bool:
    """Whether the store travels with the project's git. Once it has a history, the place of that decides."""
    if folder := git_dir(store):
        return folder == tracked_git_dir(store)
    from agent_mem.store.project.repository import in_project_index, visible_to_project

    # git can track a link, but not the files behind it.
    return not os.path.islink(store.root) and (in_project_index(store) or visible_to_project(store))
