// Shows what users wrote, with each line in the direction of its own language.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

// A browser goes by the first letter alone, which scrambles a Hebrew or Arabic sentence that starts with "Redis". So
// the words are counted, and the first one only breaks a near tie.
function directionOf(text) {
  if (!RIGHT_TO_LEFT.test(text)) return "ltr";
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  const isRightToLeft = (word) => RIGHT_TO_LEFT.test(word);
  const share = words.filter(isRightToLeft).length / words.length;
  return share >= (isRightToLeft(words[0]) ? 0.25 : 0.5) ? "rtl" : "ltr";
}

// Returns text that stands inside one of the page's own sentences.
const inlineText = (text) => element("bdi", { dir: directionOf(text) }, text);

// Returns text as a block. `decorate` gets a piece of it and that piece's offset, and returns what to show for it.
function userText(text, decorate = (piece) => piece) {
  const lines = RIGHT_TO_LEFT.test(text) ? text.split(/(?<=\n)/) : [text];
  let offset = 0;
  const blocks = lines.map((line) => {
    offset += line.length;
    return element("span.line", { dir: directionOf(line) }, decorate(line, offset - line.length));
  });
  return element("div.words", {}, blocks);
}

// Returns the text in pieces, with the ranges highlighted. Their offsets count from `offset` characters before it.
function highlighted(text, ranges, offset = 0) {
  const pieces = [];
  let done = 0;
  for (const range of ranges) {
    const [start, end] = range.map((at) => Math.min(Math.max(at - offset, done), text.length));
    if (start < end) {
      pieces.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
      done = end;
    }
  }
  return [...pieces, text.slice(done)];
}

const markedText = (text, ranges) => userText(text, (line, offset) => highlighted(line, ranges, offset));
