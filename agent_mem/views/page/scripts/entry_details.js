// What an open entry shows: its origin, code, notes, history and commands.

function entryDetails(entry) {
  const lesson = definitions(
    [
      ["Problem", entry.problem],
      ["Resolution", entry.resolution],
    ].map(([name, text]) => [name, text && userText(text)]),
  );
  const notes = entry.notes?.map((note) => step({ ...note, operation: "note" }, userText(note.text)));
  return element(
    "div.details",
    {},
    element(
      "div.columns",
      {},
      element("div", {}, entry.problem && part("Lesson", lesson), part("Origin", originOf(entry))),
      element(
        "div",
        {},
        entry.held && part("Held by review", heldNotice(entry)),
        entry.refs && part("Code", refList(entry.refs)),
        notes && part("Notes", element("ol.steps", {}, notes)),
        entry.kind !== "prose" && part("History", historyOf(entry)),
      ),
    ),
    entryCommands(entry),
  );
}

function heldNotice({ id, held, approved, kind }) {
  const item = data.inbox.find((one) => one.change?.target === id);
  const verdict =
    held === "waiting"
      ? element("a", { href: addressOf("inbox", item?.id) }, "It waits in the inbox.")
      : "You rejected it.";
  const otherwise = kind === "pinned" ? " Any version that you approved stays in force." : "";
  const instead = approved ? [" It gets the one that you approved:", userText(displayText(approved))] : otherwise;
  return [verdict, " Your agent does not get this version.", instead];
}

function entryCommands(entry) {
  const { id, kind, state, path, personal } = entry;
  const branch = personal ? "" : entry.branch;
  const store = personal && !data.is_global ? ["--global"] : [];
  if (entry.held) return verdictCommands(data.inbox.find((item) => item.change?.target === id)?.id ?? id, entry.held);
  if (kind === "prose") return command("Read the file", amem([...store, "read", path]));
  if (state === "unpinned") return [];
  if (kind === "pinned") return command("To stop sending it", amem([...store, "unpin", path]));
  if (entry.hidden) return command("To send it again", amem(["restore", id, "--local"], branch));
  if (state === "forgotten" || state === "superseded" || isDeleted(branch)) {
    return command("To bring it back", amem(["restore", id], isDeleted(branch) ? data.branch : branch));
  }
  const isOpenHandoff = entry.is_handoff && !entry.done && !personal && !entry.title.startsWith("-");
  return [
    isOpenHandoff && command("If it is finished", amem(["handoff", entry.title, "--done"], branch)),
    MARKS["changed code"](entry) && command("If it still holds", amem(["verify", "--accept", id], branch)),
    state === "archived" && command("To make it live", amem(["restore", id], branch)),
    command("If it is wrong", amem(["forget", id], branch)),
  ];
}

function originOf(entry) {
  const isInSnapshot = idsInSnapshot.has(entry.id) && entry.state === "live" && isInForce(entry) && !entry.held;
  const others = copies.get(entry.id).filter((copy) => copy !== entry);
  const copyLink = (copy) =>
    element("a", { href: entryLink(copy).hash }, copy.personal ? "personal" : branchLabel(copy.branch));
  const list = (items) => items.length > 0 && items.map((item, at) => [at > 0 && ", ", item]);
  return definitions([
    ["Link", entryLink(entry)],
    ["Saved by", fact(entry.author)],
    ["Session", entry.session && sessionLink(entry.session, entry.session)],
    ["Source", entry.source && inlineText(entry.source)],
    ["Written at", [entry.code_branch, entry.code_commit?.slice(0, 10)].filter(Boolean).join(" @ ")],
    ["Branch", !entry.personal && branchLabel(entry.branch)],
    ["Personal", { global: "For all your projects", private: "For this project" }[entry.personal]],
    ["Other copies", list(others.map(copyLink))],
    ["File", entry.line && `${entry.path}:${entry.line}`],
    ["Importance", isSaved(entry) && entry.importance],
    ["Only in", list((entry.scope ?? []).map((scope) => listLink({ scope }, scope)))],
    ["True from", entry.valid_from && formatTime(entry.valid_from)],
    ["True until", entry.valid_until && formatTime(entry.valid_until)],
    ["Replaces", entry.supersedes && linkToName(entry.supersedes, entry.branch)],
    ["Replaced by", entry.superseded_by && linkToName(entry.superseded_by, entry.branch)],
    ["Snapshot", isInSnapshot && "In the next one"],
    ["Sent to", list(sessionsThatGot(entry).map(({ id }) => sessionLink(id, shortened(id, 8))))],
  ]);
}

function refList(refs) {
  const item = ({ path, lines, status, moved_to }) =>
    element(
      "li",
      {},
      element("code", {}, (moved_to ?? path) + (lines ? `:${lines}` : "")),
      badge(status, status === "fresh" ? "good" : "warning"),
      moved_to && element("span.quiet", {}, `was ${path}`),
    );
  return element("ul.refs", {}, refs.map(item));
}
