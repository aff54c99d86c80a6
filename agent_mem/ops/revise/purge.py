"""`purge`: the only operation that erases permanently, from the store's files, index and git objects."""

import os
from contextlib import suppress
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.hook_state import hook_state
from agent_mem.index.index import delete_index
from agent_mem.index.lookups import copies_of, every_entry_row
from agent_mem.index.rows import PROSE
from agent_mem.model.encoding import plain
from agent_mem.model.ids import id_from_bytes, is_derived, is_id
from agent_mem.model.locations import CONFIG, PURGED
from agent_mem.model.secrets.purge_text import MARK, Erasure, is_structural_word, texts_of
from agent_mem.ops.install.sync_rules import refresh_rules
from agent_mem.ops.revise.purge_approvals import erase_approved
from agent_mem.ops.revise.purge_inbox import count_unconfirmed, erase_unconfirmed, items_named
from agent_mem.store import disk, recovery
from agent_mem.store.history.head import read_head
from agent_mem.store.history.repository import History
from agent_mem.store.history.rewriting import Rewrite, any_object_contains, restart_from
from agent_mem.store.local.active_branch import choose_branch, chosen_branch
from agent_mem.store.local.pages_elsewhere import remove_pages
from agent_mem.store.local.purge_digests import record_purged_text
from agent_mem.store.local.sharing_state import save_sharing_state, sharing_state
from agent_mem.store.local_files import GRAPH_DELIVERY, KEPT_BY_PURGE, REPLACED
from agent_mem.store.personal import has_personal_store
from agent_mem.store.project.tracked import is_tracked
from agent_mem.store.store import Store
from agent_mem.workspace.history.committed import changes_to
from agent_mem.workspace.lookup import find_row, rows_with_prefix
from agent_mem.workspace.needs import needs
from agent_mem.workspace.personal.holder import are_ids, by_store
from agent_mem.workspace.transaction import Change, changing, checkpoint_before, commit_message
from agent_mem.workspace.workspace import Workspace

_MIN_SECRET_LENGTH = 4


class Purged(NamedTuple):
    ids: list[str]
    files: list[str]
    # The number of commits that held the text.
    commits: int
    # The ids of other entries that quote a purged one.
    same_text: list[str]
    # The places that may still hold a copy, and that this purge could not change.
    out_of_reach: list[str]
    # Whether the matches were only listed, because `yes` was not given.
    needs_yes: bool
    commit: str | None
    # The number of inbox items and kept messages that held the text.
    unconfirmed: int = 0


@needs(without_project=are_ids)
def purge(workspace: Workspace, *ids: str, text: str | None = None, yes: bool = False) -> Purged:
    """Permanently erases entries or text from the store and its history. This cannot be undone.

    `ids` names the entries or inbox items to erase. `text` erases every entry that contains it, and every other
    occurrence of it. Unless `yes` is true, the call only reports what it would erase. The result's `out_of_reach` lists
    the places that may still hold a copy.

    With neither ids nor text, it erases everything that the store records as purged. Do this after pulling a teammate's
    purge.
    """
    if text is not None and not workspace.store.is_personal and has_personal_store():
        workspace.warn("This does not search your personal store. `amem purge --global` does.")
    return by_store(workspace, ids, lambda holder, own: _purge(holder, tuple(own), text, yes))


