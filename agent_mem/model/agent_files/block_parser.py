"""Parses amem's block in a rule file into its entry lines and pinned sections. It reads every release's blocks."""

import re

from agent_mem.model.agent_files.rule_text import ENTRIES_HEADING, LEFT_OUT, PINNED_HEADING, BlockContent

# A formatter may have changed the bullet, or escaped the bracket.
_ENTRY = re.compile(r"[-*+] +\\?\[(\w+), (?:critical|high)\b")
_CONFLICT_MARKER = re.compile(r"(?m)^(?:<{7} .*|\|{7} .*|={7}|>{7} .*)(?:\n|\Z)")


def has_conflict(body: str) -> bool:
    """Whether git has left a merge conflict in the block."""
    return "\n<<<<<<< " in f"\n{body}" and "\n>>>>>>> " in body


def parse_block(body: str) -> BlockContent:
    """Returns the memory in a block's body. For a block with a merge conflict, that is the memory of both sides."""
    if has_conflict(body):
        body = _CONFLICT_MARKER.sub("", body)
    pinned: dict[str, list[str]] = {}
    entries: dict[str, str] = {}
    section: list[str] = []
    in_entries, entry_id, notice = False, "", ""
    for line in body.split("\n"):
        if line.startswith(PINNED_HEADING):
            section, in_entries = pinned.setdefault(line.removeprefix(PINNED_HEADING).strip(), []), False
        elif line.rstrip() == ENTRIES_HEADING:
            in_entries, entry_id = True, ""
        elif line.startswith(LEFT_OUT):
            notice = line
        elif not in_entries:
            section.append(line)
        elif found := _ENTRY.match(line):
            entry_id = found[1]
            entries[entry_id] = line
        elif entry_id and line.startswith(" ") and line.strip():
            # A formatter has wrapped the entry's line.
            entries[entry_id] += f" {line.strip()}"
    return BlockContent({path: "\n".join(lines).strip("\n") for path, lines in pinned.items()}, entries, notice)
