"""The merge driver, which git runs for a file of a tracked store that both sides changed.

It takes no lock and reads no config.
"""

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
    """Merges the files `base`, `ours` and `theirs`, and writes the result over `ours`.

    `name` is the merged file's path in the project, and `folder` is the project's root.
    """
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
        """Returns one side's entries outside this file, as (layer, entry) pairs by id."""
        files: Files = {file: store.read(file) for file in store.scan()} if by_us or not incoming else incoming
        version = Version(files | {path: None})
        copies: dict[str, list[tuple[str, Entry]]] = {}
        for key in version:
            if entry := version.entry(key):
                copies.setdefault(key[1], []).append((key[0], entry))
        return copies

    def was_moved(entry: Entry, by_us: bool) -> bool:
        """Whether an entry that one side removed from this file is in another of that side's files."""
        layer = place_of(path).layer
        # A branch's entry may also have been merged into main, or archived along with its branch.
        return any(
            layer == found_on or (layer != MAIN and join(copy, entry) == copy)
            for found_on, copy in copies_elsewhere(by_us).get(entry.id, ())
        )

    purged = b"\n".join((store.read(PURGED) or b"", (incoming or {}).get(PURGED) or b""))
    mine, other = with_moved_edits_stamped(path, old, mine, other, partial(ancestor_files, store))
    # If both sides added the file, git passes an empty merge base.
    merged = merge_single_file(path, old or None, mine, other, purged, was_moved)
    if merged.unmerged_theirs is not None:
        raise AmemError(f"{name} cannot be merged entry by entry.", "git merges its lines instead.")
    disk.replace_file(os.path.join(folder, ours), merged.content or b"", durable=False)
    if merged.overlaps:
        # Other tracked files must not change while git is merging, so the overlaps are recorded under `.local/`.
        with suppress(OSError):
            store.prepare_local()
            with open(store.local(LOCAL_OVERLAPS.removeprefix(".local/")), "ab") as file:
                file.write("".join(f"{record}\n" for record in overlap_records(path, merged.overlaps)).encode())
