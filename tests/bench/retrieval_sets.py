"""The public sets of notes and queries, each imported into a store of its own."""

import json
from pathlib import Path

from agent_mem import Memory

DATA = Path(__file__).parents[3] / "shared"
SETS = {
    "Tasks": "agent-work/tasks-*",
    "Prior": "agent-work/prior-*",
    "Jules": "agent-work/jules",
    "Agent notes": "retrieval/agent-notes",
    "Hadoop bugs": "retrieval/bugs-hadoop",
    "LoCoMo": "retrieval/locomo-*",
}


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def store_of(entries, project):
    """Opens the store in the folder `project`, and makes it from these entries if it is not there."""
    if (project / ".context").is_dir():
        return Memory.open(project)
    project.mkdir(parents=True)
    memory = Memory.init(project)
    (project / "entries.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8")
    memory.import_file(project / "entries.jsonl")
    return memory


def trials(name, scratch, queries="queries.jsonl"):
    """Yields the entries, a folder for their store, and the queries to put to it.

    A query with `asked` is replayed: it gets a store of only the notes that were older.
    """
    for folder in sorted(DATA.glob(SETS[name])):
        entries, by_time = lines_of(folder / "entries.jsonl"), {}
        for query in lines_of(folder / queries):
            by_time.setdefault(query.get("asked"), []).append(query)
        for asked, group in by_time.items():
            older = [entry for entry in entries if not asked or entry["created"] < asked]
            yield older, Path(scratch, f"{folder.name}-{len(older)}").resolve(), group
