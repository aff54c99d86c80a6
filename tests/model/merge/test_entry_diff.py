"""Trimming what two versions of a file share does not change which entries differ."""

from hypothesis import given
from hypothesis import strategies as st

from agent_mem.model.merge.entry_diff import Version, compare, differing_lines

BLOCKS = [
    *(f"- [2026-03-06 09:45] fact {n} <!-- id:aaaa{n} -->\n" for n in range(4)),
    "- [2026-03-06 09:45] two <!-- id:bbbb -->\n  lines\n",
    "### [2026-03-06 09:45] lesson <!-- id:cccc -->\n**Problem:** p\n**Resolution:** r\n",
    "- [2026-03-06 09:45] typed by hand\n",
    "  more\n",
    "\nProse.\n\n",
]
FILES = st.lists(st.sampled_from(BLOCKS), unique=True)


@given(FILES, st.data())
def test_leaving_out_shared_ends_hides_no_change(blocks, data):
    at = data.draw(st.integers(0, len(blocks)))
    added = [block for block in data.draw(FILES) if block not in blocks]
    edited = [*blocks[:at], *added, *blocks[at + data.draw(st.integers(0, 2)) :]]
    whole = ["".join(("# Notes\n", *version)).encode() for version in (blocks, edited)]
    expected, found = (
        compare(*(Version({"memory/notes.md": side}) for side in pair)) for pair in (whole, differing_lines(*whole))
    )
    assert found == expected
