"""Files, paths and consoles as people have them: each works like the clean one, or gets a message with the cause."""

import json

import pytest

from agent_mem.cli import app, main
from tests.harness import Project

PATH = ".context/memory/notes.md"
NOTES = """# Notes

- [2026-03-06 09:45] PKCE <!-- id:k3f9x2ab by:robin tags:auth -->
  Indented
  - [2026-03-06 09:50] Confirmed <!-- note by:sam -->

### [2026-03-08 17:10] Doubles <!-- id:7hq2mw4c -->
**Problem:** Races
**Resolution:** Constraints
"""


def test_no_break_spaces_read_as_spaces(project):
    project.write(PATH, NOTES)
    clean = project.entries()
    project.write(PATH, NOTES.replace(" ", "\xa0"))
    assert (len(clean), project.entries()) == (2, clean)


def test_no_break_spaces_in_the_text_stay(project):
    text = "Ten\xa0km\n\xa0\xa0further"
    project.remember(text)
    assert project.texts() == [text]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (NOTES.replace("\n", "\r").encode(), "CR alone"),
        (NOTES.replace("\n", "\r").encode() + b"\n", "CR alone"),
        *((NOTES.encode(encoding), "UTF-16") for encoding in ("utf-16", "utf-16-le", "utf-16-be")),
    ],
    ids=["cr", "cr-then-lf", "utf-16", "utf-16-le", "utf-16-be"],
)
def test_a_file_that_cannot_be_read_is_named_and_nothing_in_it_is_forgotten(project, saved, cause):
    project.write(PATH, NOTES)
    project.ok("commit")
    project.write(PATH, saved)
    assert cause in project.run("snapshot").err
    assert cause in project.refused("remember", "--note", "One more")
    project.ok("commit")
    project.write(PATH, NOTES)
    assert [entry["state"] for entry in project.entries("--all")] == ["live", "live"]


def test_lone_carriage_returns_are_refused_only_where_they_hide_something(project):
    assert "CR alone" in project.refused("write", "memory/notes.md", NOTES.replace("\n", "\r"))
    project.ok("write", "memory/log.md", "10%\r100%\n")
    project.ok("remember", "-", stdin="A log\r- [2026-03-06 09:45] a line")
    assert project.texts() == ["A log\r- [2026-03-06 09:45] a line"]
    project.ok("sync", "--codex")
    project.write("AGENTS.md", b"Rules\r" + project.files()["AGENTS.md"].replace(b"\n", b"\r"))
    assert "CR alone" in project.refused("sync", "--codex")


@pytest.mark.parametrize(
    "env",
    [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp1252"}],
    ids=["ascii", "cp1252"],
)
def test_other_scripts_in_paths_and_arguments_on_a_console_that_is_not_utf8(tmp_path, env):
    project = Project(tmp_path / "Мои проекты" / "港 é")
    project.ok("init")
    project.write("源 码/a.py", "")
    project.write(".context/memory/部署 notes.md", NOTES)
    saved = project.spawn("remember", "部署 PKCE", "--ref", "源 码/a.py", "-C", project.folder, env=env)
    assert (saved.code, saved.err) == (0, "")
    found = json.loads(project.spawn("search", "PKCE", "--json", env=env).out)["results"]
    assert {(hit["path"], *(ref["path"] for ref in hit["refs"])) for hit in found} == {
        ("memory/notes.md", "源 码/a.py"),
        ("memory/部署 notes.md",),
    }


def test_help_is_ascii_so_any_console_can_show_it(empty):
    commands = [[], *([name] for names in app.COMMANDS.values() for name in names)]
    assert [command for command in commands if not empty.ok(*command, "--help").isascii()] == []


def test_an_unexpected_failure_is_one_line_unless_verbose(monkeypatch, capsys):
    monkeypatch.setattr("agent_mem.cli.invocation.existing_folder", lambda folder: 1 / 0)
    assert main.run(["status", "--json"]) == 1
    out, err = capsys.readouterr()
    assert json.loads(out)["error"] == "Unexpected ZeroDivisionError: division by zero."
    assert ("--verbose" in err, "Traceback" in err) == (True, False)
    with pytest.raises(ZeroDivisionError):
        main.run(["status", "--verbose"])
