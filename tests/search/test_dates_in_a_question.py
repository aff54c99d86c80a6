"""Tests which span of time a question names."""

import pytest

from agent_mem.model import times
from agent_mem.search.dates import named_span

# This day is a Wednesday.
NOW = times.from_iso("2026-06-17T12:00:00Z")

SPANS = {
    "what broke last March?": ("2026-03-01", "2026-04-01"),
    "in December": ("2025-12-01", "2026-01-01"),
    "in June": ("2026-06-01", "2026-07-01"),
    "last June": ("2025-06-01", "2025-07-01"),
    "what broke in may": ("2026-05-01", "2026-06-01"),
    "in May we chose": ("2026-05-01", "2026-06-01"),
    "Sept 2024": ("2024-09-01", "2024-10-01"),
    "on 6 May 2025": ("2025-05-06", "2025-05-07"),
    "May 6th, 2025": ("2025-05-06", "2025-05-07"),
    "the 6th of May": ("2026-05-06", "2026-05-07"),
    "on 28 June": ("2025-06-28", "2025-06-29"),
    "2026-02-03": ("2026-02-03", "2026-02-04"),
    "2026-02": ("2026-02-01", "2026-03-01"),
    "yesterday’s deploy": ("2026-06-16", "2026-06-17"),
    "on Monday": ("2026-06-15", "2026-06-16"),
    "last Wednesday": ("2026-06-10", "2026-06-11"),
    "last week": ("2026-06-08", "2026-06-15"),
    "last month": ("2026-05-01", "2026-06-01"),
    "this year": ("2026-01-01", "2027-01-01"),
    "two weeks ago": ("2026-05-31", "2026-06-07"),
    "ten days ago": ("2026-06-07", "2026-06-08"),
    "during 2024": ("2024-01-01", "2025-01-01"),
    "since March": ("2026-03-01", "2026-06-18"),
    "since last week": ("2026-06-08", "2026-06-18"),
}
NO_DATES = [
    "this may break the build",
    "logging in may fail",
    "version 2 may fail",
    "march through the list",
    "port 2049",
    "31 February 2026",
    "2026-13-45",
    "99999999999 years ago",
    "days ago",
    "",
]


def test_the_span_that_a_question_names():
    found = {question: tuple(times.iso(end)[:10] for end in named_span(question, NOW) or ()) for question in SPANS}
    assert found == SPANS


@pytest.mark.parametrize("question", NO_DATES)
def test_what_only_looks_like_a_date(question):
    assert named_span(question, NOW) is None
