"""A made-up project with something for every part of the page.

`python -m tests.views.page.harbour` takes the manual's screenshot of it.
"""

import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.harness import REPOSITORY, Project
from tests.views.page.chromium import Chromium

# Id, days ago, kind, author, tags, text.
_ENTRIES = (
    ("k3f9x2ab", 44, "decision", "robin", "auth", "Chose PKCE because the mobile app cannot keep a secret"),
    ("m2c8d4qe", 44, "pattern", "inès", "billing", "Money is integer cents everywhere, and rounded only on invoices"),
    ("t5w1r7na", 37, "decision", "robin", "auth", "Access tokens expire after 60 minutes"),
    ("p9b3h6vz", 30, "note", "sam", "deploy", "The staging database is rebuilt from fixtures every night"),
    ("f4j7s2ky", 23, "mistake", "inès", "tides", "Tide tables come in local time: converting them twice shifted slots"),
    ("q8n5e1wd", 22, "note", "sam", "deploy", "We deploy by hand on Fridays"),
    ("z6g2u9xc", 15, "note", "inès", "deploy", "Every night the staging database is rebuilt from fixtures"),
    ("d1y4a8mt", 9, "task", "sam", "billing", "Send the harbour master a monthly report of unpaid moorings"),
    ("v7r3k5hb", 3, "decision", "sam", "auth", "Access tokens expire after 15 minutes"),
)
_BRANCHED = (
    ("s3e6n2pf", 20, "try-sse", "Server-sent events halve the traffic of polling for the berth map"),
    ("s8a4c7jr", 13, "try-sse", "The marina's proxy buffers event streams unless told otherwise"),
    ("w2h9l4ob", 11, "offline", "Queue check-ins on the phone while the pontoon has no signal"),
    ("w5x1m8gu", 4, "offline", "Replaying queued check-ins needs an idempotency key"),
)


def _ago(days):
    return (datetime.now(UTC) - timedelta(days=days, minutes=97 * days)).isoformat()


def harbour(folder):
    project = Project(folder)
    project.ok("init")
    project.ok("branch", "try-sse", "Push berth changes to the map")
    project.ok("branch", "offline", "Check in without a signal")
    project.ok("switch", "main")
    on_main = [
        {"id": name, "created": _ago(days), "kind": kind, "author": author, "tags": [tag], "text": text}
        for name, days, kind, author, tag, text in _ENTRIES
    ]
    on_branches = [
        {"id": name, "created": _ago(days), "kind": "learning", "author": "robin", "branch": branch, "text": text}
        for name, days, branch, text in _BRANCHED
    ]
    hold = {"id": "h7q2mw4c", "created": _ago(2), "kind": "decision", "author": "inès", "session": "5be1c07a"}
    hold |= {"tags": ["booking"], "text": "A berth is held for ten minutes at checkout", "source": "claude-code"}
    project.load([*on_main, *on_branches, hold])
    project.write("booking/holds.py", "HOLD_MINUTES = 20\n")
    held = "A berth is held for twenty minutes at checkout, since card checks at sea are slow"
    project.ok("update", "h7q2mw4c", held, "-i", "high", "--ref", "booking/holds.py:1-1")
    project.write("booking/holds.py", "HOLD_MINUTES = settings.hold_minutes\n")
    project.ok("update", "m2c8d4qe", "-i", "critical")
    project.ok("evolve", "k3f9x2ab", "Still true after the move to passkeys")
    project.ok("forget", "q8n5e1wd")
    project.ok("merge", "try-sse", "--summary-only", "Polling is enough for one marina")
    return project


if __name__ == "__main__":
    os.environ["USER"] = "robin"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = scratch
        browser = Chromium(Path(scratch, "browser"))
        page = Path(harbour(Path(scratch, "harbour")).memory.view().path)
        # The commands name the project's folder, which should look like a user's.
        page.write_bytes(page.read_bytes().replace(os.fsencode(os.path.realpath(scratch)), b"/home/robin"))
        browser.open(page, width=1060, height=1000)
        browser.click("[data-id=h7q2mw4c]")
        (REPOSITORY / "docs/review-page.png").write_bytes(browser.screenshot())
        browser.close()
