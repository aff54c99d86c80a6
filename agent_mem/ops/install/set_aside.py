"""Keeps one person's review and hidden entries from changing a block that git shares with the team."""

from agent_mem.model.agent_files.block_parser import parse_block
from agent_mem.model.agent_files.rule_text import BlockContent, neutralise, spelled
from agent_mem.ops.install.rule_content import rule_content
from agent_mem.ops.install.unseen import merge_entries
from agent_mem.workspace.workspace import Workspace


def as_the_team_has_it(workspace: Workspace, body: str, own: BlockContent, held: set[str]) -> BlockContent:
    """Returns `own` with the hidden entries that the block has, and with each held change as the block has it.

    So a held change is neither written into the block nor taken out of it.
    """
    present, unhidden = parse_block(body), spelled(rule_content(workspace, is_teams=True))
    held = set(map(neutralise, held))
    pinned = {path: unhidden.pinned.get(path, "") for path in {*own.pinned, *present.pinned}}
    pinned |= {path: present.pinned.get(path, "") for path in held & pinned.keys()}
    kept = {name: line for name, line in present.entries.items() if name in held}
    hidden = (present.entries.keys() & unhidden.entries.keys()) - spelled(rule_content(workspace)).entries.keys()
    wanted = {*own.entries, *hidden} - held
    entries = {name: line for name, line in unhidden.entries.items() if name in wanted}
    return BlockContent(
        {path: text for path, text in sorted(pinned.items()) if text}, merge_entries(entries, present.entries, kept)
    )
