"""`purge`: the one operation that erases. Afterwards the text is in no file, index or git object of the store."""

import os
import shutil
from contextlib import suppress
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.index import delete_index
from agent_mem.index.lookups import copies_of, every_entry_row
from agent_mem.index.rows import PROSE
from agent_mem.model.encoding import plain
from agent_mem.model.ids import id_from_bytes, is_derived, is_id
from agent_mem.model.locations import CONFIG, PURGED
from agent_mem.model.secrets.purge_text import MARK, Erasure, is_structural_word, texts_of
from agent_mem.ops.install.sync_rules import refresh_rules
from agent_mem.store import disk, recovery
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History
from agent_mem.store.history.rewriting import Rewrite, any_object_holds, restart_from
from agent_mem.store.local.active_branch import choose_branch, chosen_branch
from agent_mem.store.local.purge_digests import record_purged_text
from agent_mem.store.local.sharing_state import save_sharing_state, sharing_state
from agent_mem.store.local_files import GRAPH_DELIVERY, KEPT_BY_PURGE, REPLACED
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.store import Store
from agent_mem.workspace.entry_history import changes_to
from agent_mem.workspace.lookup import find_row, rows_with_prefix
from agent_mem.workspace.transaction import Change, changing, checkpoint_before, commit_message
from agent_mem.workspace.workspace import Workspace

_SHORTEST = 4


class Purged(NamedTuple):
    ids: list[str]
    files: list[str]
    commits: int
    # Other entries that quote a purged one.
    same_text: list[str]
    out_of_reach: list[str]
    # True when nothing was done, since `yes` is missing.
    needs_yes: bool
    commit: str | None


def purge(workspace: Workspace, *ids: str, text: str | None = None, yes: bool = False) -> Purged:
    """Erase entries, or each entry that holds `text` and that text anywhere else. Without `yes`, only list.

    With neither ids nor text, it erases what the store records as purged, which finishes a teammate's purge.
    """
    store = workspace.store
    secret = _checked_secret(workspace, text)
    with workspace.locked():
        if yes:
            checkpoint_before(workspace, "purge")
        recorded = sorted(store.purged_ids())
        if not (ids or secret or recorded):
            raise AmemError("Say what to purge.", "Usage: amem purge ID --yes, or amem purge --text - --yes < FILE")
        erasure, named, same_text = _plan(workspace, ids, secret, recorded)
        thorough = any(map(is_derived, erasure.ids))
        # One that was cut short may have left objects that no commit names any more.
        was_interrupted = recovery.is_unfinished(store, "purge")
        if yes:
            recovery.begin(store, "purge")
            record_purged_text(store, erasure.strings)
        with changing(workspace, "purge", dry_run=not yes) as change:
            change.keeps_file_rules = change.names_entries = False
            files = _erase_files(change, erasure, thorough)
            affected = _affected_commits(store, erasure, thorough) if not (yes and files) else 1
            new = [name for name in named if name not in recorded]
            if new or (secret and (files or affected)):
                # Text without an entry leaves a line too, by which clones learn of the purge.
                lines = [*recorded, *(new or [f"text-{id_from_bytes(os.urandom(8))}"])]
                change.draft.write(PURGED, "".join(f"{line}\n" for line in sorted(lines)))
            change.subject = f"purge: {' '.join(new[:8]) or 'text'}"
        is_due = bool(files or affected or was_interrupted or sharing_state(store).purge_owed)
        if yes and is_due:
            affected = _erase_history(workspace, erasure, thorough)
        if yes:
            refresh_rules(workspace)
            workspace.close()
            _erase_local(store, erasure)
            recovery.end(store, "purge")
    commit = read_head(store).commit if yes and is_due else None
    out_of_reach = _erase_episodes(workspace, yes) + _out_of_reach(store)
    return Purged(named * is_due, files, affected, same_text, out_of_reach, is_due and not yes, commit)


def _checked_secret(workspace: Workspace, text: str | None) -> str:
    secret = plain(text or "").strip()
    if text is not None and len(secret) < _SHORTEST:
        raise AmemError(f"The text to purge must have {_SHORTEST} characters or more.", "Give the whole secret.")
    if secret and is_structural_word(secret):
        raise AmemError("That text is part of how every store is laid out.", "Give the whole secret.")
    if secret and secret in workspace.store.text(CONFIG):
        from agent_mem.store.config import Config, parse_config

        if Config(parse_config(workspace.store.text(CONFIG).replace(secret, MARK))).values != workspace.config.values:
            raise AmemError(f"Purging that text would break {CONFIG}.", "Give the whole secret.")
    return secret


