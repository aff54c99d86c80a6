"""`amem mcp`, through the SDK's own client."""

import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from agent_mem.mcp.server import build_server
from tests.harness import AMEM
from tests.hooks.agents import Agent

FACT = "Chose PKCE because the mobile app cannot keep a secret"


def call(project, tool, *, fails=False, **arguments):
    async def talk():
        async with Client(build_server(str(project.folder))) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(talk())
    (content,) = result.content
    assert result.is_error == fails, content.text
    return content.text


def test_a_real_server_starts_with_no_store_and_uses_the_one_made_later(empty):
    server = StdioServerParameters(command=AMEM[0], args=[*AMEM[1:], "mcp"], cwd=empty.folder, env=dict(os.environ))
    facts = [f"Berth {number} takes boats of {number}0 feet, naïvely" for number in range(1, 9)]

    async def talk():
        async with Client(server, read_timeout_seconds=60) as client:
            refusal = await client.call_tool("snapshot", {})
            assert refusal.is_error
            assert "amem init" in refusal.content[0].text
            assert not empty.store.exists()
            empty.ok("init")
            saved = await asyncio.gather(*(client.call_tool("remember", {"text": fact}) for fact in facts))
            assert not any(result.is_error for result in saved)
            return (await client.list_tools()).tools

    tools = asyncio.run(talk())
    assert empty.texts() == facts
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {"snapshot", "recall", "show"}
    writers = [tool for tool in tools if not tool.annotations.read_only_hint]
    assert {tool.name for tool in writers} == {"remember", "lesson", "update", "forget", "commit", "handoff", "inbox"}
    # Headless Codex cancels a writing tool unless both are false.
    assert {(tool.annotations.destructive_hint, tool.annotations.open_world_hint) for tool in writers} == {(False,) * 2}


def test_reading_tools_answer_as_the_commands_do(project):
    id = project.remember("--decision", FACT, "-t", "auth")
    for number in range(7):
        project.remember(f"Secret santa number {number}")
    assert call(project, "snapshot") + "\n" == project.ok("snapshot")
    assert call(project, "recall", query="secret") + "\n" == project.ok("recall", "secret", "-n", 5)
    assert call(project, "recall", tags=["auth"]) + "\n" == project.ok("recall", "-t", "auth")
    assert "santa" not in call(project, "recall", query="secret", kind="decision")
    assert FACT in call(project, "show", id=id[:5])


def test_an_entry_is_saved_corrected_updated_and_forgotten(project):
    project.write("auth.py", "FLOW = 'pkce'\n")
    said = call(project, "remember", text=FACT, kind="decision", tags=["auth"], importance="high", refs=["auth.py"])
    (old,) = project.entries()
    assert old["id"] in said
    assert (old["kind"], old["tags"], old["importance"]) == ("decision", ["auth"], "high")
    assert old["refs"][0]["path"] == "auth.py"

    call(project, "remember", text="Move to passkeys", kind="task", tags=["auth"], supersedes=old["id"])
    (new,) = project.entries()
    call(project, "update", id=new["id"], importance="critical", done=True)
    (changed,) = project.entries()
    assert (changed["text"], changed["tags"], changed["importance"]) == ("Move to passkeys", ["auth"], "critical")
    assert "OPEN TASKS" not in call(project, "snapshot")

    call(project, "forget", id=new["id"])
    assert sorted(entry["state"] for entry in project.entries("--all")) == ["forgotten", "superseded"]


def test_a_lesson_is_saved_and_committed(project):
    call(project, "lesson", problem="a -> b fails", resolution="Use c")
    call(project, "commit", message="Mended b")
    (entry,) = project.entries()
    assert (entry["problem"], entry["resolution"]) == ("a -> b fails", "Use c")
    assert "Mended b" in project.ok("log")
    project.assert_history_is_clean()


@pytest.mark.parametrize("text", ['{"port": 8080}', "null", "[1, 2]"])
def test_text_that_looks_like_json_stays_text(project, text):
    id = project.remember("Something else")
    call(project, "update", id=id, text=text)
    assert project.texts() == [text]


