"""What amem teaches keeps backticks, `$` and apostrophes as they are, in a real shell."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from agent_mem.model.agent_files import rule_text
from tests.harness import AMEM, REPOSITORY

HOSTILE = 'Set `max_retries` to 3 -> it\'s $5 a call, $(echo no) "more" \\n!'
ITEM = "it's `a` $b"
HERE_DOCUMENT = re.compile(r"(?m)^(?:\$ |\d+\. Run: )?(amem .* <<'EOF')\n(?s:.*?)\nEOF$")
QUOTED_TEXT = re.compile(r"""\bamem [a-z]+(?: [\w./:=-]+)* ["'][\w<.]""")
# Stands in for amem, so that one process shows what each command is given.
RECORDER = r"""amem() { printf '%s\037' "$@"; cat; printf '\036'; }"""


def taught(project):
    """The pages (with every command's help), the rule block, its pointer, a sub-agent's prompt and some hints."""
    pages = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("skill_assets/**/*.md")]
    return [
        *(page.read_text(encoding="utf-8") for page in pages),
        rule_text.usage(),
        rule_text.pointer("AGENTS.md"),
        project.ok("spawn", "audit", ITEM),
        project.ok("init", "--force"),
        project.refused("lesson", "no arrow"),
        project.refused("remember", "add", "fact", code=2),
    ]


def test_no_text_is_taught_in_quotes_and_every_here_document_ends(project):
    for text in taught(project):
        # amem itself quotes an item as a title, and nobody fills that in.
        assert QUOTED_TEXT.findall(text.replace(f"--title {shlex.quote(ITEM)}", "")) == []
        assert len(HERE_DOCUMENT.findall(text)) == len(re.findall(r"(?m)<<'EOF'$", text)), text


@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_a_shell_passes_on_hostile_text_in_every_taught_form(project, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    commands = [command for text in taught(project) for command in HERE_DOCUMENT.findall(text)]
    script = "\n".join((RECORDER, *(f"{command}\n{HOSTILE}\nEOF" for command in commands)))
    done = subprocess.run([shell, "-c", script], capture_output=True, encoding="utf-8", check=True)
    calls = [call.split("\x1f") for call in done.stdout.split("\x1e")[:-1]]
    assert len(calls) == len(commands) > 40
    assert {("-" in words, text) for *words, text in calls} == {(True, HOSTILE + "\n")}


@pytest.mark.skipif(os.name != "posix", reason="needs sh")
def test_the_rule_blocks_example_saves_hostile_text(project):
    project.ok("sync", "--codex")
    project.write("src/db.py", "pass\n" * 60)
    (command,) = HERE_DOCUMENT.findall(project.files()["AGENTS.md"].decode())
    script = f'amem() {{ {shlex.join(AMEM)} "$@"; }}\n{command}\n{HOSTILE}\nEOF'
    subprocess.run(["sh", "-c", script], cwd=project.folder, capture_output=True, check=True)
    assert project.texts() == [HOSTILE]


def test_every_free_text_can_come_from_stdin(project):
    id, lesson = project.remember("A fact"), project.json("lesson", "a -> b")["id"]
    lines = (
        f"remember -; remember --title - Titled; lesson --problem - --resolution b; lesson --problem a --resolution -; "
        f"update {id} -; update {id} --title -; update {lesson} --problem -; evolve {id} -; session end -; "
        "remember -; commit -; remember -; commit -m -; branch side -; spawn audit -; reflect save -; "
        "reflect save --content -; merge side -; write memory/a.md -; write memory/b.md --content -"
    )
    for number, line in enumerate(lines.split("; ")):
        text = f"Case {number}: {HOSTILE}"
        project.ok(*line.split(), stdin=text + "\n")
        files = b"".join(project.files().values()).decode()
        assert text in files or text == project.memory.log().commits[0].message, line
    assert project.json("lesson", "-", stdin=HOSTILE)["problem"] == "Set `max_retries` to 3"
    for command in ("search", "recall", "get"):
        assert project.ok(command, "-", stdin="max_retries\n") == project.ok(command, "max_retries")
