"""Each installed hook command, run in each shell and in each way that its client uses."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.hooks.agents import SETTINGS, Agent, installed_commands, text_of

RULE = "Ship only on Mondays"
PWSH = os.environ.get("AMEM_TEST_PWSH") or shutil.which("pwsh")
pytestmark = [pytest.mark.thorough, pytest.mark.skipif(os.name == "nt", reason="wine has neither sh nor PowerShell")]


def piped(shell):
    return lambda command, payload: ([shutil.which(shell), "-c", command], payload)


def appended(shell):
    return lambda command, payload: ([shutil.which(shell), "-c", f"{command} <<'EOF'\n{payload}\nEOF"], "")


def powershell(script):
    def call(command, payload):
        if not PWSH and not os.environ.get("AMEM_TEST_REQUIRE_ALL"):
            pytest.skip("PowerShell is not installed")
        # `||` is the only syntax of PowerShell 7 that 5.1 lacks and that a hook might use.
        assert "||" not in command
        text = script.replace("COMMAND", command).replace("PAYLOAD", payload)
        return [PWSH, "-NoProfile", "-NonInteractive", "-Command", text], "" if "PAYLOAD" in script else payload

    return call


WAYS = [
    *((client, piped("bash")) for client in ("claude", "codex", "gemini", "copilot", "cursor", "qwen", "windsurf")),
    ("gemini", piped("sh")),
    ("gemini", powershell("COMMAND; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }")),
    ("copilot", powershell("COMMAND")),
    ("cursor", appended("sh")),
    ("cursor", appended("bash")),
    ("cursor", powershell("@'\nPAYLOAD\n'@ | & COMMAND")),
    ("cursor", powershell("'PAYLOAD' | & { $input | COMMAND }")),
]


@pytest.mark.parametrize(("client", "way"), WAYS)
def test_the_command_gets_its_payload_and_is_harmless_without_amem(project, tmp_path, client, way):
    project.ok("install", f"--{client}")
    project.remember(RULE)
    is_powershell = way.__qualname__.startswith("powershell")
    event, command = next(iter(installed_commands(project, client).items()))
    if client == "copilot" and is_powershell:
        command = json.loads((project.folder / SETTINGS[client]).read_text())["hooks"][event][0]["powershell"]
    arguments, stdin = way(command, json.dumps(Agent(project, client).payload(event)))

    def run(path):
        env = os.environ | {
            "PATH": os.pathsep.join((str(path), os.path.dirname(PWSH or ""), os.defpath)),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        }
        env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        return subprocess.run(arguments, input=stdin.encode(), cwd=project.folder, env=env, capture_output=True)

    done = run(os.path.dirname(sys.executable))
    assert (done.returncode, done.stderr) == (0, b"")
    assert RULE in text_of(client, event, done.stdout)
    without_amem = run(tmp_path / "nothing")
    assert without_amem.stdout == b""
    # Cursor stops only for exit code 2.
    assert without_amem.returncode in ((0, 1, 127) if client == "cursor" else (0,))
    if client in ("gemini", "copilot") or (client == "cursor" and not is_powershell):
        assert without_amem.stderr == b""


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_install_updates_only_the_old_commands_that_need_it(project, client):
    project.ok("install", f"--{client}")
    path = project.folder / SETTINGS[client]
    new, settings = path.read_text(), json.loads(path.read_text())
    for event, (item,) in settings["hooks"].items():
        hook = item.get("hooks", [item])[0]
        hook.pop("powershell", None)
        hook["bash" if client == "copilot" else "command"] = f"amem hook {client} {event} || exit 0"
    path.write_text(json.dumps(settings))
    project.remember(RULE)
    agent = Agent(project, client)
    assert RULE in agent.start() + agent.ask("Hello")
    changed = [change["path"] for change in project.json("install", f"--{client}")["changes"]]
    assert (SETTINGS[client] in changed) == (client not in ("claude", "codex"))
    assert json.loads(path.read_text()) == json.loads(new)
