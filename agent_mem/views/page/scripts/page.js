// Switches between the sections, handles the keyboard, and starts the page.

// Each section is drawn when it is first shown, and is then removed from this map.
const undrawn = new Map([
  ["entries", setUpEntries],
  ["attention", drawAttention],
  ["activity", drawActivity],
  ["snapshot", drawSnapshot],
]);
const SECTIONS = [...undrawn.keys()];

function show(name) {
  undrawn.get(name)?.();
  undrawn.delete(name);
  for (const section of SECTIONS) byId(`${section}-view`).hidden = section !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  // The focus can be left in a hidden section, for example after the Back button. Keys would then act on that section.
  if (document.activeElement.closest("[hidden]")) document.querySelector("[aria-current]").focus();
}

// Shows what the URL's hash names: a section, as in `#attention`, or one entry, as in `#entries/ID`.
function followHash() {
  const [name, id] = location.hash.slice(1).split("/");
  show(SECTIONS.includes(name) ? name : "entries");
  if (name === "entries" && id) reveal(id);
}

function focusSearch() {
  if (byId("entries-view").hidden) {
    location.hash = "entries";
    show("entries");
  }
  byId("query").focus();
  byId("query").select();
}

// Moves the focus to the next or previous item, which has the class `stop`.
// Returns false if there is no item to move to, so that the arrow keys scroll the page.
function moveFocus(distance) {
  const stops = [...document.querySelectorAll("section:not([hidden]) :is(.stop, .more)")];
  const focused = document.activeElement;
  const at = stops.findIndex((stop) => (stop.closest("li") ?? stop).contains(focused));
  const next = at < 0 ? stops[0] : stops[at + distance];
  if (next?.matches(".more") && distance > 0) next.click();
  else if (next) next.focus();
  else if (at === 0 && distance < 0 && !byId("entries-view").hidden) focusSearch();
  return Boolean(next) || at === 0;
}

// Handles Escape. Each press takes one step: close the entry, focus the search box, empty it, reset the filters.
function stepBack() {
  const open = document.activeElement.closest("details[open]");
  if (open) {
    open.open = false;
    open.querySelector("summary").focus();
  } else if (byId("entries-view").hidden) {
    (document.activeElement.parentElement.closest(".stop") ?? document.querySelector("[aria-current]")).focus();
  } else if (document.activeElement !== byId("query")) {
    focusSearch();
  } else if (byId("query").value) {
    byId("query").value = "";
    showResults();
  } else {
    search();
  }
}

// Handles a key press. Returns false if the browser should handle the key instead.
function handleKey({ key, target }) {
  if (key === "Escape") return stepBack();
  if (target === byId("query")) return (key === "ArrowDown" || key === "Enter") && moveFocus(1);
  if (key === "/") return focusSearch();
  if (target.matches("select")) return false;
  if (key === "j" || key === "ArrowDown") return moveFocus(1);
  if (key === "k" || key === "ArrowUp") return moveFocus(-1);
  return key === "Enter" && target.matches(".concern") && target.querySelector("button").focus();
}

addEventListener("keydown", (event) => {
  const isUnmodified = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  if (isUnmodified && handleKey(event) !== false) event.preventDefault();
});
addEventListener("hashchange", followHash);
// A click on a link to the current hash fires no `hashchange` event, so it is handled here.
addEventListener("click", ({ target }) => target.closest("a.id")?.hash === location.hash && followHash());

document.title = `${data.project}: memory`;
byId("project").textContent = data.project;
byId("written").textContent = `Memory on ${data.branch}, as of ${formatTime(data.time)}`;
byId("entries-count").textContent = formatNumber(saved.filter((entry) => entry.state === "live").length);
byId("attention-count").textContent = formatNumber(data.concerns.length);
byId("attention-count").classList.toggle("warning", data.concerns.length > 0);
byId("snapshot-count").textContent = formatSize(data.snapshot.bytes);
followHash();
// The search text is prepared just after the first paint, so that it delays neither the paint nor the first keystroke.
requestAnimationFrame(() => setTimeout(() => entries.forEach((entry) => (entry.searchable ??= searchable(entry)))));
