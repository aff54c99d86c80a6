// What merging a branch would do to main. It is shown above the list when the branch filter is set.

const MERGE_VERBS = {
  added: "add",
  changed: "change",
  forgotten: "forget",
  superseded: "supersede",
  archived: "archive",
};
const mergeEffects = new Map(
  data.merges.map(({ name, files }) => [
    name,
    new Map(files.flatMap((file) => file.entries).map((one) => [one.id, one.change])),
  ]),
);

// Returns a badge if the merge would alter an entry that main has.
function mergeBadge({ id, branch }) {
  const change = mergeEffects.get(branch)?.get(id);
  const isOnMain = change && copies.get(id).some((copy) => placeOf(copy) === "main");
  return isOnMain && badge(`a merge will ${MERGE_VERBS[change]} it on main`, change === "changed" ? "accent" : "bad");
}

function mergePreview(name) {
  const merge = data.merges.find((one) => one.name === name);
  if (!merge) return false;
  const byChange = groupedBy(mergeEffects.get(name).values(), (change) => [change]);
  const prose = merge.files.filter((file) => file.prose_added.length || file.prose_removed.length);
  const effects = [...byChange].map(
    ([change, { length }]) => `${MERGE_VERBS[change]} ${counted(length, "entry", "entries")}`,
  );
  if (prose.length) effects.push(`change the prose of ${counted(prose.length, "file")}`);
  const fileChange = ({ path, prose_removed, prose_added }) =>
    element("div", {}, element("code", {}, path), difference(prose_removed.join("\n"), prose_added.join("\n")));
  return element(
    "div.card",
    {},
    element(
      "p",
      {},
      "Merging ",
      element("b", {}, fact(name)),
      ` will ${new Intl.ListFormat("en").format(effects) || "change only spacing"}.`,
    ),
    prose.map(fileChange),
    command("To merge it", amem(["merge", name])),
  );
}
