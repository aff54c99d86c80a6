"""Checks the remote's settings and the graph backend. The remote itself is never contacted."""

import os
from collections.abc import Iterator

from agent_mem.errors import AmemError
from agent_mem.ops.doctor.finding import PROBLEM, WARNING, Finding
from agent_mem.ops.share.remotes import is_remote_trusted
from agent_mem.store import shell
from agent_mem.store.local.sharing_state import sharing_state
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.remote.transfer import remote_url
from agent_mem.store.remote.urls import absolute_url, local_path, scheme_of, shown_url, split_ref
from agent_mem.workspace.workspace import Workspace


def check_remote(workspace: Workspace) -> Iterator[Finding]:
    """Reports purges that are not yet shared, and a remote address that is invalid, untrusted or has a login in it."""
    store = workspace.store
    state = sharing_state(store)
    if state.purge_owed:
        yield Finding(PROBLEM, "A teammate purged something that this history still holds.", "amem purge --yes")
    if is_tracked(store) or not (url := remote_url(store)):
        return
    if state.purge_unpushed:
        yield Finding(PROBLEM, "The remote still holds what was purged here.", "amem push --after-purge")
    naming_fix = "amem pull --origin" if split_ref(url)[1] else "amem pull --remote URL"
    try:
        path = local_path(absolute_url(url, store.root))
    except AmemError as error:
        yield Finding(PROBLEM, str(error), naming_fix)
        return
    if path and not os.path.isdir(path):
        yield Finding(PROBLEM, f"The remote's folder {path} does not exist.", naming_fix)
    elif store.is_adopted() and not is_remote_trusted(store, url):
        yield Finding(WARNING, "The saved remote is ignored until you name it for this copy.", naming_fix)
    elif scheme_of(url) in ("http", "https") and (shown := shown_url(url)) != url:
        message = f"The saved address of {shown} has a login in plain text. Give it to a git credential helper."
        yield Finding(WARNING, message, f"amem pull --remote {shell.quote(shown)}")


def check_graph(workspace: Workspace) -> Iterator[Finding]:
    if workspace.config.uses_graph:
        from agent_mem.ops.graph.health import check_backend

        for problem in check_backend(workspace):
            yield Finding(PROBLEM if problem.is_serious else WARNING, problem.message, problem.fix)
