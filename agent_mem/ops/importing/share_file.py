"""Imports a file written by `share`, in amem or in the npm tool. One invalid path rejects the whole file."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model import limits, times
from agent_mem.model.locations import CONFIG, layer_folder, place_of
from agent_mem.model.markdown.draft import Draft, Files
from agent_mem.model.merge.entry_diff import Version
from agent_mem.model.merge.markdown_merge import conflicting_blocks
from agent_mem.model.merge.prose_conflicts import open_overlaps, record_overlaps
from agent_mem.model.merge.resolve_markers import resolve_conflicts
from agent_mem.model.merge.tree_merge import MergeReport, merge_trees
from agent_mem.model.paths import is_store_path, store_path
from agent_mem.model.secrets.redact_file import redacted_file
from agent_mem.model.settings import SETTINGS, config_template, typed_value
from agent_mem.ops.importing.skip_known import without_known_content
from agent_mem.ops.importing.source import Imported, Source
from agent_mem.ops.setup.create_store import make_store
from agent_mem.ops.share.resolve import refuse_conflicts
from agent_mem.ops.share.share_file import SHARE_VERSION, is_shared
from agent_mem.store.file_system import paths_here
from agent_mem.store.project.gitignore import ignore_store
from agent_mem.store.recognition import is_store
from agent_mem.store.shared_folder import claim_folder
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.validation import one_line, refuse_secret_name, without_secrets
from agent_mem.workspace.workspace import Workspace

_HINT = "Give a file that `amem share` wrote, or JSON Lines."


def recognises(source: Source) -> bool:
    """Whether the source looks like a share file rather than JSON Lines."""
    first = source.text.lstrip().partition("\n")[0].strip()
    is_json = source.name.lower().endswith(".json")
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(first), dict):
            return fields.keys().isdisjoint(("text", "title", "problem")) and (is_json or "files" in fields)
    return (is_json and not first.startswith("[")) or (first == "{" and '"files"' in source.text)


def import_share_file(workspace: Workspace, source: Source, dry_run: bool) -> Imported:
    """Merges the share file into the store, and creates the store if there is none."""
    store = workspace.store
    snapshot = _parse(source)
    files = _validated_files(workspace, snapshot["files"])
    project = one_line(workspace, str(snapshot.get("project") or source.name)[:200], "project")
    refuse_conflicts(store)
    is_new = not is_store(store.root)
    if is_new and not dry_run:
        claim_folder(store)
        ignore_store(store)
    with changing(workspace, "import", dry_run=dry_run) as change:
        change.keeps_file_rules = False
        change.subject = f"import: from {project} ({times.day(workspace.now)})"
        report = _merge(workspace, change.draft, {path: data for path, data in files.items() if path != CONFIG})
        if not store.exists(CONFIG) and (is_new or CONFIG in files):
            change.draft.write(CONFIG, _first_config(workspace, files.get(CONFIG) or b""))
    if is_new and not dry_run:
        make_store(workspace, force=True)
    overlaps = {f"{path}:{line}" for _, path, line in open_overlaps(change.draft.read) if path in change.files}
    added, updated = len(report.added), len(report.changed)
    return Imported(
        source=project,
        added=added,
        updated=updated,
        unchanged=len(list(Version(files))) - added - updated,
        dry_run=dry_run,
        commit=change.commit or None,
        files_written=sum(1 for path in change.files if is_shared(path)),
        files_skipped=len(files.keys() - change.files.keys()),
        overlaps=sorted(overlaps | {path for path in report.overlaps if path in change.files}),
    )


def _parse(source: Source) -> dict[str, Any]:
    try:
        snapshot = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise AmemError(f"Invalid snapshot file: {source.name} is not JSON ({error}).", _HINT) from None
    fields = snapshot if isinstance(snapshot, dict) else {}
    if fields.get("version") != SHARE_VERSION or not isinstance(fields.get("files"), dict):
        raise AmemError(f'Unrecognized snapshot format: {source.name} needs "version": 1 and "files".', _HINT)
    return fields


def _validated_path(written: str) -> str:
    # The npm tool wrote paths with the system's separator, which is a backslash on Windows.
    path = written.replace("\\", "/")
    place = place_of(store_path(written))
    if not is_store_path(path) or not is_store_path(layer_folder(place.layer) + place.home):
        raise AmemError(f"Invalid path {written[:200]!r} in the share file.", "Nothing was imported.")
    return refuse_secret_name(path, "name of a file in the share file")


def _validated_files(workspace: Workspace, given: dict[str, Any]) -> Files:
    """Validates each path and size, and returns the files with credentials redacted and conflict markers resolved."""
    files: Files = {}
    texts = {_validated_path(written): text for written, text in given.items()}
    for name, path in paths_here(workspace.store.root, texts, workspace.store.scan()).items():
        text = texts[name]
        if workspace.store.writable(path) != name and not workspace.store.exists(path):
            workspace.warn(f"The name {name} cannot be used here, so that file is now {path}.")
        if not isinstance(text, str):
            raise AmemError(f"Invalid snapshot file: the content of {path} is not text.", _HINT)
        if not is_shared(path):
            workspace.warn(f"{path} is left out: a share file brings only Markdown and YAML.")
            continue
        limits.check_size(path, len(text), limits.FILE_BYTES)
        try:
            resolved = (resolve_conflicts(path, text.encode()).content or b"").decode()
        except UnicodeEncodeError:
            raise AmemError(f"Invalid snapshot file: {path} is not valid UTF-8.", _HINT) from None
        files[path] = redacted_file(path, resolved, partial(without_secrets, workspace)).encode()
    folders = {path.lower().rsplit("/", up)[0] for path in files for up in range(1, path.count("/") + 1)}
    for path in files:
        if path.lower() in folders or path.lower().startswith(f"{CONFIG}/"):
            raise AmemError(f"Invalid path {path!r}: one name is both a file and a folder.", "Nothing was imported.")
    return files


def _merge(workspace: Workspace, draft: Draft, files: Files) -> MergeReport:
    """Merges the content that is new to this store into `draft`, and records the passages that conflict."""
    new_content = without_known_content(workspace.store, files)
    report = merge_trees(draft, {}, new_content, workspace.store.scan())
    for path, theirs in new_content.items():
        if (ours := draft.original(path)) and theirs and (overlaps := conflicting_blocks(path, ours, theirs)):
            record_overlaps(draft, path, overlaps)
    return report


def _first_config(workspace: Workspace, theirs: bytes) -> str:
    """Returns the config for a store that has none.

    Only the valid settings of the share file's config are copied, so its active branch and format version never are.
    """
    from agent_mem.model.markdown.config_text import read_values, with_values

    values = {}
    try:
        for key, value in read_values(theirs.decode()).items():
            with suppress(AmemError):
                if key in SETTINGS and value is not None:
                    values[key] = typed_value(key, value)
    except AmemError:
        workspace.warn(f"The share file's {CONFIG} cannot be read, so the settings are the defaults.")
    return with_values(config_template({}), values)
