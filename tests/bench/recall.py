"""Recall@10 on the public retrieval sets, beside plain BM25 and keyword grep.

python -m tests.bench.recall [--semantic] [--keep DIR]
"""

import argparse
import re
import sqlite3
import tempfile
from pathlib import Path
from statistics import mean

from agent_mem.model.text.stop_words import STOP_WORDS
from tests.bench.retrieval_sets import DATA, SETS, lines_of, store_of


def keywords(query):
    return [word for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS] or [query]


def texts_of(folder):
    return {line["id"]: f"{line.get('title', '')} {line['text']}" for line in lines_of(folder / "entries.jsonl")}


def grep(folder, scratch):
    """Entries with every keyword, then those with any, in the order of the file."""
    texts = {name: text.lower() for name, text in texts_of(folder).items()}

    def find(query):
        words = keywords(query)
        found = [name for test in (all, any) for name, text in texts.items() if test(word in text for word in words)]
        return list(dict.fromkeys(found))[:10]

    return find


def bm25(folder, scratch):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE texts USING fts5 (id UNINDEXED, body, tokenize = porter)")
    database.executemany("INSERT INTO texts VALUES (?, ?)", texts_of(folder).items())
    select = "SELECT id FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 10"
    return lambda query: [
        name for (name,) in database.execute(select, [" OR ".join(f'"{w}"' for w in keywords(query))])
    ]


def amem(folder, scratch, by_meaning=False):
    memory = store_of(folder, scratch)
    memory.config_set("search.semantic", by_meaning)
    # A search without the model would pass for one with it, and says so only once.
    (Path(scratch, folder.name) / ".context/.local/semantic-warning.json").unlink(missing_ok=True)
    memory.search("start")
    if by_meaning and any("words alone" in warning for warning in memory.warnings):
        raise SystemExit(memory.warnings[-1])
    return lambda query: [hit.id for hit in memory.search(query, limit=10)]


def semantic(folder, scratch):
    return amem(folder, scratch, by_meaning=True)


def recall_at_10(method, pattern, scratch):
    shares = []
    for folder in sorted(DATA.glob(pattern)):
        find = method(folder, scratch)
        for line in lines_of(folder / "queries.jsonl"):
            shares.append(len(set(find(line["query"])) & set(line["relevant"])) / len(set(line["relevant"])))
    return mean(shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", help="a folder in which to keep the stores")
    parser.add_argument("--semantic", action="store_true", help="add search by meaning; needs the extra")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        print(f"{'Recall@10':10}", *(f"{name:>12}" for name in SETS))
        for method in (grep, bm25, amem, *[semantic] * options.semantic):
            figures = (recall_at_10(method, pattern, options.keep or temporary) for pattern in SETS.values())
            print(f"{method.__name__:10}", *(f"{figure:12.3f}" for figure in figures))


if __name__ == "__main__":
    main()
