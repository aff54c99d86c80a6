"""Rule files that people, or the npm tool, wrote first."""

import shutil
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_mem.model.agent_files.managed_block import BEGIN, END, find_block, with_block, without_block
from tests.harness import SHARED, needs_shared

IMPORTED = ".context/memory/imported-claude-md.md"
PIECES = st.sampled_from(["\n", "\r\n", "\r", " ", "text", "---\na: b\n---\n", "---", "é"])


@given(st.sampled_from(["", "\ufeff"]), st.lists(PIECES, max_size=6), st.booleans())
def test_taking_a_block_out_gives_the_text_back(bom, pieces, on_top):
    text = bom + "".join(pieces)
    written = with_block(with_block(text, "old", "x", on_top=on_top), "one\ntwo", "x", on_top=on_top)
    assert find_block(written, "x").body == "one\ntwo"
    assert without_block(written, "x") == text


@pytest.mark.parametrize("content", ["", "\ufeffMine\r\nand more", "Mine\n\n\n"])
def test_remove_restores_the_bytes(project, content):
    for path in ("AGENTS.md", "CLAUDE.md", ".cursorrules"):
        project.write(path, content)
    before = project.files()
    project.ok("sync", "--all")
    project.ok("sync", "--remove")
    assert project.files() == before
    assert not (project.folder / ".cursor").exists()


def test_remove_keeps_later_edits_and_needs_no_store(project):
    file = project.write("CLAUDE.md", "Mine\n")
    project.ok("sync", "--all")
    file.write_bytes(b"Above\n" + file.read_bytes() + b"Below\n")
    shutil.rmtree(project.store)
    project.ok("sync", "--remove")
    assert {path: data for path, data in project.files().items() if "/skills/" not in path} == {
        "CLAUDE.md": b"Above\nMine\nBelow\n"
    }
    assert not project.store.exists()


def test_a_linked_crlf_file_gets_one_block(project):
    real = project.write("AGENTS.md", "Mine\r\n")
    real.chmod(0o640)
    (project.folder / "CLAUDE.md").symlink_to("AGENTS.md")
    project.ok("sync")
    assert project.json("sync")["changes"] == []
    data = real.read_bytes()
    assert (data.count(b"amem:begin"), b"@AGENTS.md" in data, data.count(b"\n")) == (1, False, data.count(b"\r\n"))
    project.ok("sync", "--remove")
    assert (project.folder / "CLAUDE.md").is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"Mine\r\n", 0o640)


def test_a_link_out_of_the_project_is_not_written_through(project, tmp_path):
    (outside := tmp_path / "notes.md").write_text("Mine\n")
    (project.folder / "CLAUDE.md").symlink_to(outside)
    assert "leads out of the project" in project.run("sync").err
    assert outside.read_text() == "Mine\n"


@pytest.mark.parametrize("content", [BEGIN, END, f"{END}\n{BEGIN}\n", f"{BEGIN}\n{END}\n" * 2, "x".encode("utf-16")])
def test_a_damaged_file_is_a_refusal(project, content):
    project.write("GEMINI.md", content)
    assert "GEMINI.md" in project.refused("sync", "--all")
    assert "GEMINI.md" in project.refused("sync", "--remove")


@pytest.mark.parametrize("own", ["", "Use tabs.\n"])
def test_our_block_is_never_imported(empty, own):
    empty.write("CLAUDE.md", own)
    empty.ok("init")
    shutil.rmtree(empty.store)
    empty.ok("init")
    assert empty.files().get(IMPORTED, b"").decode().rpartition("---\n\n")[2] == own


def unpack(project, name):
    with tarfile.open(SHARED / f"fixtures/{name}.tar.gz") as archive:
        archive.extractall(project.folder, filter="data")


def append(project, path, text):
    project.write(path, project.files()[path] + text.encode())


@needs_shared
def test_the_npm_tools_files_are_taken_over_and_can_be_given_back(project):
    unpack(project, "node-synced-rules")
    checklist = project.files()[".windsurf/rules/amem-deploy-checklist.md"].partition(b"\n\n")[2]
    project.write(".context/system/deploy-checklist.md", checklist)
    edited = ("CLAUDE.md", ".windsurfrules", ".cursor/rules/amem-triggers.md", ".cursor/rules/amem-deploy-checklist.md")
    for path in edited:
        append(project, path, "\n\nAdded by Robin\n")
    project.write("AGENTS.md", b"Added by Robin\n\n" + project.files()["AGENTS.md"])
    before = project.files()
    project.ok("sync")
    project.ok("sync", "--check")
    after = project.files()
    assert not [path for path, data in after.items() if b"Auto-generated" in data or b"LAST RULE" in data]
    assert {path for path, data in after.items() if b"Added by Robin" in data} == {*edited, "AGENTS.md"}
    assert (project.store / ".local/replaced/CLAUDE.md").read_bytes() == before["CLAUDE.md"]
    project.ok("sync", "--remove")
    assert project.files() == before


@needs_shared
def test_only_a_persons_part_of_a_generated_file_is_imported(empty):
    unpack(empty, "node-synced-rules")
    append(empty, "CLAUDE.md", "\nAdded by Robin\n")
    empty.ok("init")
    assert empty.files()[IMPORTED].endswith(b"---\n\nAdded by Robin\n")


@needs_shared
def test_text_that_was_purged_does_not_come_back_with_the_npm_tools_files(project):
    unpack(project, "node-synced-rules")
    project.ok("sync")
    project.ok("purge", project.remember("Money is integer cents, never a float."), "--yes")
    assert b"cents, never a float" not in (project.store / ".local/installed.json").read_bytes()
    project.ok("sync", "--remove")
    assert not [path for path, data in project.files().items() if b"cents, never a float" in data]
