"""Stand-ins for coding agents: each sends its own shape of payload to the command that `install` wrote for it."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from importlib import import_module
from itertools import count

from agent_mem.hooks import main
from tests.harness import AMEM

SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".github/hooks/amem.json",
    "cursor": ".cursor/hooks.json",
    "opencode": ".opencode/plugins/amem.js",
    "qwen": ".qwen/settings.json",
    "windsurf": ".devin/hooks.v1.json",
}
# Start, prompt, tool and the end of a turn.
_EVENTS = {
    "claude": ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
    "codex": ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
    "gemini": ("SessionStart", "BeforeAgent", "AfterTool", "AfterAgent"),
    "copilot": ("sessionStart", "userPromptSubmitted", "postToolUse", "agentStop"),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "postToolUse", "stop"),
    "opencode": ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
    "qwen": ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
    "windsurf": ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"),
}
_calls = count()


def installed_commands(project, client):
    settings = json.loads((project.folder / SETTINGS[client]).read_text())
    hooks = settings if client == "windsurf" else settings["hooks"]
    items = {event: groups[-1].get("hooks", groups)[-1] for event, groups in hooks.items()}
    return {event: item.get("command") or item["bash"] for event, item in items.items()}


def run_installed(project, command, payload, env=None):
    path = os.pathsep.join((os.path.dirname(sys.executable), os.environ["PATH"]))
    # `|| exit 0` would hide a crash, but for its traceback.
    done = subprocess.run(
        command,
        shell=True,
        cwd=project.folder,
        input=json.dumps(payload).encode(),
        capture_output=True,
        env=os.environ | {"PATH": path} | (env or {}),
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def _load_what_hooks_load():
    for module in (
        "hooks.handlers",
        "ops.learn.fixes",
        "ops.learn.schedule",
        "ops.learn.sources",
        "ops.session.capture",
        "ops.session.injection",
        "ops.session.snapshot",
        "ops.session.touched_code",
        "ops.install.loaded_rules",
        "ops.install.sync_rules",
        "search.threshold",
        "views.injected",
        "views.snapshot",
    ):
        import_module(f"agent_mem.{module}")


def run_hook(project, arguments, payload, env=None):
    """In a process of its own, as a hook ends with `os._exit`. A fork saves the start of Python."""
    if sys.platform != "linux":
        code, out, err = project.spawn("hook", *arguments, stdin=json.dumps(payload), env=env)
        assert (code, err) == (0, "")
        return out.encode()
    _load_what_hooks_load()
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as printed:
        json.dump(payload, given)
        given.seek(0)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = os.fork()
        if not child:
            try:
                os.chdir(project.folder)
                os.environ.update(env or {})
                sys.stdin, sys.stdout, sys.stderr = given, printed, printed
                main.run(list(arguments))
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        printed.seek(0)
        return printed.buffer.read()


def text_of(client, event, stdout):
    """What the model gets. Any other key would make Codex drop it all."""
    if not stdout:
        return ""
    reply = json.loads(stdout)
    if client == "copilot":
        text = reply.pop("additionalContext")
    elif client == "cursor":
        text = reply.pop("additional_context")
        assert event != "beforeSubmitPrompt" or reply.pop("continue") is True
    else:
        inner = reply.pop("hookSpecificOutput")
        text = inner.pop("additionalContext")
        assert inner == {"hookEventName": event}
    assert not reply
    assert len(text.encode()) < 9000
    return text


def failures(project):
    log = project.store / ".local/hook-errors.log"
    return log.read_text() if log.exists() else ""


def summaries(project):
    return [entry for entry in project.entries() if entry["kind"] == "session"]


class Agent:
    def __init__(self, project, client="claude", session="first", **always):
        self.project, self.client, self.session, self.always = project, client, session, always

    def payload(self, event, **fields):
        folder = str(self.project.folder)
        if self.client == "copilot":
            common = {"sessionId": self.session, "cwd": folder, "timestamp": 1_800_000_000_000 + 1000 * next(_calls)}
        elif self.client == "cursor":
            common = {"conversation_id": self.session, "workspace_roots": [folder], "hook_event_name": event}
        else:
            common = {"session_id": self.session, "cwd": folder, "hook_event_name": event}
        return common | self.always | fields

    def send(self, event, **fields):
        payload = self.payload(event, **fields)
        # OpenCode's plugin has no command to read.
        if self.client != "opencode" and (self.project.folder / SETTINGS[self.client]).exists():
            stdout = run_installed(self.project, installed_commands(self.project, self.client)[event], payload)
        else:
            stdout = run_hook(self.project, (self.client, event), payload)
        return text_of(self.client, event, stdout)

    def launch(self, event):
        """A hook that is waiting for its payload."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*AMEM, "hook", self.client, event], cwd=self.project.folder, **pipes)

    def start(self, source="startup"):
        text = self.send(_EVENTS[self.client][0], source=source)
        # A Gemini that has a transcript gets its snapshot with the first prompt.
        return text + self.ask("") if self.client == "gemini" and "transcript_path" in self.always else text

    def ask(self, prompt):
        return self.send(_EVENTS[self.client][1], prompt=prompt)

    def stop(self, answer=""):
        fields = {"prompt_response" if self.client == "gemini" else "last_assistant_message": answer}
        if self.client == "copilot":
            transcript = self.project.folder.parent / "events.jsonl"
            transcript.write_text(json.dumps({"type": "assistant.message", "data": {"content": answer}}) + "\n")
            fields = {"transcriptPath": str(transcript)}
        assert self.send(_EVENTS[self.client][3], **fields) == ""

    def tool(self, name, arguments, event=None, call=None, **fields):
        if self.client == "copilot":
            fields |= {"toolName": name, "toolArgs": arguments}
        else:
            fields |= {"tool_name": name, "tool_input": arguments, "tool_use_id": call or f"call{next(_calls)}"}
        return self.send(event or _EVENTS[self.client][2], **fields)

    def read(self, path, first, last):
        full = str(self.project.folder / path)
        name, arguments = {
            "claude": ("Read", {"file_path": full, "offset": first, "limit": last - first + 1}),
            "codex": ("Bash", {"command": f"nl -ba {path} | sed -n '{first},{last}p'"}),
            "gemini": ("read_file", {"file_path": path, "start_line": first, "end_line": last}),
            "copilot": ("view", {"path": full, "view_range": [first, last]}),
            "cursor": ("Read", {"file_path": full, "offset": first, "limit": last - first + 1}),
            "opencode": ("read", {"filePath": full, "offset": first, "limit": last - first + 1}),
            "qwen": ("read_file", {"file_path": full, "offset": first - 1, "limit": last - first + 1}),
            "windsurf": ("read", {"file_path": full, "offset": first, "limit": last - first + 1}),
        }[self.client]
        return self.tool(name, arguments)

    def edit(self, path, call=None, new=""):
        full = str(self.project.folder / path)
        name, arguments = {
            "claude": ("Edit", {"file_path": full, "new_string": new}),
            "codex": ("apply_patch", {"command": f"*** Begin Patch\n*** Update File: {path}\n+{new}\n*** End Patch\n"}),
            "gemini": ("replace", {"file_path": path, "new_string": new}),
            "copilot": ("edit", {"path": full, "new_str": new}),
            "cursor": ("Write", {"file_path": full, "new_string": new}),
            "opencode": ("edit", {"filePath": full, "newString": new}),
            "qwen": ("edit", {"file_path": full, "new_string": new}),
            "windsurf": ("edit", {"file_path": full, "new_string": new}),
        }[self.client]
        return self.tool(name, arguments, call=call)

    def shell(self, command, error="", output=""):
        """Runs a command that fails with `error`, or else exits with 0 after it printed `output`."""
        code, printed = int(bool(error)), error or output
        succeeded = {"tool_response": {"stdout": output, "stderr": ""}}
        report = f"Command: {command}\nDirectory: (root)\nOutput: {printed}\nError: (none)\nExit Code: {code}"
        name, fields = {
            "claude": (
                "Bash",
                {"event": "PostToolUseFailure", "error": f"Exit code 1\n{error}"} if error else succeeded,
            ),
            "codex": ("Bash", {"tool_response": printed}),
            "gemini": ("run_shell_command", {"tool_response": {"llmContent": f"Output: {printed}\nExit Code: {code}"}}),
            "copilot": ("bash", {"toolResult": {"textResultForLlm": f"{printed}\n<completed with exit code {code}>"}}),
            "cursor": (
                "Shell",
                {"event": "postToolUseFailure", "error_message": error} if error else {"tool_output": output},
            ),
            "opencode": ("bash", {"tool_response": {"output": printed, "exit": code}}),
            "windsurf": ("exec", {"tool_response": {"success": not error, "output": output, "error": error or None}}),
            "qwen": (
                "run_shell_command",
                {"event": "PostToolUseFailure", "error": report}
                if error
                else {"tool_response": {"llmContent": report}},
            ),
        }[self.client]
        return self.tool(name, {"command": command}, **fields)
