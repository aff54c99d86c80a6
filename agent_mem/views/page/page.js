// The sections, and the keyboard.

// Each is drawn when it is first shown.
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
  // As after the Back button: the keys would go on to something that cannot be seen.
  if (document.activeElement.closest("[hidden]")) document.querySelector("[aria-current]").focus();
}

// `#attention` is a section, and `#entries/ID` one entry.
function followAddress() {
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

// Gives false where there is nothing to move through, so that the arrows scroll.
function move(distance) {
  const stops = [...document.querySelectorAll("section:not([hidden]) :is(.stop, .more)")];
  const focused = document.activeElement;
  const at = stops.findIndex((stop) => (stop.closest("li") ?? stop).contains(focused));
  const next = at < 0 ? stops[0] : stops[at + distance];
  if (next?.matches(".more") && distance > 0) next.click();
  else if (next) next.focus();
  else if (at === 0 && distance < 0 && !byId("entries-view").hidden) focusSearch();
  return Boolean(next) || at === 0;
}

// One step back each time: close the entry, leave for the search box, empty it, reset the filters.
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

// Gives false for a key that is left to the browser.
function press({ key, target }) {
  if (key === "Escape") return stepBack();
  if (target === byId("query")) return (key === "ArrowDown" || key === "Enter") && move(1);
  if (key === "/") return focusSearch();
  if (target.matches("select")) return false;
  if (key === "j" || key === "ArrowDown") return move(1);
  if (key === "k" || key === "ArrowUp") return move(-1);
  return key === "Enter" && target.matches(".concern") && target.querySelector("button").focus();
}

addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  if (isPlain && press(event) !== false) event.preventDefault();
});
addEventListener("hashchange", followAddress);
// A link to the address that is already shown changes no hash.
addEventListener("click", ({ target }) => target.closest("a.id")?.hash === location.hash && followAddress());

document.title = `${data.project}: memory`;
byId("project").textContent = data.project;
byId("written").textContent = `Memory on ${data.branch}, as of ${minute(data.time)}`;
byId("entries-count").textContent = number(saved.filter((entry) => entry.state === "live").length);
byId("attention-count").textContent = number(data.concerns.length);
byId("attention-count").classList.toggle("warning", data.concerns.length > 0);
byId("snapshot-count").textContent = size(data.snapshot.bytes);
followAddress();
// After the first paint, so that neither that nor the first keystroke waits for it.
requestAnimationFrame(() => setTimeout(() => entries.forEach((entry) => (entry.searchable ??= searchable(entry)))));
