// Numbers, times and groups.

const DAY = 86400000;
const formatNumber = (value) => value.toLocaleString("en");
const counted = (value, one, many = `${one}s`) => `${formatNumber(value)} ${value === 1 ? one : many}`;
const formatSize = (bytes) => (bytes < 1000 ? `${bytes} B` : `${(bytes / 1000).toFixed(1)} kB`);
const isDated = (iso) => Date.parse(iso) > 0;
const formatTime = (iso) => `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
const isoDay = (time) => new Date(time).toISOString().slice(0, 10);
const dayOf = (iso) => isDated(iso) && iso.slice(0, 10);
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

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
