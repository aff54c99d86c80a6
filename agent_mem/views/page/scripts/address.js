// The page's address, `#SECTION/OPEN?FILTERS`. It holds all that Back, a reload or a link must restore.

function readAddress() {
  const [, section, open = "", query] = location.hash.match(/^#?([^/?]*)(?:\/([^?]*))?\??(.*)$/);
  // Unlike decodeURIComponent, this accepts an address that was cut off in the middle of an escape.
  const decoded = new URLSearchParams(`open=${open}`).get("open");
  return { section, open: decoded, filters: Object.fromEntries(new URLSearchParams(query)) };
}

function addressOf(section, open = "", filters = {}) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  return `#${section}${open && `/${encodeURIComponent(open).replaceAll("%40", "@")}`}${query && `?${query}`}`;
}

// Records a change that the page has drawn already.
function writeAddress(address, { replaces = false } = {}) {
  if (address !== location.hash) history[replaces ? "replaceState" : "pushState"](null, "", address);
}

function goTo(address) {
  writeAddress(address);
  followAddress();
}

const listLink = (filters, text) => element("a", { href: addressOf("entries", "", filters) }, text);

function entryLink(entry) {
  return element("a.id", { href: addressOf(pinned.includes(entry) ? "pinned" : "entries", keyOf(entry)) }, entry.id);
}

// Returns the entry or pinned file that a snapshot or a hook calls by this name, as an agent on `branch` sees it.
function entryNamed(name, branch) {
  return entryWithId(name, branch) ?? pinned.find((file) => file.personal && name === `${file.id} (personal)`);
}

function linkToName(name, branch) {
  const entry = entryNamed(name, branch);
  if (entry) return entryLink(entry);
  return data.inbox.some((item) => item.id === name) ? element("a.id", { href: addressOf("inbox", name) }, name) : name;
}

// Returns a row that opens. Its details are drawn when it first does, and the address names it while it is open.
function openingRow(key, summary, drawDetails) {
  const details = element("details", { "data-key": key, toggle: drawOnce }, summary);
  function drawOnce() {
    if (details.childElementCount === 1) details.append(drawDetails());
  }
  summary.addEventListener("click", (event) => {
    // The browser would toggle the row only after this handler, and report that later still.
    event.preventDefault();
    drawOnce();
    details.open = !details.open;
    const { section, open, filters } = readAddress();
    const last = details.open ? details : [...details.closest("section").querySelectorAll("details[open]")].at(-1);
    const isNamed = open === (last?.dataset.key ?? "");
    if (!isNamed)
      writeAddress(addressOf(section || "entries", last?.dataset.key, filters), { replaces: !details.open });
  });
  return Object.assign(details, { drawOnce });
}

// Opens and focuses the row or card that has this key, and closes the section's other rows.
function reveal(section, key) {
  for (const row of section.querySelectorAll("details[open]")) row.open = row.dataset.key === key;
  const node = [...section.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  if (node?.drawOnce) {
    node.drawOnce();
    node.open = true;
  }
  node?.querySelector(".stop").focus();
  node?.scrollIntoView({ block: "nearest" });
}
