// The building blocks that all sections share. Text reaches the document only as text nodes.

const byId = (id) => document.getElementById(id);
const PAGE_SIZE = 50;

// Adds attributes, event listeners and children to the node, and returns it.
// A string child becomes a text node, and a falsy child is skipped.
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

// Replaces the children of the element with this id.
function fill(id, ...children) {
  byId(id).replaceChildren();
  populate(byId(id), {}, children);
}

// Creates an element from a tag name with classes, as in `element("p.quiet", {title: "…"}, "text")`.
function element(selector, attributes = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const node = document.createElement(name);
  if (classes.length) node.className = classes.join(" ");
  return populate(node, attributes, children);
}

function svgElement(name, attributes, ...children) {
  return populate(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

// Sets styles through the DOM, because the Content Security Policy forbids style attributes.
function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

const emptyState = (title, ...advice) => element("div.empty", {}, element("h2", {}, title), element("p", {}, advice));
const badge = (text, tone = "plain") => element(`span.badge.${tone}`, {}, text);
const fact = (text) => text && element("bdi", {}, text);
const part = (title, ...content) => element("div", {}, element("h3", {}, title), content);
const legendItem = (family, ...label) => element(`li.kind.${family}`, {}, label);
const axis = (...labels) =>
  element(
    "div.axis",
    { "aria-hidden": true },
    labels.map((text) => element("span", {}, text)),
  );

function heading(title, count, about) {
  const number = element("span.count", {}, formatNumber(count));
  return [element("h2", {}, title, " ", number), element("p.quiet", {}, about)];
}

function definitions(pairs) {
  const given = pairs.filter(([, value]) => value);
  return element(
    "dl",
    {},
    given.map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

// Returns a list that draws one page of its items at a time, with a "Show more" button. The first page is made long
// enough to have the item at the index `reaching`.
function paged(selector, items, draw, { pageSize = PAGE_SIZE, reaching = 0 } = {}) {
  const list = element(selector, { role: "list" });
  const more = element("button.more", { type: "button", click: () => extend(pageSize).querySelector(".stop").focus() });
  function extend(count) {
    const added = items.slice(list.childElementCount, list.childElementCount + count).map((item) => draw(item));
    list.append(...added);
    const left = items.length - list.childElementCount;
    more.textContent = `Show ${Math.min(left, pageSize)} more of ${formatNumber(left)}`;
    if (!left) more.remove();
    return added[0];
  }
  const container = element("div", {}, list, more);
  extend(pageSize * (Math.floor(Math.max(reaching, 0) / pageSize) + 1));
  return container;
}
