"""`view`: writing the review page to a file."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.ops.review.page_data import Review, review
from agent_mem.store import disk
from agent_mem.store.local.pages_elsewhere import note_page
from agent_mem.store.local_files import REVIEW_PAGE
from agent_mem.workspace.sources import readable_personal
from agent_mem.workspace.workspace import Workspace


class Page(NamedTuple):
    path: str
    entries: int
    needs_attention: int
    size: int
    # This splits `entries` by state and place, under labels such as "live on main".
    counts: dict[str, int]
    inbox: int


def write_page(workspace: Workspace, render: Callable[[Review], bytes], output: str | os.PathLike[str] | None) -> Page:
    """Writes the page that `render` makes of the store, by default to `.context/.local/review.html`."""
    if output and workspace.store.is_personal:
        raise AmemError("A page written with --output holds no personal entry.", "Leave out --output or --global.")
    path = _page_path(workspace, output)
    workspace.is_for_others = bool(output)
    data = review(workspace)
    page = render(data)
    with readable_personal(workspace) as personal:
        if personal:
            note_page(personal.store, path)
    disk.replace_file(path, page, durable=False)
    return Page(path, sum(data.counts.values()), len(data.concerns), len(page), data.counts, len(data.inbox))


def _page_path(workspace: Workspace, output: str | os.PathLike[str] | None) -> str:
    """Validates `output` and returns the page's path.

    The default is under `.local/`, because that folder is never committed and `purge` clears it.
    """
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
