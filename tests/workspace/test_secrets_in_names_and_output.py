"""A credential is kept out of names, and one that was typed into a file is masked on its way out."""

import json

import pytest

from tests.harness import git
from tests.hooks.agents import Agent

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def shows_token(text):
    return TOKEN[:12].lower() in text.lower()


@pytest.mark.parametrize(
    "command",
    ["write memory/T.md text", "remember fact --file T", "remember fact --ref T.py", "branch fix/T", "spawn T item"],
)
def test_a_name_with_a_token_is_refused(project, command):
    project.write(f"{TOKEN}.py", "x = 1\n")
    error = project.refused(*command.replace("T", TOKEN).split())
    assert "holds a secret" in error and not shows_token(error)


def test_an_author_session_or_code_branch_is_masked(git_project, monkeypatch, tmp_path):
    git_project.ok("config", "set", "branches.follow_git", "true")
    git_project.git("checkout", "-qb", f"fix/{TOKEN}")
    for name in ("AMEM_AUTHOR", "GIT_AUTHOR_EMAIL", "AMEM_SESSION"):
        monkeypatch.setenv(name, TOKEN)
    git_project.ok("evolve", git_project.remember("Tides"), "Still so")
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git_project.ok("push", "--remote", tmp_path / "remote.git")
    assert not shows_token(git(tmp_path / "remote.git", "log", "-p", "--all"))


@pytest.mark.parametrize(
    ("path", "text"),
    [(f"{TOKEN}.md", "Text\n"), ("a.md", f"- [2026-03-06 09:45] Text <!-- id:abcd1234 by:{TOKEN} -->\n")],
)
def test_push_refuses_one_that_was_put_in_a_name_by_hand(project, tmp_path, path, text):
    project.write(f".context/memory/{path}", text)
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    for command in (["push", "--remote", tmp_path / "remote.git"], ["doctor"]):
        code, out, err = project.run(*command)
        assert (code, "secret" in out + err, shows_token(out + err)) == (1, True, False)
    project.ok("purge", "--text", TOKEN, "--yes")
    project.ok("push", "--remote", tmp_path / "remote.git")


def test_one_that_was_typed_into_a_file_reaches_no_reader(project):
    entry = f"- [2026-03-06 09:45] Deploy to staging with `{TOKEN}` <!-- id:abcd1234 importance:critical -->\n"
    project.write(".context/memory/notes.md", f"---\ndescription: {TOKEN}\n---\n{entry}\nAlso deploy with {TOKEN}\n")
    project.write(".context/system/keys.md", f"Deploy with {TOKEN}\n")
    project.write(".context/main.md", f"## Goals\n- Replace {TOKEN}\n")
    said = [Agent(project).start(), Agent(project, session="second").ask("how do we deploy to staging?")]
    commands = "snapshot; search deploy; recall; show abcd1234; read memory/notes.md; export; entities; reflect --deep"
    for command in commands.split("; "):
        said += [project.ok(*command.split()), project.ok("--json", *command.split())]
    said.append(json.dumps(project.memory.search("deploy")))
    assert "Deploy to staging with `[REDACTED]`" in said[1]
    assert [text for text in said if shows_token(text)] == []
    assert ".context/memory/notes.md:4, .context/memory/notes.md:6" in project.run("doctor").out
    assert TOKEN.encode() in project.files()[".context/memory/notes.md"]
