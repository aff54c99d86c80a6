// The "Needs attention" section. It lists the concerns that a person must judge, with the commands that resolve each.

const MAX_CLAIMS = 12;
const forget = (...ids) => amem(["forget", ...ids], data.branch);
const keepOne = (ids, newer, older) => [
  command(newer, forget(...ids.slice(0, -1))),
  command(older, forget(...ids.slice(1))),
];

const CONCERNS = {
  markers: {
    title: "Conflict markers",
    about: "A merge by git left them in these files.",
    commands: () => [command("Mend them", amem(["resolve"]))],
  },
  contradiction: {
    title: "Likely contradictions",
    about: "Guessed from the wording: all may be true.",
    commands: ({ ids }) => keepOne(ids, "If the newest holds", "If the oldest holds"),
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
    commands: ({ path }) => [command("Keep one version", editorFor(path))],
  },
  duplicate: {
    title: "Likely duplicates",
    about: "Each costs an agent tokens twice.",
    commands: ({ ids }) => keepOne(ids, "Keep the newest", "Keep the oldest"),
  },
};

// Returns an entry's text and origin. If it is one of several, its differences from `other` are highlighted.
function claim(entry, label, other) {
  const [text, otherText] = [entry, other].map((one) => one && shortened(displayText(one), 600));
  const words = other ? markedText(text, comparedWords(text, otherText)[0]) : userText(text);
  return element("div.claim", {}, words, element("p.facts", {}, fact(label), originFacts(entry), entryLink(entry)));
}

// Returns what a concern is about: entries that are alike, one entry with its changed code, or a place in a file.
function evidence({ ids, reason, path, line, excerpt }, total) {
  const found = ids.map((id) => entryWithId(id)).filter(Boolean);
  if (found.length > 1) {
    const labels = { 0: "Oldest", [found.length - 1]: "Newest" };
    const claims = found.map((entry, at) => claim(entry, labels[at], found[at - 1] ?? found[1]));
    const size = total > found.length ? `the newest ${found.length} of ${formatNumber(total)}` : total;
    const about = element("p.facts", {}, badge(reason, "warning"), total > 2 && `${size} entries`);
    return [about, element("div.columns", {}, claims)];
  }
  if (ids.length) return found.map((entry) => [claim(entry), refList((entry.refs ?? []).filter(isOutdated))]);
  const place = element("p", {}, element("code", {}, line ? `${path}:${line}` : path));
  return [place, excerpt && element("pre", {}, userText(excerpt))];
}

function concernCard(whole) {
  // A command must name no entry that the card does not show.
  const concern = { ...whole, ids: whole.ids.slice(-MAX_CLAIMS) };
  const { title, commands } = CONCERNS[concern.kind];
  const name = `${title}: ${concern.path ?? concern.ids.join(", ")}`;
  return decisionCard(name, evidence(concern, whole.ids.length), commands(concern));
}

function decisionCard(name, content, commands) {
  const attributes = { tabindex: -1, role: "group", "aria-label": name };
  return element("li", {}, element("div.card.concern.stop", attributes, content, element("div", {}, commands)));
}

// The concerns are those of the current branch, so this points to changed code that only other branches' entries cite.
function changedCodeElsewhere() {
  const elsewhere = saved.filter(
    (entry) => MARKS["changed code"](entry) && entry.state === "live" && !isInForce(entry),
  );
  const links = [...groupedBy(elsewhere, (entry) => [entry.branch])].map(([branch, { length }]) => [
    " ",
    listLink({ branch, state: "live", mark: "changed code" }, `${formatNumber(length)} on ${branch}`),
  ]);
  return links.length > 0 && element("p.quiet.listing", {}, "Entries on other branches cite changed code too:", links);
}

function drawAttention() {
  const groups = [...groupedBy(data.concerns, (concern) => [concern.kind])].flatMap(([kind, concerns]) => [
    heading(CONCERNS[kind].title, concerns.length, CONCERNS[kind].about),
    paged("ul.concerns", concerns, concernCard, { pageSize: 10 }),
  ]);
  const allClear = `On ${data.branch}: no changed code, likely duplicates or contradictions, or prose edited twice.`;
  const content = groups.length ? groups : emptyState("Nothing needs attention", allClear);
  fill("attention-view", content, changedCodeElsewhere());
}
