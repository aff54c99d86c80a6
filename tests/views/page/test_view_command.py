import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import AMEM


def test_the_page_goes_where_no_git_sees_it_and_purge_removes_it(git_project):
    secret = git_project.remember("The gate code is swordfish")
    git_project.ok("commit", "Save")
    before = git_project.files()
    page = git_project.json("view")
    path = git_project.store.resolve() / ".local/review.html"
    assert page == {"path": str(path), "entries": 1, "needs_attention": 0, "size": path.stat().st_size} | {
        "counts": {"live on main": 1},
        "inbox": 0,
    }
    assert b"swordfish" in path.read_bytes()
    assert git_project.files() == before
    assert git_project.git("status", "--porcelain") == ""
    git_project.assert_history_is_clean()
    git_project.ok("purge", secret, "--yes")
    assert not path.exists()


def test_output_is_a_file_or_a_folder_outside_the_store(project):
    assert "memory.html" in project.ok("view", "--output", "out/memory.html")
    assert (project.folder / "out/memory.html").read_text(encoding="utf-8").startswith("<!doctype html>")
    assert Path(project.memory.view("out").path) == project.folder.resolve() / "out/review.html"
    for inside in (".context/main.md", ".context", ".context/.local/lock"):
        assert "inside .context/" in project.refused("view", "--output", inside)
    assert "Error: " in project.refused("view", "--output", "out/memory.html/below")


def test_a_kept_history_is_renewed_when_its_entry_changes(project):
    def history():
        page = Path(project.memory.view().path).read_text(encoding="utf-8")
        entries = json.loads(page.partition('type="application/json">')[2].partition("</script>")[0])["entries"]
        return next(entry["history"] for entry in entries if entry["id"] == name)

    name = project.remember("The crane lifts ten tonnes")
    for change in (("update", name, "The crane lifts twelve tonnes"), ("evolve", name, "Tested"), ("forget", name)):
        project.ok(*change)
        assert history() == history() == project.json("show", name, "--history")["history"][1:]
    assert len(history()) == 3


def test_the_data_cannot_close_its_element(project):
    project.remember("</script><!-- <script> $style ${data} a\u2028b")
    page = Path(project.memory.view().path).read_text(encoding="utf-8")
    data = page.partition('type="application/json">')[2].partition("</script>")[0]
    assert not {"<", ">", "\u2028"} & set(data)
    assert project.texts()[0] in [entry.get("text") for entry in json.loads(data)["entries"]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_browser_opens_only_on_a_terminal(project, monkeypatch):
    browser = project.write("browser", '#!/bin/sh\necho "$1" >> opened\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    project.ok("view")
    ours, terminal = os.openpty()
    for flags in (["--no-open"], []):
        assert not (project.folder / "opened").exists()
        subprocess.run([*AMEM, "view", *flags], cwd=project.folder, stdout=terminal, check=True)
    os.close(ours)
    os.close(terminal)
    assert (project.folder / "opened").read_text().split() == [Path(project.memory.view().path).as_uri()]
