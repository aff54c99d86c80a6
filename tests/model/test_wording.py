import pytest

from agent_mem.model.wording import kind_from_wording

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