def _purge(workspace: Workspace, ids: tuple[str, ...], text: str | None, yes: bool) -> Purged:
    store = workspace.store
    secret = _checked_secret(workspace, text)
    with workspace.locked():
        if yes:
            checkpoint_before(workspace, "purge")
        recorded = sorted(store.purged_ids())
        if not (ids or secret or recorded):
            raise AmemError("Say what to purge.", "Usage: amem purge ID --yes, or amem purge --text - --yes < FILE")
        erasure, named_ids, same_text = _plan(workspace, ids, secret, recorded)
        unconfirmed = count_unconfirmed(store, erasure)
        # A derived id need not be written in its file, so finding its entry means parsing every file.
        thorough = any(map(is_derived, erasure.ids))
        # An interrupted purge may have left git objects that no commit refers to.
        was_interrupted = recovery.is_unfinished(store, "purge")
        if yes:
            recovery.begin(store, "purge")
            record_purged_text(store, erasure.strings)
        with changing(workspace, "purge", dry_run=not yes) as change:
            change.keeps_file_rules = change.names_entries = False
            files = erase_from_files(change, erasure, thorough)
            # If the history is certain to be rewritten, the rewrite below counts the commits.
            affected = 1 if yes and files else _affected_commits(store, erasure, thorough)
            new_ids = [name for name in named_ids if name not in recorded]
            if new_ids or (secret and (files or affected)):
                # Purging text that is in no entry also adds a line, so that other clones learn of the purge.
                lines = [*recorded, *(new_ids or [f"text-{id_from_bytes(os.urandom(8))}"])]
                change.draft.write(PURGED, "".join(f"{line}\n" for line in sorted(lines)))
            change.subject = f"purge: {' '.join(new_ids[:8]) or 'text'}"
        has_work = bool(files or affected or was_interrupted or sharing_state(store).purge_owed)
        if yes and has_work:
            affected = _erase_history(workspace, erasure, thorough)
        if yes:
            erase_approved(store, erasure)
            workspace.close()
            refresh_rules(workspace)
            workspace.close()
            _erase_local(store, erasure)
            recovery.end(store, "purge")
    commit = read_head(store).commit if yes and has_work else None
    out_of_reach = _erase_from_graph(workspace, yes) + _out_of_reach(store)
    needs_yes = bool(has_work or unconfirmed) and not yes
    return Purged(
        named_ids if has_work else [], files, affected, same_text, out_of_reach, needs_yes, commit, unconfirmed
    )


def _checked_secret(workspace: Workspace, text: str | None) -> str:
    """Returns the text to purge, after checking that it is long enough and that the store works without it."""
    secret = plain(text or "").strip()
    if text is not None and len(secret) < _MIN_SECRET_LENGTH:
        raise AmemError(
            f"The text to purge must have {_MIN_SECRET_LENGTH} characters or more.", "Give the whole secret."
        )
    if secret and is_structural_word(secret):
        raise AmemError("That text is part of how every store is laid out.", "Give the whole secret.")
    if secret and secret in workspace.store.text(CONFIG):
        from agent_mem.store.config import Config, parse_config

        written = parse_config(workspace.store.text(CONFIG).replace(secret, MARK))
        if Config(written, workspace.config.local).values != workspace.config.values:
            raise AmemError(f"Purging that text would break {CONFIG}.", "Give the whole secret.")
    return secret


def _plan(
    workspace: Workspace, given: tuple[str, ...], secret: str, recorded: list[str]
) -> tuple[Erasure, list[str], list[str]]:
    """Returns what to erase, the ids to report as purged, and the ids of other entries that quote them."""
    items = items_named(workspace.store, given)
    of_entries = [name for name in given if name not in [item.id for item in items]]
    ids = {name if name in recorded else _id_on_any_branch(workspace, name) for name in of_entries}
    quotes = {item.error or item.text for item in items}
    if ids:
        versions = [entry for _, (_, *both) in changes_to(workspace, ids) for entry in both if entry]
        versions += [row.entry for name in ids for row in copies_of(workspace.index, name)]
        quotes |= {text for entry in versions for text in texts_of(entry)}
    matcher, same_text = Erasure((), secret), set()
    rows = every_entry_row(workspace.index) if ids or secret else ()
    for row in rows:
        if matcher.holds_secret(row.entry):
            ids.add(row.entry.id)
        elif any(quote in row.entry.wording for quote in quotes):
            same_text.add(row.entry.id)
    all_ids = ids | set(filter(is_id, recorded))
    return Erasure(all_ids, secret, quotes), sorted(ids if given or secret else all_ids), sorted(same_text - ids)


def _id_on_any_branch(workspace: Workspace, given: str) -> str:
    """Expands an id prefix to a whole id, looking on every branch."""
    found = {row.entry.id for row in rows_with_prefix(workspace, given, None) if row.entry.kind != PROSE}
    return found.pop() if given and len(found) == 1 else find_row(workspace, given).entry.id


