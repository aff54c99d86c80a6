// The charts: activity over time, the branches, and the size of each part of the snapshot.

function svgElement(name, attributes, ...children) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

// Sets styles through the DOM, because the Content Security Policy forbids style attributes.
function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
const startOfDay = (time) => time - (time % DAY);
const legendItem = (family, ...label) => element(`li.kind.${family}`, {}, label);
const axis = (...labels) => element("div.axis", { "aria-hidden": true }, labels.map((text) => element("span", {}, text)));

// The chart uses the shortest period that covers the store's life in at most MAX_BARS bars.
// `of` converts a time to the number of periods since 1970, and `label` converts that number to a date.
const PERIODS = [
  { name: "day", of: (time) => Math.floor(time / DAY), label: (at) => isoDay(at * DAY) },
  { name: "week", of: (time) => Math.floor((time / DAY + 3) / 7), label: (at) => isoDay((at * 7 - 3) * DAY) },
  {
    name: "month",
    of: (time) => (new Date(time).getUTCFullYear() - 1970) * 12 + new Date(time).getUTCMonth(),
    label: (at) => isoDay(Date.UTC(1970, at)).slice(0, 7),
  },
  { name: "year", of: (time) => new Date(time).getUTCFullYear() - 1970, label: (at) => String(1970 + at) },
];
const MAX_BARS = 60;
const MIN_BARS = 14;

// Returns a bar chart of the entries saved in each period, coloured by family.
function activityPicture(dated, start, end) {
  const period = PERIODS.find(({ of }) => of(end) - of(start) < MAX_BARS) ?? PERIODS.at(-1);
  const last = period.of(end);
  const first = Math.max(last - MAX_BARS + 1, Math.min(period.of(start), last - MIN_BARS + 1));
  const groups = groupedBy(dated, (entry) => [Math.max(first, period.of(Date.parse(entry.created)))]);
  const most = Math.max(...[...groups.values()].map((group) => group.length));
  const bars = Array.from({ length: last - first + 1 }, (_, index) => {
    const group = groups.get(first + index) ?? [];
    const families = groupedBy(group, (entry) => [familyOf(entry.kind)]);
    const pieces = Object.keys(FAMILIES)
      .filter((name) => families.has(name))
      .map((name) => styled(element(`span.${name}`), { height: `${(100 * families.get(name).length) / most}%` }));
    const title = `${period.label(first + index)}: ${counted(group.length, "entry", "entries")}`;
    return element("div", group.length ? { title, role: "img", "aria-label": title } : { title }, pieces);
  });
  return [
    element("p.quiet", {}, `In every state and branch, by ${period.name}: at most ${counted(most, "entry", "entries")}.`),
    element("div.bars", { role: "group", "aria-label": `Entries saved each ${period.name}` }, bars),
    axis(...[first, Math.round((first + last) / 2), last].map(period.label)),
    element("ul.legend", {}, Object.entries(FAMILIES).map(([name, { label }]) => legendItem(name, label))),
  ];
}

function branchSummary(branch) {
  const count = counted(branch.entries, "entry", "entries");
  if (branch.name === "main") return `${count} live`;
  return `${count}, ${branch.merged ? "merged" : `${formatNumber(branch.unmerged)} to merge`}`;
}

// Returns a chart with one lane for each branch, and main's at the top. A lane forks from main on the branch's first
// day, and joins main again if the branch was merged.
function branchPicture(mainDays, start, end) {
  const LANE = 56;
  const span = Math.max(startOfDay(end) - startOfDay(start), DAY);
  const x = (day) => `${98 - (96 * (startOfDay(end) - Date.parse(day))) / span}%`;
  const y = (index) => LANE * (index + 0.5);
  const line = (x1, y1, x2, y2, role) => svgElement("line", { x1, y1, x2, y2, class: role });
  const lanes = data.branches.map((branch, index) => {
    const isMain = index === 0;
    const days = (isMain ? mainDays : branch.days).filter(isDated);
    const from = isMain ? "0%" : x(days[0] ?? isoDay(end));
    const to = branch.merged && days.length ? x(days.at(-1)) : "100%";
    const radius = days.length > 90 ? 2 : 4;
    // The lanes reuse the colours of three families of kinds.
    const branchColour = branch.merged ? "learnt" : "decided";
    return svgElement(
      "g",
      { class: isMain ? "other" : branchColour },
      !isMain && line(from, y(0), from, y(index), "fork"),
      branch.merged && line(to, y(index), to, y(0), "fork"),
      line(from, y(index), to, y(index), "lane"),
      days.map((day) => svgElement("circle", { cx: x(day), cy: y(index), r: radius }, svgElement("title", {}, day))),
    );
  });
  const names = data.branches.map((branch) =>
    element(
      "li",
      { title: branch.purpose },
      element("p", {}, element("b", {}, branch.name), " ", branch.active && badge("in force", "accent")),
      element("p.quiet", {}, [branchSummary(branch), branch.purpose].filter(Boolean).join(" · ")),
    ),
  );
  const label = "The branches over time. The list beside it has their figures.";
  const picture = svgElement("svg", { height: LANE * lanes.length, role: "img", "aria-label": label }, lanes.reverse());
  const dates = axis(isoDay(startOfDay(end) - span), isoDay(end));
  const legend = [legendItem("other", "Main"), legendItem("decided", "Open"), legendItem("learnt", "Merged")];
  return [
    element("p.quiet", {}, "A dot is a day with entries. A branch runs from its first to its last, or on if it is open."),
    element("div.lanes", {}, element("ul", {}, names), element("div", {}, picture, dates)),
    element("ul.legend", {}, legend),
  ];
}

function drawActivity() {
  const dated = [...new Map(saved.map((entry) => [entry.id, entry])).values()].filter(({ created }) => isDated(created));
  const mainDays = new Set(saved.filter(({ branch }) => branch === "main").map(({ created }) => created.slice(0, 10)));
  const days = [...dated.map(({ created }) => created), ...data.branches.flatMap((branch) => branch.days), data.time];
  const times = days.filter(isDated).map(Date.parse).sort((a, b) => a - b);
  const timeRange = [times[0], times.at(-1)];
  const activity = dated.length ? activityPicture(dated, ...timeRange) : [element("p.quiet", {}, "None yet.")];
  byId("activity-picture").append(...activity);
  byId("branch-picture").append(...branchPicture([...mainDays], ...timeRange));
}

function drawSnapshot() {
  const { text, bytes, pinned } = data.snapshot;
  const rest = bytes - pinned.reduce((sum, pin) => sum + pin.bytes, 0);
  const shares = [
    ...pinned.map((pin) => ["decided", `Pinned: ${pin.path}`, pin.bytes]),
    ["other", "Entries, goals and the rest", rest],
  ];
  const pieces = shares.map(([family, , share]) => styled(element(`span.${family}`), { flexGrow: share }));
  const legend = shares.map(([family, name, share]) => legendItem(family, `${name} (${formatSize(share)})`));
  byId("snapshot-size").textContent = `${counted(bytes, "byte")}, roughly ${counted(Math.round(bytes / 4), "token")}`;
  const bar = element("div.shares", { "aria-hidden": true }, pieces);
  byId("snapshot-parts").append(bar, element("ul.legend", {}, legend));
  // Splitting on a capturing group puts the ids at the odd indexes.
  const linkedText = text.split(SNAPSHOT_ID).map((piece, index) => (index % 2 ? entryLink(piece) : piece));
  populate(byId("snapshot-text"), {}, linkedText);
}
