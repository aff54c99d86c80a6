"""The outbox: each of main's entries reaches the graph once, and leaves it with its entry."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_mem import Memory
from agent_mem.ops.graph.sync import graph_sync
from agent_mem.store.lock import hold_lock
from agent_mem.store.store import Store
from agent_mem.workspace.runner import run
from agent_mem.workspace.workspace import Workspace
from tests.harness import Project

BERTHS, TIDES = "Berths are booked by the hour", "Tides come from the almanac"


def sync(project, *flags):
    return project.json("graph", "sync", "--wait", "0", *flags)


def counts(project):
    status = project.json("graph", "status")
    return {key: status[key] for key in ("confirmed", "queued", "pending", "missing", "to_remove") if status[key]}


@pytest.fixture
def team(linked, tmp_path):
    """Two clones that share a group, with one entry confirmed by both."""
    entry = linked.remember(BERTHS)
    linked.ok("graph", "sync")
    remote = tmp_path / "remote.git"
    linked.git("init", "-q", "--bare", remote)
    linked.memory.push(str(remote))
    mate = Project(tmp_path / "mate")
    Memory.clone(str(remote), mate.folder)
    assert sync(mate)["confirmed"] == 1
    return linked, mate, entry


def test_remember_and_hooks_leave_the_graph_alone_and_commit_delivers(linked, server):
    before = server.requests
    entry = linked.json("remember", "--decision", BERTHS)
    assert BERTHS in linked.spawn("hook", "claude", "SessionStart", stdin="{}").out
    linked.ok("search", "berths")
    assert server.requests == before
    assert counts(linked) == {"pending": 1}
    linked.ok("commit")
    (arguments,) = [arguments for tool, arguments in server.calls if tool == "add_memory"]
    assert entry["id"] in arguments["name"]
    assert (arguments["episode_body"], arguments["reference_time"]) == (BERTHS, entry["created"])
    assert arguments["group_id"] == linked.json("config")["config"]["memory.group_id"]
    assert counts(linked) == {"confirmed": 1}
    linked.ok("commit")
    before = server.requests
    linked.ok("commit")
    assert server.requests == before


def test_a_dropped_episode_shows_as_unconfirmed_and_is_delivered_once_on_retry(linked, server, minutes_later):
    server.ingestion = "drop"
    entry = linked.remember(BERTHS)
    linked.ok("commit")
    server.ingestion = "store"
    assert sync(linked)["sent"] == 0
    shown = linked.ok("graph", "status")
    assert "UNCONFIRMED" in shown and entry in shown and linked.texts() == [BERTHS]
    minutes_later(11)
    assert linked.json("graph", "sync")["confirmed"] == 1
    minutes_later(600)
    sync(linked, "--resend")
    assert (server.bodies(), len(server.added())) == ([BERTHS], 2)


def test_a_late_double_is_removed_and_the_first_copy_stays(linked, server):
    server.ingestion = "hold"
    linked.remember(BERTHS)
    sync(linked)
    sync(linked, "--resend")
    first, _ = server.queue
    server.work_off_queue()
    assert sync(linked)["removed"] == 1
    assert server.episodes == [first]
    assert counts(linked) == {"confirmed": 1}


def test_commit_sends_a_few_and_sync_the_rest_with_progress(linked, server, minutes_later):
    server.ingestion = "hold"
    linked.load({"text": f"Berth {number} is free"} for number in range(75))
    assert "not yet sent to the graph: 55" in linked.run("commit").err
    steps = []
    workspace = Workspace(Store(str(linked.store), str(linked.folder)), str(linked.folder))
    run(workspace, graph_sync, wait=0, progress=lambda *step: steps.append(step))
    assert steps == [(done, 55) for done in range(1, 56)]
    assert len(set(server.added())) == len(server.added()) == 75
    assert "... and 55 more" in linked.ok("graph", "status")
    # A long queue is given longer.
    minutes_later(12)
    assert sync(linked)["sent"] < 5


def test_an_edit_replaces_the_episode_but_a_tag_does_not(linked, server):
    entry = linked.remember(BERTHS)
    sync(linked)
    linked.memory.update(entry, tags=["harbour"])
    assert sync(linked)["sent"] == 0
    linked.memory.update(entry, text=TIDES)
    linked.ok("commit")
    assert [tool for tool, _ in server.calls[-2:]] == ["delete_episode", "add_memory"]
    assert server.bodies() == [TIDES]


def test_forget_removes_the_episode_and_restore_brings_it_back(linked, server):
    entry = linked.remember(BERTHS)
    sync(linked)
    linked.ok("forget", entry)
    assert counts(linked) == {"to_remove": 1}
    linked.ok("commit")
    assert (server.bodies(), counts(linked)) == ([], {})
    linked.ok("restore", entry)
    linked.ok("commit")
    assert server.bodies() == [BERTHS]


@pytest.mark.parametrize("way", ["forget", "purge", "vanish"])
def test_an_entry_that_goes_while_only_queued_is_removed_when_it_lands(linked, server, way):
    server.ingestion = "hold"
    notes = linked.store / "memory/notes.md"
    entry = linked.remember(BERTHS)
    sync(linked)
    if way == "vanish":
        notes.unlink()
    elif way == "purge":
        assert "has not stored a queued episode yet" in linked.ok("purge", entry, "--yes")
    else:
        linked.ok("forget", entry)
    assert sync(linked)["to_remove"] == 1
    server.work_off_queue()
    linked.ok("commit")
    assert (server.bodies(), counts(linked)) == ([], {})


def test_a_branchs_entries_wait_for_the_merge(linked, server):
    linked.ok("branch", "spike")
    linked.ok("--branch", "spike", "remember", BERTHS)
    linked.ok("--branch", "spike", "commit")
    assert server.bodies() == []
    linked.ok("--branch", "main", "merge", "spike")
    linked.ok("commit")
    assert BERTHS in server.bodies()


def test_a_secret_typed_by_hand_is_not_sent(linked, server):
    token = "ghp" + "_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    linked.write(".context/memory/notes.md", f"- [2026-01-02 03:04] Deploy with {token}\r\n")
    sync(linked)
    linked.ok("recall", token)
    assert server.bodies()[0].startswith("Deploy with") and token not in str(server.calls)


@pytest.mark.parametrize("record", [None, "{", '{"episodes": 3}'])
def test_a_lost_record_doubles_nothing_and_still_removes_the_forgotten(linked, server, record):
    linked.remember(BERTHS)
    entry = linked.remember(TIDES)
    sync(linked)
    linked.ok("forget", entry)
    path = linked.store / ".local/graph-delivery.json"
    path.write_text(record) if record else path.unlink()
    assert sync(linked)["sent"] == 0
    assert server.bodies() == [BERTHS]


def test_a_teammate_who_is_behind_undoes_nothing(team, server):
    ours, mate, entry = team
    assert len(server.added()) == 1
    ours.memory.update(entry, text=TIDES)
    ours.remember("Fuel is sold at the north quay")
    sync(ours)
    assert (sync(mate)["sent"], server.bodies()) == (0, ["Fuel is sold at the north quay", TIDES])
    ours.ok("forget", entry)
    sync(ours)
    assert (sync(mate)["missing"], server.bodies()) == (1, ["Fuel is sold at the north quay"])
    ours.ok("push")
    mate.ok("pull")
    assert (sync(mate)["sent"], counts(mate)) == (0, {"confirmed": 1})


def test_a_teammates_old_forget_does_not_remove_a_restored_entry(team, server):
    ours, mate, entry = team
    ours.ok("forget", entry)
    ours.ok("push")
    mate.ok("pull")
    ours.ok("restore", entry)
    sync(ours)
    sync(mate)
    assert server.bodies() == [BERTHS]


def test_an_emptied_graph_is_filled_again_on_request_and_others_episodes_stay(linked, server):
    linked.remember(BERTHS)
    group = linked.json("graph", "sync")["group"]
    server.episodes.clear()
    server.add_memory("Meeting", TIDES, group)
    assert "--resend" in linked.ok("graph", "sync")
    sync(linked, "--resend")
    assert server.bodies() == [BERTHS, TIDES]


def test_two_syncs_at_once_send_each_entry_once(linked, server):
    server.ingestion = "hold"
    linked.load({"text": f"Berth {number} is free"} for number in range(5))
    both_greeted = threading.Barrier(2, timeout=30)
    server.intercept = lambda handler, message: message["method"] == "tools/list" and both_greeted.wait() < 0
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda memory: memory.graph_sync(wait=0), [linked.memory, linked.memory]))
    assert sorted(result.sent for result in results) == [0, 5]
    assert len(server.queue) == 5


def test_the_store_is_not_locked_while_commit_talks_to_the_graph(linked, server):
    def take_the_lock(arguments):
        with hold_lock(Store(str(linked.store), str(linked.folder)), 0):
            pass

    server.overrides = {"add_memory": take_the_lock, "get_episodes": take_the_lock}
    linked.remember(BERTHS)
    assert linked.run("commit").err == ""
    assert server.bodies() == [BERTHS]


def test_purge_removes_the_episode_and_keeps_the_address_and_record(linked, server, monkeypatch):
    monkeypatch.delenv("AMEM_GRAPHITI_URL")
    linked.ok("graph", "connect", server.url)
    linked.remember(TIDES)
    linked.remember("The gate code is walrus-nine")
    sync(linked)
    linked.run("purge", "--text", "walrus-nine")
    assert len(server.episodes) == 2
    assert "the episodes are removed" in linked.ok("purge", "--text", "walrus-nine", "--yes")
    assert (server.bodies(), counts(linked)) == ([TIDES], {"confirmed": 1})
    kept = b"".join(path.read_bytes() for path in (linked.store / ".local").glob("graph*"))
    assert b"amem:" in kept and b"walrus" not in kept and b"almanac" not in kept


def test_purge_says_when_the_graph_was_not_reached_and_a_later_sync_finishes(linked, server):
    entry = linked.remember(BERTHS)
    sync(linked)
    server.intercept = lambda handler, message: True
    result = linked.run("purge", entry, "--yes")
    assert result.code == 0 and "the graph, which could not be reached" in result.out
    server.intercept = lambda handler, message: False
    linked.ok("commit")
    assert server.bodies() == []


def test_purge_with_the_backend_switched_off_names_the_graph(linked):
    entry = linked.remember(BERTHS)
    sync(linked)
    linked.ok("config", "set", "memory.backend", "local")
    assert "the graph, until memory.backend" in linked.ok("purge", entry, "--yes")
