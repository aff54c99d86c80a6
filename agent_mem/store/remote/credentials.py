"""Passwords for HTTP, from the user's own git credential helper."""

import os
import subprocess
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.encoding import lenient_text
from agent_mem.store.remote import programs


class Login(NamedTuple):
    username: str
    password: str
    # All that the helper said, which it wants back with the verdict.
    record: bytes


def ask_helper(url: str, username: str) -> Login | None:
    question = f"url={url}\n" + (f"username={username}\n" if username else "")
    record = _git_credential("fill", os.fsencode(question))
    if record is None:
        raise AmemError(
            f"The git credential helper gave no answer for {url} in time.",
            "Log in once from a terminal, or set AMEM_REMOTE_TIMEOUT to more seconds.",
        )
    fields = dict(line.partition("=")[::2] for line in lenient_text(record).split("\n"))
    return Login(fields.get("username", ""), fields["password"], record) if "password" in fields else None


def tell_helper(login: Login, *, accepted: bool) -> None:
    _git_credential("approve" if accepted else "reject", login.record)


def _git_credential(action: str, request: bytes) -> bytes | None:
    """Empty if git is absent or has nothing to give, and None if it took too long."""
    stderr = None if programs.has_terminal() else subprocess.DEVNULL
    try:
        process = programs.start(["git", "credential", action], {"GIT_DIR": os.devnull}, stderr)
    except FileNotFoundError:
        return b""
    with process:
        try:
            answer, _ = process.communicate(request, timeout=programs.login_limit())
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.returncode is None:
                programs.kill(process)
    return b"" if process.returncode else answer
