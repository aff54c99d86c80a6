"""Hypothesis strategies for text and entries that are hard to store and parse."""

from hypothesis import strategies as st

from agent_mem.model.entry import IMPORTANCES, KINDS, Entry, Note, Ref

PATH = "memory/notes.md"
NOON = 1_772_798_400_000

LINES = (
    "- [2026-03-06 09:45] twin",
    "- [2026-03-06 09:45] twin ",
    "- [2026-03-06] **bold** (aside)",
    "* [2026-03-06T9:45:10]",
    "- [2026-13-45 09:45] no such day",
    "- [2026-03-06](https://example.com)",
    "- [2026-03-06 09:45] known <!-- id:known001 by:robin tags:a,b -->",
    "- [2026-03-06 09:46] odd <!-- id:known002 t:zzzzz at:x refs:a@b importance:? titled escaped later:1 -->",
    "### [2026-03-06 17:10] old lesson",
    "### [2026-03-06 17:10] lesson <!-- id:known003 -->",
    "**Problem:** p",
    "**Resolution:** r",
    "**Tags:** a, b",
    "  - [2026-03-07 10:00] aside <!-- note by:kim -->",
    "- [2026-03-16 STALE] ^^^ flagged by reflection — may be outdated",
    "## [2026-03-09] Merged branch: x",
    "# Heading",
    "---",
    "description: x",
    "<<<<<<< HEAD",
    "=======",
    ">>>>>>> theirs",
    "```",
    "<!-- -->",
    "- item",
    "  indented",
    "    deeper",
    "\ttabbed",
    "prose",
    "",
    " ",
)
FRAGMENTS = (
    *"\n\r\t \0\x0b\x1c\x85\xa0\u2028\u3000\ufeff*&#%,@=(é横",
    "\r\n",
    "\n\n",
    "<!--",
    "-->",
    "&#10;",
    "**",
    "%20",
)

# These are the characters of a plain `st.text()`, which takes seconds to find them by encoding each one.
characters = st.characters(exclude_categories=["Cs"])
_lines = st.lists(st.sampled_from(LINES), max_size=12)
_mixtures = st.lists(st.sampled_from((*LINES, *FRAGMENTS * 2)), max_size=8).map("".join)
texts = st.one_of(_lines.map("\n".join), _mixtures, st.text(characters, max_size=20))
words = st.one_of(_mixtures, st.text(characters, max_size=8)).filter(bool)
# Operations normalise a tag to have single spaces and no comma.
tags = st.lists(words.map(lambda word: " ".join(word.replace(",", " ").split()) or "tag"), max_size=3).map(tuple)
times = st.integers(NOON - 10**9, NOON + 10**9)


@st.composite
def files(draw):
    """Draws a file as an editor might save it: with either line end, and with or without a BOM and a final newline."""
    newline = draw(st.sampled_from(("\n", "\r\n")))
    return draw(st.sampled_from(("", "\ufeff"))) + newline.join(draw(_lines)) + draw(st.sampled_from(("", newline)))


def _optional(strategy):
    return st.just("") | strategy


# Given a NamedTuple itself, `builds` would also draw the fields that have defaults.
entries = st.builds(
    lambda **fields: Entry("subject1", **fields),
    created=times,
    text=texts,
    title=_optional(texts),
    problem=_optional(texts),
    resolution=_optional(texts),
    tags=tags,
    notes=st.sets(st.builds(Note, times, _optional(words), texts), max_size=2).map(lambda notes: tuple(sorted(notes))),
    stale=st.sampled_from(("", "2026-03-16")),
)

_refs = st.builds(Ref, words, st.just(0), st.just(0), st.just(""), st.booleans()) | st.builds(
    Ref, words, st.just(3), st.just(9), words, st.just(False)
)
comment_fields = st.fixed_dictionaries(
    {},
    optional={
        **dict.fromkeys(("author", "session", "code_branch", "code_commit", "source", "supersedes"), words),
        **dict.fromkeys(("archived", "superseded", "forgotten", "done", "valid_from", "valid_until"), times),
        "kind": st.sampled_from(KINDS),
        "importance": st.sampled_from(IMPORTANCES),
        "tags": st.lists(words, max_size=3).map(tuple),
        "refs": st.lists(_refs, max_size=2).map(tuple),
        "withdrawn": st.lists(times, max_size=2).map(tuple),
    },
)
