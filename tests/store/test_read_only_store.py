import os
import shutil

import pytest

from tests.harness import in_processes, run_without_privileges

pytestmark = pytest.mark.skipif(os.name == "nt", reason="a folder's mode does not stop writes on Windows")

CHANGES = {
    "current": lambda store: None,
    "outdated": lambda store: (store / "memory/more.md").write_text("- [2026-03-06 09:45] Another buoy\n"),
    "corrupt": lambda store: (store / ".local/index.sqlite").write_bytes(b"rubbish" * 999),
    "absent": lambda store: shutil.rmtree(store / ".local"),
}


@pytest.mark.parametrize("index", CHANGES)
def test_reads_work_and_writes_are_refused(project, index):
    entry = project.remember("Paint the buoy green")
    CHANGES[index](project.store)
    reads = {
        ("search", "buoy"): "Another" if index == "outdated" else "green",
        ("snapshot",): "green",
        ("recall",): "green",
        ("show", entry): "green",
        ("read", "memory/notes.md"): "green",
        ("export",): "green",
        ("status",): "Commits: 1",
        ("log",): "init",
        ("config",): "auto_commit",
    }
    writes = [("remember", "More"), ("commit",), ("write", "memory/x.md", "More")]
    paths = [project.store, *project.store.rglob("*")]
    before = {path: path.read_bytes() for path in paths if path.is_file()}
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        (results,) = in_processes(run_without_privileges, [(project, [*reads, *writes])])
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)
    for wanted, (code, out, err) in zip(reads.values(), results, strict=False):
        assert (code, err) == (0, "")
        assert wanted in out
    assert [(code, bool(err)) for code, _, err in results[len(reads) :]] == [(1, True)] * len(writes)
    assert {path: path.read_bytes() for path in project.store.rglob("*") if path.is_file()} == before