def erase_from_files(change: Change, erasure: Erasure, thorough: bool) -> list[str]:
    """Erases from the contents and names of the store's files, and returns the paths that changed."""
    touched = []
    for path in change.workspace.store.scan():
        data = change.workspace.store.read(path) or b""
        cleaned, target = erasure.from_file(path, data, thorough=thorough), erasure.from_path(path)
        if (cleaned, target) != (data, path):
            while target != path and change.draft.exists(target):
                before, _, after = target.rpartition(MARK)
                target = f"{before}{MARK}-{after}"
            change.draft.write(path, None)
            change.draft.write(target, cleaned)
            touched.append(target)
    return touched


def _affected_commits(store: Store, erasure: Erasure, thorough: bool) -> int:
    """Returns how many commits a rewrite would change, or 1 if only some other git object holds the secret."""
    if not read_head(store).commit:
        return 0
    with History(store) as history:
        if affected := Rewrite(history, erasure, thorough=thorough, dry_run=True).affected:
            return affected
        return 1 if erasure.secret and any_object_contains(history, erasure.secret) else 0


def _erase_history(workspace: Workspace, erasure: Erasure, thorough: bool) -> int:
    """Rewrites the history without the purged text, and returns how many commits were affected."""
    store = workspace.store
    state = sharing_state(store)
    with History(store) as history:
        if state.purge_owed and state.seen:
            # We do not know what text the teammate purged, so any of our own commits may still hold it.
            message = commit_message("purge: local changes, on the purged history", "purge", workspace.branch, None)
            restart_from(history, state.seen, message)
        rewrite = Rewrite(history, erasure, thorough=thorough, dry_run=False)
        remote_has_it = rewrite.new_names.get(state.seen, state.seen) != state.seen
        save_sharing_state(store, state._replace(purge_unpushed=state.purge_unpushed or remote_has_it))
        rewrite.finish()
    save_sharing_state(store, sharing_state(store)._replace(purge_owed=False))
    return rewrite.affected


def _erase_local(store: Store, erasure: Erasure) -> None:
    """Erases from what is never committed: the index, the rest of `.local/`, and editors' leftover files."""
    delete_index(store)
    remove_pages(store)
    clean_messages = erase_unconfirmed(store, erasure)
    for item in os.scandir(store.local("")):
        # The backups of files that `install` replaced cannot be rebuilt, so they are cleaned instead of deleted.
        if item.name == REPLACED:
            _erase_from_backups(item.path, erasure)
        elif item.name not in KEPT_BY_PURGE:
            with suppress(FileNotFoundError):
                disk.remove_folder(item.path) if item.is_dir() else disk.remove(item.path)
    if clean_messages:
        with hook_state(store) as state:
            state.put_messages(clean_messages)
    if (name := chosen_branch(store)) != erasure.from_path(name):
        choose_branch(store, erasure.from_path(name))
    # An editor's swap and backup files are not part of the store, but they may hold the text too.
    for path in store.litter():
        if erasure.may_touch(store.read(path) or b""):
            disk.remove(store.absolute(path))


def _erase_from_backups(folder: str, erasure: Erasure) -> None:
    for path in (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names):
        text = (disk.read_bytes(path) or b"").decode(errors="surrogateescape")
        if (cleaned := erasure.from_text(text)) != text:
            disk.replace_file(path, cleaned.encode(errors="surrogateescape"))


def _erase_from_graph(workspace: Workspace, yes: bool) -> list[str]:
    """Removes the purged entries from the graph if `yes` is set. Returns notes on what the graph may still hold."""
    if not workspace.config.uses_graph:
        was_used = os.path.exists(workspace.store.local(GRAPH_DELIVERY))
        return ["the graph, until memory.backend is graphiti again and `amem graph sync` has run"] if was_used else []
    if not yes:
        return []
    from agent_mem.ops.graph.sync import remove_purged

    return [remove_purged(workspace)]


def _out_of_reach(store: Store) -> list[str]:
    """Returns the places outside the store that may still hold the text."""
    places = ["remotes and teammates' clones"]
    if sharing_state(store).purge_unpushed:
        places = [
            "the remote, until `amem push --after-purge` and its own `git gc`",
            "teammates' clones, until each pulls and purges",
        ]
    if is_tracked(store):
        places.append("the project's git history, which tracks .context/")
    return [
        *places,
        "rule files already committed, share files, backups and agents' transcripts. Revoke a leaked secret.",
    ]
