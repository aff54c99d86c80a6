"""Tests search by meaning with the real model, from the folder that AMEM_TEST_MODEL names."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.harness import AMEM, in_processes
from tests.store.test_read_only_store import run_without_privileges

MODEL = os.environ.get("AMEM_TEST_MODEL")
pytestmark = [pytest.mark.thorough, pytest.mark.skipif(not MODEL, reason="AMEM_TEST_MODEL names no model folder")]
on_posix = pytest.mark.skipif(os.name == "nt", reason="needs terminals and file modes")

TEXTS = {
    "login": "Users sign in with a password and a one-time code",
    "backup": "Postgres is dumped to cold storage every night",
    "style": "Buttons are teal with rounded corners",
    "money": "Invoices are charged through Stripe monthly",
}
# The question shares no word with any of the entries.
QUESTION = "authentication credentials"


@pytest.fixture
def stocked(project, monkeypatch):
    monkeypatch.setenv("AMEM_MODEL", MODEL)
    project.load({"id": name, "text": text, "tags": [f"t{name}"]} for name, text in TEXTS.items())
    project.ok("config", "set", "search.semantic", "true")
    return project


def found(project, query=QUESTION, *flags):
    answer = project.json("search", query, *flags)
    assert answer["total"] == len(answer["results"])
    return [entry["id"] for entry in answer["results"]]


def embedded(project):
    """Returns how many texts a search has to embed."""
    totals = [0]
    project.memory.search(QUESTION, progress=lambda done, total: totals.append(total))
    return totals[-1]


def add_many(project):
    project.load({"text": f"berth {number}"} for number in range(100))


def vector_file(project):
    return max((project.store / ".local/vectors").iterdir(), key=lambda path: path.stat().st_size)


def test_meaning_finds_what_words_cannot_and_nothing_unrelated(stocked):
    assert found(stocked) == ["login"]
    assert found(stocked, "billing customers") == ["money"]
    assert found(stocked, "photosynthesis in ferns") == []
    assert found(stocked, QUESTION, "--mode", "or") == found(stocked, QUESTION, "--mode", "and") == []
    stocked.ok("config", "set", "search.semantic", "false")
    assert found(stocked) == []


def test_meaning_orders_equal_matches_by_words(stocked):
    stocked.load(
        [
            {"id": "river", "text": "bank of muddy reeds", "created": "2025-02-01"},
            {"id": "loans", "text": "bank lends mortgage cash", "created": "2025-01-01"},
        ]
    )
    assert found(stocked, "bank finance", "--mode", "or") == ["loans", "river"]
    assert found(stocked, "bank river", "--mode", "or") == ["river", "loans"]


def test_filters_states_and_branches_apply(stocked):
    assert found(stocked, QUESTION, "--tag", "tlogin") == ["login"]
    assert found(stocked, QUESTION, "--tag", "tstyle") == found(stocked, QUESTION, "--until", "2020-01-01") == []
    stocked.ok("branch", "trial")
    stocked.ok("--branch", "trial", "forget", "login")
    own = stocked.remember("Log in with a passkey instead of a password", "--branch", "trial")
    assert found(stocked, QUESTION, "--branch", "trial") == [own]
    assert found(stocked, QUESTION, "--branch", "main") == ["login"]
    assert set(found(stocked, QUESTION, "--all")) == {"login", own}


def test_a_text_is_embedded_once_and_again_when_it_changes(stocked):
    assert embedded(stocked) >= len(TEXTS)
    stocked.ok("update", "style", "--importance", "high")
    (stocked.store / ".local/index.sqlite").unlink()
    assert embedded(stocked) == 0
    stocked.ok("update", "login", "Ferns grow in the shade")
    assert embedded(stocked) == 1
    assert (found(stocked), found(stocked, "plants")) == ([], ["login"])


def test_an_interrupted_build_goes_on_and_lets_writers_in(stocked):
    add_many(stocked)
    left = []

    def interrupt(done, total):
        if done:
            stocked.remember("Saved meanwhile")
            left.append(total - done)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stocked.memory.search(QUESTION, progress=interrupt)
    with vector_file(stocked).open("ab") as file:
        file.write(b"half a record")
    assert embedded(stocked) == left[0] + 1
    assert (embedded(stocked), found(stocked)) == (0, ["login"])


def test_damaged_vectors_are_built_again(stocked):
    total = embedded(stocked)
    for path in (stocked.store / ".local/vectors").iterdir():
        path.write_bytes(b"\xff\x7f rubbish" * 500)
    assert (embedded(stocked), found(stocked)) == (total, ["login"])


def test_vectors_belong_to_a_model_wherever_it_is_stored(stocked, monkeypatch, tmp_path):
    total = embedded(stocked)
    copy = Path(shutil.copytree(MODEL, tmp_path / "model"))
    monkeypatch.setenv("AMEM_MODEL", str(copy))
    assert embedded(stocked) == 0
    (copy / "tokenizer.json").chmod(0o644)
    with (copy / "tokenizer.json").open("a") as file:
        file.write("\n")
    assert embedded(stocked) == total


def test_a_purge_takes_the_vectors_of_a_build_under_way(stocked):
    def purge(done, total):
        if not done:
            stocked.ok("purge", "login", "--yes")

    stocked.memory.search("teal", progress=purge)
    assert not (stocked.store / ".local/vectors").exists()
    assert found(stocked) == []


def test_parallel_searches_agree_and_leave_nothing_at_home(stocked, home):
    add_many(stocked)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: stocked.spawn("--json", "search", QUESTION), range(3)))
    assert [(result.err, json.loads(result.out)["results"][0]["id"]) for result in results] == [("", "login")] * 3
    assert embedded(stocked) == 0
    # With its telemetry on, the runtime keeps a device id there.
    assert list(home.iterdir()) == []


def test_a_downloaded_model_is_found_again_without_the_hub(stocked, home, monkeypatch):
    cached = home / "hub/models--Xenova--all-MiniLM-L6-v2"
    shutil.copytree(MODEL, cached / "snapshots" / ("a" * 40))
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text("a" * 40)
    monkeypatch.delenv("AMEM_MODEL")
    env = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(home), "PYTHONPROFILEIMPORTTIME": "1"}
    results = [stocked.spawn("search", QUESTION, env=env) for _ in range(2)]
    assert [("sign in" in out, "huggingface_hub" in err) for _, out, err in results] == [(True, True), (True, False)]


@on_posix
@pytest.mark.parametrize("is_built", [False, True])
def test_a_read_only_store(stocked, is_built):
    if is_built:
        embedded(stocked)
    stocked.remember("Ferns grow in the shade")
    paths = [stocked.store, *stocked.store.rglob("*")]
    before = {path: path.read_bytes() for path in paths if path.is_file()}
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        searches = [("search", QUESTION), ("search", "plants")]
        ((old, new),) = in_processes(run_without_privileges, [(stocked, searches)], start="spawn")
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)
    assert ("sign in" in old[1], "Ferns" in new[1], old[2] + new[2]) == (True, True, "")
    assert {path: path.read_bytes() for path in stocked.store.rglob("*") if path.is_file()} == before


@on_posix
def test_a_terminal_gets_a_progress_bar(stocked):
    ours, theirs = os.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        subprocess.run([*AMEM, "search", QUESTION], cwd=stocked.folder, stderr=terminal, check=True)
        terminal.write(b"end")
        terminal.flush()
        assert b"Embedding [" in screen.read(4096)
