"""The size of the history over 1,000 commits on a store of 10,000 entries, with no `gc`.

python -m tests.bench.history_size
"""

import json
import tempfile
import time
from pathlib import Path

from agent_mem import Memory
from tests.bench import corpus

TARGET_MB = 25


def megabytes(folder):
    """As the disk counts them, in whole blocks."""
    return sum(path.stat().st_blocks for path in folder.rglob("*")) * 512 / 1e6


def main():
    with tempfile.TemporaryDirectory() as scratch:
        lines, history = Path(scratch, "entries.jsonl"), Path(scratch, ".context/.git")
        lines.write_text("".join(json.dumps(entry) + "\n" for entry in corpus.entries(10_000)), encoding="utf-8")
        memory = Memory.init(scratch)
        memory.import_file(lines)
        largest = slowest = 0
        for number, entry in enumerate(corpus.entries(1000, seed=1)):
            memory.remember(f"{entry['text']} ({number})")
            started = time.perf_counter()
            memory.commit()
            slowest = max(slowest, time.perf_counter() - started)
            largest = max(largest, megabytes(history))
        print(f"At the end {megabytes(history):.1f} MB, at most {largest:.1f} MB (target {TARGET_MB}).")
        print(f"The slowest commit, with its packing, took {slowest:.1f} s.")
        memory.gc()
        print(f"After gc {megabytes(history):.1f} MB.")
    return int(largest > TARGET_MB)


if __name__ == "__main__":
    raise SystemExit(main())
