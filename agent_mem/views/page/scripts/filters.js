// The filters of the "Entries" section: what each one keeps, and its control.

const MARKS = {
  "changed code": (entry) => entry.refs?.some(isOutdated),
  "changed since saved": (entry) => entry.lastChange,
  "critical or high": (entry) => entry.importance === "critical" || entry.importance === "high",
  expired: (entry) => entry.state === "live" && Date.parse(entry.valid_until) <= Date.now(),
  handoff: (entry) => entry.is_handoff,
  "held by review": (entry) => entry.held,
  "hidden here": (entry) => entry.hidden,
  personal: (entry) => entry.personal,
  scoped: (entry) => entry.scope,
  stale: (entry) => entry.stale,
};
const MARK_NAMES = Object.keys(MARKS);
const ANY_STATE = "any";

const CHOICES = [
  { name: "kind", label: "Kind", valuesOf: (entry) => [entry.kind] },
  { name: "tag", label: "Tag", valuesOf: (entry) => entry.tags ?? [] },
  { name: "scope", label: "Scope", valuesOf: (entry) => entry.scope ?? [] },
  { name: "mark", label: "Marked", valuesOf: (entry) => MARK_NAMES.filter((name) => MARKS[name](entry)) },
  { name: "state", label: "State", valuesOf: (entry) => [entry.state], any: ANY_STATE, always: ["live"] },
  {
    name: "branch",
    label: "Branch",
    valuesOf: (entry) => (entry.personal ? [] : [entry.branch]),
    shown: branchLabel,
    always: data.branches.map((branch) => branch.name),
  },
  { name: "author", label: "Saved by", valuesOf: (entry) => [entry.author] },
  { name: "editor", label: "Last changed by", valuesOf: (entry) => [lastAuthor(entry)] },
];
const DATES = [
  { name: "since", label: "Saved or changed since" },
  { name: "until", label: "Until" },
];

// Whether the filters ask what changed. A removal is a change, and so is an edit to a pinned file.
const asksForChanges = ({ since, until, editor, branch, mark }) =>
  Boolean(since || until || editor || (branch && branch !== "main") || mark === "held by review");

const stateOf = (filters) => filters.state || (asksForChanges(filters) ? ANY_STATE : "live");

// Someone who types an address may not know how a person's name is capitalised.
const isSame = (filter, value, wanted) =>
  ["author", "editor"].includes(filter) ? value?.toLowerCase() === wanted.toLowerCase() : value === wanted;

// Returns the entries that pass every filter except the state.
function matchingInAnyState(filters) {
  const { q = "", since, until, kind } = filters;
  const chosen = CHOICES.filter(({ name }) => name !== "state" && filters[name]);
  const isInRange = (day) => (!since || day >= since) && (!until || day <= until);
  const hasTerms = queryTest(q);
  // A plain listing leaves prose out, as `amem recall` does. A search includes it, as `amem search` does.
  const isListed = (entry) =>
    q.trim() || kind || isSaved(entry) || (entry.kind === "pinned" && asksForChanges(filters));
  return entries.filter(
    (entry) =>
      isListed(entry) &&
      chosen.every(({ name, valuesOf }) => valuesOf(entry).some((value) => isSame(name, value, filters[name]))) &&
      (!(since || until) || entry.days.some(isInRange)) &&
      hasTerms(entry),
  );
}

function drawFilters() {
  const change = ({ target }) => setFilters({ ...listFilters, [target.id]: target.value }, target);
  const labelled = (name, label, control) => element("div", {}, element("label", { for: name }, label), control);
  const selects = CHOICES.map(({ name, label, valuesOf, shown = String, any = "", always = [] }) => {
    const values = new Set([...groupedBy(entries, valuesOf).keys(), ...always].filter(Boolean));
    const options = [...values].sort(Intl.Collator().compare).map((value) => new Option(shown(value), value));
    return labelled(name, label, element("select", { id: name, change }, new Option("Any", any), options));
  });
  const dates = DATES.map(({ name, label }) =>
    labelled(name, label, element("input", { id: name, type: "date", change })),
  );
  byId("filters").append(...selects, ...dates);
}

function showFilters(filters) {
  for (const { name } of [...CHOICES, ...DATES]) {
    const control = byId(name);
    const value = name === "state" ? stateOf(filters) : (filters[name] ?? "");
    // An old link can name a value that no entry has any more. It must still show why the list is empty.
    if (control.options && ![...control.options].some((option) => option.value === value))
      control.add(new Option(value));
    // Setting a date again would wipe one that is half typed.
    if (control.value !== value) control.value = value;
    control.classList.toggle("set", value !== (name === "state" ? "live" : ""));
  }
  if (byId("query").value !== (filters.q ?? "")) byId("query").value = filters.q ?? "";
}
