"""What amem keeps for the user outside any project."""

import os
from contextlib import suppress
from zlib import crc32


def user_state_path(*names: str) -> str:
    # A relative path would be looked up in the project.
    chosen = filter(os.path.isabs, (os.environ.get(name, "") for name in ("XDG_STATE_HOME", "LOCALAPPDATA")))
    return os.path.join(next(chosen, os.path.expanduser("~/.local/state")), "amem", *names)


def mark_session_off(session: str) -> None:
    """Records that the session ran with `AMEM_OFF`, so that nothing is learned from its transcript later."""
    with suppress(OSError):
        os.makedirs(os.path.dirname(_marker(session)), exist_ok=True)
        open(_marker(session), "a").close()


def was_session_off(session: str) -> bool:
    return os.path.exists(_marker(session))


def _marker(session: str) -> str:
    return user_state_path("sessions-off", f"{crc32(session.encode(errors='replace')):08x}")
