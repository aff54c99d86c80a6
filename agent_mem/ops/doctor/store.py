"""Checks the store's folder, its settings and its index."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from difflib import get_close_matches

from agent_mem.errors import AmemError
from agent_mem.index.index import Index, NoFullTextSearchError, delete_index
from agent_mem.model.locations import CONFIG, MAIN, ROADMAP
from agent_mem.model.settings import LOCAL_SETTINGS, OLD_SETTINGS, SETTINGS
from agent_mem.ops.doctor.finding import NOTE, PROBLEM, SAFE_FIX, WARNING, Finding
from agent_mem.ops.find.semantic import last_problem
from agent_mem.store import local_files, recovery, shell
from agent_mem.store.config import load_config
from agent_mem.store.local.active_branch import chosen_branch
from agent_mem.store.lock import WAIT_SECONDS
from agent_mem.store.project.git_index import git_tracks
from agent_mem.workspace.workspace import Workspace


def edit_command(workspace: Workspace, path: str) -> str:
    """Returns a shell command that opens a file of the store in the user's editor."""
    return shell.edit_file(shell.path_from(workspace.folder, workspace.store.absolute(path)))


def check_store(workspace: Workspace) -> Iterator[Finding]:
    """Reports read-only or unreadable files, interrupted operations, and other faults in the store's folder."""
    store = workspace.store
    places = [store.root, store.local(""), store.absolute("memory"), *map(store.absolute, store.scan())]
    if any(os.path.exists(place) and not os.access(place, os.W_OK) for place in places):
        message = "The store, or a part of it, is read-only: it can be searched, but saving there fails."
        yield Finding(WARNING, message, shell.make_writable(store.root))
    if recovery.has_unfinished_change(store):
        yield Finding(WARNING, "A change was cut short, or is being made right now.", SAFE_FIX)
    if git_tracks(os.path.join(store.root, ".local")):
        message = "The project's git tracks files in .context/.local. amem ignores what they ask for."
        yield Finding(WARNING, message, "git rm -r --cached .context/.local")
    if recovery.is_unfinished(store, "init"):
        yield Finding(WARNING, "`init` was cut short.", "amem init")
    if recovery.is_unfinished(store, "purge"):
        message = "A purge was cut short, so its text may still be in the history. Run that purge again."
        yield Finding(PROBLEM, message, "amem purge --text SECRET --yes")
    if not store.exists(ROADMAP):
        fix = shell.with_local_stdin(f"amem write {ROADMAP} - < FILE")
        yield Finding(NOTE, f"There is no .context/{ROADMAP}, so snapshots show no goals.", fix)
    if (name := chosen_branch(store)) and not workspace.branches.exists(name):
        yield Finding(WARNING, f'The active branch "{name}" is gone.', f"amem switch {MAIN}")
    for path, file in workspace.index.files.items():
        if file.problem:
            yield Finding(PROBLEM, f"{file.problem} Until then it is left out.", edit_command(workspace, path))


def finish_change(workspace: Workspace) -> None:
    """Recovers from an interrupted change. Taking the store's lock runs the recovery."""
    with workspace.locked():
        workspace.files_changed()


def check_config(workspace: Workspace) -> Iterator[Finding]:
    """Reports a config that cannot be parsed, invalid values, likely typos in keys, and a failed semantic search."""
    edit = edit_command(workspace, CONFIG)
    try:
        config = load_config(workspace.store)
    except AmemError as error:
        # The parser's message quotes the text that it failed on, which may be a credential.
        cause = re.sub(r"""(["']).{4,}\1""", "…", str(error))
        yield Finding(PROBLEM, cause, "amem resolve" if "amem resolve" in error.hint else edit)
        return
    if config.local_problem:
        yield Finding(PROBLEM, config.local_problem, edit_command(workspace, f".local/{local_files.SETTINGS}"))
    for problem in config.problems:
        key, expected = problem.split()[1], problem.partition(", not ")[0]
        default = str(config.values[key]).lower() or '""'
        yield Finding(PROBLEM, f"{expected}. The default is in force.", f"amem config set {key} {default}")
    if config.flag("search.semantic") and (problem := last_problem(workspace)):
        message = f"The last search went by words alone. {problem} Mend that, or turn it off."
        yield Finding(WARNING, message, "amem config set search.semantic false")
    for key in sorted(config.written.keys() - {*SETTINGS, *OLD_SETTINGS}):
        if key in LOCAL_SETTINGS:
            yield Finding(WARNING, f"{CONFIG}: {key} is ignored there. Only `config set --local` sets it.", edit)
        elif close_matches := get_close_matches(key, SETTINGS, 1, 0.85):
            yield Finding(WARNING, f"{CONFIG}: {key} is no setting. Is {close_matches[0]} meant?", edit)


def check_index(workspace: Workspace) -> Iterator[Finding]:
    """Reports a corrupt index, or a SQLite that cannot hold one. The next command updates a missing or old one."""
    try:
        with closing(Index(workspace.store, WAIT_SECONDS)) as index:
            is_sound = index.is_sound()
    except NoFullTextSearchError as error:
        yield Finding(PROBLEM, str(error), error.hint)
        return
    except sqlite3.DatabaseError:
        is_sound = False
    if not is_sound:
        yield Finding(WARNING, "The search index is corrupt. It is built from the files, so nothing is lost.", SAFE_FIX)


def rebuild_index(workspace: Workspace) -> None:
    with workspace.locked():
        workspace.close()
        delete_index(workspace.store)
        workspace.index.refresh()
