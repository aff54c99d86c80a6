// The timeline of an entry or a pinned file.

const WORDING = ["text", "title", "problem", "resolution", "notes", "lines"];

// Returns one item of a timeline, which says what happened, who did it and when.
function step({ time, operation, author, branch }, ...content) {
  const when = isDated(time) && element("span.quiet", {}, ` ${formatTime(time)}`);
  const where = branch && [" on ", fact(branchLabel(branch))];
  return element("li", {}, element("b", {}, operation), where, author && [" by ", fact(author)], when, content);
}

function fieldChange([field, values]) {
  const isWording = WORDING.includes(field);
  const [before, after] = values.map((value) => [value || []].flat().join(isWording ? "\n" : ", "));
  const name = element("span.quiet", {}, `${field.replace("_", " ")}: `);
  if (isWording) return [field !== "text" && field !== "lines" && element("p", {}, name), difference(before, after)];
  const removed = before && before !== after && [element("del", {}, inlineText(before)), " "];
  return element("p.values", {}, name, removed, after && element("ins", {}, inlineText(after)));
}

function historyOf(entry) {
  const events = (entry.history ?? []).map((event) => step(event, Object.entries(event.changes).map(fieldChange)));
  if (entry.kind === "pinned") return element("ol.steps", {}, events);
  const created = step({ time: entry.created, operation: "created", author: entry.author });
  const unrecorded = !events.length && entry.lastChange && step({ ...entry.lastChange, operation: "last changed" });
  return element("ol.steps", {}, created, events, unrecorded);
}
