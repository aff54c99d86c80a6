import os

import pytest
from hypothesis import HealthCheck, settings

from tests.harness import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_KEPT = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "LANG", "PYTHONPATH")
_KEPT_PREFIXES = ("PYTEST_", "AMEM_TEST_", "COVERAGE_")


def pytest_configure():
    """Each save waits for an fsync, so the tests take a third less time on a file system in memory."""
    memory = "/dev/shm"
    # Codex's sandbox has a /dev of its own, so a real client could not see a home folder there.
    if "AMEM_TEST_CLIENTS" not in os.environ and os.path.isdir(memory) and os.access(memory, os.W_OK):
        about = os.statvfs(memory)
        if about.f_bavail * about.f_frsize > 8 * 2**30 and not about.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", memory)


@pytest.fixture(scope="session")
def bytecode_cache(tmp_path_factory):
    """One cache for all workers, so that each module is compiled once for the processes that the tests start."""
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "bytecode"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, bytecode_cache):
    """No test sees the real home folder, or the settings of the agent or person who runs it."""
    for name in list(os.environ):
        if name not in _KEPT and not name.startswith(_KEPT_PREFIXES):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("USER", "robin")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(bytecode_cache))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def empty(tmp_path):
    """A folder with no store."""
    return Project(tmp_path / "harbour")


@pytest.fixture
def project(empty):
    empty.ok("init")
    return empty


@pytest.fixture
def git_project(empty):
    """A git project on `main` with one commit, and a store."""
    empty.git("init", "-q", "-b", "main")
    empty.ok("init")
    empty.git("add", ".")
    empty.git("commit", "-qm", "Start")
    return empty
