"""The public retrieval sets, each imported into a store of its own."""

import json
from pathlib import Path

from agent_mem import Memory

DATA = Path(__file__).parents[3] / "shared/retrieval"
SETS = {"LoCoMo": "locomo-*", "Hadoop bugs": "bugs-hadoop", "Agent notes": "agent-notes"}


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def store_of(folder, scratch):
    project = Path(scratch) / folder.name
    if (project / ".context").is_dir():
        return Memory.open(project)
    project.mkdir(parents=True)
    memory = Memory.init(project)
    memory.import_file(folder / "entries.jsonl")
    return memory
