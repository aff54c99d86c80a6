"""Finds the parts of the project that a prompt or a command names, which decide whether a scoped entry applies."""

import os
from collections.abc import Iterable

from agent_mem.index.lookups import scopes_where
from agent_mem.index.scope import Scope
from agent_mem.model.path_scopes import ROOT, covers
from agent_mem.store.project.files import is_private, native_path, path_on_disk, relative_to
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace

_MAX_WORDS = 300
_PUNCTUATION = "`\"'()<>,;:!?@"


def places_in_command(workspace: Workspace, commands: list[list[str]]) -> list[str]:
    """Returns the paths that the commands name, or else the working folder unless that is the project's root."""
    words = (word for words in commands if words[0] != "amem" for word in words[1:])
    named = _existing(workspace, (word.strip("\"'").rpartition("=")[2].partition("::")[0] for word in words))
    return [path for path in named or [workspace.working_path] if path != ROOT]


def places_in_prompt(workspace: Workspace, prompt: str) -> list[str]:
    """Returns the working folder and the paths that the prompt names.

    The project's root takes in every scope, so it is left out once the prompt spells out a path in one of them. A plain
    word such as "api" may not mean the folder, so it can only add to the places.
    """
    indexes = [index for _, index, _ in sources_for(workspace, Scope())]
    scopes = [scope for index in indexes for value in scopes_where(index, bool) for scope in value.split("\n")]
    if not scopes:
        return []
    words = [word.strip(_PUNCTUATION).rstrip(".").strip(_PUNCTUATION) for word in prompt[:20_000].split()]
    spelled_out = _existing(workspace, (_without_line(word) for word in words if "/" in word or os.sep in word))
    places = [*spelled_out, *_existing(workspace, words)]
    is_in_a_scope = any(covers(scope, path) for scope in scopes for path in spelled_out)
    if workspace.working_path == ROOT and is_in_a_scope:
        return [path for path in places if path != ROOT]
    return [workspace.working_path, *(path for path in places if path != ROOT)]


def _without_line(word: str) -> str:
    """Cuts `PATH:LINE` at its colon, which is not that of a Windows drive."""
    drive, rest = os.path.splitdrive(word)
    return drive + rest.partition(":")[0]


def _existing(workspace: Workspace, words: Iterable[str]) -> list[str]:
    """Returns the project's paths that the words name, from the working folder or else from the project's root."""
    root, found = workspace.store.project, []
    for word in list(dict.fromkeys(word for word in words if word and word.isprintable()))[:_MAX_WORDS]:
        for base in dict.fromkeys((workspace.working_path, ROOT)):
            absolute = os.path.normpath(os.path.join(root, base, native_path(word)))
            if (path := relative_to(root, absolute)) and not is_private(path) and os.path.lexists(absolute):
                found.append(path_on_disk(root, absolute))
                break
    return found
