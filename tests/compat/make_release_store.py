"""Writes a store that uses every feature, for later releases to open: `python -m tests.compat.make_release_store`.

Run it once for each release. A kept store stands for what users have on disk, so it is never written again.
"""

import os
import sys
import tarfile
import tempfile
from copy import copy
from pathlib import Path

from agent_mem.version import __version__
from tests.harness import Project, git

STORES = Path(__file__).parent / "stores"
BOOKING = "def book(berth, boat):\n    lock(berth)\n    return insert(berth, boat)\n"
REFLECTION = """\
## Decisions Validated
- {validated}: still holds
## Lessons Learned
- Tide tables drift -> fetch them daily
## Stale Entries
- {stale}: we no longer poll
## Gaps Filled
- type: decision, text: Bookings are half-open intervals
## Themes
- Time handling
"""


def become(name):
    os.environ.update(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=f"{name.split()[0].lower()}@example.com")


def save_every_kind(project):
    decision = project.remember(
        "--decision", "Chose PKCE: the app cannot keep a secret", "-t", "auth,mobile", "-i", "c"
    )
    project.remember("--pattern", "Lock the berth first", "--ref", "src/booking.py:1-3", "--title", "Locking")
    project.remember("--mistake", "Never edit src/booking.py on a Friday", "--ref", "src/booking.py", "-i", "low")
    project.remember('{"topic": "limits", "berths": 40}', "--file", "memory/api/limits.md")
    project.remember("Two lines\n\n- with a bullet, <!-- a comment --> and\r\n======= café 部署 ⚓")
    project.remember("PGPASSWORD=" + "hunter" + "2 opens the test database")
    project.ok(
        "lesson", "Double bookings", "--problem", "Two requests raced", "--resolution", "A constraint", "-t", "db"
    )
    project.ok("write", "memory/deploy.md", "---\ndescription: How to ship\nlimit: 4000\n---\n# Deploy\n\nTag it.\n")
    project.ok("pin", "memory/deploy.md")
    project.ok("write", "memory/charter.md", "---\nread_only: true\n---\n# Charter\n\nNo boat is turned away.\n")
    project.ok("write", "memory/berths.yaml", "north: 12\n")
    project.ok("config", "set", "compact.retain_days", "30")
    project.ok("commit", "First session")
    return decision


def revise(project, decision):
    project.load([{"id": "old1", "text": "The old pier was wooden", "created": "2020-01-02T03:04:05Z"}])
    project.ok("compact")
    project.write(".context/memory/by-hand.md", "\ufeff# By hand\r\n\r\n- [2026-03-06 09:45] The gate code changes\r\n")
    project.ok("update", decision, "Chose PKCE: a public client cannot keep a secret")
    project.ok("evolve", decision, "Still true after the audit")
    project.ok("evolve", decision, "A note that is taken back")
    project.ok("undo")
    project.ok("update", project.remember("--kind", "task", "Paint the jetty"), "--done")
    port = project.remember("The server listens on 8080", "--valid-from", "2025-01-01")
    project.remember("The server listens on 9090", "--supersedes", port, "--valid-from", "2025-06-01")
    project.ok("forget", project.remember("The walrus sleeps on berth nine"))
    project.ok("forget", restored := project.remember("Gulls nest on the crane"))
    project.ok("restore", restored)
    project.load([{"id": "leak1", "text": "A thing that had to be erased"}])
    project.ok("purge", "leak1", "--yes")
    project.ok("reflect", "save", stdin=REFLECTION.format(validated=decision, stale=project.remember("We poll hourly")))
    project.ok("session", "end", "Login works; the refresh flow is next")


def branch(project, decision):
    project.ok("write", "memory/layout.md", "# Layout\n\nThe fuel dock is north.\n\nThe office is by the gate.\n")
    for name in ("merged", "deleted", "try/sse"):
        project.ok("branch", name, f"An experiment called {name}", "--no-switch")
        project.remember(f"A finding of {name}", "--branch", name)
        project.ok("commit", "One finding", "--branch", name)
    project.ok("merge", "merged", "It worked")
    project.ok("branch", "--delete", "deleted")
    project.ok("update", decision, "-t", "auth,oauth", "--branch", "try/sse")
    layout = "# Layout\n\nThe fuel dock is south.\n\nThe office is by the gate.\n"
    project.ok("write", "memory/layout.md", layout, "--branch", "try/sse")
    project.ok("spawn", "audit", "login.py", "billing.py")
    project.remember("Login has no rate limit", "--title", "login.py", "--branch", "audit")


def share(project, root):
    git(root, "init", "-q", "--bare", "-b", "main", "remote.git")
    project.ok("write", "memory/hours.md", "# Hours\n\nWe open at six.\n")
    project.ok("push", "--remote", root / "remote.git")
    become("Mei Tanaka")
    teammate = copy(project)
    teammate.folder = root / "teammate"
    teammate.folder.mkdir()
    teammate.ok("pull", "--remote", root / "remote.git")
    teammate.remember("The ferry has right of way")
    teammate.ok("write", "memory/hours.md", "# Hours\n\nWe open at seven.\n")
    teammate.ok("push")
    become("Robin Lee")
    project.ok("write", "memory/hours.md", "# Hours\n\nWe open at five.\n")
    project.ok("pull")
    git(project.store, "config", "--remove-section", "remote.origin")


def use_what_came_later(project):
    """Release 1.0 has none of this."""
    project.remember("Bookings use row locks", "--scope", "src/*.py", "--expires", "2999-01-01")
    project.ok("handoff", "refunds", "Next: partial refunds")
    project.remember("--global", "--kind", "preference", "Answer in short sentences")
    project.remember("--private", "My test harbour is called Skerry")
    project.ok("config", "set", "--global", "share.review", "off")
    project.write(".context/memory/by-branch/tides-0a1b2c3d/notes.md", "- [2026-03-07 10:00] Saved on a git branch\n")


def fill(project, more=lambda project: None):
    project.write("src/booking.py", BOOKING)
    project.git("init", "-q", "-b", "main")
    project.git("add", ".")
    project.git("commit", "-qm", "Start")
    project.ok("init")
    decision = save_every_kind(project)
    revise(project, decision)
    branch(project, decision)
    share(project, project.folder.parent)
    more(project)
    project.ok("gc")
    project.ok("evolve", decision, "Written after the history was packed")
    project.remember("Saved and not yet committed")


def without_the_machine(member):
    if {".local", "logs"} & set(member.name.split("/")):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=int(member.mtime), deep=False)


def main():
    archive = STORES / f"release-{__version__}.tar.gz"
    if archive.exists():
        sys.exit(f"{archive.name} exists, and is the baseline.")
    with tempfile.TemporaryDirectory() as scratch:
        kept = {"PATH": os.environ["PATH"], "HOME": scratch, "GIT_CONFIG_NOSYSTEM": "1", "AMEM_SESSION": "first"}
        os.environ.clear()
        os.environ.update(kept)
        become("Robin Lee")
        project = Project(Path(scratch, "harbour"))
        os.environ["AMEM_HOME"] = str(project.folder / "personal")
        fill(project, use_what_came_later)
        STORES.mkdir(exist_ok=True)
        for suffix, flags in (("jsonl", ()), ("personal.jsonl", ("--global",))):
            (STORES / f"release-{__version__}.{suffix}").write_bytes(project.ok("export", "--all", *flags).encode())
        with tarfile.open(archive, "w:gz") as tar:
            for name in (".context", "src", "personal"):
                tar.add(project.folder / name, name, filter=without_the_machine)


if __name__ == "__main__":
    main()
