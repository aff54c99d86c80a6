// The chart of the branches, in the "Activity" section.

const startOfDay = (time) => time - (time % DAY);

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
      element(
        "p",
        {},
        element("b", {}, listLink({ branch: branch.name }, branch.name)),
        " ",
        branch.active && badge("in force", "accent"),
      ),
      element("p.quiet", {}, branchSummary(branch), branch.purpose && [" · ", inlineText(branch.purpose)]),
    ),
  );
  const label = "The branches over time. The list beside it has their figures.";
  const picture = svgElement("svg", { height: LANE * lanes.length, role: "img", "aria-label": label }, lanes.reverse());
  const dates = axis(isoDay(startOfDay(end) - span), isoDay(end));
  const legend = [legendItem("other", "Main"), legendItem("decided", "Open"), legendItem("learnt", "Merged")];
  return [
    element(
      "p.quiet",
      {},
      "A dot is a day with entries. A branch runs from its first to its last, or on if it is open.",
    ),
    element("div.lanes", {}, element("ul", {}, names), element("div", {}, picture, dates)),
    element("ul.legend", {}, legend),
  ];
}
