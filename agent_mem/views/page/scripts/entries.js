// The "Entries" section: the search box, the filters, and each entry with its origin, history and code.

const entries = data.entries.reverse();
const saved = entries.filter((entry) => entry.kind !== "prose");
// An id has one more copy for each branch that changed the entry.
const copies = groupedBy(entries, (entry) => [entry.id]);
const SNAPSHOT_ID = /(?<=\[)([a-z0-9]{4,40})(?=[ \]])/g;
const idsInSnapshot = new Set(data.snapshot.text.match(SNAPSHOT_ID));

// Returns the current branch's copy of the entry, or else main's, or else any.
function entryWithId(id) {
  const found = copies.get(id) ?? [];
  const on = (branch) => found.find((entry) => entry.branch === branch);
  return on(data.branch) ?? on("main") ?? found[0];
}

const isDeleted = (branch) => branch.startsWith("archive/branch-");
const branchLabel = (branch) => (isDeleted(branch) ? `${branch.split("/").pop()} (deleted)` : branch);
const displayText = ({ title, text, problem, kind }) =>
  [!problem && kind !== "prose" && title, text].filter(Boolean).join(": ");

const FILTERS = [
  { name: "kind", label: "Kind", valuesOf: (entry) => [entry.kind] },
  { name: "tag", label: "Tag", valuesOf: (entry) => entry.tags ?? [] },
  { name: "author", label: "Author", valuesOf: (entry) => (entry.author ? [entry.author] : []) },
  { name: "branch", label: "Branch", valuesOf: (entry) => [entry.branch], shown: branchLabel },
  { name: "state", label: "State", valuesOf: (entry) => [entry.state], initial: "live" },
];

// Removes accents and case, so that the search ignores both.
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// Returns all of the entry's text that the search looks at.
function searchable(entry) {
  const { id, title, text, tags = [], author, source, path, refs = [], notes = [] } = entry;
  const parts = [id, title, text, ...tags.map((tag) => `#${tag}`), author, source, path];
  return folded([...parts, ...refs.map((ref) => ref.path), ...notes.map((note) => note.text)].join("\n"));
}

// Returns the entries that pass the filters and contain every word.
function matching(words) {
  const chosen = FILTERS.map(({ name, valuesOf }) => [byId(name).value, valuesOf]).filter(([value]) => value);
  // A plain listing leaves prose out, as `amem recall` does. A search includes it, as `amem search` does.
  const candidates = words.length || byId("kind").value === "prose" ? entries : saved;
  return candidates.filter(
    (entry) =>
      chosen.every(([value, valuesOf]) => valuesOf(entry).includes(value)) &&
      words.every((word) => (entry.searchable ??= searchable(entry)).includes(word)),
  );
}

function showResults() {
  const query = byId("query").value;
  const words = folded(query).split(/\s+/).filter(Boolean);
  const found = matching(words);
  const escapedWords = query.split(/\s+/).filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = escapedWords.length ? new RegExp(`(${escapedWords.join("|")})`, "i") : null;
  const isUnfiltered = !query && FILTERS.every(({ name, initial = "" }) => byId(name).value === initial);
  for (const { name, initial = "" } of FILTERS) byId(name).classList.toggle("set", byId(name).value !== initial);
  byId("reset").hidden = isUnfiltered;
  byId("found").textContent = counted(found.length, "entry", "entries") + (found.length > 1 ? ", newest first" : "");
  byId("results").replaceChildren(
    found.length ? paged("ul.card.rows", found, (entry) => entryRow(entry, pattern)) : nothingFound(isUnfiltered),
  );
}

function nothingFound(isUnfiltered) {
  if (isUnfiltered && !saved.length) {
    const help = element("code", {}, "amem help remember");
    return emptyState("Nothing is remembered yet", "To save a first fact, see ", help);
  }
  return emptyState("No entry matches", "Try fewer words, or set State to Any to take in what was retired.");
}

function search(query = "", values = {}) {
  byId("query").value = query;
  for (const { name, initial = "" } of FILTERS) byId(name).value = values[name] ?? initial;
  showResults();
}

function entryLink(id) {
  return copies.has(id) ? element("a.id", { href: `#entries/${encodeURIComponent(id)}` }, id) : id;
}

// Searches for the entry, then opens and focuses its row.
function reveal(id) {
  search(id, { state: "" });
  const row = [...byId("results").querySelectorAll("summary")].find((one) => one.dataset.id === id);
  row?.click();
  row?.focus();
}

const badge = (text, tone = "plain") => element(`span.badge.${tone}`, {}, text);

function badges(entry) {
  const codeStatuses = new Set(entry.refs?.map((ref) => ref.status).filter((status) => status !== "fresh"));
  return [
    entry.state !== "live" && badge(entry.state),
    entry.importance === "critical" && badge("critical", "bad"),
    entry.importance === "high" && badge("high", "accent"),
    entry.branch !== "main" && badge(`on ${branchLabel(entry.branch)}`),
    entry.scope && badge(`only in ${entry.scope.join(", ")}`),
    entry.state === "live" && entry.valid_until && Date.parse(entry.valid_until) <= Date.now() && badge("expired"),
    entry.done && badge("done", "good"),
    entry.stale && badge("stale", "warning"),
    [...codeStatuses].map((status) => badge(`code ${status}`, "warning")),
  ];
}

// Returns the start of the text or, if the first match comes later, the part around it. Matches are highlighted.
function preview(text, pattern) {
  const at = pattern ? text.search(pattern) : 0;
  const shown = at > 140 ? `…${text.slice(at - 40, at + 360)}` : text.slice(0, 400);
  return pattern ? shown.split(pattern).map((part, index) => (index % 2 ? element("mark", {}, part) : part)) : shown;
}

