"""The real coding agents, each run headless with no network but loopback, no inherited variable and a scratch home."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from tests.end_to_end import mock_model

# Each run has a network namespace of its own, so one port serves all.
PORT = 8642
URL = f"http://127.0.0.1:{PORT}"
# The process namespace takes whatever a client leaves running with it.
ISOLATED = ("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")


class Run(NamedTuple):
    # Those of the agent's main loop.
    requests: list[dict]
    # Every request, side requests too.
    sent: str
    output: str

    def request(self, number):
        return json.dumps(self.requests[number], ensure_ascii=False)


def tool_call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


class Agent:
    name = rule_file = hook_file = ""
    imports_files = True
    can_judge = True

    def __init__(self, project, home, npm_folder):
        self.project, self.home = project, home
        self.program = Path(npm_folder, "node_modules/.bin", self.name)
        for folder in ("bin", "tmp"):
            (home / folder).mkdir()
        (home / "bin/amem").symlink_to(Path(sysconfig.get_path("scripts"), "amem"))
        (home / "bin/node").symlink_to(shutil.which("node"))
        self.path = f"{home / 'bin'}:/usr/bin:/bin"
        # A login shell resets PATH.
        self.write_home(".profile", f"PATH='{self.path}'\n")

    def write_home(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text, encoding="utf-8")

    def install(self, *flags):
        self.project.ok("install", f"--{self.name}", *flags)

    def wait_for_mcp(self):
        """For a client that would send its first request before the server is up. The mock answers at once."""

    def run(self, prompt, *calls, answer="That is done."):
        """One session, in which the model makes these tool calls and then answers."""
        arguments, variables = self.prepare(prompt)
        run = self._beside_model([str(self.program), *arguments], variables, calls, answer)
        assert answer in run.output
        assert len(run.requests) == len(calls) + 1, run.output
        return run

    def judge(self, answer):
        """`amem learn --with` this client, whose model gives this answer."""
        (self.home / "bin" / self.name).symlink_to(self.program)
        variables = self.prepare("")[1]
        # The user's own hooks and MCP servers must be off too. `home` is the test's scratch folder.
        self.project.ok("install", f"--{self.name}", "--global", "--mcp")
        return self._beside_model([str(self.home / "bin/amem"), "learn", "--with", self.name], variables, [], answer)

    def _beside_model(self, command, variables, calls, answer):
        env = {"PATH": self.path, "HOME": str(self.home), "TMPDIR": str(self.home / "tmp"), **variables}
        job = {"command": command, "env": env, "port": PORT, "calls": calls, "answer": answer}
        done = subprocess.run(
            [*ISOLATED, sys.executable, "-I", mock_model.__file__],
            cwd=self.project.folder,
            env={"PATH": self.path},
            input=json.dumps(job),
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        assert result["code"] == 0, result["output"]
        requests = [request for request in result["requests"] if request.get("tools")]
        return Run(requests, json.dumps(result["requests"], ensure_ascii=False), result["output"])


class Claude(Agent):
    name, rule_file, hook_file = "claude", "CLAUDE.md", ".claude/settings.json"
    mcp_flags = ()

    def prepare(self, prompt):
        arguments = ["-p", prompt, "--permission-mode", "default", "--allowedTools", "Bash,Read,Write,mcp__amem"]
        return [*arguments, *self.mcp_flags], {
            # Otherwise the model sees only the names of MCP tools, until it searches for them.
            "ENABLE_TOOL_SEARCH": "false",
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def wait_for_mcp(self):
        self.mcp_flags = ("--mcp-config", ".mcp.json")

    def shell(self, command):
        return tool_call("Bash", command=command)

    def create(self, path, line):
        return tool_call("Write", file_path=str(self.project.folder / path), content=line)

    def read(self, path):
        return tool_call("Read", file_path=str(self.project.folder / path))

    def mcp(self, tool, **arguments):
        return tool_call(f"mcp__amem__{tool}", **arguments)


class Codex(Agent):
    name, rule_file, hook_file = "codex", "AGENTS.md", ".codex/hooks.json"
    imports_files = False

    def prepare(self, prompt):
        # With a real model's name, tools are called through JavaScript. The sandbox stays on, and closed to /tmp.
        self.write_home(
            ".codex/config.toml",
            f"""\
