// What needs a person's judgement, each with the commands that settle it.

const forget = (id) => amem(["forget", id], data.branch);

const CONCERNS = {
  markers: {
    title: "Conflict markers",
    about: "A merge by git left them in these files.",
    commands: () => [command("Mend them", amem(["resolve"]))],
  },
  contradiction: {
    title: "Likely contradictions",
    about: "Guessed from the wording: both may be true.",
    commands: ({ ids: [older, newer] }) => [
      command("If the newer holds", forget(older)),
      command("If the older holds", forget(newer)),
    ],
  },
  code: {
    title: "Changed code",
    about: "The code that these entries cite has changed or gone since they were written.",
    commands: ({ ids: [id] }) => [
      command("If it still holds", amem(["verify", "--accept", id], data.branch)),
      command("If it does not", forget(id)),
    ],
  },
  prose: {
    title: "Prose that both sides edited",
    about: "A merge kept both versions. Delete or reword one of them.",
    commands: ({ file }) => [command("Keep one version", "${EDITOR:-vi} " + quoted(file))],
  },
  duplicate: {
    title: "Likely duplicates",
    about: "Each costs an agent tokens twice.",
    commands: ({ ids: [older, newer] }) => [
      command("Keep the newer", forget(older)),
      command("Keep the older", forget(newer)),
    ],
  },
};

// Marks the words that the other text of a pair does not have.
function contrasted(text, other) {
  const WORD = /([\p{L}\p{N}]+)/u;
  const theirs = new Set(other.toLowerCase().split(WORD));
  const isOwn = (piece, place) => place % 2 && !theirs.has(piece.toLowerCase());
  return text.split(WORD).map((piece, place) => (isOwn(piece, place) ? element("mark", {}, piece) : piece));
}

function claim(entry, label, other) {
  const whole = wording(entry);
  const text = whole.length > 600 ? `${whole.slice(0, 600)}…` : whole;
  const facts = [label, isDated(entry.created) && entry.created.slice(0, 10), entry.author].filter(Boolean);
  return element(
    "div.claim",
    {},
    element("p", { dir: "auto" }, other ? contrasted(text, wording(other)) : text),
    element("p.facts", {}, facts.map((fact) => element("bdi", {}, fact)), entryLink(entry.id)),
  );
}

function evidence({ ids, reason, path, line, excerpt }) {
  const [first, second] = ids.map(entryWithId);
  if (second) {
    const pair = element("div.columns", {}, claim(first, "Older", second), claim(second, "Newer", first));
    return [element("p", {}, badge(reason, "warning")), pair];
  }
  if (first) return [claim(first), refList(first.refs.filter((ref) => ref.status !== "fresh"))];
  return [element("p", {}, element("code", {}, line ? `${path}:${line}` : path)), excerpt && element("pre", {}, excerpt)];
}

function concernCard(concern) {
  const { title, commands } = CONCERNS[concern.kind];
  const attributes = { tabindex: -1, role: "group", "aria-label": `${title}: ${concern.path ?? concern.ids.join(", ")}` };
  const card = element("div.card.concern.stop", attributes, evidence(concern), element("div", {}, commands(concern)));
  return element("li", {}, card);
}

function drawAttention() {
  const groups = [...groupedBy(data.concerns, (concern) => [concern.kind])].flatMap(([kind, concerns]) => [
    element("h2", {}, CONCERNS[kind].title, " ", element("span.count", {}, number(concerns.length))),
    element("p.quiet", {}, CONCERNS[kind].about),
    paged("ul.concerns", concerns, concernCard, 10),
  ]);
  const allClear = `On ${data.branch}: no changed code, likely duplicates or contradictions, or prose edited twice.`;
  byId("attention-view").append(...(groups.length ? groups : [empty("Nothing needs attention", allClear)]));
}