def _plan(
    workspace: Workspace, given: tuple[str, ...], secret: str, recorded: list[str]
) -> tuple[Erasure, list[str], list[str]]:
    """What to erase, the ids that this call names, and other entries with the same text."""
    ids = {name if name in recorded else _id_on_any_branch(workspace, name) for name in given}
    quotes: set[str] = set()
    if ids:
        versions = [entry for _, (_, *both) in changes_to(workspace, ids) for entry in both if entry]
        versions += [row.entry for name in ids for row in copies_of(workspace.index, name)]
        quotes = {text for entry in versions for text in texts_of(entry)}
    search, same_text = Erasure((), secret), set()
    for row in every_entry_row(workspace.index) if ids or secret else ():
        if search.holds_secret(row.entry):
            ids.add(row.entry.id)
        elif any(quote in row.entry.wording for quote in quotes):
            same_text.add(row.entry.id)
    every = ids | set(filter(is_id, recorded))
    return Erasure(every, secret, quotes), sorted(ids if given or secret else every), sorted(same_text - ids)


def _id_on_any_branch(workspace: Workspace, given: str) -> str:
    found = {row.entry.id for row in rows_with_prefix(workspace, given, None) if row.entry.kind != PROSE}
    return found.pop() if given and len(found) == 1 else find_row(workspace, given).entry.id


def _erase_files(change: Change, erasure: Erasure, thorough: bool) -> list[str]:
    touched = []
    for path in change.workspace.store.scan():
        data = change.workspace.store.read(path) or b""
        cleaned, target = erasure.from_file(path, data, thorough=thorough), erasure.from_path(path)
        if (cleaned, target) != (data, path):
            while target != path and change.draft.exists(target):
                target = f"{MARK}-".join(target.rpartition(MARK)[::2])
            change.draft.write(path, None)
            change.draft.write(target, cleaned)
            touched.append(target)
    return touched


def _affected_commits(store: Store, erasure: Erasure, thorough: bool) -> int:
    if not read_head(store).commit:
        return 0
    with History(store) as history:
        return Rewrite(history, erasure, thorough=thorough, dry_run=True).affected or int(
            bool(erasure.secret) and any_object_holds(history, erasure.secret)
        )


def _erase_history(workspace: Workspace, erasure: Erasure, thorough: bool) -> int:
    store = workspace.store
    state = sharing_state(store)
    with History(store) as history:
        if state.purge_owed and state.seen:
            # We were never told the text, so none of our commits can be trusted to be without it.
            message = commit_message("purge: local changes, on the purged history", "purge", workspace.branch, None)
            restart_from(history, state.seen, message)
        rewrite = Rewrite(history, erasure, thorough=thorough, dry_run=False)
        remote_has_it = rewrite.new_names.get(state.seen, state.seen) != state.seen
        save_sharing_state(store, state._replace(purge_unpushed=state.purge_unpushed or remote_has_it))
        rewrite.finish()
    save_sharing_state(store, sharing_state(store)._replace(purge_owed=False))
    return rewrite.affected


def _erase_local(store: Store, erasure: Erasure) -> None:
    delete_index(store)
    for item in os.scandir(store.local("")):
        # These are the only copies of files that `install` replaced. The rest is derived or short-lived.
        if item.name == REPLACED:
            _erase_copies(item.path, erasure)
        elif item.name not in KEPT_BY_PURGE:
            with suppress(FileNotFoundError):
                shutil.rmtree(item.path) if item.is_dir() else os.remove(item.path)
    if (name := chosen_branch(store)) != erasure.from_path(name):
        choose_branch(store, erasure.from_path(name))
    # An editor's swap and backup files are not part of the store, but lie in it.
    for path in store.litter():
        if erasure.may_touch(store.read(path) or b""):
            os.remove(store.absolute(path))


def _erase_copies(folder: str, erasure: Erasure) -> None:
    for path in (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names):
        text = (disk.read_bytes(path) or b"").decode(errors="surrogateescape")
        if (cleaned := erasure.from_text(text)) != text:
            disk.replace_file(path, cleaned.encode(errors="surrogateescape"))


def _erase_episodes(workspace: Workspace, yes: bool) -> list[str]:
    """Gives what of the graph is out of reach."""
    if not workspace.config.uses_graph:
        was_used = os.path.exists(workspace.store.local(GRAPH_DELIVERY))
        return ["the graph, until memory.backend is graphiti again and `amem graph sync` has run"] * was_used
    if not yes:
        return []
    from agent_mem.ops.graph.sync import remove_purged

    return [remove_purged(workspace)]


def _out_of_reach(store: Store) -> list[str]:
    places = ["remotes and teammates' clones"]
    if sharing_state(store).purge_unpushed:
        places = [
            "the remote, until `amem push --after-purge` and its own `git gc`",
            "teammates' clones, until each pulls and purges",
        ]
    places += ["the project's git history, which tracks .context/"] * is_tracked(store)
    return [
        *places,
        "rule files already committed, share files, backups and agents' transcripts. Revoke a leaked secret.",
    ]
