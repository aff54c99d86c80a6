"""What git calls for a file of a tracked store that both sides changed. It takes no lock and reads no config."""

import os
from contextlib import suppress
from functools import cache, partial

from agent_mem.errors import AmemError
from agent_mem.model.entry import Entry
from agent_mem.model.locations import LOCAL_OVERLAPS, MAIN, PURGED, place_of
from agent_mem.model.markdown.draft import Files
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.join import join
from agent_mem.model.merge.prose_conflicts import overlap_records
from agent_mem.model.merge.single_file_merge import merge_single_file, with_moved_edits_stamped
from agent_mem.model.paths import STORE_FOLDER
from agent_mem.store import disk
from agent_mem.store.project.tracking import ancestor_files, incoming_files
from agent_mem.store.store import Store


def merge_for_git(folder: str, base: str, ours: str, theirs: str, name: str) -> None:
    """Replace the file `ours` with the merge. `name` is its path in the project, whose top is `folder`."""
    parent, found, path = f"/{name}".rpartition(f"/{STORE_FOLDER}/")
    if not found:
        raise AmemError(f"{name} is not in a store.", "Set merge=amem only for files in .context/.")
    project = os.path.normpath(folder + parent)
    store = Store(os.path.join(project, STORE_FOLDER), project)
    old, mine, other = (disk.read_bytes(os.path.join(folder, side)) for side in (base, ours, theirs))
    if mine is None or other is None:
        raise AmemError(f"A version of {name} is missing.", "This command is for git to call.")
    incoming = incoming_files(store)

    @cache
    def copies_elsewhere(by_us: bool) -> dict[str, list[tuple[str, Entry]]]:
        files: Files = {file: store.read(file) for file in store.scan()} if by_us or not incoming else incoming
        version = Version(files | {path: None})
        copies: dict[str, list[tuple[str, Entry]]] = {}
        for key in version:
            if entry := version.entry(key):
                copies.setdefault(key[1], []).append((key[0], entry))
        return copies

    def was_moved(entry: Entry, by_us: bool) -> bool:
        layer = place_of(path).layer
        # A branch's entry may also have gone to main, or to the archive with its branch.
        return any(
            layer == found_on or (layer != MAIN and join(copy, entry) == copy)
            for found_on, copy in copies_elsewhere(by_us).get(entry.id, ())
        )

    purged = b"\n".join((store.read(PURGED) or b"", (incoming or {}).get(PURGED) or b""))
    # Where both sides added the file, git gives an empty ancestor.
    mine, other = with_moved_edits_stamped(path, old, mine, other, partial(ancestor_files, store))
    merged = merge_single_file(path, old or None, mine, other, purged, was_moved)
    if merged.unmerged_theirs is not None:
        raise AmemError(f"{name} cannot be merged entry by entry.", "git merges its lines instead.")
    disk.replace_file(os.path.join(folder, ours), merged.content or b"", durable=False)
    if merged.overlaps:
        # No file that git tracks may change under it, so the record stays in this clone.
        with suppress(OSError):
            store.prepare_local()
            with open(store.local(LOCAL_OVERLAPS.removeprefix(".local/")), "ab") as file:
                file.write("".join(f"{record}\n" for record in overlap_records(path, merged.overlaps)).encode())
