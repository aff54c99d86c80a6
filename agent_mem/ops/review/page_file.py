"""`view`: writing the review page to a file."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.rows import PROSE
from agent_mem.ops.review.page_data import Review, review
from agent_mem.store import disk
from agent_mem.store.local_files import REVIEW_PAGE
from agent_mem.workspace.workspace import Workspace


class Page(NamedTuple):
    path: str
    entries: int
    needs_attention: int
    size: int


def write_page(workspace: Workspace, render: Callable[[Review], bytes], output: str | os.PathLike[str] | None) -> Page:
    """Writes the page that `render` makes of the store, by default to `.context/.local/review.html`."""
    path = _page_path(workspace, output)
    found = review(workspace)
    page = render(found)
    disk.replace_file(path, page, durable=False)
    return Page(path, sum(record.kind != PROSE for record in found.entries), len(found.concerns), len(page))


def _page_path(workspace: Workspace, output: str | os.PathLike[str] | None) -> str:
    """The default is under `.local/`, because that is never committed and `purge` empties it."""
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
