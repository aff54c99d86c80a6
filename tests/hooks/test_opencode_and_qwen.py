"""OpenCode's plugin, run by Node.js against the real amem, and the payloads that only these two clients send."""

import json
import os
import shutil
import subprocess
import sysconfig

import pytest

from agent_mem.clients.skill import plugin_source
from tests.hooks.agents import Agent, failures, summaries

NOTE = "The pontoons were painted blue"
# This prints what the model gets from a prompt, a tool call, and a tool call after a compaction.
SESSION = """
import { AmemPlugin } from "./amem.mjs";
const client = { session: { get: async () => ({ data: {} }), messages: async () => ({ data: [] }) } };
const plugin = await AmemPlugin({ client, directory: process.argv[2] });
const sessionID = "first", parts = [{ id: "prt_1", type: "text", text: "Hello" }];
const event = (type) => plugin.event({ event: { type, properties: { sessionID } } });
async function shell(callID) {
  const result = { output: "ok", metadata: { exit: 0 } };
  await plugin["tool.execute.after"]({ tool: "bash", sessionID, callID, args: { command: "npm test" } }, result);
  return result.output;
}
await plugin["chat.message"]({ sessionID }, { message: { id: "msg_1" }, parts });
await plugin["chat.message"]({ sessionID }, {});
const texts = [parts.map((part) => part.text).join(" "), await shell("1")];
await event("session.compacted");
texts.push(await shell("2"));
event("session.idle");
await plugin.dispose();
console.log(JSON.stringify(texts));
process.exit();
"""


def run_session(project, folder, path):
    if not (node := shutil.which("node")):
        pytest.skip("Node.js is not installed")
    (folder / "amem.mjs").write_text(plugin_source("opencode"), encoding="utf-8")
    (folder / "session.mjs").write_text(SESSION, encoding="utf-8")
    command = [node, folder / "session.mjs", project.folder]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PATH": str(path)}, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


def test_the_plugin_sends_the_snapshot_again_after_a_compaction_and_saves_before_it_exits(project, home):
    project.remember(NOTE)
    texts = run_session(project, home, sysconfig.get_path("scripts"))
    assert [text.count(NOTE) for text in texts] == [1, 0, 1]
    assert (len(summaries(project)), failures(project)) == (1, "")


def test_the_plugin_is_silent_without_amem(project, home):
    assert run_session(project, home, home) == ["Hello", "ok", "ok"]


def test_a_patch_in_opencode_counts_as_an_edit(project):
    project.write("pay.py", "RATE = 1\n")
    project.remember("Amounts are in cents", "--ref", "pay.py")
    patch = "*** Begin Patch\n*** Update File: pay.py\n+RATE = 1\n*** End Patch\n"
    assert "in cents" in Agent(project, "opencode").tool("apply_patch", {"patchText": patch})


def test_a_sub_agent_of_qwen_gets_the_snapshot_with_its_first_tool_call(project):
    project.remember(NOTE)
    agent = Agent(project, "qwen", agent_id="helper")
    assert agent.send("SubagentStart") == ""
    assert agent.ask("") == "", "a tool's result is not a prompt"
    assert NOTE in agent.shell("ls")
