"""What all commands share: global flags, exit codes and JSON. And the Python API."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from agent_mem import AmemError, Memory

FIELDS = (
    *("id", "kind", "title", "text", "tags", "importance", "created", "updated"),
    *("author", "session", "branch", "path", "state", "refs"),
)


def test_help_and_version_need_no_store(empty):
    for arguments in ([], ["help"], ["--help"], ["-h"]):
        assert "snapshot" in empty.ok(*arguments)
    assert empty.ok("help", "remember") == empty.ok("remember", "x", "--help")
    assert empty.ok("--version").startswith("amem ")


def test_exit_codes(empty):
    assert "No .context/ found" in empty.refused("snapshot")
    assert "Unknown command: frob" in empty.refused("frob", code=2)
    assert "not a folder" in empty.refused("-C", "absent", "status")
    empty.ok("init")
    assert "--decison" in empty.refused("remember", "--decison", "a fact", code=2)
    assert "not found" in empty.refused("--branch", "absent", "remember", "a fact")


def test_a_traceback_only_when_asked(empty):
    assert "Traceback" not in empty.refused("status")
    assert "Traceback" in empty.spawn("status", "--verbose").err


def test_global_flags_work_before_and_after_the_command(project):
    project.write(".context/branches/try/purpose.md", "# Branch: try\n")
    project.write("src/deep/a.py", "")
    flags = ("-C", "src/deep", "--branch", "try", "--json")
    assert json.loads(project.ok(*flags, "remember", "before"))["branch"] == "try"
    assert json.loads(project.ok("remember", "after", *flags))["branch"] == "try"
    assert project.ok("-q", "remember", "one") + project.ok("remember", "two", "-q") == ""
    assert project.texts() == ["one", "two"]


def test_the_branch_flag_outranks_the_variable(project, monkeypatch):
    project.write(".context/branches/try/purpose.md", "# Branch: try\n")
    monkeypatch.setenv("AMEM_BRANCH", "try")
    assert project.json("status")["branch"] == "try"
    assert project.json("status", "--branch", "main")["branch"] == "main"


def test_the_npm_tools_idle_switches_are_accepted(project):
    assert project.json("remember", "--compare", "--landscape", "--no-fetch", "a fact")["text"] == "a fact"


def test_json_is_one_object_whatever_happens(empty):
    commands = (
        "init, init, status, snapshot, remember x, lesson a->b, search x, recall, write memory/a.md x, "
        "read memory/a.md, pin memory/a.md, unpin a.md, commit, log, config, config set auto_commit true, export, help"
    )
    for command in commands.split(", "):
        assert isinstance(empty.json(*command.split()), dict)
    for command, code in ((["show", "zzzz"], 1), (["frob"], 2)):
        result = empty.run("--json", *command)
        assert (result.code, set(json.loads(result.out))) == (code, {"error", "hint"})


def test_an_entry_has_the_same_fields_everywhere(project):
    saved = project.json("remember", "a walrus")
    hits = project.json("search", "walrus")
    assert hits["total"] == 1
    expected = {name: saved[name] for name in FIELDS}
    for entry in (project.json("show", saved["id"]), hits["results"][0], project.entries()[0]):
        assert {name: entry[name] for name in FIELDS} == expected
    assert {name: getattr(project.memory.search("walrus")[0], name) for name in FIELDS} == expected
    assert datetime.fromisoformat(saved["created"]).utcoffset() == timedelta(0)


def test_a_real_process_speaks_utf8_in_an_ascii_locale(project):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert project.spawn("remember", "-", stdin="café 部署", env=env).code == 0
    assert "— café 部署" in project.spawn("search", "cafe", env=env).out


def test_the_api_runs_the_main_loop_silently(empty, capsys):
    memory = Memory.init(empty.folder)
    saved = memory.remember("The pool has ten connections", kind="decision", tags=["db"], importance="h")
    memory.lesson(problem="Tests hang", resolution="Close the pool")
    assert memory.commit("First").commit == memory.log().commits[0].commit
    assert memory.show(saved.id[:6]).importance == "high"
    ranked = [entry["id"] for entry in empty.json("search", "pool")["results"]]
    assert [entry.id for entry in memory.search("pool")] == ranked
    page = memory.search("pool", limit=1)
    assert (len(page), page.total) == (1, 2)
    memory.remember("PGPASSWORD=" + "hunter" + "2")
    assert "Redacted" in memory.warnings[0]
    assert tuple(capsys.readouterr()) == ("", "")


def test_the_api_raises_one_error_type(project, home):
    memory = project.memory
    for call in (
        lambda: Memory.open(home),
        lambda: memory.remember(""),
        lambda: memory.remember("x", kind="idea"),
        lambda: memory.search("x", limit=0),
        lambda: memory.search("x", mode="near"),
        lambda: memory.read("../x.md"),
    ):
        with pytest.raises(AmemError):
            call()


def test_the_api_reads_and_repairs_a_broken_config(project):
    project.write(".context/config.yaml", "auto_commit: [\n")
    memory = project.memory
    with pytest.raises(AmemError):
        memory.write("memory/a.md", "mine")
    assert memory.read(Path("config.yaml")).text == "auto_commit: [\n"
    memory.write(path="config.yaml", content="auto_commit: true\n")
    assert memory.config().config["auto_commit"] is True


def test_the_api_makes_rule_files_as_init_does(empty):
    Memory.init(empty.folder, clients=["codex"])
    assert "AGENTS.md" in empty.files()


def test_each_time_that_show_prints_has_its_zone(project):
    id = project.remember("Port 8080", "--valid-from", "2026-03-06T09:45+02:00")
    project.remember("Port 9090", "--supersedes", id)
    shown = project.ok("show", id, "--history")
    assert "Valid from: 2026-03-06 07:45 UTC" in shown
    assert re.findall(r"\d \d\d:\d\d(?! UTC)", shown) == []


def test_the_api_takes_path_objects(project):
    project.memory.write(Path("memory/a.md"), "mine")
    assert project.memory.pin(Path("memory/a.md")).target == "system/a.md"
    assert project.memory.read(Path("system/a.md")).text == "mine"
