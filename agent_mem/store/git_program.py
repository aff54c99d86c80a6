"""Running the `git` program, so that it runs no hook and no inherited variable points it at another repository."""

import os
import shutil
import subprocess
from collections.abc import Iterable

from agent_mem.store import disk

# git sets these for its hooks, so amem inherits them when a hook runs it.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_PROTOCOL",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
# The hooks that amem's git commands could trigger, here or in a remote that is a folder.
_HOOK_EVENTS = (
    *("post-index-change", "reference-transaction", "pre-push"),
    *("pre-receive", "update", "proc-receive", "post-receive", "post-update"),
)
# A repository that came in an archive has its own config, which can name any command.
_NO_COMMANDS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    # Newer versions of git also run hooks that the config defines.
    *(f"hook.{event}.enabled=false" for event in _HOOK_EVENTS),
    # With the value `remerge`, `git log -m` would run the repository's merge drivers.
    "log.diffMerges=separate",
    "log.showSignature=false",
)
_EMPTY_VARIABLE = "AMEM_EMPTY"


def find_git() -> str:
    """Returns the path of the git program, or an empty string if it is not on the PATH."""
    path = shutil.which("git") or ""
    # A relative path would lead into the current folder, where a project could have put a program of that name.
    return path if os.path.isabs(path) else ""


def git_command(*arguments: str, settings: Iterable[str] = ()) -> list[str]:
    """Returns the command line. Each setting is `name=value`, and overrides every config file."""
    program = find_git()
    if not program:
        raise FileNotFoundError("git is not on the PATH")
    options = [word for setting in (*_NO_COMMANDS, *settings) for word in ("-c", setting)]
    return [program, *options, *arguments]


def git_environment() -> dict[str, str]:
    """Returns this process's environment without the variables that select a repository."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # amem parses git's messages. A partial clone would fetch missing objects from an address in its own config.
    return inherited | {"LC_ALL": "C", "LANGUAGE": "", "GIT_NO_LAZY_FETCH": "1"}


def run_git(folder: str, *arguments: str, seconds: float | None = None) -> "subprocess.CompletedProcess[bytes]":
    """Runs git in a folder of the project, with no network access, and captures its output."""
    return subprocess.run(
        git_command(*arguments),
        cwd=folder,
        env=git_environment() | {"GIT_ALLOW_PROTOCOL": "", _EMPTY_VARIABLE: ""},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
        timeout=seconds,
    )


def without_filters(folder: str) -> list[str]:
    """Returns the options that turn off the repository's own filters, which git may run when it writes its index."""
    listed = ask_git(folder, "config", "--show-scope", "--name-only", "--get-regexp", r"^filter\.") or ""
    settings = (line.partition("\t") for line in listed.splitlines())
    # Unlike `-c`, this option takes a name that has a `=` in it.
    return [f"--config-env={name}={_EMPTY_VARIABLE}" for scope, _, name in settings if scope in ("local", "worktree")]


def ask_git(folder: str, *arguments: str, seconds: float | None = None) -> str | None:
    """Returns the output of a query, or None if git is missing, fails or takes longer than `seconds`.

    Exit code 1 is not a failure: it is how a query says that it found nothing.
    """
    try:
        done = run_git(folder, *arguments, seconds=seconds)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return disk.os_text(done.stdout) if done.returncode in (0, 1) else None
