"""The fixtures' replayed stores are as good as those that `init` made."""

import pytest

from agent_mem.store import local_files
from agent_mem.store.store import Store
from tests.harness import Project
from tests.new_stores import init, init_in_git, record, replay


@pytest.mark.parametrize("steps", [init, init_in_git])
def test_a_replayed_store_is_no_copied_project(empty, tmp_path, steps):
    steps(empty)
    replayed = Project(tmp_path / "other/harbour")
    replay(record(empty), replayed)
    assert replayed.files() == empty.files()
    made, copy = (Store(str(project.store), str(project.folder)) for project in (empty, replayed))
    # `replay` gives the new seal only to JSON files.
    others = {path.name for path in (empty.store / ".local").iterdir() if path.suffix != ".json"}
    assert others == {local_files.IGNORE_RULE, local_files.LOCK, local_files.SEAL}
    for path in (empty.store / ".local").glob("*.json"):
        assert copy.load_sealed(path.name) == made.load_sealed(path.name)
    assert copy.load_sealed(local_files.ORIGIN)["is_original"]
    assert replayed.run("status").err == ""
    replayed.assert_history_is_clean()
