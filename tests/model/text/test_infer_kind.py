"""The kind of a plain note is inferred from its wording."""

import pytest

from agent_mem.model.text.infer_kind import kind_from_wording

EXAMPLES = {
    "decision": [
        "Decided to use X",
        "We chose SQLite because we need to ship",
        "We’ve decided on tabs. Any objections?",
        "After the review we decided to drop it",
        "**Decision:** one store",
        '{"type": "Decision", "text": "TODO: x"}',
        '{"type": "other", "decision": "use X"}',
    ],
    "preference": ["User prefers tabs", "I prefer short names", "Robin prefers rebasing"],
    "learning": [
        "Learned that we need to flush",
        "TIL: sort is stable",
        "It turns out the cache is shared",
        '{"topic": "cache", "text": "Turns out it is shared", "n": 1}',
    ],
    "task": [
        "TODO: add retries",
        "TODO(robin): is this safe?",
        "todo add retries",
        "Need to rotate the keys",
        "We still need to write docs",
        "Remember to bump the version",
        "Need to add tests for the parser",
        "Need to fix the login bug before Friday",
        "Need to migrate the bookings to Postgres",
        "Remind me to call the harbour master",
        "- [ ] write docs",
        "[task] write docs",
        '{"kind": "task"}',
    ],
    "question": ["Should we shard?", "Need to restart after a change?", "为什么？", "Q: why two locks", "?"],
    "note": ["Note: we need to be careful", "FYI the build is slow", "Remember that CI is UTC"],
    "progress": ["Finished the parser", "Implemented login", "Working on search", "- [x] write docs"],
    "info": [
        "The API listens on port 8080",
        "Clients need to send a token",
        "Need to pass --no-cache or the build reuses stale wheels",
        "Need to use Node 20",
        "We need to keep the API backwards compatible",
        "Need to be on the VPN to reach staging",
        "Need to add -lm when linking",
        "Need to add a changelog line for new features",
        "Need to update the lock file to make CI pass",
        "Need to delete node_modules. The cache lies",
        "We still need to support Python 3.9",
        "Need to rotate the keys every Monday",
        "Remember to bump the version before each release",
        "Remember to close the pool in teardown",
        "Don't forget to run the migrations after pulling",
        "TODO tags are checked by the linter",
        "No need to restart",
        "We don't need to migrate",
        "The need to retry comes from the proxy",
        "TODO comments fail the lint",
        "The todo list is in Redis",
        "todo.py holds the model",
        "Task queue runs on Celery",
        "Tiles are cached; notebooks are not",
        "Fixed-width fonts are bundled",
        "The deployed version is 3",
        "We have not decided to move",
        '{"type": ["task"], "task": null}',
        "{not json",
        '{"a":' * 5000,
        "",
    ],
}


@pytest.mark.parametrize(
    ("kind", "text"),
    [(kind, text) for kind, texts in EXAMPLES.items() for text in texts],
    ids=lambda v: v[:30],
)
def test_kind_follows_the_wording(kind, text):
    assert kind_from_wording(text) == kind
