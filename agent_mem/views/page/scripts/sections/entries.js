// The "Entries" section: the search box, the filters and the list.

// These are the filters of the list as it is drawn. They are kept while another section is shown.
let listFilters = {};
// A run of keystrokes in one control is one step for the Back button.
let typingIn = null;

function setFilters(filters, control = null) {
  const isSameRun = control !== null && control === typingIn && control.matches("input") && !readAddress().open;
  showEntries({ filters });
  typingIn = control;
  writeAddress(addressOf("entries", "", filters), { replaces: isSameRun });
}

function showEntries({ filters, open = "" }) {
  [listFilters, typingIn] = [filters, null];
  const state = stateOf(filters);
  const matches = matchingInAnyState(filters);
  const found = state === ANY_STATE ? matches : matches.filter((entry) => entry.state === state);
  const isUnfiltered = addressOf("entries", "", filters) === "#entries";
  const linked = entryWithKey(open);
  showFilters(filters);
  byId("reset").hidden = isUnfiltered;
  document.querySelector("nav a").href = addressOf("entries", "", filters);
  fill("found", tally(found));
  fill(
    "hints",
    open && !linked && `This page has no entry ${open}. `,
    isUnfiltered ? storeSummary() : hints(filters, matches, found),
  );
  fill("merge-preview", mergePreview(filters.branch));
  fill("results", entryList(found, linked, filters.q), !found.length && nothingFound(isUnfiltered));
}

function tally(found) {
  const number = (kind) => found.filter((entry) => entry.kind === kind).length;
  const parts = [
    counted(found.filter(isSaved).length, "entry", "entries"),
    number("pinned") && counted(number("pinned"), "pinned file"),
    number("prose") && counted(number("prose"), "passage of prose", "passages of prose"),
    found.length > 1 && "latest change first",
  ];
  return parts.filter(Boolean).join(", ");
}

// Explains the total that `amem view` printed, of which the list at first shows only the live entries.
function storeSummary() {
  const parts = Object.entries(data.counts).map(([label, number]) => {
    const text = `${formatNumber(number)} ${label}`;
    if (label.startsWith("live")) return text;
    return listLink(label === "personal" ? { mark: label } : { state: label }, text);
  });
  const total = listLink({ state: ANY_STATE }, counted(saved.length, "entry", "entries"));
  return parts.length > 1 && [total, " in all: ", parts.map((text, at) => [at > 0 && ", ", text]), "."];
}

// Says what the list would have too with another state, or without the quotes.
function hints(filters, matches, found) {
  const state = stateOf(filters);
  const leftOut = groupedBy(matches, (entry) => (state === ANY_STATE || entry.state === state ? [] : [entry.state]));
  const links = [...leftOut].map(([name, { length }], at) => [
    at > 0 && ", ",
    listLink({ ...filters, state: name }, `${formatNumber(length)} ${name}`),
    name === "archived" && " (agents still get archived entries)",
  ]);
  const unquoted = { ...filters, q: filters.q?.replace(QUOTES, "") };
  const loose = !found.length && unquoted.q !== filters.q && matchingInAnyState(unquoted).length > matches.length;
  return [
    links.length > 0 && ["Also matching: ", links, ". "],
    loose && ["Some entries have these words apart: ", listLink(unquoted, "search without the quotes"), "."],
  ];
}

function nothingFound(isUnfiltered) {
  if (isUnfiltered && !saved.length) {
    const help = element("code", {}, "amem help remember");
    return emptyState("Nothing is remembered yet", "To save a first fact, see ", help);
  }
  return emptyState("No entry matches", "Try fewer words or filters.");
}

function setUpEntries() {
  drawFilters();
  byId("query").addEventListener("input", ({ target }) => setFilters({ ...listFilters, q: target.value }, target));
  byId("reset").addEventListener("click", () => {
    setFilters({});
    byId("query").focus();
  });
}
