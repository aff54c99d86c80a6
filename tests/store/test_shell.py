"""On Windows, the commands that amem suggests are PowerShell's."""

import pytest

from agent_mem.cli.app import COMMANDS
from agent_mem.store import shell


@pytest.fixture(autouse=True)
def powershell(monkeypatch):
    monkeypatch.setattr(shell, "USES_POWERSHELL", True)


def test_each_command_is_powershells():
    assert shell.quote("memory/a-b.md") == "memory/a-b.md"
    assert [shell.quote(word) for word in ("a,b", "@a", "$a", "it's ’")] == ["'a,b'", "'@a'", "'$a'", "'it''s ’’'"]
    assert shell.edit_file(".context/config.yaml") == r"notepad '.context\config.yaml'"
    assert shell.print_file("a [1].log") == "Get-Content -Encoding UTF8 -LiteralPath 'a [1].log'"
    assert shell.make_writable(r"C:\My Code\.context") == r"attrib -R 'C:\My Code\.context\*' /S /D"
    assert shell.add_to_path(r"C:\Python\Scripts") == r"$env:Path = 'C:\Python\Scripts;' + $env:Path"


def test_no_hint_or_example_redirects_stdin(project):
    (project.store / "main.md").unlink()
    assert "fix: Get-Content -Raw FILE | amem write main.md -\n" in project.ok("doctor")
    assert "\n@'\nPROBLEM -> RESOLUTION\n'@ | amem lesson -\n" in project.run("lesson", "Only a problem").err
    commands = [("remember", "-"), ("remember", "add"), ("purge",), ("reflect",), ("spawn", "audit", "Check the quay")]
    for command in [*commands, *(("help", name) for name in COMMANDS)]:
        _, out, err = project.run(*command)
        assert "EOF" not in out + err and " < " not in out + err, command


def test_git_bash_keeps_its_here_documents(project, monkeypatch):
    monkeypatch.setenv("MSYSTEM", "MINGW64")
    assert "<<'EOF'" in project.ok("help", "remember")
