// Shows the section that the address names, and starts the page.

// `setUp` runs when a section is first shown, and `show` each time that its address changes.
const SECTIONS = new Map([
  ["entries", { setUp: setUpEntries, show: showEntries }],
  ["attention", { setUp: drawAttention }],
  ["inbox", { show: showInbox, isOwn: true }],
  ["pinned", { show: showPinned }],
  ["handoffs", { show: showHandoffs }],
  ["sessions", { setUp: drawSessions, isOwn: true }],
  ["activity", { setUp: drawActivity }],
  ["snapshot", { setUp: drawSnapshot }],
]);
const tabOf = (name) => document.querySelector(`nav a[href^="#${name}"]`);

function followAddress() {
  const address = readAddress();
  const name = SECTIONS.has(address.section) ? address.section : "entries";
  const section = SECTIONS.get(name);
  section.setUp?.();
  delete section.setUp;
  section.show?.(address);
  for (const other of SECTIONS.keys()) {
    byId(`${other}-view`).hidden = other !== name;
    tabOf(other).ariaCurrent = other === name ? "page" : null;
  }
  // The focus can be left in a hidden section, for example after the Back button. Keys would then act on that section.
  if (document.activeElement.closest("[hidden]")) tabOf(name).focus();
  const entry = name !== "inbox" && entryWithKey(address.open);
  reveal(byId(`${name}-view`), entry ? keyOf(entry) : address.open);
}

function showCount(name, number, isWarning = false) {
  byId(`${name}-count`).textContent = formatNumber(number);
  byId(`${name}-count`).classList.toggle("warning", isWarning && number > 0);
}

addEventListener("hashchange", followAddress);
// A click on a link to the current hash fires no `hashchange` event, so it is handled here.
addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && followAddress());

document.title = `${data.project}: memory`;
byId("project").textContent = data.project;
byId("written").textContent =
  `${data.folder ? "Memory" : "Shared memory"} on ${data.branch}, as of ${formatTime(data.time)}`;
showCount("entries", saved.filter((entry) => entry.state === "live").length);
showCount("attention", data.concerns.length, true);
showCount("inbox", data.inbox.length, true);
showCount("pinned", pinned.length);
showCount("handoffs", openHandoffs.length);
byId("snapshot-count").textContent = formatSize(data.snapshot.bytes);
// A page for others has nothing to show in the sections that are one user's own.
for (const [name, { isOwn }] of SECTIONS) {
  if (isOwn && !data.folder) {
    tabOf(name).hidden = true;
    SECTIONS.delete(name);
  }
}
followAddress();
// The search text is prepared just after the first paint, so that it delays neither the paint nor the first keystroke.
requestAnimationFrame(() => setTimeout(() => entries.forEach((entry) => (entry.searchable ??= searchable(entry)))));
