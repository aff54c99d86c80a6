// The data, and the building blocks that all sections share. Text reaches the document only as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PAGE_SIZE = 50;
const DAY = 86400000;

// Adds attributes, event listeners and children to the node, and returns it.
// A string child becomes a text node, and a falsy child is skipped.
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

// Creates an element from a tag name with classes, as in `element("p.quiet", {title: "…"}, "text")`.
function element(selector, attributes = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const node = document.createElement(name);
  if (classes.length) node.className = classes.join(" ");
  return populate(node, attributes, children);
}

const formatNumber = (value) => value.toLocaleString("en");
const counted = (value, one, many = `${one}s`) => `${formatNumber(value)} ${value === 1 ? one : many}`;
const formatSize = (bytes) => (bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`);
const isDated = (iso) => Date.parse(iso) > 0;
const formatTime = (iso) => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
const emptyState = (title, ...advice) => element("div.empty", {}, element("h2", {}, title), element("p", {}, advice));

// Returns a Map from each key to its items. `keysOf` returns a list, so an item can be in several groups.
function groupedBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(item);
    }
  }
  return groups;
}

// Kinds are coloured by family, because thirteen colours would be too many to tell apart.
const FAMILIES = {
  decided: { label: "Decisions", kinds: ["decision", "preference"] },
  learnt: { label: "Patterns and learnings", kinds: ["pattern", "learning"] },
  failed: { label: "Mistakes and lessons", kinds: ["mistake", "lesson"] },
  other: { label: "Notes, tasks and sessions", kinds: [] },
};
const familyOf = (kind) => Object.keys(FAMILIES).find((name) => FAMILIES[name].kinds.includes(kind)) ?? "other";

const posixQuote = (word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
// PowerShell also ends a string at a curly single quote.
const powerShellQuote = (word) => (/^[\w:./-]+$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`);
const shellQuote = data.powershell ? powerShellQuote : posixQuote;
const EDITOR = data.powershell ? "notepad" : "${EDITOR:-vi}";

// Returns an amem command line. If the store has several branches, it includes `--branch`, because the current branch
// may change before the user runs it.
function amem(words, branch) {
  const where = branch && data.branches.length > 1 ? ["--branch", branch] : [];
  return ["amem", ...words, ...where].map(shellQuote).join(" ");
}

// Returns a command line with its purpose and a Copy button. Without a clipboard, the button only selects the line.
function command(purpose, line) {
  const code = element("code", {}, line);
  const button = element("button", { type: "button", "aria-label": `Copy: ${line}`, click: copy }, "Copy");
  async function copy() {
    getSelection().selectAllChildren(code);
    const outcome = await navigator.clipboard?.writeText(line).then(() => "Copied", () => null);
    button.textContent = outcome ?? "Selected";
    byId("announcement").textContent = `${button.textContent}: ${line}`;
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }
  return element("div.command", {}, element("span.quiet", {}, purpose), code, button);
}

// Returns a list that draws one page of its items at a time, with a "Show more" button.
function paged(selector, items, draw, pageSize = PAGE_SIZE) {
  const list = element(selector, { role: "list" });
  const more = element("button.more", { type: "button", click: () => extend().querySelector(".stop").focus() });
  function extend() {
    const added = items.slice(list.childElementCount, list.childElementCount + pageSize).map((item) => draw(item));
    list.append(...added);
    const left = items.length - list.childElementCount;
    more.textContent = `Show ${Math.min(left, pageSize)} more of ${formatNumber(left)}`;
    if (!left) more.remove();
    return added[0];
  }
  const container = element("div", {}, list, more);
  extend();
  return container;
}
