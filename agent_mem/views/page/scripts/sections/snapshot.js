// The "Next snapshot" section: the text, and the size of each part.

function drawSnapshot() {
  const { text, bytes, pinned } = data.snapshot;
  const rest = bytes - pinned.reduce((sum, pin) => sum + pin.bytes, 0);
  const shares = [
    ...pinned.map((pin) => ["decided", ["Pinned: ", linkToName(pin.path)], pin.bytes]),
    ["other", "Entries, goals and the rest", rest],
  ];
  const pieces = shares.map(([family, , share]) => styled(element(`span.${family}`), { flexGrow: share }));
  const legend = shares.map(([family, name, share]) => legendItem(family, name, ` (${formatSize(share)})`));
  byId("snapshot-size").textContent = `${counted(bytes, "byte")}, roughly ${counted(Math.round(bytes / 4), "token")}`;
  const bar = element("div.shares", { "aria-hidden": true }, pieces);
  byId("snapshot-parts").append(bar, element("ul.legend", {}, legend));
  // Splitting on a capturing group puts the ids at the odd indexes.
  const linked = (line) => line.split(SNAPSHOT_ID).map((piece, index) => (index % 2 ? linkToName(piece) : piece));
  byId("snapshot-text").append(userText(text, linked));
}
