"""`branch`, `switch` and `branches`: creating, choosing, deleting and listing memory branches."""

from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.lookups import count_on_branch
from agent_mem.index.tallies import entries_by_home
from agent_mem.model.branch_names import check_branch_name
from agent_mem.model.encoding import plain
from agent_mem.model.locations import DELETED_BRANCH, KIND_FILES, MAIN, archive_days, layer_folder
from agent_mem.model.markdown.branch_files import SUMMARY_ONLY, merge_record_start, new_branch_files, purpose_in
from agent_mem.model.markdown.draft import Draft
from agent_mem.store.local.active_branch import choose_branch
from agent_mem.workspace.branch_changes import files_of, lay_over_main
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.overview import branch_names
from agent_mem.workspace.transaction import changing, write_uncommitted
from agent_mem.workspace.validation import entry_text, refuse_secret_name
from agent_mem.workspace.workspace import Workspace


class Branched(NamedTuple):
    name: str
    purpose: str
    switched: bool


class Switched(NamedTuple):
    previous: str
    branch: str


class BranchDeleted(NamedTuple):
    name: str
    archive: str
    unmerged: int
    commit: str | None


class Branch(NamedTuple):
    name: str
    purpose: str
    active: bool
    # For main, this counts the live entries. For another branch, it counts those that the branch added or changed.
    entries: int
    # The number of entries and prose files that a merge would add to main or change there.
    unmerged: int
    merged: bool


class Branches(NamedTuple):
    branches: list[Branch]


def branch(workspace: Workspace, name: str, purpose: str = "", *, switch: bool = True) -> Branched:
    """Creates a memory branch and switches to it, unless `switch` is false.

    The branch sees main's memory as well as its own. Main sees the branch's changes only after `merge`.
    """
    purpose = entry_text(workspace, purpose, "purpose", required=False)
    with workspace.locked():
        check_is_free(workspace, name)
        write_uncommitted(workspace, new_branch_files(name, purpose, workspace.now))
        if switch:
            choose_branch(workspace.store, name)
    return Branched(name, purpose, switch)


def check_is_free(workspace: Workspace, name: str) -> None:
    """Raises AmemError unless `name` is a valid branch name that is not in use."""
    refuse_secret_name(name, "branch's name")
    # Names that differ only in case would share a folder on a teammate's Mac.
    taken = {other.casefold(): other for other in (MAIN, *branch_names(workspace))}
    if other := taken.get(check_branch_name(name).casefold()):
        raise AmemError(f'Branch "{other}" already exists.', f"`amem switch {other}` goes to it.")


def switch(workspace: Workspace, name: str) -> Switched:
    """Makes `name` the current memory branch of this worktree."""
    with workspace.locked():
        previous = workspace.branch
        choose_branch(workspace.store, workspace.branches.require(name))
    if workspace.requested_branch not in ("", name):
        workspace.warn(f"--branch or AMEM_BRANCH still names {workspace.requested_branch}, and comes first.")
    return Switched(previous, name)


def leave_branch(workspace: Workspace) -> None:
    """Switches to main or, with `branches.follow_git`, to the memory branch that follows the code branch."""
    with workspace.locked():
        choose_branch(workspace.store, "" if workspace.config.flag("branches.follow_git") else MAIN)


def delete_branch(workspace: Workspace, name: str) -> BranchDeleted:
    """Moves a branch to the archive. `restore` can bring it back."""
    if name == MAIN:
        raise AmemError("Cannot delete main.", "`amem compact --hard` archives its entries.")
    with changing(workspace, "delete-branch") as change:
        unmerged = describe(workspace, workspace.branches.require(name), "").unmerged
        folder = layer_folder(name).removeprefix("branches")
        candidates = (DELETED_BRANCH + day + folder for day in archive_days(workspace.now))
        archive = next(path for path in candidates if not workspace.store.scan(path))
        for inner, path in files_of(workspace, name).items():
            change.draft.write(archive + inner, change.draft.read(path))
            change.draft.write(path, None)
        change.subject = f"branch: deleted {name}"
        change.keeps_file_rules = False
        if change.branch == name:
            change.branch = MAIN
    if workspace.branch == name:
        leave_branch(workspace)
    return BranchDeleted(name, archive, unmerged, change.commit or None)


@masks_secrets
def branches(workspace: Workspace) -> Branches:
    """Lists the branches, main first, each with its purpose and its number of unmerged changes."""
    on_main = sum(entries_by_home(workspace.index, MAIN).values())
    records = merge_records(workspace)
    names = sorted({*branch_names(workspace), workspace.branch} - {MAIN})
    main = Branch(MAIN, "", workspace.branch == MAIN, on_main, 0, False)
    return Branches([main, *(describe(workspace, name, records) for name in names)])


def merge_records(workspace: Workspace) -> str:
    """Returns the text of main's `decisions.md`, where `merge` records each branch that it merged."""
    return plain(workspace.store.lenient_text(KIND_FILES["decision"])) + "\n"


def describe(workspace: Workspace, name: str, records: str) -> Branch:
    """Returns a branch's purpose, size and merge state. `records` is the result of `merge_records`."""
    report = lay_over_main(workspace, Draft(workspace.store.read), name)
    unmerged = len(report.added) + len(report.changed) + len(report.files)
    purpose = purpose_of(workspace, name)
    # The record must match the purpose too, because a deleted branch may have had the same name.
    _, is_recorded, record = records.rpartition(merge_record_start(name, purpose))
    was_summary_only = SUMMARY_ONLY in record.partition("\n## [")[0]
    entries = count_on_branch(workspace.index, name)
    merged = bool((is_recorded and (was_summary_only or not unmerged)) or (entries and not unmerged))
    return Branch(name, purpose, workspace.branch == name, entries, unmerged, merged)


def purpose_of(workspace: Workspace, name: str) -> str:
    """Returns the purpose written in the branch's `purpose.md`, or "" if it has none."""
    path = files_of(workspace, name).get("purpose.md")
    return purpose_in(workspace.store.text(path)) if path else ""
