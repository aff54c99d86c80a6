// The data, and the pieces that every section is made of. Text reaches the document only as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PAGE_SIZE = 50;
const DAY = 86400000;

// Strings among the children become text nodes, and what is empty or false is left out.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

// `element("p.quiet", {title: "…"}, "text")`
function element(selector, attributes = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const node = document.createElement(name);
  if (classes.length) node.className = classes.join(" ");
  return filled(node, attributes, children);
}

const number = (value) => value.toLocaleString("en");
const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const size = (bytes) => (bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`);
const isDated = (iso) => Date.parse(iso) > 0;
const minute = (iso) => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
const empty = (title, ...advice) => element("div.empty", {}, element("h2", {}, title), element("p", {}, advice));

function groupedBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

// Thirteen kinds are too many colours.
const FAMILIES = {
  decided: { label: "Decisions", kinds: ["decision", "preference"] },
  learnt: { label: "Patterns and learnings", kinds: ["pattern", "learning"] },
  failed: { label: "Mistakes and lessons", kinds: ["mistake", "lesson"] },
  other: { label: "Notes, tasks and sessions", kinds: [] },
};
const familyOf = (kind) => Object.keys(FAMILIES).find((name) => FAMILIES[name].kinds.includes(kind)) ?? "other";

const quoted = (word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

// Where there are branches a command names its own, since another may be in force by the time that it is run.
function amem(words, branch) {
  const where = branch && data.branches.length > 1 ? ["--branch", branch] : [];
  return ["amem", ...words, ...where].map(quoted).join(" ");
}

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

// A list that draws one page of its items at a time.
function paged(selector, items, draw, pageSize = PAGE_SIZE) {
  const list = element(selector, { role: "list" });
  const more = element("button.more", { type: "button", click: () => extend().querySelector(".stop").focus() });
  function extend() {
    const added = items.slice(list.childElementCount, list.childElementCount + pageSize).map((item) => draw(item));
    list.append(...added);
    const left = items.length - list.childElementCount;
    more.textContent = `Show ${Math.min(left, pageSize)} more of ${number(left)}`;
    if (!left) more.remove();
    return added[0];
  }
  const whole = element("div", {}, list, more);
  extend();
  return whole;
}
