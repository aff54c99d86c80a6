// The "Pinned" and "Handoffs" sections. Both list memory that every session starts with.

const handoffs = saved.filter((entry) => entry.is_handoff && ["live", "archived"].includes(entry.state));
const openHandoffs = handoffs.filter((entry) => !entry.done && isInForce(entry));

function group(title, about, listed, open) {
  const linked = listed.find((entry) => entry === entryWithKey(open));
  return (
    listed.length > 0 && [heading(title, listed.length, about), element("div.listing", {}, entryList(listed, linked))]
  );
}

function showPinned({ open }) {
  const files = group(
    "Pinned files",
    "Every session starts with these. Open one to see who wrote which lines.",
    pinned,
    open,
  );
  fill(
    "pinned-view",
    files || emptyState("No file is pinned", "To pin one, see ", element("code", {}, "amem help pin")),
  );
}

function showHandoffs({ open }) {
  const elsewhere = handoffs.filter((entry) => !entry.done && !isInForce(entry));
  const groups = [
    group(
      "Open",
      "Unfinished work. Each snapshot lists it, and a prompt that names it brings it whole.",
      openHandoffs,
      open,
    ),
    group("Open on other branches", `Agents on ${data.branch} do not get these.`, elsewhere, open),
    group(
      "Closed",
      "Agents no longer get these.",
      handoffs.filter((entry) => entry.done),
      open,
    ),
  ];
  const help = element("code", {}, "amem help handoff");
  fill("handoffs-view", handoffs.length ? groups : emptyState("No handoffs", "To save unfinished work, see ", help));
}
