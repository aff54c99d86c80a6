// amem's hooks for OpenCode. `amem install` replaces this file, so keep your own code in another plugin.
//
// It passes each event to `amem hook opencode EVENT` as JSON, and adds the reply to the conversation.
// Without amem, or without a store, it does nothing.
import { spawn } from "node:child_process";

const TIMEOUT_MILLISECONDS = 30_000;
const TOOLS = new Set(["bash", "read", "write", "edit", "apply_patch"]);

// OpenCode loads both the project's copy of this file and the home folder's. Only the first may answer.
const served = (globalThis[Symbol.for("amem.served")] ??= new WeakSet());

/** Runs one hook, and resolves to its text for the model. Any failure gives an empty string. */
function runHook(name, payload) {
  return new Promise((resolve) => {
    const child = spawn("amem", ["hook", "opencode", name], {
      cwd: payload.cwd,
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    const chunks = [];
    const timer = setTimeout(() => {
      child.kill();
      resolve("");
    }, TIMEOUT_MILLISECONDS);
    const finish = () => {
      clearTimeout(timer);
      resolve(Buffer.concat(chunks).toString());
    };
    child.on("error", finish).on("close", finish);
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((reply) => JSON.parse(reply).hookSpecificOutput.additionalContext ?? "")
    .catch(() => "");
}

/** Wraps each handler so that it cannot throw, because OpenCode would then fail the prompt or the tool call. */
function neverFailing(handlers) {
  const wrap = (handler) => (input, output) => handler(input, output).catch(() => {});
  return Object.fromEntries(Object.entries(handlers).map(([name, handler]) => [name, wrap(handler)]));
}

export const AmemPlugin = async ({ client, directory }) => {
  if (served.has(client)) return {};
  served.add(client);

  const sessions = new Map();
  // Calls run one at a time, so that a prompt cannot overtake the end of the turn before it.
  let lastCall = Promise.resolve("");

  function send(name, session, fields = {}) {
    const payload = { session_id: session.root, agent_id: session.agent, cwd: directory, ...fields };
    lastCall = lastCall.then(() => runHook(name, payload));
    return lastCall;
  }

  /** Returns a session's state. A sub-agent has a session of its own, which amem counts as part of its root's. */
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const [info, earlier] = await Promise.all([
        client.session.get({ path: { id } }),
        client.session.messages({ path: { id }, query: { limit: 1 } }),
      ]);
      const parent = info.data?.parentID;
      const root = parent ? (await sessionOf(parent)).root : id;
      sessions.set(id, { root, agent: parent ? id : "", dueStart: earlier.data?.length ? "resume" : "startup" });
    }
    return sessions.get(id);
  }

  /** Returns the text for an event. OpenCode cannot add text when a context starts, so that text comes first here. */
  async function memoryFor(name, session, fields) {
    const source = session.dueStart;
    session.dueStart = "";
    const start = source && send(session.agent ? "SubagentStart" : "SessionStart", session, { source });
    const texts = await Promise.all([start, send(name, session, fields)]);
    return texts.filter(Boolean).join("\n\n");
  }

  return neverFailing({
    "command.execute.before": async (input) => {
      // The message will hold the command's template, which is not what the user said.
      (await sessionOf(input.sessionID)).typed = `/${input.command} ${input.arguments}`;
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      const written = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = session.typed || written.map((part) => part.text).join("\n");
      session.typed = session.answer = "";
      const text = await memoryFor("UserPromptSubmit", session, { prompt });
      if (!text) return;
      // Parts are sorted by id, so this one stays last. A synthetic part goes to the model but is not shown.
      const id = `${parts.at(-1).id}amem`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!TOOLS.has(tool)) return;
      const response = tool === "bash" ? { output: result.output, exit: result.metadata?.exit } : {};
      const fields = { tool_name: tool, tool_use_id: callID, tool_input: args, tool_response: response };
      const text = await memoryFor("PostToolUse", await sessionOf(sessionID), fields);
      if (text) result.output += `\n\n${text}`;
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = (await sessionOf(sessionID)).root;
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      (await sessionOf(sessionID)).answer = text;
    },

    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") {
        const session = await sessionOf(id);
        session.dueStart = "compact";
        // amem is told at once too, in case OpenCode is closed before the next prompt.
        await send("PostCompact", session);
      } else if (event.type === "session.idle" && sessions.get(id)?.root === id) {
        await send("Stop", sessions.get(id), { last_assistant_message: sessions.get(id).answer });
      }
    },

    // OpenCode does not wait for `event`, so `opencode run` would exit before the turn is saved.
    dispose: async () => {
      served.delete(client);
      await lastCall;
    },
  });
};
