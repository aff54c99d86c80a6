"""A made-up team, whose page has an inbox, personal entries, handoffs, a branch with removals and two sessions."""

import os
from types import SimpleNamespace
from unittest import mock

from tests.hooks.agents import Agent
from tests.people import two_with_remote

HEBREW = "Redis משמש אותנו רק בתור מטמון ולא לאחסון"
ARABIC = "نستخدم Postgres لحفظ الطلبات"
_FROM_ANA = (
    {"id": "rule0001", "text": "Use pnpm, not npm, for every install", "importance": "critical"},
    {"id": "ledger01", "text": "The Postgres ledger is append-only"},
    {"id": "ledger02", "text": "A ledger export never touches Postgres"},
    {"id": "ledger03", "text": "The old Postgres ledger was rebuilt nightly", "state": "archived"},
    {"id": "refund01", "text": "Refunds for gift vouchers need the approval of a manager"},
    {"id": "scoped01", "text": "Handlers return problem details", "scope": ["api"]},
    {"id": "hidden01", "text": "Standups are at nine"},
    {"id": "hebrew01", "text": "Sessions are cached"},
)


def shop(folder):
    """Returns Ben, who reviews what Ana sends, with the ids of what he saved and the path of his page."""
    ana, ben = two_with_remote(folder)
    ana.load([entry | {"created": "2024-03-01T10:00:00Z", "author": "Mei"} for entry in _FROM_ANA])
    ana.ok("write", "system/style.md", "# Style\n\nIndent with tabs.\n")
    ana.ok("commit", "Add a style guide")
    ana.ok("push")
    ben.ok("pull")
    ben.ok("config", "set", "--local", "share.review", "rules")
    ana.ok("update", "rule0001", "Use npm, not pnpm, for every install")
    ana.ok("update", "hebrew01", HEBREW)
    ana.ok("evolve", "hebrew01", ARABIC)
    ana.ok("write", "system/style.md", "# Style\n\nIndent with spaces.\n")
    ana.ok("commit", "Change the style guide")
    ana.ok("push")
    ben.ok("pull")
    ben.write("api/orders.py", "LIMIT = 1\n")
    ids = SimpleNamespace(
        own=ben.remember("--global", "I like terse answers, quokka"),
        private=ben.remember("--private", "My sandbox is called wombat"),
        handoff=ben.json("handoff", "pager", "Done: cursors. Next: the last page")["handoffs"][0]["id"],
    )
    ben.ok("forget", "hidden01", "--local")
    ben.ok("branch", "trial", "Try a new ledger")
    ben.ok("forget", "ledger01")
    ben.ok("write", "memory/plan.md", "# Plan\n\nMove the ledger in May.\n")
    ids.cites = ben.remember("The order limit is one", "--ref", "api/orders.py:1-1")
    ben.ok("switch", "main")
    ben.write("api/orders.py", "LIMIT = unlimited()\n")
    with mock.patch.dict(os.environ, ben.variables):
        Agent(ben, session="numbat-1").ask("From now on, sign each release with the platypus key")
        agent = Agent(ben, session="numbat-2")
        agent.ask("Do refunds for gift vouchers need approval?")
        agent.read("api/orders.py", 1, 1)
        agent.start("compact")
    ben.ok("update", "refund01", "Refunds for gift vouchers need no approval")
    return SimpleNamespace(ana=ana, ben=ben, ids=ids, path=ben.json("view")["path"])
