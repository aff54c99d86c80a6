"""Stores that releases wrote (see make_release_store.py) stay whole, and a store from a later one is left alone."""

import json
import shlex
import tarfile
from pathlib import Path

import pytest

from agent_mem import AmemError
from agent_mem.model.settings import FORMAT
from agent_mem.version import __version__
from tests.harness import Project, git

STORES = Path(__file__).parent / "stores"


@pytest.fixture(params=sorted(path.name.removesuffix(".tar.gz") for path in STORES.glob("*.tar.gz")))
def name(request):
    return request.param


def test_this_release_has_its_store():
    assert (STORES / f"release-{__version__}.tar.gz").exists()


@pytest.fixture
def released(name, empty):
    with tarfile.open(STORES / f"{name}.tar.gz") as archive:
        archive.extractall(empty.folder, filter="data")
    return empty


def id_of(project, words):
    return project.json("search", words, "--all")["results"][0]["id"]


def test_it_opens_whole_and_reading_changes_nothing(released, name):
    before = released.files()
    expected = [json.loads(line) for line in (STORES / f"{name}.jsonl").read_bytes().splitlines()]
    found = {(entry["branch"], entry["id"]): entry for entry in released.entries("--all")}
    assert len(found) == len(expected)
    for entry in expected:
        # A later release may add fields.
        assert {field: found[entry["branch"], entry["id"]][field] for field in entry} == entry
    assert {entry["state"] for entry in expected} == {"live", "archived", "superseded", "forgotten"}

    snapshot = released.run("snapshot")
    assert snapshot.err == ""
    for text in ("Tag it.", "the refresh flow is next", "a public client"):
        assert text in snapshot.out
    assert "memory/hours.md:3" in released.ok("status")
    assert "compact.retain_days: 30" in released.ok("config")
    assert "8080" in released.ok("search", "server listens", "--as-of", "2025-03-01")
    assert "the app cannot keep a secret" in released.ok("show", id_of(released, "PKCE"), "--history")
    assert released.json("log")["total"] == int(git(released.store, "rev-list", "--count", "HEAD"))
    assert "Time handling" in released.ok("read", next(path for path in before if "/reflections/" in path))
    assert released.files() == before


@pytest.mark.parametrize("name", ["release-1.1.0"])
def test_its_personal_store_opens_whole(released, name, monkeypatch):
    monkeypatch.setenv("AMEM_HOME", str(released.folder / "personal"))
    expected = [json.loads(line) for line in (STORES / f"{name}.personal.jsonl").read_bytes().splitlines()]
    found = released.entries("--all", "--global")
    assert [{field: entry[field] for field in old} for entry, old in zip(found, expected, strict=True)] == expected
    assert all(text in released.ok("snapshot") for text in ("short sentences", "partial refunds", "only in src/*.py"))


def test_work_goes_on_in_it(released, tmp_path):
    old_head, old_ids = git(released.store, "rev-parse", "HEAD"), {e["id"] for e in released.entries("--all")}
    decision = id_of(released, "PKCE")
    released.ok("undo")
    assert [note["text"] for note in released.json("show", decision)["notes"]] == ["Still true after the audit"]

    released.ok("merge", "try/sse")
    assert released.json("show", decision)["tags"] == ["auth", "oauth"]
    layout = released.ok("read", "memory/layout.md")
    assert ("south" in layout, "north" in layout) == (True, False)
    resumed = released.ok("spawn", "audit", "--resume")
    assert ("billing.py" in resumed, "login.py" in resumed) == (True, False)

    released.ok("restore", id_of(released, "walrus"))
    released.load([{"id": "leak1", "text": "Back from an old export"}])
    assert "read" in released.refused("write", "memory/charter.md", "Changed")
    released.write("src/booking.py", "def book(berth, boat):\n    queue(berth)\n    return insert(berth, boat)\n")
    assert "Lock the berth first" in released.ok("verify")
    released.remember("Written by a later release")

    git(tmp_path, "init", "-q", "--bare", "remote.git")
    released.ok("push", "--remote", tmp_path / "remote.git")
    teammate = Project(tmp_path / "teammate")
    teammate.ok("pull", tmp_path / "remote.git")
    texts = set(teammate.texts())
    assert {"The walrus sleeps on berth nine", "Saved and not yet committed", "Written by a later release"} <= texts
    assert "Back from an old export" not in teammate.texts("--all")
    assert old_ids <= {entry["id"] for entry in teammate.entries("--all")}
    released.assert_history_is_clean()
    git(released.store, "merge-base", "--is-ancestor", old_head, "HEAD")


def from_a_later_release(project):
    project.write(".context/config.yaml", f"format: {FORMAT + 1}\n")


def test_a_newer_format_is_refused_with_advice_to_upgrade(git_project, tmp_path):
    project, saved = git_project, git_project.remember("Tides turn twice a day")
    project.write("more.jsonl", '{"text": "More"}\n')
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    from_a_later_release(project)
    history = git(project.store, "rev-parse", "HEAD")
    commands = f"""
        init; init --force; snapshot; status; session end x; remember x; lesson a->b; commit; pin memory/notes.md;
        write memory/a.md x; write config.yaml 'format: 1'; read config.yaml; search tides; show {saved}; log; view;
        reflect; compact --hard; gc; update {saved} x; forget {saved}; undo; purge {saved} --yes; branch b;
        switch main; spawn s x; push --remote ../remote.git; pull ../remote.git; track --enable; resolve; share;
        export; import more.jsonl; install --claude; sync --claude; config; config set auto_commit true
    """
    for command in commands.split(";"):
        assert "Upgrade amem" in project.refused(*shlex.split(command)), command
    with pytest.raises(AmemError, match=f"format {FORMAT + 1}"):
        project.memory.remember("x")
    assert git(project.store, "rev-parse", "HEAD") == history


def test_a_remote_with_a_newer_format_is_refused(project, tmp_path):
    later = Project(tmp_path / "later")
    later.ok("init")
    from_a_later_release(later)
    git(later.store, "commit", "-qam", "Upgrade")
    git(tmp_path, "clone", "-q", "--bare", later.store, "remote.git")
    for local in (project, Project(tmp_path / "newcomer")):
        assert "upgrade amem" in local.refused("pull", tmp_path / "remote.git").lower()
