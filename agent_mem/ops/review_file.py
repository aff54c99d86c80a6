"""Where the page that `view` makes is written."""

import os

from agent_mem.errors import AmemError
from agent_mem.ops.workspace import Workspace
from agent_mem.store import disk

_PAGE_NAME = "review.html"


def page_path(workspace: Workspace, output: str | os.PathLike[str] | None) -> str:
    """By default under `.local/`, which is never committed and which `purge` empties."""
    store = workspace.store
    target = os.path.join(workspace.folder, output) if output else store.local(_PAGE_NAME)
    is_folder = os.path.isdir(target) or target.endswith(("/", os.sep))
    target = os.path.realpath(os.path.join(target, _PAGE_NAME) if is_folder else target)
    if not output or target == os.path.realpath(store.local(_PAGE_NAME)):
        store.prepare_local()
    elif target.startswith(os.path.realpath(store.root) + os.sep):
        raise AmemError("The page cannot go there, inside .context/.", "Leave out --output, or give a path outside it.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise AmemError(f"{target} is not a regular file.", "Give --output the path of a file.")
    return target


def save_page(path: str, page: bytes) -> None:
    disk.replace_file(path, page, durable=False)
