"""Who is writing, and in which agent session."""

import os
from typing import NamedTuple

from agent_mem.model.secrets.redaction import masked
from agent_mem.store import disk
from agent_mem.store.local_files import IDENTITY
from agent_mem.store.store import Store

_SESSION_VARIABLES = (
    "AMEM_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "GEMINI_SESSION_ID",
)


class Identity(NamedTuple):
    name: str
    email: str


def _first_set(*variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")


def _one_line(text: str) -> str:
    """Safe in a git signature and in an entry's comment."""
    return " ".join("".join(c if c.isprintable() and c not in "<>" else " " for c in masked(text)).split())[:200]


def current_session() -> str:
    return _one_line(_first_set(*_SESSION_VARIABLES))


def current_identity(store: Store) -> Identity:
    name, email = _from_git_config(store)
    name = _first_set("AMEM_AUTHOR", "GIT_AUTHOR_NAME") or name or _first_set("USER", "USERNAME", "LOGNAME")
    return Identity(_one_line(name) or "agent", _one_line(_first_set("GIT_AUTHOR_EMAIL") or email))


def _from_git_config(store: Store) -> list[str]:
    home = os.path.expanduser("~")
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
    paths = [os.path.join(settings, "git", "config"), os.path.join(home, ".gitconfig")]
    if "GIT_CONFIG_GLOBAL" in os.environ:
        paths = [os.environ["GIT_CONFIG_GLOBAL"]]
    if store.checkout:
        paths.append(os.path.join(store.checkout.common_dir, "config"))
    paths = [path for path in paths if os.path.isfile(path)]

    def read() -> list[str]:
        from agent_mem.store.project.repository import configured_user

        return configured_user(paths, store.checkout)

    key = " ".join(f"{path}={disk.signature(os.stat(path))}" for path in paths)
    return list(store.cached(IDENTITY, key, read)) if paths else ["", ""]
