"""Recall@10 on the public sets, beside plain BM25 and keyword grep.

python -m tests.bench.recall [--semantic] [--keep DIR]
"""

import argparse
import random
import re
import sqlite3
import tempfile
from statistics import mean

from agent_mem.model.text.stop_words import STOP_WORDS
from tests.bench.retrieval_sets import SETS, store_of, trials


def keywords(query):
    return [word for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS] or [query]


def texts_of(entries):
    return {entry["id"]: f"{entry.get('title', '')} {entry['text']}" for entry in entries}


def grep(entries, project):
    """Entries with every keyword, then those with any, in the order of the file."""
    texts = {name: text.lower() for name, text in texts_of(entries).items()}

    def find(query):
        words = keywords(query)
        found = [name for test in (all, any) for name, text in texts.items() if test(word in text for word in words)]
        return list(dict.fromkeys(found))[:10]

    return find


def bm25(entries, project):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE texts USING fts5 (id UNINDEXED, body, tokenize = porter)")
    database.executemany("INSERT INTO texts VALUES (?, ?)", texts_of(entries).items())
    select = "SELECT id FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 10"
    return lambda query: [
        name for (name,) in database.execute(select, [" OR ".join(f'"{w}"' for w in keywords(query))])
    ]


def amem(entries, project, by_meaning=False):
    memory = store_of(entries, project)
    memory.config_set("search.semantic", by_meaning)
    # A search without the model would pass for one with it, and says so only once.
    (project / ".context/.local/semantic-warning.json").unlink(missing_ok=True)
    memory.search("start")
    if by_meaning and any("words alone" in warning for warning in memory.warnings):
        raise SystemExit(memory.warnings[-1])
    return lambda query: [hit.id for hit in memory.search(query, limit=10)]


def semantic(entries, project):
    return amem(entries, project, by_meaning=True)


def shuffled(entries, project):
    """amem, after the notes have been dealt at random into sessions of twelve, in which they are unrelated."""
    dealt = random.Random(1).sample(entries, len(entries))
    in_sessions = [entry | {"session": f"s{at // 12}"} for at, entry in enumerate(dealt)]
    return amem(in_sessions, project.with_name(f"{project.name}-shuffled"))


def recall_at_10(method, name, scratch):
    shares = []
    for entries, project, queries in trials(name, scratch):
        find = method(entries, project)
        shares += [len(set(find(q["query"])) & set(q["relevant"])) / len(set(q["relevant"])) for q in queries]
    return mean(shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", help="a folder in which to keep the stores")
    parser.add_argument("--semantic", action="store_true", help="add search by meaning; needs the extra")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        print(f"{'Recall@10':10}", *(f"{name:>12}" for name in SETS))
        for method in (grep, bm25, amem, shuffled, *([semantic] if options.semantic else [])):
            figures = (recall_at_10(method, name, options.keep or temporary) for name in SETS)
            print(f"{method.__name__:10}", *(f"{figure:12.3f}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
