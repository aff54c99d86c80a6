import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import wine
from tests.harness import Project
from tests.new_stores import init_in_git, set_up

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_KEPT = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "TMPDIR", "LANG", "PYTHONPATH")
_KEPT_PREFIXES = ("PYTEST_", "AMEM_TEST_", "COVERAGE_")

# As in amem's own entry point: frequent collections would only go over the same live objects again.
gc.set_threshold(50_000)


def pytest_configure(config):
    if config.args_source is config.ArgsSource.TESTPATHS and not config.option.markexpr:
        config.option.markexpr = "not thorough"
    _keep_files_in_memory()


def _keep_files_in_memory():
    """Each save waits for an fsync, so the tests take a third less time on a file system in memory."""
    memory = "/dev/shm"
    # Codex's sandbox has a /dev of its own, so a real client could not see a home folder there.
    if "AMEM_TEST_CLIENTS" not in os.environ and os.name == "posix" and os.access(memory, os.W_OK):
        about = os.statvfs(memory)
        if about.f_bavail * about.f_frsize > 8 * 2**30 and not about.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", memory)


def pytest_collection_finish():
    """The modules and tests live until the end, so no collection needs to look at them."""
    gc.freeze()


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """A folder of their own, since `mktemp` lists all of its folder each time."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """No test sees the real home folder, or the settings of the agent or person who runs it."""
    for name in list(os.environ):
        if name not in _KEPT and not name.startswith(_KEPT_PREFIXES):
            monkeypatch.delenv(name)
    folder = Path(tempfile.mkdtemp(prefix="home", dir=homes))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("USER", "robin")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # With a cache of their own, new processes would compile the standard library and each dependency again.
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", "")
    monkeypatch.chdir(folder)
    if wine.LINUX_GIT:
        monkeypatch.setattr(os, "symlink", wine.skip_for_link)
    return folder


@pytest.fixture
def empty(tmp_path):
    """A folder with no store."""
    return Project(tmp_path / "harbour")


@pytest.fixture
def project(empty):
    return set_up(empty)


@pytest.fixture
def git_project(empty):
    """A git project on `main` with one commit, and a store."""
    return set_up(empty, init_in_git)
