"""`branch`, `switch` and `branches`."""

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
    # For main its live entries; for another branch those that it added or changed.
    entries: int
    # Entries and files of prose that a merge would bring to main.
    unmerged: int
    merged: bool


class Branches(NamedTuple):
    branches: list[Branch]


def branch(workspace: Workspace, name: str, purpose: str = "", *, switch: bool = True) -> Branched:
    """Make a branch. It sees main's memory under its own, and main sees its changes after `merge`."""
    purpose = entry_text(workspace, purpose, "purpose", required=False)
    with workspace.locked():
        check_is_free(workspace, name)
        write_uncommitted(workspace, new_branch_files(name, purpose, workspace.now))
        if switch:
            choose_branch(workspace.store, name)
    return Branched(name, purpose, switch)


def check_is_free(workspace: Workspace, name: str) -> None:
    refuse_secret_name(name, "branch's name")
    # Names that differ only in case would share a folder on a teammate's Mac.
    taken = {other.casefold(): other for other in (MAIN, *branch_names(workspace))}
    if other := taken.get(check_branch_name(name).casefold()):
        raise AmemError(f'Branch "{other}" already exists.', f"`amem switch {other}` goes to it.")


def switch(workspace: Workspace, name: str) -> Switched:
    """Choose the branch in force for this worktree."""
    with workspace.locked():
        previous = workspace.branch
        choose_branch(workspace.store, workspace.branches.require(name))
    if workspace.requested_branch not in ("", name):
        workspace.warn(f"--branch or AMEM_BRANCH still names {workspace.requested_branch}, and comes first.")
    return Switched(previous, name)


def leave_branch(workspace: Workspace) -> None:
    """Back to main; under `branches.follow_git`, to the memory of the code branch."""
    with workspace.locked():
        choose_branch(workspace.store, "" if workspace.config.flag("branches.follow_git") else MAIN)


def delete_branch(workspace: Workspace, name: str) -> BranchDeleted:
    """Move a branch to the archive, from where `restore` brings it back."""
    if name == MAIN:
        raise AmemError("Cannot delete main.", "`amem compact --hard` archives its entries.")
    with changing(workspace, "delete-branch") as change:
        unmerged = describe(workspace, workspace.branches.require(name), "").unmerged
        folder = layer_folder(name).removeprefix("branches")
        days = archive_days(workspace.now)
        archive = next(path for day in days if not workspace.store.scan(path := DELETED_BRANCH + day + folder))
        for inner, path in files_of(workspace, name).items():
            change.draft.write(archive + inner, change.draft.read(path))
            change.draft.write(path, None)
        change.subject, change.keeps_file_rules = f"branch: deleted {name}", False
        change.branch = MAIN if change.branch == name else change.branch
    if workspace.branch == name:
        leave_branch(workspace)
    return BranchDeleted(name, archive, unmerged, change.commit or None)


@masks_secrets
def branches(workspace: Workspace) -> Branches:
    """Every branch, main first, with what awaits its merge."""
    on_main = sum(entries_by_home(workspace.index, MAIN).values())
    records = merge_records(workspace)
    names = sorted({*branch_names(workspace), workspace.branch} - {MAIN})
    main = Branch(MAIN, "", workspace.branch == MAIN, on_main, 0, False)
    return Branches([main, *(describe(workspace, name, records) for name in names)])


def merge_records(workspace: Workspace) -> str:
    return plain(workspace.store.lenient_text(KIND_FILES["decision"])) + "\n"


def describe(workspace: Workspace, name: str, records: str) -> Branch:
    report = lay_over_main(workspace, Draft(workspace.store.read), name)
    unmerged = len(report.added) + len(report.changed) + len(report.files)
    purpose = purpose_of(workspace, name)
    # With the purpose, since a deleted branch may have had this name.
    _, is_recorded, record = records.rpartition(merge_record_start(name, purpose))
    is_closed = SUMMARY_ONLY in record.partition("\n## [")[0]
    entries = count_on_branch(workspace.index, name)
    merged = bool((is_recorded and (is_closed or not unmerged)) or (entries and not unmerged))
    return Branch(name, purpose, workspace.branch == name, entries, unmerged, merged)


def purpose_of(workspace: Workspace, name: str) -> str:
    path = files_of(workspace, name).get("purpose.md")
    return purpose_in(workspace.store.text(path)) if path else ""
