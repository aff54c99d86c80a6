// One entry in a list, and the list.

// To reach a linked entry, at most this many rows are drawn. One that is further down is shown above the list.
const MAX_ROWS_TO_REACH = 300;

function badges(entry) {
  const codeStatuses = new Set(entry.refs?.filter(isOutdated).map((ref) => ref.status));
  return [
    entry.state !== "live" && badge(entry.state),
    entry.held && badge(entry.held === "waiting" ? "held for review" : "rejected", "warning"),
    entry.hidden && badge("hidden here", "warning"),
    entry.personal && badge(entry.personal === "private" ? "personal, this project" : "personal", "good"),
    entry.importance === "critical" && badge("critical", "bad"),
    entry.importance === "high" && badge("high", "accent"),
    entry.is_handoff && badge("handoff", "accent"),
    entry.branch !== "main" && badge(`on ${branchLabel(entry.branch)}`),
    mergeBadge(entry),
    entry.scope && badge(`only in ${entry.scope.join(", ")}`),
    MARKS.expired(entry) && badge("expired"),
    entry.done && badge("done", "good"),
    entry.stale && badge("stale", "warning"),
    [...codeStatuses].map((status) => badge(`code ${status}`, "warning")),
  ];
}

// Returns who last changed the entry and when, and then who saved it.
function originFacts({ created, author, lastChange }) {
  const dated = (verb, time, name) => element("span", {}, verb, dayOf(time), name && [" by ", fact(name)]);
  if (!lastChange) return [fact(dayOf(created)), fact(author)];
  return [
    element("b.changed", {}, dated("changed ", lastChange.time, lastChange.author)),
    dated("saved ", created, author),
  ];
}

// Returns the start of the text or, if the first match comes later, the part around it. Matches are highlighted.
function preview(text, query) {
  const at = matchesIn(text, query)[0]?.[0];
  const shown = at > 140 ? `…${text.slice(at - 40, at + 360)}` : text.slice(0, 400);
  return highlighted(shown, matchesIn(shown, query));
}

function entryRow(entry, query) {
  const whole = displayText(entry);
  const path = (!isSaved(entry) || !isDated(entry.created)) && entry.path;
  const tags = entry.tags?.map((tag) => fact(`#${tag}`));
  const text = element("div.text", { dir: directionOf(whole.slice(0, 400)) }, preview(whole, query));
  const summary = element(
    "summary.stop",
    { "data-id": entry.id },
    element(`span.kind.${familyOf(entry.kind)}`, {}, entry.kind),
    text,
    element("span.facts", {}, fact(path), originFacts(entry), tags, badges(entry)),
  );
  const row = openingRow(keyOf(entry), summary, () => {
    text.replaceChildren(markedText(whole, matchesIn(whole, query)));
    return entryDetails(entry);
  });
  return element(entry.state === "live" ? "li" : "li.retired", {}, row);
}

// Returns the list, in which `linked` is certain to be drawn.
function entryList(listed, linked, query = "") {
  const at = listed.indexOf(linked);
  const isApart = linked && (at < 0 || at >= MAX_ROWS_TO_REACH);
  const rows = listed.filter((entry) => !isApart || entry !== linked);
  return [
    isApart && [element("h3", {}, "The linked entry"), element("ul.card.rows.linked", {}, entryRow(linked, query))],
    rows.length > 0 && paged("ul.card.rows", rows, (entry) => entryRow(entry, query), { reaching: isApart ? 0 : at }),
  ];
}
