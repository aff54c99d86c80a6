"""Damaged input to whole commands. In the tests' process, any error but an AmemError comes through."""

import json

from agent_mem.hooks.main import _Call
from tests.fuzz.mutations import damaged_texts, damaged_values
from tests.fuzz.test_parsers import NOTES, PATH, REFLECTION
from tests.hooks.agents import SETTINGS, Agent

LINE = {
    "text": "Use WAL",
    "title": "Journal",
    "kind": "decision",
    "tags": ["db"],
    "importance": "high",
    "created": "2026-03-06T09:45:00Z",
    "valid_until": "2027-03-06T09:45:00Z",
    "author": "sam",
    "state": "live",
    "branch": "main",
    "path": PATH,
    "refs": [{"path": "a.py", "first": 1, "last": 2}],
    "notes": [{"text": "Still so", "author": "sam", "time": "2026-03-07T09:45:00Z"}],
}


def test_no_query_is_an_error(project):
    project.write(f".context/{PATH}", NOTES)
    for query in damaged_texts("PKCE src/a.py on 6 March 2026 by robin", 25):
        assert project.run("search", "--", query).code == 0, query


def test_a_damaged_file_is_shown_or_named_and_never_rewritten(project):
    for text in damaged_texts(NOTES, 8):
        file = project.write(f".context/{PATH}", text)
        assert (project.run("snapshot").code, project.run("export", "--all").code) == (0, 0), text
        assert file.read_bytes() == text.encode()


def test_an_imported_line_is_kept_or_refused_by_its_number(project):
    for number, line in enumerate(damaged_values(LINE, 15)):
        source = project.write("../in.jsonl", json.dumps(line | {"id": f"line{number:05}"}))
        result = project.run("import", source)
        assert project.run("show", f"line{number:05}").code == 0 or "line 1" in result.err, (line, result)


def test_a_share_file_or_reflection_is_taken_or_refused(project):
    share = {"version": 1, "project": "harbour", "files": {PATH: NOTES, "config.yaml": "auto_commit: true\n"}}
    for value in (*damaged_values(share, 10), *(share | {"files": {PATH: text}} for text in damaged_texts(NOTES, 10))):
        result = project.run("import", "--dry-run", project.write("../in.json", json.dumps(value)))
        assert result.code == 0 or result.err.startswith("Error: "), value
    for text in damaged_texts(REFLECTION, 10):
        result = project.run("reflect", "save", "--dry-run", stdin=text)
        assert result.code == 0 or result.err.startswith("Error: "), text


def test_settings_of_any_shape_are_extended_or_refused(project):
    settings = {"hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "make"}]}]}}
    for value in damaged_values(settings, 10):
        project.write(SETTINGS["claude"], json.dumps(value))
        result = project.run("install", "--claude", "--dry-run")
        assert result.code == 0 or "settings.json" in result.err, value


def test_a_hook_reads_fields_of_any_type(project):
    """Below the handler that would turn a crash into a line of the log."""
    arguments = {"command": "make test", "file_path": "a.py"}
    fields = {"tool_name": "Bash", "tool_input": arguments, "tool_response": {"stdout": "x"}, "tool_use_id": "1"}
    copilot = {"toolName": "bash", "toolArgs": arguments, "toolResult": {"textResultForLlm": "x"}}
    events = {"gemini": "AfterTool", "copilot": "postToolUse", "cursor": "postToolUse"}
    for client in SETTINGS:
        event = events.get(client, "PostToolUse")
        sample = Agent(project, client).payload(event, **(copilot if client == "copilot" else fields))
        for payload in damaged_values(sample | {"cwd": ".", "workspace_roots": ["."], "timestamp": 1}, 8):
            call = _Call([client, event, "-C", str(project.folder)])
            assert call.answer(json.dumps(payload).encode()) is None
