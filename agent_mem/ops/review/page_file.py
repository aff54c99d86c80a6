"""Where the page that `view` makes is written."""

import os

from agent_mem.errors import AmemError
from agent_mem.store import disk
from agent_mem.store.local_files import REVIEW_PAGE
from agent_mem.workspace.workspace import Workspace


def page_path(workspace: Workspace, output: str | os.PathLike[str] | None) -> str:
    """By default under `.local/`, which is never committed and which `purge` empties."""
    store = workspace.store
    if not output:
        store.prepare_local()
    target = os.path.join(workspace.folder, output) if output else store.local(REVIEW_PAGE)
    is_folder = os.path.isdir(target) or target.endswith(("/", os.sep))
    target = os.path.realpath(os.path.join(target, REVIEW_PAGE) if is_folder else target)
    if target == os.path.realpath(store.local(REVIEW_PAGE)):
        store.prepare_local()
    elif target.startswith(os.path.realpath(store.root) + os.sep):
        raise AmemError("The page cannot go there, inside .context/.", "Leave out --output, or give a path outside it.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise AmemError(f"{target} is not a regular file.", "Give --output the path of a file.")
    return target


def save_page(path: str, page: bytes) -> None:
    disk.replace_file(path, page, durable=False)
