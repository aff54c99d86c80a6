import shutil

import pytest

from agent_mem.store import disk
from tests.graph.fake_server import FakeGraphiti
from tests.harness import Project


@pytest.fixture
def server():
    fake = FakeGraphiti()
    yield fake
    fake.stop()


@pytest.fixture
def linked(empty, server, tmp_path_factory, monkeypatch):
    """A project whose backend is the fake server. Its store is a copy, which is quicker than a new one."""
    template = Project(tmp_path_factory.getbasetemp() / "graph-template")
    if not template.store.exists():
        template.ok("init")
        template.ok("graph", "connect", server.url)
        template.ok("graph", "status")
    shutil.copytree(template.store, empty.store)
    monkeypatch.setenv("AMEM_GRAPHITI_URL", server.url)
    return empty


@pytest.fixture
def minutes_later(monkeypatch):
    def move_clock(minutes):
        before = disk.now
        monkeypatch.setattr(disk, "now", lambda: before() + minutes * 60_000)

    return move_clock
