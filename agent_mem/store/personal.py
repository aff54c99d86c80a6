"""Where the user's own store is. It holds their global and private entries, and their global settings."""

import os
import sys

from agent_mem.model.locations import CONFIG
from agent_mem.store.store import Store


class PersonalStore(Store):
    """Its `project` is the project that the user is working in, against which paths are resolved."""

    is_personal = True

    @property
    def name(self) -> str:
        return "personal"


def personal_root() -> str:
    if chosen := os.environ.get("AMEM_HOME"):
        # A relative path would put personal text in whichever project is current.
        return os.path.join(os.path.expanduser("~"), os.path.expanduser(chosen))
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    chosen_folders = filter(os.path.isabs, (os.environ.get(name, "") for name in ("XDG_DATA_HOME", "APPDATA")))
    return os.path.join(next(chosen_folders, os.path.expanduser(usual)), "amem")


def personal_store(project: str) -> Store:
    """Returns the personal store, whether or not it exists yet."""
    return PersonalStore(os.path.normpath(personal_root()), project)


def has_personal_store() -> bool:
    return os.path.exists(os.path.join(personal_root(), CONFIG))
