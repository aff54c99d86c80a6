"""Ways in which memory tools have failed their users. Those that one command can show are tested with that command."""

import json
from concurrent.futures import ThreadPoolExecutor

from agent_mem.mcp.tools import Tools
from tests.harness import git
from tests.hooks.agents import Agent

VALUE = "tq7" + "Vx2" + "mmLp9"
SECRET = f"PGPASSWORD={VALUE} psql"
CODE = 'key = os.environ["KEY"]'
TEXT = f"Run {SECRET} after {CODE}"
OLD = "k3f9x2ab"
STARTED = f"- [2026-03-06 09:45] An older note <!-- id:{OLD} -->\n"


def assert_no_secret(project):
    project.ok("commit")
    project.ok("search", "psql")
    files = {path: path.read_bytes().lower() for path in project.folder.rglob("*") if path.is_file()}
    assert [path for path, data in files.items() if VALUE.lower().encode() in data + bytes(path).lower()] == []
    assert VALUE not in git(project.store, "log", "--all", "--patch", "--format=raw")


def test_no_command_stores_a_secret(project):
    project.write(".context/memory/notes.md", STARTED)
    reflection = f"## Summary\n{TEXT}\n## Gaps\n- text: Gap {TEXT}\n  tags: {SECRET}\n## Themes\n- {SECRET}\n"
    for command in (
        ["remember", TEXT],
        ["remember", json.dumps({"title": SECRET, "text": SECRET, "tags": [SECRET]})],
        ["remember", "Titled", "--title", SECRET],
        ["remember", "Tagged", "--tags", SECRET],
        ["lesson", f"{SECRET} -> {SECRET}"],
        ["lesson", SECRET, "--problem", TEXT, "--resolution", TEXT, "--tags", SECRET],
        ["update", OLD, f"Updated {TEXT}"],
        ["update", OLD, "--merge", f"Merged {TEXT}"],
        ["update", OLD, "--title", SECRET, "--tags", SECRET],
        ["evolve", OLD, TEXT],
        ["write", "system/db.md", TEXT],
        ["write", "system/db.md", f"Again {TEXT}"],
        ["commit", TEXT],
        ["branch", "try", TEXT],
        ["remember", f"On a branch {TEXT}"],
        ["commit", TEXT],
        ["switch", "main"],
        ["merge", "try", TEXT],
        ["spawn", "audit", TEXT],
        ["session", "end", TEXT],
        ["reflect", "save", reflection],
    ):
        result = project.run(*command)
        assert (result.code, "Redacted" in result.err) == (0, command[0] != "switch"), (command, result)
        assert VALUE not in result.out, command
    project.ok("sync", "--codex")
    assert_no_secret(project)
    assert TEXT.replace(VALUE, "[REDACTED]") in project.texts()


def test_no_import_stores_a_secret(empty):
    empty.write("CLAUDE.md", TEXT)
    empty.ok("init")
    assert CODE in empty.ok("search", "psql")
    (empty.folder / "CLAUDE.md").unlink()
    names = ("text", "title", "author", "session", "source", "code_branch", "code_commit")
    notes = [{"text": SECRET, "author": SECRET}]
    empty.load(
        [dict.fromkeys(names, SECRET) | {"tags": [SECRET], "notes": notes}, {"problem": TEXT, "resolution": TEXT}]
    )
    word = f"PGPASSWORD%3D{VALUE}"
    comment = " ".join(f"{key}:{word}" for key in ("by", "tags", "source", "session", "on", "commit"))
    entry = f"- [2026-03-06 09:45] Shared {TEXT} <!-- id:{OLD} {comment} -->\n"
    note = f"  - [2026-03-06 09:46] {SECRET} <!-- note by:{word} -->\n"
    files = {"memory/notes.md": entry + note, "system/db.md": TEXT, "branches/try/purpose.md": TEXT}
    share = empty.write("../team.json", json.dumps({"version": 1, "project": SECRET, "files": files}))
    empty.ok("import", share)
    assert len(empty.entries()) == 3
    assert_no_secret(empty)


def test_a_secret_typed_by_hand_leaves_in_no_share_or_rule_file(project):
    project.write(".context/system/db.md", TEXT)
    project.ok("share", "-o", "team.json")
    project.ok("sync", "--codex")
    for name in ("team.json", "AGENTS.md"):
        text = (project.folder / name).read_text(encoding="utf-8")
        assert ("PGPASSWORD=[REDACTED]" in text, VALUE in text) == (True, False)


def test_no_hook_stores_a_secret(project):
    agent = Agent(project)
    agent.ask(TEXT)
    agent.shell(f"{SECRET} -f a.sql && make test {SECRET}", error=TEXT)
    agent.stop()
    assert "psql" in "".join(project.texts())
    assert_no_secret(project)


def test_no_mcp_tool_stores_a_secret(project):
    project.write(".context/memory/notes.md", STARTED)
    tools = Tools(str(project.folder), None)
    tools.remember(TEXT, tags=[SECRET])
    tools.lesson(TEXT, TEXT, tags=[SECRET])
    tools.update(OLD, f"Updated {TEXT}", tags=[SECRET])
    tools.commit(TEXT)
    assert [CODE in text for text in project.texts()] == [True] * 3
    assert_no_secret(project)


def test_notes_in_chinese_are_told_apart_and_found_by_any_part(project):
    first, second = (project.remember(text) for text in ("部署前重跑gen-api脚本", "数据库每晚备份"))
    third = project.remember("数据库每周清理")
    assert len({first, second, third}) == 3
    for query in ("部署", "脚本", "gen-api"):
        assert [hit["id"] for hit in project.json("search", query)["results"]] == [first]


def test_twenty_saves_at_once_give_twenty_entries(project):
    texts = [f"fact of writer {number}" for number in range(20)]
    with ThreadPoolExecutor(len(texts)) as pool:
        results = list(pool.map(lambda text: project.spawn("remember", text), texts))
    assert [result.code for result in results] == [0] * 20
    assert project.texts() == sorted(texts)
