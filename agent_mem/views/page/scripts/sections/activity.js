// The "Activity" section, and its chart of the entries that were saved or changed. Each bar leads to its entries.

// The chart uses the shortest period that covers the store's life in at most MAX_BARS bars.
// `of` converts a time to the number of periods since 1970, and `start` converts that number back.
const PERIODS = [
  { name: "day", of: (time) => Math.floor(time / DAY), start: (at) => at * DAY },
  { name: "week", of: (time) => Math.floor((time / DAY + 3) / 7), start: (at) => (at * 7 - 3) * DAY },
  {
    name: "month",
    of: (time) => (new Date(time).getUTCFullYear() - 1970) * 12 + new Date(time).getUTCMonth(),
    start: (at) => Date.UTC(1970, at),
    labelLength: 7,
  },
  {
    name: "year",
    of: (time) => new Date(time).getUTCFullYear() - 1970,
    start: (at) => Date.UTC(1970 + at),
    labelLength: 4,
  },
];
const MAX_BARS = 60;
const MIN_BARS = 14;

function activityPicture(dated, start, end) {
  const period = PERIODS.find(({ of }) => of(end) - of(start) < MAX_BARS) ?? PERIODS.at(-1);
  const label = (at) => isoDay(period.start(at)).slice(0, period.labelLength);
  const last = period.of(end);
  const first = Math.max(last - MAX_BARS + 1, Math.min(period.of(start), last - MIN_BARS + 1));
  const groups = groupedBy(
    dated,
    (entry) => new Set(entry.days.map((day) => Math.max(first, period.of(Date.parse(day))))),
  );
  const most = Math.max(...[...groups.values()].map((group) => group.length));
  function bar(at) {
    const group = groups.get(at) ?? [];
    const title = `${label(at)}: ${counted(group.length, "entry", "entries")}`;
    if (!group.length) return element("div", { title });
    const families = groupedBy(group, (entry) => [familyOf(entry.kind)]);
    const pieces = Object.keys(FAMILIES)
      .filter((name) => families.has(name))
      .map((name) => styled(element(`span.${name}`), { height: `${(100 * families.get(name).length) / most}%` }));
    // The first bar also has everything that is older than the chart.
    const since = isoDay(at === first ? Math.min(start, period.start(at)) : period.start(at));
    const href = addressOf("entries", "", { since, until: isoDay(period.start(at + 1) - DAY) });
    return element("a", { href, title, "aria-label": title }, pieces);
  }
  const bars = Array.from({ length: last - first + 1 }, (_, index) => bar(first + index));
  const about = `In every state and branch, by ${period.name}: at most ${counted(most, "entry", "entries")}.`;
  return [
    element("p.quiet", {}, `${about} Choose a bar to list them.`),
    element("div.bars", { role: "group", "aria-label": `Entries saved or changed each ${period.name}` }, bars),
    axis(...[first, Math.round((first + last) / 2), last].map(label)),
    element(
      "ul.legend",
      {},
      Object.entries(FAMILIES).map(([name, family]) => legendItem(name, family.label)),
    ),
  ];
}

function drawActivity() {
  const dated = saved.filter((entry) => entry.days.length);
  const mainDays = new Set(
    dated.filter(({ branch, personal }) => branch === "main" && !personal).flatMap(({ days }) => days),
  );
  const days = new Set([...dated, ...data.branches].flatMap((one) => one.days));
  const times = [...days, data.time]
    .filter(isDated)
    .map(Date.parse)
    .sort((a, b) => a - b);
  const timeRange = [times[0], times.at(-1)];
  const activity = dated.length ? activityPicture(dated, ...timeRange) : [element("p.quiet", {}, "None yet.")];
  byId("activity-picture").append(...activity);
  byId("branch-picture").append(...branchPicture([...mainDays], ...timeRange));
}