function entryRow(entry, pattern) {
  const origin = [isDated(entry.created) ? entry.created.slice(0, 10) : entry.path, entry.author];
  const facts = [...origin, entry.tags?.map((tag) => `#${tag}`).join(" ")].filter(Boolean);
  const text = element("span.text", { dir: "auto" }, preview(displayText(entry), pattern));
  const summary = element(
    "summary.stop",
    { "data-id": entry.id, click: fill },
    element(`span.kind.${familyOf(entry.kind)}`, {}, entry.kind),
    text,
    element("span.facts", {}, facts.map((fact) => element("bdi", {}, fact)), badges(entry)),
  );
  const details = element("details", { toggle: fill }, summary);
  // The details are drawn only when the row is first opened.
  function fill() {
    if (details.childElementCount > 1) return;
    if (displayText(entry) !== text.textContent) text.textContent = displayText(entry);
    details.append(entryDetails(entry));
  }
  return element(entry.state === "live" ? "li" : "li.retired", {}, details);
}

const part = (title, ...content) => element("div", {}, element("h3", {}, title), content);

function definitions(pairs) {
  const given = pairs.filter(([, value]) => value);
  return element("dl", {}, given.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function entryDetails(entry) {
  const isProse = entry.kind === "prose";
  const lesson = definitions([["Problem", entry.problem], ["Resolution", entry.resolution]]);
  const notes = entry.notes?.map((note) => step(note.time, "note", note.author, element("p", {}, note.text)));
  return element(
    "div.details",
    {},
    element(
      "div.columns",
      {},
      element("div", {}, entry.problem && part("Lesson", lesson), part("Origin", originOf(entry))),
      element(
        "div",
        {},
        entry.refs && part("Code", refList(entry.refs)),
        notes && part("Notes", element("ol.steps", {}, notes)),
        !isProse && part("History", historyOf(entry)),
      ),
    ),
    isProse ? command("Read the file", amem(["read", entry.path])) : entryCommand(entry),
  );
}

function entryCommand({ id, state, branch }) {
  if (state === "live") return command("If it is wrong", amem(["forget", id], branch));
  return command("To bring it back", amem(["restore", id], isDeleted(branch) ? data.branch : branch));
}

function originOf(entry) {
  const isInSnapshot = idsInSnapshot.has(entry.id) && entry.state === "live" && entryWithId(entry.id) === entry;
  return definitions([
    ["Id", element("code", {}, entry.id)],
    ["Author", entry.author],
    ["Session", entry.session],
    ["Source", entry.source],
    ["Written at", [entry.code_branch, entry.code_commit?.slice(0, 10)].filter(Boolean).join(" @ ")],
    ["Branch", branchLabel(entry.branch)],
    ["File", `${entry.path}:${entry.line}`],
    ["Importance", entry.kind !== "prose" && entry.importance],
    ["Only in", entry.scope?.join(", ")],
    ["True from", entry.valid_from && formatTime(entry.valid_from)],
    ["True until", entry.valid_until && formatTime(entry.valid_until)],
    ["Replaces", entry.supersedes && entryLink(entry.supersedes)],
    ["Replaced by", entry.superseded_by && entryLink(entry.superseded_by)],
    ["Snapshot", isInSnapshot && "In the next one"],
  ]);
}

function refList(refs) {
  const item = ({ path, lines, status, moved_to }) =>
    element(
      "li",
      {},
      element("code", {}, (moved_to ?? path) + (lines ? `:${lines}` : "")),
      badge(status, status === "fresh" ? "good" : "warning"),
      moved_to && element("span.quiet", {}, `was ${path}`),
    );
  return element("ul.refs", {}, refs.map(item));
}

// Returns one item of a timeline, which says what happened, who did it and when.
function step(time, what, author, ...content) {
  const when = isDated(time) && element("span.quiet", {}, ` ${formatTime(time)}`);
  return element("li", {}, element("b", {}, what), author && [" by ", element("bdi", {}, author)], when, content);
}

function historyOf(entry) {
  const shown = (value) => (Array.isArray(value) ? value.join(", ") : String(value || ""));
  const change = ([field, [before, after]]) =>
    element(
      "p",
      {},
      element("span.quiet", {}, `${field.replace("_", " ")}: `),
      shown(before) && shown(before) !== shown(after) && [element("del", {}, shown(before)), " "],
      shown(after) && element("ins", {}, shown(after)),
    );
  const events = (entry.history ?? []).map(({ time, operation, author, changes }) =>
    step(time, operation, author, Object.entries(changes).map(change)),
  );
  // If a change was imported or its commits are gone, only its time is known.
  const lastChange = !events.length && entry.updated && step(entry.updated, "last changed");
  return element("ol.steps", {}, step(entry.created, "created", entry.author), events, lastChange);
}

function setUpEntries() {
  for (const { name, label, valuesOf, initial, shown = String } of FILTERS) {
    const values = new Set([...groupedBy(entries, valuesOf).keys(), initial].filter(Boolean));
    const options = [...values].sort(Intl.Collator().compare).map((value) => new Option(shown(value), value));
    const select = element("select", { id: name, change: showResults }, new Option("Any", ""), options);
    byId("filters").append(element("div", {}, element("label", { for: name }, label), select));
  }
  byId("query").addEventListener("input", showResults);
  byId("reset").addEventListener("click", () => {
    search();
    byId("query").focus();
  });
  search();
}
