"""Checks what a user gives as an entry's scope and expiry."""

import os
import re
from collections.abc import Iterable

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.path_scopes import ROOT, anchored, is_glob
from agent_mem.workspace.code_refs import project_path
from agent_mem.workspace.validation import refuse_secret_name
from agent_mem.workspace.workspace import Workspace

_MAX_SCOPES, _MAX_LENGTH = 20, 300
_USAGE = "Usage: --scope web or --scope 'src/**/*.ts', with a path or glob inside the project."


def scope_list(workspace: Workspace, given: str | Iterable[str]) -> tuple[str, ...]:
    """Returns the scopes relative to the project's root. There are none if the entry applies to the whole project."""
    values = map(os.fspath, [given] if isinstance(given, str | os.PathLike) else given)
    items = (item.strip() for value in values for item in alternatives(refuse_secret_name(value, "scope")))
    scopes = sorted({_resolved(workspace, item) for item in items if item})
    if len(scopes) > _MAX_SCOPES:
        raise AmemError(f"An entry can have at most {_MAX_SCOPES} scopes.", "Name a folder that holds them all.")
    return () if ROOT in scopes else tuple(scopes)


def alternatives(value: str) -> list[str]:
    """Splits `web,*.{ts,tsx}` into `web`, `*.ts` and `*.tsx`."""
    if len(value) > _MAX_LENGTH or value.count("{") > 3:
        raise AmemError(f"The scope {value[:60]!r} is too long.", _USAGE)
    found = []
    for item in re.split(r",(?![^{}]*\})", value):
        if braces := re.search(r"\{([^{}]*,[^{}]*)\}", item):
            for choice in braces[1].split(","):
                found += alternatives(item[: braces.start()] + choice.strip() + item[braces.end() :])
        else:
            found.append(item)
    return found


def _resolved(workspace: Workspace, scope: str) -> str:
    """Resolves the part of the scope before its first wildcard like any path that the user gives."""
    if scope.startswith("!"):
        raise AmemError(f"The scope {scope!r} would exclude a path, which a scope cannot.", "Name where it applies.")
    scope = scope.replace("\\", "/").rstrip("/") or "/"
    names = anchored(scope).split("/")
    first_glob = next((at for at, name in enumerate(names) if is_glob(name)), len(names))
    start, rest = project_path(workspace, "/".join(names[:first_glob]) or ROOT), names[first_glob:]
    if ".." in rest or not scope.isprintable():
        raise AmemError(f"The scope {scope!r} is not inside the project.", _USAGE)
    if not os.path.lexists(os.path.join(workspace.store.project, start)):
        workspace.warn(f"The project has no {start}. `amem update ID --scope PATH` corrects a scope.")
    if all(name in ("*", "**") for name in rest):
        return start
    if start == ROOT:
        return "/".join(rest) if "/" in scope else scope
    return "/".join((start, *rest))


def expiry(workspace: Workspace, given: str, valid_from: int) -> int:
    """Returns the time at which an entry expires, or 0 for "never". A date alone means the end of that day."""
    if given.strip().lower() in ("", "never"):
        return 0
    moment = times.parse_moment(given, end_of_day=True)
    if valid_from and moment <= valid_from:
        raise AmemError("The entry would expire before it is valid.", "Give --expires a date after --valid-from.")
    if moment <= workspace.now:
        workspace.warn("That date has passed, so the entry is not sent, and only `amem search --all` finds it.")
    return moment
