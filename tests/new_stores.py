"""New stores for fixtures. `init` really runs, and later tests get its files, which is several times quicker."""

import json
import os
import time
from pathlib import Path

from agent_mem.store import disk
from agent_mem.store.config import load_config
from agent_mem.store.local_files import INDEX
from agent_mem.store.store import Store

# A store shows its age in minutes, and must still look new.
_SECONDS_KEPT = 20
_PER_TEST = ("HOME", "USERPROFILE", "PYTEST_CURRENT_TEST")
_recordings = {}


def init(project):
    project.ok("init")


def init_in_git(project):
    project.git("init", "-q", "-b", "main")
    project.ok("init")
    project.git("add", ".")
    project.git("commit", "-qm", "Start")


def set_up(project, steps=init):
    """Leaves the project as `steps` would. They run again whenever anything that they depend on differs."""
    if os.listdir(project.folder) or os.listdir(Path.home()):
        steps(project)
        return project
    variables = frozenset(item for item in os.environ.items() if item[0] not in _PER_TEST)
    key = (steps, project.folder.name, variables, disk.now, time.time() // _SECONDS_KEPT)
    if key in _recordings:
        replay(_recordings[key], project)
    else:
        steps(project)
        _recordings[key] = record(project)
    return project


def _store_of(project):
    return Store(str(project.store), str(project.folder))


def record(project):
    """Returns the path, mode and bytes of all that is in the project. A folder has None for its bytes."""
    # This caches the parsed settings, which every test's first command would otherwise parse.
    load_config(_store_of(project))
    # The index knows its files by their inodes, so it would be of no use in a copy.
    (project.store / ".local" / INDEX).unlink()
    return [
        (str(path.relative_to(project.folder)), path.stat().st_mode, None if path.is_dir() else path.read_bytes())
        for path in sorted(project.folder.rglob("*"))
    ]


def replay(recording, project):
    for name, mode, content in recording:
        path = os.path.join(project.folder, name)
        if content is None:
            os.mkdir(path)
        else:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), mode & 0o777)
            os.write(descriptor, content)
            os.close(descriptor)
    # With the old seal, amem would treat the store as one that came with a copied project.
    seal = _store_of(project).seal
    for path in (project.store / ".local").glob("*.json"):
        if "seal" in (value := json.loads(path.read_bytes())):
            path.write_bytes(json.dumps(value | {"seal": seal}).encode())
