"""`share.auto`, and what `status` says about the remote."""

import shutil
import socket
import time

import pytest

from agent_mem.store.local_files import AUTO_SHARE_LOCKS
from agent_mem.store.lock import hold_lock
from agent_mem.store.store import Store
from tests.harness import Project, git
from tests.hooks.agents import Agent, failures
from tests.ops.share.team import Team
from tests.ops.share.test_origin import REF, founder, refs
from tests.store.remote import servers

pytestmark = pytest.mark.thorough

closed_port, over_git, over_path = servers.closed_port, servers.over_git, servers.over_path


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def pair(team):
    return team.founder("ana"), team.clone("bo")


def automatic(project):
    project.ok("config", "set", "--local", "share.review", "off")
    project.ok("config", "set", "--local", "share.auto", "true")
    return Agent(project)


def distance(project):
    status = project.json("status")
    return status.get("ahead"), status.get("behind")


def contact(project):
    return (project.store / ".local/remote-contact.json").read_text()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def wait_for_transfers(project):
    for name in AUTO_SHARE_LOCKS.values():
        with hold_lock(Store(str(project.store), str(project.folder)), 60, name):
            pass


def reroute(home, url, port):
    """Sends the user's git to this port of loopback in place of the server, until the file is removed."""
    git(home, "config", "--global", f"url.git://127.0.0.1:{port}/memory.git.insteadOf", url)
    return home / ".gitconfig"


def test_status_counts_from_the_last_fetch_and_contacts_no_host(pair, project):
    ana, bo = pair
    assert distance(project) == (None, None) and "Remote" not in project.ok("status")
    for text in ("Tides are hourly", "Buoys are green"):
        ana.remember(text)
        assert distance(ana) == (1, 0)
        ana.ok("push")
    assert distance(ana) == distance(bo) == (0, 0)
    bo.ok("pull", "--dry-run")
    assert "Remote: 0 commits ahead, 2 behind (last answered " in bo.ok("status")
    bo.ok("pull")
    assert distance(bo) == (0, 0)
    bo.remember("Cranes are blue")
    ana.remember("Ropes are tarred")
    ana.ok("push")
    bo.ok("pull")
    assert distance(bo) == (1, 0)


def test_the_start_pulls_and_the_end_of_a_turn_pushes(pair, team):
    ana, bo = pair
    agent = automatic(bo)
    ana.remember("-i", "critical", "Never dredge at night")
    ana.ok("push")
    assert distance(bo) == (0, 1)
    agent.start("compact")
    agent.send("SubagentStart", agent_id="helper")
    assert bo.texts() == []
    assert "Never dredge at night" in agent.start()
    before = contact(bo)
    agent.stop()
    assert contact(bo) == before
    bo.remember("Buoys are green")
    agent.stop()
    assert team.tip == git(bo.store, "rev-parse", "HEAD")
    assert (distance(bo), failures(bo)) == ((0, 0), "")


def test_nothing_is_shared_while_the_setting_is_off(pair, team):
    ana, bo = pair
    ana.remember("Tides are hourly")
    ana.ok("push")
    tip, agent = team.tip, Agent(bo)
    agent.start()
    bo.remember("Buoys are green")
    agent.stop()
    assert (team.tip, bo.texts()) == (tip, ["Buoys are green"])


def test_a_store_with_no_remote_or_a_tracked_one_is_left_alone(git_project, team):
    agent = automatic(git_project)
    agent.start()
    agent.stop()
    git_project.ok("push", "--remote", team.remote)
    git_project.ok("track", "--enable")
    git_project.remember("Buoys are green")
    tip = team.tip
    agent.stop()
    assert (team.tip, failures(git_project)) == (tip, "")
    assert not {"ahead", "share_failure"} & set(git_project.json("status"))


def test_a_copy_does_not_use_the_remote_that_it_came_with(pair, team):
    copy, tip = Project(shutil.copytree(pair[0].folder, team.folder / "copy")), team.tip
    agent = automatic(copy)
    copy.remember("Buoys are green")
    agent.stop()
    assert team.tip == tip
    assert "you have not named it" in copy.json("status")["share_failure"]


def test_the_first_push_to_the_origin_is_never_automatic(over_path):
    ana = founder(over_path)
    ana.ok("pull", "--origin")
    automatic(ana).stop()
    assert REF not in refs(over_path)
    assert "amem push --origin" in ana.ok("status")
    ana.ok("push", "--origin", "--yes")
    assert "WARNING" not in ana.ok("status")


def test_being_offline_loses_nothing(project, over_git, closed_port, home):
    project.ok("push", "--remote", over_git.url)
    agent, rerouted = automatic(project), reroute(home, over_git.url, closed_port)
    project.remember("-i", "critical", "Never dredge at night")
    assert "Never dredge at night" in agent.start()
    agent.stop()
    eventually(lambda: "automatic push failed" in contact(project))
    status = project.json("status")
    assert (status["ahead"], "cannot be reached" in status["share_failure"]) == (1, True)
    wait_for_transfers(project)
    rerouted.unlink()
    agent.stop()
    eventually(lambda: over_git.commit() == git(project.store, "rev-parse", "HEAD"))
    wait_for_transfers(project)
    assert "automatic push failed" not in contact(project)
    assert failures(project) == ""


def test_a_silent_server_gets_one_connection_and_does_not_hold_the_hook(project, over_git, home, monkeypatch):
    project.ok("push", "--remote", over_git.url)
    agent = automatic(project)
    monkeypatch.setenv("AMEM_REMOTE_TIMEOUT", "100")
    with socket.create_server(("127.0.0.1", 0)) as server:
        reroute(home, over_git.url, server.getsockname()[1])
        server.settimeout(60)
        assert agent.start()
        with server.accept()[0]:
            assert Agent(project, session="second").start() and Agent(project, session="third").start()
            server.settimeout(0.5)
            with pytest.raises(TimeoutError):
                server.accept()
    eventually(lambda: "automatic pull failed" in contact(project))
    assert failures(project) == ""
