import json
import re
import shutil

import zstandard

from tests.harness import Project

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
TIME = "2026-03-06T09:45:00.000Z"


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude_folder(folder):
    return ".claude/projects/" + re.sub(r"[^a-zA-Z0-9]", "-", str(folder))


def claude_session(home, folder, session, prompt):
    def turn(role, content, **more):
        facts = {"cwd": str(folder), "sessionId": session, "timestamp": TIME, "gitBranch": "main"}
        return {"type": role, "message": {"role": role, "content": content}, **facts, **more}

    records = [
        {"type": "queue-operation", "content": "queued"},
        turn("user", "injected", isMeta=True),
        turn("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        turn("user", [{"type": "text", "text": f"<system-reminder>injected</system-reminder>{prompt}"}]),
        turn("user", [{"type": "tool_result", "content": "output"}]),
        turn("user", "to a sub-agent", isSidechain=True),
        turn("assistant", [{"type": "text", "text": f"Changed {folder}/a.py"}]),
        turn("user", "elsewhere", cwd=str(home)),
    ]
    return Project(home).write(f"{claude_folder(folder)}/{session}.jsonl", lines(records))


def codex_session(home, folder, session, prompt, **meta):
    def turn(role, *texts):
        content = [{"type": "input_text", "text": text} for text in texts]
        return {"type": "response_item", "payload": {"type": "message", "role": role, "content": content}}

    records = [
        {"type": "session_meta", "payload": {"id": session, "cwd": str(folder), "timestamp": TIME, **meta}},
        turn("developer", "injected"),
        turn("user", "# AGENTS.md instructions for x", "<environment_context>\n</environment_context>"),
        turn("user", prompt),
        {"type": "response_item", "payload": {"type": "function_call_output", "output": "output"}},
        turn("assistant", "Done"),
    ]
    return Project(home).write(f".codex/sessions/2026/03/06/rollout-{session}.jsonl", lines(records))


def test_claude_brings_memory_and_a_digest_once(empty, home):
    transcript = claude_session(home, empty.folder, "s1", "Fix the tides")
    Project(home).write(f"{claude_folder(empty.folder)}/memory/MEMORY.md", "- CI is slow\n")
    empty.write("CLAUDE.md", "- Use tabs\n")
    assert "2 added" in empty.ok("init", "--from-claude", "--dry-run")
    assert [path.name for path in empty.folder.iterdir()] == ["CLAUDE.md"]
    empty.ok("init", "--from-claude")
    digest, fact = empty.entries()
    assert (digest["text"], fact["text"]) == ("Asked: Fix the tides\nLast answer: Changed ./a.py", "CI is slow")
    assert (digest["created"], digest["session"], digest["source"]) == ("2026-03-06T09:45:00Z", "s1", "claude:s1.jsonl")
    empty.ok("forget", digest["id"])
    transcript.write_text(transcript.read_text() + '{"cut off')
    result = empty.run("init", "--from-claude")
    assert result.code == 0 and "0 added" in result.out and "s1.jsonl, line 9: Not JSON" in result.err


def test_codex_brings_archived_and_compressed_sessions_once(empty, home):
    old, archived, damaged = (codex_session(home, empty.folder, name, f"Task {name}") for name in ("old", "put", "bad"))
    (home / ".codex/archived_sessions").mkdir()
    archived.rename(home / ".codex/archived_sessions" / archived.name)
    damaged.rename(damaged.with_suffix(".jsonl.zst"))
    empty.ok("init", "--from-codex")
    old.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(old.read_bytes()))
    old.unlink()
    assert "0 added" in empty.ok("init", "--from-codex")
    shutil.rmtree(empty.store)
    empty.ok("init", "--from-codex")
    assert sorted(empty.texts()) == [f"Asked: Task {name}\nLast answer: Done" for name in ("old", "put")]


def test_a_project_with_the_same_claude_folder_gives_nothing(home, tmp_path):
    ours, twin = Project(tmp_path / "b-c"), Project(tmp_path / "b/c")
    Project(home).write(f"{claude_folder(twin.folder)}/memory/MEMORY.md", "- Whose?\n")
    assert "left out" in ours.run("init", "--from-claude").err
    claude_session(home, twin.folder, "s1", "theirs")
    claude_session(home, tmp_path / "b-c-2", "s2", "a neighbour's")
    ours.ok("init", "--from-claude")
    assert ours.texts() == []
    claude_session(home, ours.folder, "s3", "ours")
    assert "left out" in ours.run("init", "--from-claude").err
    assert [entry["session"] for entry in ours.entries()] == ["s3"]


def test_codex_brings_only_this_projects_sessions_and_rules(project, home, tmp_path):
    project.write("AGENTS.md", "- Use tabs\n")
    project.ok("sync")
    project.write("vendor/lib/.git/HEAD", "")
    codex_session(home, project.folder / "src", "s1", "x" * 180 + f" {TOKEN}")
    codex_session(home, tmp_path / "harbour2", "s2", "a neighbour's")
    codex_session(home, project.folder / "vendor/lib", "s3", "a nested repository's")
    codex_session(home, project.folder, "s4", "a sub-agent's", source={"subagent": "review"})
    before = project.files()
    assert project.json("init", "--from-codex", "--dry-run")["imports"][0]["added"] == 2
    assert project.files() == before
    project.ok("init", "--from-codex")
    digest, rule = project.texts()
    assert re.fullmatch(r"Asked: x{180} .*\nLast answer: Done", digest) and "ghp_" not in digest
    assert rule == "Use tabs"


def test_an_agent_that_was_never_used_brings_nothing(empty):
    assert empty.ok("init", "--from-claude", "--from-codex").count("0 added") == 2


def test_a_prompt_that_opens_with_a_tag_or_is_a_command_was_typed(project, home):
    codex_session(home, project.folder, "s1", "<user-card> does not render")
    codex_session(
        home, project.folder, "s2", "<command-name>/review</command-name><command-args>billing</command-args>"
    )
    project.ok("init", "--from-codex")
    assert [text.split("\n")[0] for text in project.texts()] == [
        "Asked: /review billing",
        "Asked: <user-card> does not render",
    ]
