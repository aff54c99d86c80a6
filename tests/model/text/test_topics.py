"""Topics are extracted from text, and normalised so that they can be looked up."""

import random

import pytest

from agent_mem.model.text.topics import topic_key, topics_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Slow #perf, see #123, #fff and #a1b2c3", {"perf"}),
        ("Moved from postgres to PostgreSQL on k8s", {"postgresql", "kubernetes"}),
        ("GitHub Actions builds the C++ and .NET parts", {"github actions", "c++", ".net"}),
        ("Alerts go to Acme Cloud. Nothing else does", {"acme cloud"}),
        ("TODO: do NOT cache the API, FYI", {"api"}),
        ("Call getUserById(user_id) in src/a.py:12", {"getuserbyid", "user_id", "src/a.py"}),
        ('Run `make lint` for "dark mode" and “cold start”', {"make lint", "dark mode", "cold start"}),
        ('He said "this is far too long to be one" and/or left', set()),
        ("Go to settings and react to the swift rust, then go", set()),
        ("Rewrote it in Go with React. Rust is next", {"go", "react", "rust"}),
        ("PoolManager.clear() gave ECONNRESET, EVERYTHING fell", {"poolmanager", "econnreset"}),
        ("written in rust", {"rust"}),
        ("a Redis-backed queue, see https://example.com/a_b.html", {"redis"}),
        ("the value is [REDACTED]", set()),
        ('{"topic": "Rate\\nlimits", "some_key": {"a": ["uses redis"]}}', {"rate limits", "redis"}),
        ('{"subject": "billing", "text": "' + "long " * 500 + '"}', {"billing"}),
        ("word " * 400 + "redis", set()),
        ("", set()),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
def test_topics_found(text, expected):
    assert set(topics_of(text, [])) == expected


def test_tags_come_first_and_there_are_at_most_twelve_topics():
    topics = topics_of("redis " + " ".join(f"name_{n}" for n in range(20)), ["Auth", "K8s", "auth", " "])
    assert topics == ("auth", "kubernetes", "redis", *(f"name_{n}" for n in range(9)))


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("#Postgres", "postgresql"),
        (" GitHub\n Actions", "github actions"),
        ("`load()`", "load"),
        ("C#", "c#"),
    ],
)
def test_topic_key(typed, key):
    assert topic_key(typed) == key


def test_any_text_gives_topics_that_can_be_looked_up():
    pieces = [*"\"`#{}()[].:/_-'\n\r\u2028  ", "Go", "github", "Ab", "aB", "py", "İ", "語", "1", "()"]
    rng = random.Random(1)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=15))
        for topic in topics_of(text, [text[:5]]):
            assert topic.splitlines() == [topic]
            assert topic_key(topic) == topic
