// The keys that move through the page.

function focusSearch() {
  if (byId("entries-view").hidden) goTo(addressOf("entries", "", listFilters));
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
    open.querySelector("summary").click();
    open.querySelector("summary").focus();
  } else if (byId("entries-view").hidden) {
    (document.activeElement.parentElement.closest(".stop") ?? document.querySelector("[aria-current]")).focus();
  } else if (document.activeElement !== byId("query")) {
    focusSearch();
  } else if (byId("query").value) {
    setFilters({ ...listFilters, q: "" });
  } else {
    setFilters({});
  }
}

// Handles a key press. Returns false if the browser should handle the key instead.
function handleKey({ key, target }) {
  if (key === "Escape") return stepBack();
  if (target === byId("query")) return (key === "ArrowDown" || key === "Enter") && moveFocus(1);
  // People type slashes in a date.
  if (key === "/" && !target.matches("input")) return focusSearch();
  if (target.matches("select, input")) return false;
  if (key === "j" || key === "ArrowDown") return moveFocus(1);
  if (key === "k" || key === "ArrowUp") return moveFocus(-1);
  return key === "Enter" && target.matches(".concern") && target.querySelector("button").focus();
}

addEventListener("keydown", (event) => {
  const isUnmodified = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  if (isUnmodified && handleKey(event) !== false) event.preventDefault();
});
