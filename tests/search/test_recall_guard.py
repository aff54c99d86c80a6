"""A small set of notes and tasks that guards recall where the public sets are absent. A model wrote and labelled it."""

import pytest

from tests.bench.prompts import SMALL_TALK
from tests.hooks.test_relevance import injected

# Each note has a task that needs it, in other words than its own.
TASKS = {
    "Webhook handlers must be idempotent: Stripe retries a delivery for three days": "Stripe webhook charges twice",
    "parseInvoiceDate treats naive timestamps as UTC, so convert first": "The invoice date is off by one in Sydney",
    "Alembic autogenerate misses enum changes; write those migrations by hand": "Add a value to the status enum "
    "and generate the migration",
    "The import/export/preview routes share one rate limiter in Redis": "Export hits the rate limit too early",
    "Thumbnails are resized in the worker queue, never in the request": "Uploads time out while resizing thumbnails",
    "Session cookies need SameSite=None for the embedded checkout iframe": "Checkout iframe loses its session",
    "FEATURE_FLAGS_TTL caches flags for 60 seconds, so toggling is flaky": "Toggling a feature flag has no effect",
    "Playwright specs must wait for the hydration marker before clicking": "Flaky click in the Playwright signup spec",
    "Refunds above 500 EUR need a second approver, by finance policy": "Let support issue refunds with no approver",
    "The search index is rebuilt nightly; deleted products linger until then": "Deleted products appear in search",
    "Use cursor pagination for orders: OFFSET scans millions of rows": "Paginate the orders endpoint",
    "CSV exports need a BOM, or Excel garbles umlauts": "Umlauts look wrong when the CSV opens in Excel",
    "Docker builds copy the lockfile first, to keep the layer cache": "Speed up the Docker build, whose cache misses",
    "Password reset tokens are single use and last 15 minutes": "Users say that the password reset link expired",
    "user_locale falls back to the Accept-Language header, not to English": "Which locale does a new user get?",
    "Emails go through the outbox table, so a rollback sends nothing": "An email was sent despite the rollback",
}
FOREIGN = (
    "Port the shader compiler to Vulkan",
    "The firmware reboots when the battery is low",
    "Write a parser for chess notation, with tests",
    "Rename the training script and update the docs",
    "Why does the kernel module fail to load?",
)


@pytest.fixture
def shop(project):
    project.load({"text": note} for note in TASKS)
    return project


def test_search_puts_each_note_first(shop):
    assert {task: shop.json("search", task)["results"][0]["text"] for task in TASKS.values()} == {
        task: note for note, task in TASKS.items()
    }


def test_the_hook_sends_four_notes_in_five_and_little_else(shop):
    sent = {note: injected(shop, task) for note, task in TASKS.items()}
    assert len([note for note in TASKS if note not in sent[note]]) <= len(TASKS) / 5, sent
    assert sum(map(len, sent.values())) <= len(TASKS) + 2


def test_a_short_sentence_that_matches_by_chance_does_not_make_the_hook_speak(shop):
    shop.load({"text": f"The nightly job {number} writes its report to the shared volume"} for number in range(30))
    assert injected(shop, "nightly report")
    assert not injected(shop, f"{FOREIGN[0]}.\nNightly report:\n{FOREIGN[1]}. {FOREIGN[2]}.")


def test_the_hook_is_quiet_otherwise(shop):
    assert [prompt for prompt in (*FOREIGN, *SMALL_TALK) if injected(shop, prompt)] == []
