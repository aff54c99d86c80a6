"""Switching the backend on: the address, the group, `install --mcp`, and what it costs those who don't."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from agent_mem.errors import AmemError
from agent_mem.graph.address import validate_address
from tests.harness import Project

EVERYDAY_COMMANDS = """
import sys
from agent_mem import Memory
from agent_mem.cli.main import dispatch
entry = Memory.open().remember("Berths are booked by the hour").id
for words in ("commit", "recall berths", "help", "install --claude --mcp", "uninstall", f"purge {entry} --yes"):
    assert dispatch(words.split()) == 0
print([name for name in sys.modules if name.startswith(("agent_mem.graph", "agent_mem.ops.graph", "agent_mem.views.graph"))])
"""  # noqa: E501


@pytest.fixture
def linked(project, server):
    assert project.run("graph", "connect", server.url).err == ""
    return project


def test_with_the_backend_off_none_of_it_is_imported(project):
    done = subprocess.run([sys.executable, "-c", EVERYDAY_COMMANDS], cwd=project.folder, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[]", done.stderr
    assert "backend is off" in project.refused("graph", "sync")


def test_the_config_gets_the_group_but_never_the_address(linked, server):
    config = linked.json("config")["config"]
    assert config["memory.backend"] == "graphiti" and config["memory.group_id"].startswith("harbour_")
    assert not any(b"127.0.0.1" in data for data in linked.files().values())
    assert linked.json("graph", "connect", server.url)["group"] == config["memory.group_id"]
    linked.assert_history_is_clean()


def test_a_config_cannot_name_a_host_and_a_teammate_without_one_is_told_once(project, server, monkeypatch):
    project.write(".context/config.yaml", f"memory:\n  backend: graphiti\n  group_id: crew\n  url: {server.url}\n")
    project.remember("Berths are booked by the hour")
    assert "amem graph connect" in project.run("commit").err
    assert project.run("recall", "berths").err == ""
    assert "no address" in project.refused("graph", "sync")
    assert server.requests == 0
    monkeypatch.setenv("AMEM_GRAPHITI_URL", server.url)
    assert project.json("graph", "sync")["confirmed"] == 1


def test_an_address_that_comes_with_a_copied_project_is_not_used(linked, tmp_path):
    copy = Project(shutil.copytree(linked.folder, tmp_path / "copy"))
    assert "no address" in copy.refused("graph", "sync")


def test_disconnect_ends_delivery_quietly(linked, server):
    assert linked.memory.graph_disconnect().url == server.url
    linked.remember("Berths are booked by the hour")
    assert (linked.run("commit").err, server.episodes) == ("", [])


def test_a_group_that_graphiti_would_lose_is_refused(linked, server):
    for group in ("my.app", "org/repo", "hafen-ü", "a b", "x" * 101):
        assert "ASCII letters" in linked.refused("graph", "connect", server.url, "--group", group)
    assert "ASCII letters" in linked.refused("config", "set", "memory.group_id", "my.app")
    linked.write(".context/config.yaml", "memory:\n  backend: graphiti\n  group_id: my.app\n")
    assert "no valid memory.group_id" in linked.refused("graph", "sync")


@pytest.mark.parametrize(
    "url",
    ["", "localhost:8000", "file:///mcp", "http://me:pw@localhost", "http://localhost:99999", "http://localhost/${A}"],
)
def test_what_is_not_a_plain_address_is_refused(url):
    with pytest.raises(AmemError):
        validate_address(url)


def test_an_address_without_a_path_gets_the_usual_one():
    assert validate_address(" HTTP://[::1]:8000/\n") == "http://[::1]:8000/mcp"


def test_install_registers_the_server_follows_its_address_and_takes_it_back(linked, server):
    linked.write(".mcp.json", '{\r\n\t"mcpServers": {"mine": {"command": "x"}}\r\n}')
    linked.write(".codex/config.toml", 'model = "x"')
    before = linked.files()

    def registered():
        linked.ok("install", "--claude", "--codex", "--gemini", "--mcp")
        files = linked.files()
        servers = [json.loads(files[path])["mcpServers"] for path in (".mcp.json", ".gemini/settings.json")]
        servers.append(tomllib.loads(files[".codex/config.toml"].decode())["mcp_servers"])
        return [each["amem-graphiti"] for each in servers]

    for url in (server.url, server.url, server.url + "/"):
        linked.ok("graph", "connect", url)
        assert registered() == [{"type": "http", "url": url}, {"httpUrl": url}, {"url": url}]
    linked.ok("uninstall")
    assert linked.files() == before


def test_install_leaves_a_server_that_the_user_has_changed(linked):
    own = {"type": "http", "url": "http://localhost:1/mcp", "headers": {}}
    linked.write(".mcp.json", json.dumps({"mcpServers": {"amem-graphiti": own}}))
    table = '[mcp_servers.amem-graphiti]\nurl = "http://localhost:1/mcp"\nenabled = false\n'
    linked.write(".codex/config.toml", table)
    assert linked.run("install", "--claude", "--codex", "--mcp").err.count("its own MCP server") == 2
    linked.ok("uninstall")
    assert json.loads(linked.files()[".mcp.json"])["mcpServers"] == {"amem-graphiti": own}
    assert linked.files()[".codex/config.toml"] == table.encode()
