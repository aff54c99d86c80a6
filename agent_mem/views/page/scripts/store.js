// The data, with what the sections derive from it. Pinned files are listed like entries, with their path as id.

const data = JSON.parse(byId("data").textContent);

function pinnedAsEntry({ path, text, history, is_personal, held, is_unpinned }) {
  const { time: created, author } = history[0] ?? {};
  const personal = is_personal ? "global" : undefined;
  return {
    id: path,
    kind: "pinned",
    state: is_unpinned ? "unpinned" : "live",
    branch: "main",
    path,
    text,
    created,
    author,
    history,
    personal,
    held,
  };
}

// `compact` archives many entries at once and rewords none, so it must not hide who last wrote them.
const isRoutine = ({ changes }) => Object.keys(changes).length === 1 && String(changes.state) === "live,archived";

// Adds `lastChange` if the entry has changed, and `days`, on which it was saved or changed.
function addChanges(entry) {
  const events = entry.history?.slice(entry.kind === "pinned" ? 1 : 0) ?? [];
  const changes = events.filter((event) => !isRoutine(event));
  // If a change was imported or its commits are gone, only its time is known, or the author of a note.
  if (!events.length && entry.updated && entry.state !== "archived") {
    changes.push({ time: entry.updated, author: entry.notes?.find((note) => note.time === entry.updated)?.author });
  }
  entry.lastChange = changes.at(-1);
  entry.days = [entry.created, ...changes.map((change) => change.time)].map(dayOf).filter(Boolean);
  // A commit's time has no milliseconds, so the entry's own stamp puts the changes of one second in order.
  const time = entry.lastChange?.time;
  const changedAt = time && entry.updated?.startsWith(time.slice(0, 19)) ? entry.updated : time;
  entry.order = Math.max(Date.parse(entry.created) || 0, Date.parse(changedAt) || 0);
  return entry;
}

const everPinned = data.pinned.map(pinnedAsEntry);
const pinned = everPinned.filter((file) => file.state === "live");
const entries = [...data.entries.reverse(), ...everPinned].map(addChanges).sort((a, b) => b.order - a.order);
const isSaved = (entry) => entry.kind !== "prose" && entry.kind !== "pinned";
const saved = entries.filter(isSaved);
const lastAuthor = (entry) => (entry.lastChange ?? entry).author;
const isOutdated = (ref) => ref.status !== "fresh";

// An id has one more copy for each branch that changed the entry, and for the personal store if it was moved there.
const copies = groupedBy(entries, (entry) => [entry.id]);
// No branch's name has a colon.
const PERSONAL = ":personal";
const placeOf = (entry) => (entry.personal ? PERSONAL : entry.branch);

// Returns the copy that an agent on this branch sees, or else any.
function entryWithId(id, branch = data.branch) {
  const found = copies.get(id) ?? [];
  const [own, onMain, personal] = [branch, "main", PERSONAL].map((place) =>
    found.find((one) => placeOf(one) === place),
  );
  const shared = own ?? onMain;
  return personal?.state === "live" && shared?.state !== "live" ? personal : (shared ?? found[0]);
}

const isInForce = (entry) => entryWithId(entry.id) === entry && [data.branch, "main"].includes(entry.branch);

// A key names one copy in the page's address. A bare id means the current branch's.
const keyOf = (entry) => (copies.get(entry.id).length > 1 ? `${entry.id}@${placeOf(entry)}` : entry.id);

function entryWithKey(key) {
  if (copies.has(key)) return entryWithId(key);
  const [, id, place] = key.match(/^(.*?)@(.*)$/s) ?? [];
  // As in a command, the start of an id will do if only one id has it.
  const [only, another] = key.length < 4 ? [] : [...copies.keys()].filter((whole) => whole.startsWith(key));
  return copies.get(id)?.find((entry) => placeOf(entry) === place) ?? entryWithId(id ?? (another ? "" : only));
}

const SNAPSHOT_ID = /(?<=\[)([a-z0-9]{4,40})(?=[ \]])/g;
const idsInSnapshot = new Set(data.snapshot.text.match(SNAPSHOT_ID));

const isDeleted = (branch) => branch.startsWith("archive/branch-");
const branchLabel = (branch) => (isDeleted(branch) ? `${branch.split("/").pop()} (deleted)` : branch);
const displayText = ({ title, text, problem, kind }) =>
  [!problem && kind !== "prose" && title, text].filter(Boolean).join(": ");
