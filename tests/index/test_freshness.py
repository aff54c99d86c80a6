"""The files are the truth, and the index follows them."""

import os
import random
import shutil

import pytest

from agent_mem.index import indexer
from tests.model.strategies import LINES

NOTES = ".context/memory/notes.md"


def found(project, query):
    return [entry["text"] for entry in project.json("search", query)["results"]]


@pytest.mark.skipif(os.name == "nt", reason="on Windows, a file's ctime is the time at which it was made")
def test_an_edit_that_keeps_size_and_time_is_noticed(project):
    path = project.write(NOTES, "- [2026-03-06 09:45] Paint the buoy green\n- [2026-03-06 09:46] Last\n")
    os.utime(path, (10**9, 10**9))
    assert found(project, "green") == ["Paint the buoy green"]
    path.write_bytes(path.read_bytes().replace(b"green", b"amber"))
    os.utime(path, (10**9, 10**9))
    assert (found(project, "green"), found(project, "amber")) == ([], ["Paint the buoy amber"])


def test_new_moved_and_deleted_files_are_noticed(project):
    path = project.write(".context/memory/buoys.md", "Cardinal marks are yellow\n")
    assert found(project, "cardinal") == ["Cardinal marks are yellow"]
    path = path.rename(path.with_name("marks.md"))
    assert [entry["path"] for entry in project.json("search", "cardinal")["results"]] == ["memory/marks.md"]
    path.unlink()
    assert found(project, "cardinal") == []


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "no local folder": lambda path: shutil.rmtree(path.parent),
    "empty": lambda path: path.write_bytes(b""),
    "not a database": lambda path: path.write_bytes(b"rubbish" * 999),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\xaa")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_is_rebuilt_by_a_reader_or_a_writer(project, damage):
    project.remember("First buoy")
    DAMAGE[damage](project.store / ".local/index.sqlite")
    assert found(project, "buoy") == ["First buoy"]
    DAMAGE[damage](project.store / ".local/index.sqlite")
    project.remember("Second buoy")
    assert sorted(found(project, "buoy")) == ["First buoy", "Second buoy"]
    assert (project.folder / NOTES).read_bytes().count(b"buoy") == 2


def test_an_append_is_indexed_without_parsing_what_stands_before_it(project, monkeypatch):
    path = project.write(NOTES, "".join(f"- [2026-03-06 09:45] Berth {number}\n" for number in range(50)))
    assert len(project.entries()) == 50
    parsed, split_blocks = [], indexer.split_blocks
    monkeypatch.setattr(indexer, "split_blocks", lambda text, taken: parsed.append(text) or split_blocks(text, taken))
    project.remember("A buoy by command")
    with path.open("ab") as file:
        file.write(b"- [2026-03-06 09:46] A buoy by hand\n")
    assert len(found(project, "buoy")) == 2
    assert parsed
    assert not any("Berth 48" in text for text in parsed)


def test_a_file_that_is_not_utf8_is_named_and_left_out_until_mended(project):
    project.write(NOTES, b"- [2026-03-06 09:45] Caf\xe9 buoy\n")
    result = project.run("search", "buoy")
    assert (result.code, "memory/notes.md is not UTF-8" in result.err) == (0, True)
    project.write(NOTES, "- [2026-03-06 09:45] Café buoy\n")
    assert found(project, "buoy") == ["Café buoy"]


def indexed(project):
    prose = project.json("search", "prose indented deeper item twin", "--mode", "or", "--limit", "999")["results"]
    hits = sorted((hit["path"], hit["line"], hit["id"], hit["title"], hit["text"]) for hit in prose)
    return sorted(project.entries("--all"), key=lambda entry: entry["id"]), hits, project.json("status")["conflicts"]


@pytest.mark.parametrize("seed", range(4))
def test_an_index_kept_up_by_steps_equals_one_built_anew(project, seed):
    chance = random.Random(seed)
    newline = ("\n", "\r\n")[seed % 2]
    text = "\ufeff" * (seed % 4 > 1)
    for step in range(8):
        if chance.random() < 0.2:
            project.remember(f"Step {step}")
            text = (project.folder / NOTES).read_bytes().decode()
        else:
            at = len(text) if chance.random() < 0.8 else text.rfind("\n", 0, chance.randint(0, len(text))) + 1
            added = newline.join(chance.choices(LINES, k=3)) + chance.choice(("", newline, newline))
            text = text[:at] + added + text[at:]
            project.write(NOTES, text)
        stepped = indexed(project)
        index = project.store / ".local/index.sqlite"
        aside = index.rename(index.with_name("aside"))
        assert stepped == indexed(project), text
        aside.replace(index)
