"""`share`: writing the store to one JSON file, in the npm tool's format."""

import json
import os
from contextlib import nullcontext
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import times
from agent_mem.model.paths import is_hidden, is_store_path
from agent_mem.model.secrets.redact_file import redacted_file
from agent_mem.model.secrets.redaction import masked
from agent_mem.ops.share.resolve import refuse_conflicts
from agent_mem.store import disk
from agent_mem.store.history.head import read_head
from agent_mem.workspace.needs import needs
from agent_mem.workspace.validation import refuse_secret_name, without_secrets
from agent_mem.workspace.workspace import Workspace

SHARE_VERSION = 1


class Shared(NamedTuple):
    # The default file name, whether or not it was used.
    name: str
    path: str
    files: int
    size: int


def is_shared(path: str) -> bool:
    """Whether a file belongs in a share file. The list of purged ids and git's own control files never do."""
    return path.lower().endswith((".md", ".yaml", ".yml")) and not is_hidden(path)


@needs(project_only="Personal memory never goes in a share file. `amem push --global` carries it between machines.")
def share(workspace: Workspace, output: str | os.PathLike[str] | None = None) -> Shared:
    """Writes the store to one JSON file that `import_file` can read.

    The file has every branch and the archive, but no history or local state, and secrets are redacted. `output` is a
    file or a folder, and defaults to the project's root.
    """
    store = workspace.store
    with workspace.locked() if os.access(store.root, os.W_OK) else nullcontext():
        refuse_conflicts(store)
        files, head = _shared_files(workspace), read_head(store)
    last_commit = {
        "hash": head.commit[:7],
        "message": without_secrets(workspace, head.subject),
        "timeAgo": f"{max(0, workspace.now - head.time) // times.DAY} days ago",
    }
    snapshot = {
        "version": SHARE_VERSION,
        "tool": "agent-mem",
        "project": store.name,
        "branch": workspace.branch,
        "commits": head.commits,
        "lastCommit": last_commit if head.commit else None,
        "createdAt": times.iso(workspace.now),
        "files": files,
    }
    data = json.dumps(snapshot, indent=2, ensure_ascii=False).encode(errors="replace")
    name = f"context-{store.name}-{sha256(data).hexdigest()[:8]}.json"
    target = os.path.join(workspace.folder, output) if output else store.project
    target = os.path.realpath(os.path.join(target, name) if os.path.isdir(target) else target)
    if target.startswith(os.path.realpath(store.root) + os.sep):
        raise AmemError("A share file cannot go inside .context/.", "Give --output a path outside it.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise AmemError(f"{target} is not a regular file.", "Give --output the path of a file.")
    disk.replace_file(target, data)
    return Shared(name, target, len(files), len(data))


def _shared_files(workspace: Workspace) -> dict[str, str]:
    """Returns the redacted text of each file to share, by path. A file that fails is skipped with a warning."""
    files = {}
    for path in filter(is_store_path, filter(is_shared, workspace.store.scan())):
        try:
            refuse_secret_name(path, f"name of .context/{masked(path)}")
            files[path] = redacted_file(path, workspace.store.text(path), partial(without_secrets, workspace))
        except AmemError as error:
            workspace.warn(f"{error} It is left out.")
    return files
