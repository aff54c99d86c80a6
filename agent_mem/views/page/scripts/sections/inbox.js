// The "Inbox" section: teammates' changes that review holds, and what amem picked up and nobody has confirmed.

const SOURCES = {
  teammate: [
    "Changes by teammates",
    "Your agent gets the version that you last approved, until you accept the change.",
  ],
  prompt: ["Requests in your messages", "Later sessions on this machine get these, labelled unconfirmed."],
  learned: ["Picked from your messages", "Later sessions on this machine get these, labelled unconfirmed."],
  fix: ["Fixed failures", "An agent gets one when its error comes again, labelled unconfirmed."],
};

function verdictCommands(id, held = "waiting") {
  return [
    command("To accept it", amem(["inbox", "accept", id])),
    held === "waiting" && command("To reject it", amem(["inbox", "reject", id])),
  ];
}

function changeDifference({ target, change, text, before }) {
  if (target.startsWith("system/")) {
    // A file's change comes as lines that each start with a sign and a space.
    const lines = (sign) =>
      text
        .split("\n")
        .filter((line) => line[0] === sign)
        .map((line) => line.slice(2));
    return difference(lines("-").join("\n"), lines("+").join("\n"));
  }
  if (change === "removed") return difference(text, "");
  return change === "added" || before ? difference(before, text) : userText(text);
}

function inboxCard({ id, source, text, created, author, importance, held, change }) {
  const facts = change
    ? [
        element("b.changed", {}, change.change, author && [" by ", fact(author)]),
        fact(dayOf(created)),
        linkToName(change.target),
      ]
    : [fact(dayOf(created)), fact(author), importance !== "normal" && badge(importance, "accent")];
  const content = [
    element("p.facts", {}, facts, held && !change && badge("from someone else's words, so not sent", "warning")),
    change ? changeDifference(change) : userText(text),
    change?.details.length > 0 && element("p.facts", {}, change.details.map(changeDetail)),
  ];
  return populate(decisionCard(`${SOURCES[source][0]}: ${id}`, content, verdictCommands(id)), { "data-key": id }, []);
}

// Returns a detail such as "notes: old → new". Each value is isolated, so that right-to-left text cannot swap the two.
function changeDetail(detail) {
  const pieces = detail.split(/(^[\w ]+: | → )/);
  return element(
    "span",
    {},
    pieces.map((piece, index) => (index % 2 ? piece : piece && inlineText(piece))),
  );
}

function showInbox({ open }) {
  const groups = [...groupedBy(data.inbox, (item) => [item.source])].map(([source, items]) => [
    heading(SOURCES[source][0], items.length, SOURCES[source][1]),
    paged("ul.concerns", items, inboxCard, { pageSize: 20, reaching: items.findIndex((item) => item.id === open) }),
  ]);
  const empty = emptyState(
    "The inbox is empty",
    "It holds what hooks picked up, and teammates' changes while share.review is on.",
  );
  fill("inbox-view", groups.length ? groups : empty);
}
