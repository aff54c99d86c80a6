"""Who is writing, and in which agent session."""

import os
from typing import NamedTuple
from zlib import crc32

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
    "CURSOR_CONVERSATION_ID",
    "GEMINI_SESSION_ID",
    "QWEN_CODE_SESSION_ID",
    # amem's plugin sets this one.
    "OPENCODE_SESSION_ID",
)


class Identity(NamedTuple):
    name: str
    email: str


def _first_set(*variables: str) -> str:
    """Returns the value of the first of these environment variables that is not empty."""
    return next(filter(None, map(os.environ.get, variables)), "")


def _one_line(text: str) -> str:
    """Returns `text` as one short line with no secret, safe in a git signature and in an entry's comment."""
    plain = "".join(char if char.isprintable() and char not in "<>" else " " for char in masked(text))
    return " ".join(plain.split())[:200]


def current_session() -> str:
    """Returns the id of the agent session that runs amem, or an empty string outside one."""
    return _one_line(_first_set(*_SESSION_VARIABLES))


def current_identity(store: Store) -> Identity:
    """Returns the author: from amem's or git's variables, else from git's config, else the login name."""
    name, email = _from_git_config(store)
    name = _first_set("AMEM_AUTHOR", "GIT_AUTHOR_NAME") or name or _first_set("USER", "USERNAME", "LOGNAME")
    return Identity(_one_line(name) or "agent", _one_line(_first_set("GIT_AUTHOR_EMAIL") or email))


def _from_git_config(store: Store) -> Identity:
    """Returns git's `user.name` and `user.email`. They are cached until anything that they depend on changes."""
    paths = [path for path in _config_paths(store) if os.path.isfile(path)]
    if not paths and not _first_set("GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"):
        return Identity("", "")
    # Only reading the config shows which other files it includes, so the cache lists them.
    saved = store.load_sealed(IDENTITY)
    if saved.get("key") != _cache_key(store, [*paths, *saved.get("files", [])]):
        from agent_mem.store.project.user import configured_user

        user = configured_user(paths, store.checkout)
        saved = {"key": _cache_key(store, [*paths, *user.files]), **user._asdict()}
        store.save_cache(IDENTITY, saved)
    return Identity(saved["name"], saved["email"])


def _config_paths(store: Store) -> list[str]:
    """Returns the usual places of git's config files. A later file overrides an earlier one."""
    paths = []
    if not os.environ.get("GIT_CONFIG_NOSYSTEM"):
        paths.append(os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))
    if "GIT_CONFIG_GLOBAL" in os.environ:
        paths.append(os.environ["GIT_CONFIG_GLOBAL"])
    else:
        home = os.path.expanduser("~")
        config_home = os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config")
        paths += [os.path.join(config_home, "git", "config"), os.path.join(home, ".gitconfig")]
    if checkout := store.checkout:
        paths += [os.path.join(checkout.common_dir, "config"), os.path.join(checkout.git_dir, "config.worktree")]
    return paths


def _cache_key(store: Store, paths: list[str]) -> str:
    """Returns a key that changes with the config files, git's config variables, the worktree and its branch."""
    variables = sorted((name, os.environ[name]) for name in os.environ if name.startswith("GIT_CONFIG_"))
    worktree_and_branch = (store.checkout.git_dir, store.checkout.branch) if store.checkout else ()
    # Only a checksum of these is saved, because a variable can hold a token.
    checksum = crc32(ascii((variables, worktree_and_branch)).encode())
    return " ".join([str(checksum), *(f"{path}={_file_fingerprint(path)}" for path in paths)])


def _file_fingerprint(path: str) -> str:
    try:
        return disk.signature(os.stat(path))
    except OSError:
        return "missing"
