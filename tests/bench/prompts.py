"""How often the prompt hook injects a relevant note, and how often it fires for nothing.

python -m tests.bench.prompts
"""

import random
import sys
import tempfile
from pathlib import Path

from agent_mem.ops.session.injection import for_prompt
from agent_mem.workspace.runner import open_workspace, run
from tests.bench.retrieval_sets import DATA, lines_of, store_of

# Written by a model, as what people ask a coding agent in other projects.
# The relevance bar was tuned on the first set. The second was written afterwards: never tune on it.
EVERYDAY, HELD_OUT = (
    (Path(__file__).parent / f"{name}_prompts.txt").read_text(encoding="utf-8").splitlines()
    for name in ("everyday", "held_out")
)


def long_prompt(chance, question="", prompts=EVERYDAY):
    sentences = [f"{prompt.rstrip('.?')}." for prompt in chance.sample(prompts, 12)]
    sentences.insert(chance.randrange(13), question and f"{question}?")
    return " ".join(sentences)


def measure(scratch):
    folder = DATA / "agent-notes"
    store_of(folder, scratch)
    project = str(Path(scratch, folder.name).resolve())

    def injected(prompt):
        return {row.entry.id for row in run(open_workspace(project), for_prompt, prompt)}

    def share(results):
        return sum(map(bool, results)) / len(results), len(results)

    chance, queries = random.Random(1), lines_of(folder / "queries.jsonl")
    others = [
        line["query"] for name in ("bugs-hadoop", "locomo-conv-26") for line in lines_of(DATA / name / "queries.jsonl")
    ]
    return {
        "relevant note injected": share([injected(q["query"]) & set(q["relevant"]) for q in queries]),
        "the same, inside a long prompt": share(
            [injected(long_prompt(chance, q["query"])) & set(q["relevant"]) for q in queries]
        ),
        "fires on everyday prompts": share(list(map(injected, EVERYDAY))),
        "fires on other sets' queries": share(list(map(injected, others))),
        "fires on long everyday prompts": share([injected(long_prompt(chance)) for _ in range(60)]),
        "fires on held-out prompts": share(list(map(injected, HELD_OUT))),
        "fires on long held-out prompts": share([injected(long_prompt(chance, prompts=HELD_OUT)) for _ in range(60)]),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for name, (rate, total) in measure(sys.argv[1] if sys.argv[1:] else temporary).items():
            print(f"{name:34} {rate:6.1%} of {total}")
