// The "Needs attention" section. It lists the concerns that a person must judge, with the commands that resolve each.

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
    commands: ({ file }) => [command("Keep one version", `${EDITOR} ${shellQuote(file)}`)],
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

// Returns the text in pieces, with the words that `other` lacks highlighted.
function highlightDifferences(text, other) {
  const WORD = /([\p{L}\p{N}]+)/u;
  const otherWords = new Set(other.toLowerCase().split(WORD));
  // Splitting on a capturing group puts the words at the odd indexes.
  const isUnique = (piece, index) => index % 2 && !otherWords.has(piece.toLowerCase());
  return text.split(WORD).map((piece, index) => (isUnique(piece, index) ? element("mark", {}, piece) : piece));
}

// Returns an entry's text and origin. If it is one of a pair, its differences from `other` are highlighted.
function claim(entry, label, other) {
  const whole = displayText(entry);
  const text = whole.length > 600 ? `${whole.slice(0, 600)}…` : whole;
  const facts = [label, isDated(entry.created) && entry.created.slice(0, 10), entry.author].filter(Boolean);
  return element(
    "div.claim",
    {},
    element("p", { dir: "auto" }, other ? highlightDifferences(text, displayText(other)) : text),
    element("p.facts", {}, facts.map((fact) => element("bdi", {}, fact)), entryLink(entry.id)),
  );
}

// Returns what a concern is about: a pair of entries, one entry with its changed code, or a place in a file.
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
    element("h2", {}, CONCERNS[kind].title, " ", element("span.count", {}, formatNumber(concerns.length))),
    element("p.quiet", {}, CONCERNS[kind].about),
    paged("ul.concerns", concerns, concernCard, 10),
  ]);
  const allClear = `On ${data.branch}: no changed code, likely duplicates or contradictions, or prose edited twice.`;
  byId("attention-view").append(...(groups.length ? groups : [emptyState("Nothing needs attention", allClear)]));
}
