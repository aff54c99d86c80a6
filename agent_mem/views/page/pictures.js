// Activity over time, the branches, and what the snapshot's bytes go to.

function shape(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

// The policy forbids style attributes, but not this.
function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
const startOfDay = (time) => time - (time % DAY);
const key = (family, ...label) => element(`li.kind.${family}`, {}, label);
const axis = (...labels) => element("div.axis", { "aria-hidden": true }, labels.map((text) => element("span", {}, text)));

// The first that covers the store's life in few enough bars is used. Each numbers the periods since 1970.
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
const MOST_BARS = 60;
const FEWEST_BARS = 14;

function activityPicture(dated, start, end) {
  const period = PERIODS.find(({ of }) => of(end) - of(start) < MOST_BARS) ?? PERIODS.at(-1);
  const last = period.of(end);
  const first = Math.max(last - MOST_BARS + 1, Math.min(period.of(start), last - FEWEST_BARS + 1));
  const groups = groupedBy(dated, (entry) => [Math.max(first, period.of(Date.parse(entry.created)))]);
  const most = Math.max(...[...groups.values()].map((group) => group.length));
  const bars = Array.from({ length: last - first + 1 }, (_, place) => {
    const group = groups.get(first + place) ?? [];
    const families = groupedBy(group, (entry) => [familyOf(entry.kind)]);
    const pieces = Object.keys(FAMILIES)
      .filter((name) => families.has(name))
      .map((name) => styled(element(`span.${name}`), { height: `${(100 * families.get(name).length) / most}%` }));
    const title = `${period.label(first + place)}: ${counted(group.length, "entry", "entries")}`;
    return element("div", group.length ? { title, role: "img", "aria-label": title } : { title }, pieces);
  });
  return [
    element("p.quiet", {}, `In every state and branch, by ${period.name}: at most ${counted(most, "entry", "entries")}.`),
    element("div.bars", { role: "group", "aria-label": `Entries saved each ${period.name}` }, bars),
    axis(...[first, Math.round((first + last) / 2), last].map(period.label)),
    element("ul.legend", {}, Object.entries(FAMILIES).map(([name, { label }]) => key(name, label))),
  ];
}

function standing(branch) {
  const held = counted(branch.entries, "entry", "entries");
  if (branch.name === "main") return `${held} live`;
  return `${held}, ${branch.merged ? "merged" : `${number(branch.unmerged)} to merge`}`;
}

// A lane leaves main on its first day, and goes back up to it if it was merged.
function branchPicture(mainDays, start, end) {
  const LANE = 56;
  const span = Math.max(startOfDay(end) - startOfDay(start), DAY);
  const x = (day) => `${98 - (96 * (startOfDay(end) - Date.parse(day))) / span}%`;
  const y = (place) => LANE * (place + 0.5);
  const line = (x1, y1, x2, y2, role) => shape("line", { x1, y1, x2, y2, class: role });
  const lanes = data.branches.map((branch, place) => {
    const days = (place ? branch.days : mainDays).filter(isDated);
    const from = place ? x(days[0] ?? isoDay(end)) : "0%";
    const to = branch.merged && days.length ? x(days.at(-1)) : "100%";
    return shape(
      "g",
      { class: place ? (branch.merged ? "learnt" : "decided") : "other" },
      place > 0 && line(from, y(0), from, y(place), "fork"),
      branch.merged && line(to, y(place), to, y(0), "fork"),
      line(from, y(place), to, y(place), "lane"),
      days.map((day) => shape("circle", { cx: x(day), cy: y(place), r: days.length > 90 ? 2 : 4 }, shape("title", {}, day))),
    );
  });
  const names = data.branches.map((branch) =>
    element(
      "li",
      { title: branch.purpose },
      element("p", {}, element("b", {}, branch.name), " ", branch.active && badge("in force", "accent")),
      element("p.quiet", {}, [standing(branch), branch.purpose].filter(Boolean).join(" · ")),
    ),
  );
  const label = "The branches over time. The list beside it has their figures.";
  const picture = shape("svg", { height: LANE * lanes.length, role: "img", "aria-label": label }, lanes.reverse());
  const dates = axis(isoDay(startOfDay(end) - span), isoDay(end));
  return [
    element("p.quiet", {}, "A dot is a day with entries. A branch runs from its first to its last, or on if it is open."),
    element("div.lanes", {}, element("ul", {}, names), element("div", {}, picture, dates)),
    element("ul.legend", {}, key("other", "Main"), key("decided", "Open"), key("learnt", "Merged")),
  ];
}

function drawActivity() {
  const dated = [...new Map(saved.map((entry) => [entry.id, entry])).values()].filter(({ created }) => isDated(created));
  const mainDays = new Set(saved.filter(({ branch }) => branch === "main").map(({ created }) => created.slice(0, 10)));
  const days = [...dated.map(({ created }) => created), ...data.branches.flatMap((branch) => branch.days), data.time];
  const times = days.filter(isDated).map(Date.parse).sort((a, b) => a - b);
  const life = [times[0], times.at(-1)];
  const activity = dated.length ? activityPicture(dated, ...life) : [element("p.quiet", {}, "None yet.")];
  byId("activity-picture").append(...activity);
  byId("branch-picture").append(...branchPicture([...mainDays], ...life));
}

function drawSnapshot() {
  const { text, bytes, pinned } = data.snapshot;
  const rest = bytes - pinned.reduce((sum, pin) => sum + pin.bytes, 0);
  const shares = [
    ...pinned.map((pin) => ["decided", `Pinned: ${pin.path}`, pin.bytes]),
    ["other", "Entries, goals and the rest", rest],
  ];
  const pieces = shares.map(([family, , share]) => styled(element(`span.${family}`), { flexGrow: share }));
  const keys = shares.map(([family, name, share]) => key(family, `${name} (${size(share)})`));
  byId("snapshot-size").textContent = `${counted(bytes, "byte")}, roughly ${counted(Math.round(bytes / 4), "token")}`;
  byId("snapshot-parts").append(element("div.shares", { "aria-hidden": true }, pieces), element("ul.legend", {}, keys));
  filled(byId("snapshot-text"), {}, text.split(SNAPSHOT_ID).map((piece, place) => (place % 2 ? entryLink(piece) : piece)));
}
