"""Similar texts are paired as duplicates or contradictions, and unrelated ones are not."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_mem.model.text.similar_pairs import find_similar_pairs
from agent_mem.model.text.similarity import ALIKE, resemblance

CONTRADICTIONS = [
    ("use port 8080", "use port 9090", "different numbers"),
    ("The dev server listens on port 8080", "The dev server now listens on port 9090", "different numbers"),
    ("We build with Python 3.11", "We build with Python 3.12", "different numbers"),
    ("开发服务器监听端口8080", "开发服务器现在监听端口9090", "different numbers"),
    ("Mock the database in unit tests", "Never mock the database in unit tests", "one is negated"),
    ("The cache is safe to delete", "The cache isn't safe to delete", "one is negated"),
    ("Sessions are stored in Redis", "Sessions are stored in Postgres", "different value"),
    ("Prefer tabs over spaces", "Prefer spaces over tabs", "different value"),
    ("Run migrations before the deploy", "Run migrations after the deploy", "different value"),
]
DUPLICATES = [
    ("The nightly job rebuilds the search index", "The nightly job rebuilds the search index. Not on Sundays"),
    ("Money is stored as integer cents", "money is always stored as integer cents."),
    ("Use pnpm for installing packages", "We use pnpm to install packages"),
    ("CI runs lint and tests", "CI runs tests and lint"),
    ("Don't mock the database", "Never mock the database"),
    ("データベースは毎晩バックアップする", "データベースは毎晩バックアップします"),
]
UNRELATED = [
    ("The dev server needs a restart after config edits", "The dev server logs to stdout"),
    ("use port 8080", "use tabs"),
    ("Retry 3 times", "Keep 3 backups"),
    ("开发服务器监听端口8080", "开发人员每天晚上备份数据库"),
    ("it is", "so what"),
]


@pytest.mark.parametrize(("a", "b", "reason"), CONTRADICTIONS)
def test_a_changed_fact_is_a_contradiction(a, b, reason):
    assert resemblance(a, b) >= ALIKE
    assert [(pair.relation, pair.reason) for pair in find_similar_pairs([a, b])] == [("contradiction", reason)]


@pytest.mark.parametrize(("a", "b"), DUPLICATES)
def test_a_rewording_is_a_duplicate(a, b):
    assert [pair.relation for pair in find_similar_pairs([a, b])] == ["duplicate"]


@pytest.mark.parametrize(("a", "b"), UNRELATED)
def test_a_few_shared_words_are_not_enough(a, b):
    assert resemblance(a, b) < ALIKE
    assert find_similar_pairs([a, b]) == []


@given(st.text(), st.text())
def test_resemblance_is_a_symmetric_share(a, b):
    assert 0 <= resemblance(a, b) == resemblance(b, a) <= resemblance(a, a) == 1


def test_planted_pairs_are_found_far_apart():
    rng = random.Random(1)
    vocabulary = ["".join(rng.choices("bcfgklmprt", k=7)) for _ in range(800)]
    texts = [" ".join(rng.sample(vocabulary, 10)) for _ in range(2000)]
    texts += [f"{text.partition(' ')[2]} extra" for text in texts[:50]]
    assert [(pair.earlier, pair.later) for pair in find_similar_pairs(texts)] == [(at, 2000 + at) for at in range(50)]


def test_copies_make_a_chain_and_not_every_pair():
    assert len(find_similar_pairs(["The same words again"] * 1000)) == 999


def test_a_numbered_series_is_no_contradiction():
    assert find_similar_pairs([f"Deployed build {number} to staging" for number in range(1000)]) == []
    for pattern in ("Berth {} is let", "Ticket {} covers the login page", "Released build {}7 to the testers"):
        assert find_similar_pairs([pattern.format(number) for number in range(1, 9)]) == []


@pytest.mark.parametrize("count", [3, 6, 40])
@pytest.mark.parametrize(
    "pattern",
    [
        "Access tokens expire after {} minutes",
        "The API listens on port 80{}",
        "Retry a failed upload {} times",
        "Use Python 3.{} in CI",
        "The request timeout: {}s",
        "Signed links are valid for {} hours",
    ],
)
def test_any_number_of_texts_can_disagree_about_a_value(pattern, count):
    pairs = find_similar_pairs([pattern.format(number) for number in range(10, 10 + count)])
    assert [(pair.later, pair.reason) for pair in pairs] == [(at, "different numbers") for at in range(1, count)]
