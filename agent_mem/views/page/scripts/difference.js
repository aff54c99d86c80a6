// Shows how two versions of a text differ, word by word.

// The comparison takes a table of this many cells at most. Longer texts are shown without highlights.
const MAX_COMPARED = 1_000_000;

// Returns, for each of the two texts, the ranges of the words outside their longest common subsequence.
function comparedWords(before, after) {
  const [ours, theirs] = [before, after].map((text) => [...text.matchAll(/[\p{L}\p{N}\p{M}]+|\S/gu)]);
  if (ours.length * theirs.length > MAX_COMPARED) return [[], []];
  const common = Array.from({ length: ours.length + 1 }, () => new Uint16Array(theirs.length + 1));
  for (let i = ours.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      common[i][j] =
        ours[i][0] === theirs[j][0] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const [removed, added] = [[], []];
  for (let i = 0, j = 0; i < ours.length || j < theirs.length;) {
    if (ours[i]?.[0] === theirs[j]?.[0]) [i, j] = [i + 1, j + 1];
    else if (j === theirs.length || (i < ours.length && common[i + 1][j] >= common[i][j + 1]))
      addWord(removed, ours[i++]);
    else addWord(added, theirs[j++]);
  }
  return [removed, added];
}

// Adds a matched word to the ranges. Neighbours become one range, so that the highlight has no gaps.
function addWord(ranges, { 0: word, index }) {
  const last = ranges.at(-1);
  if (last && index - last[1] <= 1) last[1] = index + word.length;
  else ranges.push([index, index + word.length]);
}

// Returns the old text above the new one. Either may be empty.
function difference(before, after) {
  const [removed, added] = before && after ? comparedWords(before, after) : [[], []];
  return element(
    "div.difference",
    {},
    before && element("del", {}, markedText(before, removed)),
    after && element("ins", {}, markedText(after, added)),
  );
}
