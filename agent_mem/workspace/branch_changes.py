"""What a branch has that main lacks. `diff`, `merge` and `branches` all read it from here."""

from agent_mem.index.lookups import entries_as_written_on
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.entry import Entry
from agent_mem.model.locations import (
    BRANCH_BASE,
    BRANCH_FILES,
    CONFIG,
    MAIN,
    PURGED,
    layer_folder,
    place_of,
    split_layer,
)
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.draft import Draft
from agent_mem.model.merge.join import merge_copies
from agent_mem.model.merge.tree_merge import MergeReport, merge_prose
from agent_mem.workspace.lookup import entry_in
from agent_mem.workspace.workspace import Workspace


def files_of(workspace: Workspace, name: str) -> dict[str, str]:
    """Returns the branch's files, as a map from the path within the branch to the path in the store."""
    # The npm tool nested the folders of a name with a slash.
    paths = workspace.store.scan(f"branches/{name}/") | workspace.store.scan(layer_folder(name))
    return {inner: path for path in paths for layer, inner in [split_layer(path)] if layer == name}


def lay_over_main(workspace: Workspace, draft: Draft, *names: str) -> MergeReport:
    """Merges all of these branches' changes into main's files in `draft`."""
    report = MergeReport()
    for name in names:
        _merge_prose(workspace, draft, name, report)
    index = workspace.index
    merged: dict[str, Entry] = {}
    for theirs in (entry for name in names for entry in entries_as_written_on(index, name)):
        ours = merged.get(theirs.id) or entry_in(workspace, MAIN, theirs.id)
        merged[theirs.id] = entry = merge_copies(ours, theirs) if ours else theirs
        if entry != ours:
            report.count(ours, theirs, entry)
            draft.put(entry, MAIN, index.paths_of(MAIN, entry.id))
    return report


def _merge_prose(workspace: Workspace, draft: Draft, name: str, report: MergeReport) -> None:
    files = files_of(workspace, name)
    for path in sorted({inner.removeprefix(BRANCH_BASE) for inner in files}):
        if path in (*BRANCH_FILES, CONFIG, PURGED) or path.startswith((".", "archive/", "branches/")):
            continue
        base, theirs = (draft.read(files[inner]) if inner in files else None for inner in (BRANCH_BASE + path, path))
        before, is_only_a_header = draft.read(path), False
        if theirs is not None and place_of(path).holds_entries:
            document = Document(path, decode_markdown(theirs, files[path]))
            # A file that only `remember` wrote has no prose but its header, which main's file has too.
            is_only_a_header = base is None and not document.statements() and any(block.id for block in document.blocks)
            if is_only_a_header and before is not None:
                continue
            theirs = document.prose().encode()
        if _without_spacing(path, theirs) == _without_spacing(path, base) and base is not None:
            continue
        merge_prose(draft, path, base, theirs, report)
        # The merge base moves forward, so that merging again brings only what is new.
        draft.write(layer_folder(name) + BRANCH_BASE + path, theirs)
        if draft.read(path) != before and not is_only_a_header and path not in report.files:
            report.files.append(path)


def _without_spacing(path: str, data: bytes | None) -> object:
    return data.split() if data and place_of(path).holds_entries else data
