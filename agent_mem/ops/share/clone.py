"""Creates a store by cloning a remote."""

import os

from agent_mem.errors import AmemError
from agent_mem.model.locations import MAIN
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.tree_merge import MergeReport
from agent_mem.ops.branches.manage import leave_branch
from agent_mem.ops.setup.create_store import make_store
from agent_mem.ops.share.merge_remote import RemoteMerge
from agent_mem.ops.share.remotes import keep_remote
from agent_mem.ops.share.standing_changes import standing_changes
from agent_mem.ops.share.validate_remote import check_config, check_owner, incoming, warn_of_new_names
from agent_mem.store import disk
from agent_mem.store.git_dirs import git_dir
from agent_mem.store.history.head import is_blank, read_head
from agent_mem.store.history.head_cache import save_head
from agent_mem.store.history.repository import History, create_history
from agent_mem.store.identity import current_identity
from agent_mem.store.local.sharing_state import SharingState
from agent_mem.store.project.gitignore import ignore_store
from agent_mem.store.remote import transfer
from agent_mem.store.remote.urls import split_ref
from agent_mem.store.shared_folder import claim_folder
from agent_mem.store.store import Store
from agent_mem.workspace.personal.opening import create_personal_store
from agent_mem.workspace.transaction import commit_message, commit_pending, write_uncommitted
from agent_mem.workspace.workspace import Workspace


def clone(workspace: Workspace, url: str) -> RemoteMerge:
    """Creates the store from the remote at `url`. An empty repository results in a new, empty store.

    If the fetch or the checkout fails, the folder that this call created is removed.
    """
    store = workspace.store
    created_folder = not os.path.isdir(store.root)
    os.makedirs(store.root, 0o700 if store.is_personal else 0o777, exist_ok=not created_folder)
    claim_folder(store)
    try:
        with workspace.locked():
            if not is_blank(store):
                created_folder = False
                raise AmemError("Another process has just made a store here.", "Run the command again.")
            if not git_dir(store):
                create_history(store, tracked=False)
            cloned = _check_out(workspace, _fetch_tip(store, url))
            # The npm tool pushed its active branch as a setting, and a clone should not start on that branch.
            leave_branch(workspace)
    except BaseException:
        if created_folder:
            disk.remove_folder(store.root, ignore_errors=True)
        raise
    create_personal_store(workspace) if store.is_personal else make_store(workspace)
    commit_pending(workspace, "pull: took the store out of the remote's project", "pull")
    keep_remote(workspace, url, cloned.state)
    return cloned._replace(commit=read_head(store).commit)


def preview_clone(scratch: Store, url: str) -> RemoteMerge:
    """Returns what a clone would bring. The remote's objects go to the history of `scratch`."""
    tip = _fetch_tip(scratch, url)
    with History(scratch) as history:
        return _described(history, tip, _checked_files(history, incoming(history, tip).blobs))


def _fetch_tip(store: Store, url: str) -> str:
    """Fetches the remote's newest commit. Raises AmemError if the remote is a project's origin that has no memory."""
    head = transfer.fetch(store, url)
    if not head.commit and not head.is_branch:
        raise AmemError(
            f"{transfer.shown_url(split_ref(url)[0])} has no memory yet for this folder (no {head.branch}).",
            "Run this in the folder where your team keeps .context/. "
            "To be the first, run `amem init` and then `amem push --origin`.",
        )
    return head.commit


def _checked_files(history: History, blobs: dict[str, str]) -> Files:
    files: Files = {path: history.blob(blob) for path, blob in blobs.items()}
    check_config(files)
    return files


def _check_out(workspace: Workspace, tip: str) -> RemoteMerge:
    """Validates and writes the files of the remote's commit, and adopts its history unless that is a project's."""
    with History(workspace.store) as history:
        theirs = incoming(history, tip)
        check_owner(workspace.store, history, theirs)
        files = _checked_files(history, theirs.blobs)
        # This precedes the first file, because a clone killed after that leaves a store, which `pull` completes.
        ignore_store(workspace.store)
        warn_of_new_names(workspace.store, theirs)
        write_uncommitted(workspace, files, "pull")
        if theirs.renamed and not theirs.is_whole_project:
            # The remote's commit cannot be checked out as it is, so a commit on top of it has the new names.
            message = commit_message("pull: renamed files for this system", "pull", MAIN, None)
            history.commit(message, current_identity(workspace.store), [tip])
        elif tip and not theirs.is_whole_project:
            history.move_head(tip, theirs.blobs)
            save_head(workspace.store, history.describe_head())
        return _described(history, tip, files)


def _described(history: History, tip: str, files: Files) -> RemoteMerge:
    """Describes the files of the commit `tip` as a merge into an empty store."""
    committers = list(dict.fromkeys(revision.author for revision in history.ancestry(tip)))
    report, version = MergeReport(), Version(files)
    report.added = [entry for key in version if (entry := version.entry(key))]
    draft = Draft(lambda path: None)
    for path, data in files.items():
        draft.write(path, data)
    standing = standing_changes(draft, history, tip)
    return RemoteMerge(report, SharingState(seen=tip, cloned_at=tip), committers, standing=standing)
