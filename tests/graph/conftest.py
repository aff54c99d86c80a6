import pytest

from agent_mem.store import disk
from tests.graph.fake_server import FakeGraphiti


@pytest.fixture
def server():
    fake = FakeGraphiti()
    yield fake
    fake.stop()


@pytest.fixture
def linked(project, server):
    """A project whose backend is the fake server."""
    assert project.run("graph", "connect", server.url).err == ""
    return project


@pytest.fixture
def minutes_later(monkeypatch):
    def move_clock(minutes):
        before = disk.now
        monkeypatch.setattr(disk, "now", lambda: before() + minutes * 60_000)

    return move_clock
