"""Keys that tell a project from others, and that its clones and worktrees share."""

import os
import re
from zlib import crc32

from agent_mem.store import disk
from agent_mem.store.checkout import Checkout
from agent_mem.store.local_files import PROJECT_KEYS
from agent_mem.store.store import Store


def project_keys(store: Store) -> list[str]:
    """Returns a key for the project's first commit and one for its origin. A project with neither goes by its path.

    One shared key is enough, since a shallow clone lacks the first commit, and an origin can move.
    """
    checkout = store.checkout
    if not checkout:
        return [_key(store.project)]
    config = os.path.join(checkout.common_dir, "config")
    version = f"{os.path.exists(config) and disk.signature(os.stat(config))} {bool(checkout.commit)} {store.project}"
    keys: list[str] = store.cached(PROJECT_KEYS, version, lambda: _keys_from_git(checkout, store.project))
    return keys


def _keys_from_git(checkout: Checkout, project: str) -> list[str]:
    from agent_mem.store.git_program import ask_git

    first_commit = ask_git(checkout.root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or ""
    origin = (ask_git(checkout.root, "config", "--local", "--get", "remote.origin.url") or "").strip()
    if re.match(r"\w+://|[^/\\]{2,}:", origin):
        # The SSH and the HTTPS address of one repository give the same key.
        origin = re.sub(r"^(\w+://)?([^/]*@)?([^/:]*)(:\d+(?=/))?[:/]*", r"\3/", origin).lower()
    elif origin:
        origin = os.path.realpath(os.path.join(checkout.main_root, origin))
    place = origin.rstrip("/").removesuffix(".git").rstrip("/") or checkout.main_root
    inside = os.path.relpath(project, checkout.root)
    return [_key(f"{name} {inside}") for name in (first_commit.strip(), place) if name]


def _key(text: str) -> str:
    return f"{crc32(os.fsencode(text)):08x}"
