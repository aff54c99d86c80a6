"""`doctor` finds each fault, names a fix that works, and changes nothing unless asked."""

import json
import os
import shlex
import shutil
import socket
from unittest import mock

import pytest

from agent_mem.ops.install.ledger import digest
from agent_mem.store.local.hook_log import log_failure
from agent_mem.store.locate import require_store
from tests.harness import git
from tests.wine import needs_git_in_amem

TOKEN = "ghp" + "_" + "a1B2c3D4" * 5


def every_file(project):
    return {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}


def found(project, *flags):
    result = project.run("doctor", "--json", *flags)
    report = json.loads(result.out)
    assert result.code == any(finding["severity"] == "problem" for finding in report["findings"]) != report["ok"]
    return {finding["check"]: finding for finding in report["findings"]}


def severities(findings):
    return {check: finding["severity"] for check, finding in findings.items()}


def edit_command(path):
    if os.name != "nt":
        return "${EDITOR:-vi} " + path
    return "notepad " + ("'{}'".format(path.replace("/", "\\")) if "/" in path else path)


def follow(project, finding):
    program, *arguments = shlex.split(finding["fix"])
    assert program == "amem"
    project.ok(*arguments)


@pytest.fixture
def hooked(project, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    project.ok("install", "--claude")
    return project


def test_a_new_store_is_healthy_without_amem_on_path(git_project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert git_project.run("doctor") == (0, "OK: 14 checks, nothing found\n", "")
    assert git_project.memory.doctor().findings == []


def test_it_only_looks_until_asked_and_then_mends_what_is_safe(hooked):
    assert found(hooked) == {}
    hooked.remember("Never book a berth twice", "--importance", "critical")
    rules = hooked.folder / "CLAUDE.md"
    rules.write_text("My own rule\n\n" + rules.read_text())
    hooked.write(".context/.local/index.sqlite", "not a database" * 100)
    hooked.write(".context/.git/HEAD", "")
    (hooked.store / ".local/journal").mkdir()
    ledger = hooked.store / ".local/installed.json"
    skill = hooked.folder / ".claude/skills/agent-mem/SKILL.md"
    current = skill.read_text()
    ledger.write_text(ledger.read_text().replace(digest(current), digest("An older release\n")))
    skill.write_text("An older release\n")
    before = every_file(hooked)
    warnings = dict.fromkeys(("store", "index", "rules", "skill"), "warning")
    assert severities(found(hooked)) == {"history": "problem", **warnings}
    assert every_file(hooked) == before
    assert hooked.ok("doctor", "--fix").count("FIXED") == 5
    assert found(hooked) == {}
    assert "My own rule" in rules.read_text() and "Never book" in rules.read_text()
    assert skill.read_text() == current


@pytest.mark.parametrize("text", ["auto_commit: [\n", f"a: {TOKEN}\na: {TOKEN}x\n"])
def test_a_broken_config_is_a_finding_and_is_left_alone(project, text):
    project.write(".context/config.yaml", text)
    before = project.files()
    findings = found(project, "--fix")
    assert findings["config"]["fix"] == edit_command(".context/config.yaml")
    assert TOKEN[:12] not in str(findings)
    assert project.files() == before


def test_a_wrong_value_is_not_shown_and_its_fix_works(project):
    project.write(".context/config.yaml", "auto_commit: hunter2\n")
    assert "hunter2" not in str(project.run("doctor"))
    follow(project, found(project)["config"])
    assert found(project) == {}
    project.write(".context/config.yaml", "auto_comit: true\n")
    assert "auto_commit" in found(project)["config"]["message"]


def test_markers_secrets_pins_and_unreadable_files_are_left_to_the_user(project):
    project.write(".context/memory/a.md", "<<<<<<< ours\nNorth\n=======\nSouth\n>>>>>>> theirs\n")
    project.write(".context/memory/keys.md", f"# Keys\n\nDeploy with {TOKEN}\n")
    project.write(".context/memory/latin.md", b"caf\xe9\n")
    project.write(".context/system/big one.md", "Mind the tide.\n" * 700)
    before = project.files()
    findings = found(project, "--fix")
    assert project.files() == before
    assert severities(findings) == {"store": "problem", "conflicts": "problem", "secrets": "problem", "pins": "warning"}
    assert "memory/keys.md:3" in findings["secrets"]["message"]
    assert TOKEN[:12] not in str(project.run("doctor"))
    (project.store / "memory/latin.md").unlink()
    findings["secrets"]["fix"] = findings["secrets"]["fix"].replace("SECRET", TOKEN)
    for check in ("conflicts", "pins", "secrets"):
        follow(project, findings[check])
    assert "two versions" in found(project)["conflicts"]["message"]
    project.write(".context/memory/a.md", "North\n")
    assert found(project) == {}


def test_faults_of_hooks_and_rule_files(hooked):
    with mock.patch.object(shutil, "which", return_value=None):
        assert "not on PATH" in hooked.run("doctor").out
        assert severities(found(hooked)) == {"hooks": "problem"}
    file = hooked.folder / ".claude/settings.json"
    settings = json.loads(file.read_text())
    del settings["hooks"]["Stop"]
    file.write_text(json.dumps(settings))
    follow(hooked, found(hooked)["hooks"])
    hooked.write(".context/.local/hook-errors.log", "2020-01-01T00:00:00Z long ago\n")
    assert found(hooked) == {}
    log_failure(require_store(str(hooked.folder)), "the disk was full")
    assert "the disk was full" in hooked.ok("doctor")
    file.write_text(file.read_text()[:-3])
    hooked.write("CLAUDE.md", (hooked.folder / "CLAUDE.md").read_text() * 2)
    report = hooked.run("doctor").out
    assert "PROBLEM hooks" in report and "PROBLEM rules" in report


@pytest.mark.parametrize(
    ("url", "severity"),
    [
        ("https://robin:hunter2@127.0.0.1:9/memory.git", "warning"),
        ("ftp://127.0.0.1/a", "problem"),
        ("../gone", "problem"),
    ],
)
def test_the_remote_is_judged_by_its_settings_alone(project, url, severity):
    git(project.store, "remote", "add", "origin", url)
    with mock.patch.object(socket, "socket", side_effect=AssertionError):
        findings = found(project)
    assert severities(findings) == {"remote": severity}
    assert "hunter2" not in str(findings)


@needs_git_in_amem
def test_a_tracked_store_without_its_driver_and_a_graph_without_an_address(git_project):
    git_project.ok("track", "--enable")
    git_project.git("config", "--remove-section", "merge.amem")
    follow(git_project, found(git_project)["tracking"])
    git_project.write(".context/config.yaml", "memory:\n  backend: graphiti\n")
    assert severities(found(git_project)) == {"backend": "warning"}


def test_a_read_only_store_is_checked_and_a_fix_that_fails_says_so(project):
    project.write(".context/.git/index", "")
    before = every_file(project)
    with mock.patch.object(os, "access", return_value=False):
        result = project.run("doctor", "--fix")
    assert result.code == 1
    assert "read-only" in result.out and "Could not fix the history" in result.err
    assert every_file(project) == before


@pytest.mark.parametrize("path", [".mcp.json", ".claude/settings.json", ".codex/config.toml"])
def test_an_agents_file_that_does_not_parse(project, path):
    project.write(path, "{bad")
    report = json.loads(project.run("doctor", "--json").out)
    assert [finding["fix"] for finding in report["findings"] if finding["severity"] == "problem"] == [
        edit_command(path)
    ]


def test_hooks_whose_rules_and_skill_are_gone(hooked):
    hooked.write("CLAUDE.md", "mine\n")
    shutil.rmtree(hooked.folder / ".claude/skills")
    shutil.rmtree(hooked.folder / ".claude/commands", ignore_errors=True)
    findings = found(hooked)
    assert severities(findings) == {"rules": "note", "skill": "note"}
    for finding in findings.values():
        follow(hooked, finding)
    assert found(hooked) == {}


def test_a_history_that_is_gone(project):
    shutil.rmtree(project.store / ".git")
    follow(project, found(project)["history"])
    assert found(project) == {}


def test_why_semantic_search_went_by_words(project, monkeypatch, tmp_path):
    monkeypatch.setenv("AMEM_MODEL", str(tmp_path))
    project.ok("config", "set", "search.semantic", "true")
    project.ok("search", "berths")
    finding = found(project)["config"]
    assert "words alone" in finding["message"]
    follow(project, finding)
    assert found(project) == {}
