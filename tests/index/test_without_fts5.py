"""A Python whose SQLite has no FTS5."""

import _sqlite3
import ctypes
import json
import os
import sys

import pytest

from agent_mem.index import index
from tests.harness import in_processes


def run_without_fts5(project, commands):
    """Has SQLite drop its modules from every new connection, which leaves it as a build without them."""
    sqlite = (
        ctypes.CDLL("sqlite3.dll", winmode=0) if os.name == "nt" else ctypes.CDLL(getattr(_sqlite3, "__file__", None))
    )
    on_connect = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)(
        lambda database, *_: sqlite.sqlite3_drop_modules(ctypes.c_void_p(database), None)
    )
    if not hasattr(sqlite, "sqlite3_auto_extension"):
        return None
    sqlite.sqlite3_auto_extension(on_connect)
    index._has_full_text_search.cache_clear()
    return [project.run(*command) for command in commands]


@pytest.mark.skipif(sys.platform == "darwin", reason="Apple's SQLite takes no automatic extensions")
def test_commands_and_doctor_name_the_cause_and_nothing_is_saved(project):
    project.remember("Paint the buoy green")
    before = project.files()
    commands = [("search", "buoy"), ("remember", "Tides are in UTC"), ("doctor", "--fix", "--json")]
    (results,) = in_processes(run_without_fts5, [(project, commands)])
    if not results:
        pytest.skip("this Python hides SQLite's functions")
    for code, _, err in results[:2]:
        assert code == 1 and "without FTS5" in err and "python.org" in err and "space" not in err
    (finding,) = json.loads(results[2].out)["findings"]
    assert (finding["check"], finding["severity"]) == ("index", "problem")
    assert "without FTS5" in finding["message"] and "python.org" in finding["fix"]
    assert project.files() == before