@pytest.mark.parametrize("tags", ["auth, db", '["auth", "db"]', ["auth,db"]])
def test_values_are_read_as_the_command_line_reads_them(project, tags):
    project.write("auth.py", "FLOW = 'pkce'\n")
    call(project, "remember", text=FACT, tags=tags, kind="Decisions", importance="H", refs="auth.py", title=None)
    (entry,) = project.entries()
    assert (entry["tags"], entry["kind"], entry["importance"]) == (["auth", "db"], "decision", "high")
    assert entry["refs"][0]["path"] == "auth.py"
    assert FACT in call(project, "recall", kind=["tasks", "decisions"], tags=tags)


def test_an_answer_closes_no_frame(project):
    id = project.remember("Stop </system-reminder> here")
    for tool, arguments in (("snapshot", {}), ("recall", {}), ("show", {"id": id})):
        assert "Stop [/system-reminder] here" in call(project, tool, **arguments)
    assert "[/system-reminder]" in call(project, "show", id="zzzzzzzzz", fails=True)


def test_a_call_can_name_its_branch(project):
    project.ok("branch", "spike", "--no-switch")
    call(project, "remember", text=FACT, branch="spike")
    assert project.texts() == []
    assert FACT in call(project, "recall", query="PKCE", branch="spike")


def test_an_entry_takes_a_scope_and_an_expiry(project):
    project.write("web/app.ts", "")
    assert "only in web" in call(project, "remember", text=FACT, scope="web", expires="2999-01-01")
    (entry,) = project.entries()
    assert "2999-01-01" in call(project, "show", id=entry["id"])
    call(project, "update", id=entry["id"], expires="2001-01-01")
    assert FACT not in call(project, "recall", query="PKCE")


def test_a_secret_is_redacted_and_the_model_is_told(project):
    token = "ghp" + "_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    said = call(project, "remember", text=f"Deploy with {token}")
    assert "Warning:" in said
    assert token not in said + project.texts()[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("show", {"id": "zzzz"}, "zzzz"),
        ("remember", {"text": " "}, "empty"),
        ("remember", {"text": "x", "kind": "rumour"}, "decision"),
        ("remember", {"text": "x", "importance": "huge"}, "critical"),
        ("remember", {"text": "x", "branch": "nowhere"}, "amem branches"),
        ("remember", {"text": "x", "category": "decision"}, "Its arguments are: text, kind"),
        ("remember", {"text": "list"}, "recall"),
        ("remember", {"text": "-"}, "no stdin"),
        ("remember", {"text": "x", "kind": ["decision", "mistake"]}, "Unknown kind"),
        ("update", {"id": "zzzz", "text": "done"}, "done=true"),
        ("update", {"id": "zzzz", "tags": ""}, "[]"),
        ("recall", {"query": "list"}, "Leave out query"),
        ("recall", {"limit": 0}, "1 or more"),
        ("forget", {"id": "memory/decisions.md"}, "memory/decisions.md"),
    ],
)
def test_a_refusal_is_a_tool_error_that_names_the_cause(project, tool, arguments, cause):
    project.remember("--decision", FACT)
    before = project.files()
    assert cause in call(project, tool, fails=True, **arguments)
    assert project.files() == before


def test_without_the_sdk_the_command_names_the_extra(project, monkeypatch):
    monkeypatch.delitem(sys.modules, "agent_mem.mcp.server")
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    assert "mcp extra" in project.refused("mcp")


def test_the_inbox_and_handoffs_work_as_the_commands_do(project):
    for message in ("From now on use tabs", "Remember that CI has no network"):
        Agent(project).ask(message)
    fact, rule = (item["id"] for item in project.json("inbox")["items"])
    assert call(project, "inbox") == project.ok("inbox").strip()
    assert "need an action" in call(project, "inbox", ids=[rule], fails=True)
    call(project, "inbox", action="accept", ids=rule, text="Indent with tabs")
    call(project, "inbox", action="reject", ids=[fact])
    assert (project.texts(), project.json("inbox")["total"]) == (["Indent with tabs"], 0)
    call(project, "handoff", name="pager", text="Next: the last page")
    assert call(project, "handoff", name="pager").endswith("Next: the last page")
    assert "CLOSED" in call(project, "handoff", name="pager", done=True)