model = "mock-model"
model_provider = "mock"
[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[sandbox_workspace_write]
exclude_slash_tmp = true
[projects.{json.dumps(str(self.project.folder))}]
trust_level = "trusted"
""",
        )
        # The flag stands in for the user's approval of each hook, which only an interactive session can give.
        return ["exec", "--dangerously-bypass-hook-trust", prompt], {"MOCK_API_KEY": "dummy"}

    def wait_for_mcp(self):
        path, table = self.project.folder / ".codex/config.toml", "[mcp_servers.amem]\n"
        path.write_text(path.read_text(encoding="utf-8").replace(table, table + "required = true\n"), encoding="utf-8")

    def shell(self, command):
        return tool_call("exec_command", cmd=command, yield_time_ms=30000)

    def create(self, path, line):
        return self.shell(f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\nEND")

    def read(self, path):
        return self.shell(f"cat {path}")

    def mcp(self, tool, **arguments):
        return tool_call(tool, **arguments) | {"namespace": "mcp__amem"}


class Gemini(Agent):
    name, rule_file, hook_file = "gemini", "GEMINI.md", ".gemini/settings.json"

    def prepare(self, prompt):
        auth = {"auth": {"selectedType": "gemini-api-key"}}
        settings = {"security": auth, "privacy": {"usageStatisticsEnabled": False}}
        self.write_home(".gemini/settings.json", json.dumps(settings))
        return ["-m", "gemini-2.5-flash", "--yolo", "-p", prompt], {
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def shell(self, command):
        return tool_call("run_shell_command", command=command)

    def create(self, path, line):
        return tool_call("write_file", file_path=path, content=line)

    def read(self, path):
        return tool_call("read_file", file_path=path)

    def mcp(self, tool, **arguments):
        return tool_call(f"mcp_amem_{tool}", **arguments)


class Copilot(Agent):
    name, rule_file, hook_file = "copilot", ".github/copilot-instructions.md", ".github/hooks/amem.json"

    def prepare(self, prompt):
        return ["-p", prompt], {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": URL,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_ALLOW_ALL": "true",
        }

    def shell(self, command):
        return tool_call("bash", command=command, description="Run it")

    def create(self, path, line):
        return tool_call("create", path=str(self.project.folder / path), file_text=line)

    def read(self, path):
        return tool_call("view", path=str(self.project.folder / path))

    def mcp(self, tool, **arguments):
        return tool_call(f"amem-{tool}", **arguments)


class OpenCode(Agent):
    name, rule_file, hook_file = "opencode", "AGENTS.md", ".opencode/plugins/amem.js"
    imports_files = can_judge = False

    def prepare(self, prompt):
        options = {"baseURL": f"{URL}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"model": {}}}
        return ["run", prompt], {
            "OPENCODE_CONFIG_CONTENT": json.dumps({"model": "mock/model", "provider": {"mock": provider}}),
            "OPENCODE_DISABLE_MODELS_FETCH": "true",
            "OPENCODE_DISABLE_AUTOUPDATE": "true",
            # Before it loads a plugin, it tries to install its own package for plugins. Ours does not need that.
            "npm_config_offline": "true",
        }

    def shell(self, command):
        return tool_call("bash", command=command, description="Run it")

    def create(self, path, line):
        return tool_call("write", filePath=str(self.project.folder / path), content=line)

    def read(self, path):
        return tool_call("read", filePath=str(self.project.folder / path))

    def mcp(self, tool, **arguments):
        return tool_call(f"amem_{tool}", **arguments)

    def delegate(self, task):
        return tool_call("task", description="Do it", prompt=task, subagent_type="general")


class Qwen(Agent):
    name, rule_file, hook_file = "qwen", "QWEN.md", ".qwen/settings.json"
    can_judge = False

    def prepare(self, prompt):
        # Its own memory would make a second agent read the conversation after each turn.
        settings = self.home / ".qwen/settings.json"
        installed = json.loads(settings.read_text(encoding="utf-8")) if settings.exists() else {}
        self.write_home(".qwen/settings.json", json.dumps(installed | {"memory": {"enableManagedAutoMemory": False}}))
        return ["--auth-type", "openai", "--yolo", "-p", prompt], {
            "OPENAI_BASE_URL": f"{URL}/v1",
            "OPENAI_API_KEY": "dummy",
            "OPENAI_MODEL": "mock-model",
            "QWEN_USAGE_STATISTICS_ENABLED": "false",
            # Otherwise it starts a second Node.js process, which takes a second more.
            "QWEN_CODE_NO_RELAUNCH": "true",
        }

    def shell(self, command):
        return tool_call("run_shell_command", command=command)

    def create(self, path, line):
        return tool_call("write_file", file_path=str(self.project.folder / path), content=line)

    def read(self, path):
        return tool_call("read_file", file_path=str(self.project.folder / path))

    def mcp(self, tool, **arguments):
        return tool_call(f"mcp__amem__{tool}", **arguments)

    def delegate(self, task):
        arguments = {"subagent_type": "general-purpose", "run_in_background": False}
        return tool_call("agent", description="Do it", prompt=task, **arguments)


AGENTS = (Claude, Codex, Gemini, Copilot, OpenCode, Qwen)
