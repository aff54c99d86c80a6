"""How often the prompt hook sends a relevant note, and how often it speaks for nothing.

python -m tests.bench.prompts [DIR]
"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import mean

from agent_mem.ops.session.injection import for_prompt
from agent_mem.workspace.runner import open_workspace, run
from tests.bench.retrieval_sets import store_of, trials

# A model wrote these. The everyday ones are what people ask a coding agent in other projects. The threshold was tuned
# with the first set, so never tune it on the second.
EVERYDAY, HELD_OUT, SMALL_TALK = (
    (Path(__file__).parent / f"{name}_prompts.txt").read_text(encoding="utf-8").splitlines()
    for name in ("everyday", "held_out", "small_talk")
)


def title(query):
    return query["query"]


def full(query):
    return query.get("prompt", query["query"])


def long_prompt(chance, question="", prompts=HELD_OUT):
    sentences = [f"{prompt.rstrip('.?')}." for prompt in chance.sample(prompts, 12)]
    sentences.insert(chance.randrange(13), question and f"{question}?")
    return " ".join(sentences)


def asking(prompts, stores):
    """The same stores, with these prompts in place of their queries."""
    return [
        (entries, project, [{"query": prompt, "relevant": []} for prompt in prompts]) for entries, project, _ in stores
    ]


def of_ten(stores, others):
    """Stores of ten notes. Each gets the queries about its notes, or else ten of `others`."""
    chance = random.Random(1)
    for entries, project, queries in stores:
        for number in range(10):
            ten = chance.sample(entries, 10)
            ids = {entry["id"] for entry in ten}
            own = [query for query in queries if ids.intersection(query["relevant"])]
            yield ten, project.with_name(f"{project.name}-ten{number}"), others[number::10] if others else own


def outcome(stores, prompt_of=title):
    """The share of prompts that get a relevant note, or any note if none is relevant; notes a prompt; prompts."""
    hits, counts = [], []
    for entries, project, queries in stores:
        store_of(entries, project)
        for query in queries:
            sent = {row.entry.id for row in run(open_workspace(str(project)), for_prompt, prompt_of(query))}
            hits.append(bool(sent.intersection(query["relevant"]) if query["relevant"] else sent))
            counts.append(len(sent))
    return mean(hits), mean(counts), len(hits)


def measure(scratch):
    tasks, prior, jules, notes = (list(trials(name, scratch)) for name in ("Tasks", "Prior", "Jules", "Agent notes"))
    foreign = [store for name in ("Tasks", "Jules") for store in trials(name, scratch, "unrelated.jsonl")]
    others = [title(query) for _, _, queries in trials("Hadoop bugs", scratch) for query in queries]
    chance = random.Random(1)
    yield "right: tasks, by title", outcome(tasks)
    yield "right: tasks, by full prompt", outcome(tasks, full)
    yield "right: prior, by title", outcome(prior)
    yield "right: prior, by full prompt", outcome(prior, full)
    yield "right: jules", outcome(jules)
    yield "right: agent notes", outcome(notes)
    yield "right: agent notes, in a long prompt", outcome(notes, lambda query: long_prompt(chance, title(query)))
    yield "right: stores of ten, by full prompt", outcome(of_ten(tasks + jules, []), full)
    yield "speaks: foreign task, by title", outcome(foreign)
    yield "speaks: foreign task, by full prompt", outcome(foreign, full)
    yield "speaks: stores of ten, foreign task", outcome(of_ten(tasks + jules, foreign[0][2]), full)
    yield "speaks: small talk", outcome(asking(SMALL_TALK, tasks + jules + notes))
    yield "speaks: agent notes, everyday", outcome(asking(EVERYDAY, notes))
    yield "speaks: agent notes, held out", outcome(asking(HELD_OUT, notes))
    yield "speaks: agent notes, long held out", outcome(asking([long_prompt(chance) for _ in range(60)], notes))
    yield "speaks: agent notes, Hadoop's queries", outcome(asking(others, notes))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for name, (rate, notes, total) in measure(sys.argv[1] if sys.argv[1:] else temporary):
            print(f"{name:40} {rate:6.1%} of {total:4}, {notes:.2f} notes a prompt", flush=True)
