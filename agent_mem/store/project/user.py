"""The user's name and e-mail address in git's config. git reads them if it can, and dulwich is the fallback."""

import os
from contextlib import suppress
from typing import IO, Any, NamedTuple

from agent_mem.store import disk
from agent_mem.store.checkout import Checkout
from agent_mem.store.git_program import ask_git

# Every repository's config has this key, so its absence shows that git ignored the repository.
_REPOSITORY_KEY = "core.repositoryformatversion"
_WANTED_KEYS = rf"^(user\.name|user\.email|include\.path|includeif\..*\.path|{_REPOSITORY_KEY})$"


class ConfiguredUser(NamedTuple):
    name: str
    email: str
    # The config files that the answer depends on. An included file is listed even if it does not exist yet.
    files: list[str]


def configured_user(config_paths: list[str], checkout: Checkout | None) -> ConfiguredUser:
    """Returns the user for this checkout. The fallback reads `config_paths`, where a later file wins."""
    return _from_git(checkout) or _from_dulwich(config_paths, checkout)


def _from_git(checkout: Checkout | None) -> ConfiguredUser | None:
    """Returns None if git is missing, or if it ignores the repository, as it does one that another user owns."""
    folder = checkout.root if checkout else os.path.abspath(os.sep)
    output = ask_git(folder, "config", "--null", "--show-origin", "--get-regexp", _WANTED_KEYS)
    if output is None:
        return None
    values, files = {}, []
    fields = output.split("\0")
    for origin, setting in zip(fields[::2], fields[1::2], strict=False):
        key, _, value = setting.partition("\n")
        values[key] = disk.os_bytes(value).decode(errors="replace")
        file = os.path.join(folder, origin.removeprefix("file:")) if origin.startswith("file:") else ""
        if file:
            files.append(file)
        if key.startswith("include"):
            files.append(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
    if checkout and _REPOSITORY_KEY not in values:
        return None
    return ConfiguredUser(values.get("user.name", ""), values.get("user.email", ""), sorted(set(files)))


def _from_dulwich(config_paths: list[str], checkout: Checkout | None) -> ConfiguredUser:
    """Reads the config files without git. Of the conditions of `includeIf`, only `gitdir:` is understood."""
    from dulwich.config import ConfigFile, match_glob_pattern

    included = []

    def open_included(path: Any) -> IO[bytes]:
        included.append(os.fsdecode(path))
        return open(path, "rb")

    def matches_git_dir(pattern: str) -> bool:
        if pattern.endswith("/"):
            pattern += "**"
        return bool(checkout and match_glob_pattern(checkout.git_dir, os.path.expanduser(pattern)))

    values = {b"name": "", b"email": ""}
    conditions = {"gitdir:": matches_git_dir}
    for path in config_paths:
        with suppress(OSError, ValueError), open(path, "rb") as file:
            config = ConfigFile.from_file(
                file, config_dir=os.path.dirname(path), file_opener=open_included, condition_matchers=conditions
            )
            for key in values:
                with suppress(KeyError):
                    values[key] = config.get(b"user", key).decode(errors="replace")
    return ConfiguredUser(values[b"name"], values[b"email"], included)
