// Reads what is typed in the search box, and tests entries against it.

// Removes case, accents, and the vowel marks of Hebrew and Arabic, so that the search ignores them.
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]/g, "")
    .toLowerCase();
const escapedForPattern = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const QUOTES = /["“”„«»]/g;

// Returns all of the entry's text that the search looks at.
function searchable(entry) {
  const { id, title, text, tags = [], author, source, session, path, scope = [], refs = [], notes = [] } = entry;
  const parts = [id, title, text, ...tags.map((tag) => `#${tag}`), author, lastAuthor(entry), source, session, path];
  // A phrase must not run from one field into the next, so a letter that no text has stands between them.
  return folded([...parts, ...scope, ...refs.map((ref) => ref.path), ...notes.map((note) => note.text)].join("\nꙮ"));
}

// Returns a pattern's source for each word, and for each phrase in quotes. A phrase ignores punctuation between words.
function termsOf(query) {
  const wordsOf = (text) => text.split(/\s+/).filter(Boolean).map(escapedForPattern);
  // Splitting at the quotes puts the phrases at the odd indexes.
  const terms = query
    .split(QUOTES)
    .flatMap((text, at) => (at % 2 ? wordsOf(text).join("[^\\p{L}\\p{N}]+") : wordsOf(text)));
  return terms.filter(Boolean);
}

// Returns a test of whether an entry has every word and phrase of the query.
function queryTest(query) {
  const patterns = termsOf(folded(query)).map((term) => new RegExp(term, "u"));
  return (entry) => patterns.every((pattern) => pattern.test((entry.searchable ??= searchable(entry))));
}

// Returns the ranges of the text that match a word or phrase of the query.
function matchesIn(text, query) {
  const terms = termsOf(query);
  const found = terms.length ? [...text.matchAll(new RegExp(terms.join("|"), "giu"))] : [];
  return found.map(({ 0: match, index }) => [index, index + match.length]);
}
