// The "Sessions" section: what the hooks sent to each recent session, when and why.

const sessions = data.sessions ?? [];
const REASONS = {
  rules: "Had from the rule file",
  start: "At the start",
  compaction: "After a compaction",
  prompt: "For a prompt",
  file: "For a file",
  command: "For a command",
};

function sessionsThatGot(entry) {
  const name = entry.kind === "pinned" && entry.personal ? `${entry.id} (personal)` : entry.id;
  const hasIt = ({ items, branch }) => items.includes(name) && entryNamed(name, branch) === entry;
  return sessions.filter((session) => session.sent.some(hasIt));
}

function sessionLink(id, text) {
  return sessions.some((session) => session.id === id) ? element("a", { href: addressOf("sessions", id) }, text) : text;
}

// Returns one thing that was sent, in the words that it had then.
function sentItem(name, { time, branch, reason, texts }) {
  const entry = entryNamed(name, branch);
  const line = (label, ...content) => element("li", {}, element("span", {}, label), content);
  if (!entry) {
    const item = data.inbox.find((one) => one.id === name);
    const gone = element("span.quiet", {}, "No longer in memory or in the inbox under this name.");
    return line(
      linkToName(name),
      item ? [userText(item.text), element("span.facts", {}, badge("unconfirmed", "warning"))] : gone,
    );
  }
  // Only an entry's version is recorded. For a file, or an entry of the rule file, the times must do.
  const isNewer = Date.parse(entry.lastChange?.time) > Date.parse(time);
  const text = Object.hasOwn(texts, name) ? texts[name] : entry.text;
  const hasChanged = entry.kind === "pinned" || reason === "rules" ? isNewer : text !== entry.text;
  const marks = [
    hasChanged && (entry.held ? badge("a newer version is held", "warning") : badge("changed since", "warning")),
    entry.state !== "live" && badge(`now ${entry.state}`),
    entry.personal && badge("personal", "good"),
  ];
  if (entry.kind === "pinned") return line("pinned file", element("span.facts", {}, entryLink(entry), marks));
  const words = text
    ? userText(shortened(displayText({ ...entry, text }), 400))
    : element("span.quiet", {}, "Its words at that time are not known.");
  return line(entryLink(entry), words, marks.some(Boolean) && element("span.facts", {}, marks));
}

function sentStep(sent) {
  const { time, reason, subject, agent, items } = sent;
  const cause = subject && element("div.quiet.cause", {}, userText(subject));
  const reader = agent && element("span.quiet", {}, " to the sub-agent ", fact(shortened(agent, 12)));
  return step(
    { time, operation: REASONS[reason] },
    reader,
    cause,
    element(
      "ul.sent",
      {},
      items.map((name) => sentItem(name, sent)),
    ),
  );
}

function sessionRow({ id, client, sent }) {
  const own = saved.filter((entry) => entry.session === id);
  const title = sent.find((one) => one.reason === "prompt" && one.subject)?.subject ?? `Session ${id}`;
  const facts = [
    formatTime(sent[0].time),
    shortened(id, 8),
    `got ${counted(new Set(sent.flatMap((one) => one.items)).size, "item")}`,
    own.length > 0 && `saved ${counted(own.length, "entry", "entries")}`,
  ];
  const summary = element(
    "summary.stop",
    {},
    element("span.kind.other", {}, client),
    element("div.text", { dir: directionOf(title) }, title),
    element("span.facts", {}, facts.map(fact)),
  );
  const savedLink =
    own.length > 0 && element("p.listing", {}, listLink({ q: id, state: ANY_STATE }, "What this session saved"));
  const details = () => element("div.details", {}, element("ol.steps", {}, sent.map(sentStep)), savedLink);
  return element("li.session", {}, openingRow(id, summary, details));
}

function drawSessions() {
  const about = "What hooks sent in the last 14 days. What an agent looked up itself is not listed.";
  const list = [
    heading("Recent sessions", sessions.length, about),
    element("ul.card.rows", {}, sessions.map(sessionRow)),
  ];
  const empty = data.sessions
    ? emptyState(
        "No recent session",
        "A session is listed once a hook has sent it something. ",
        element("code", {}, "amem install"),
        " adds the hooks.",
      )
    : emptyState("Sessions are not recorded", element("code", {}, "hooks.capture"), " is off.");
  fill("sessions-view", sessions.length ? list : empty);
}
