"""Adjusts the memory for one rule file to its present block, and records in the ledger what the block then holds."""

from agent_mem.model.agent_files.adjusted_block import Adjusted, names_in
from agent_mem.model.agent_files.block_parser import parse_block
from agent_mem.model.agent_files.managed_block import find_block
from agent_mem.model.agent_files.rule_text import BlockContent
from agent_mem.ops.install.edits import Edits
from agent_mem.ops.install.ledger import BlockRecord, digest
from agent_mem.store.recognition import is_store
from agent_mem.store.team_hint import GET_TEAM_MEMORY
from agent_mem.workspace.review.switch import held_by_review


def adjust_content(edits: Edits, path: str, own: BlockContent) -> Adjusted:
    """Returns the content for the rule file at `path`: this store's own, and what its present block must keep."""
    block = find_block(edits.read(path) or "", path)
    record = edits.ledger.block(edits.resolve(path))
    own = _without_personal_choices(edits, path, block.body if block else "", own)
    if not block or (record.digest == digest(block.body) and not record.kept):
        return Adjusted(own)
    # The end of a turn seldom gets this far, so it need not load this module.
    from agent_mem.ops.install.unseen import keep_unseen

    return keep_unseen(edits, path, block.body, own, record)


def _without_personal_choices(edits: Edits, path: str, body: str, own: BlockContent) -> BlockContent:
    workspace = edits.workspace
    if not is_store(workspace.store.root):
        return own
    review = held_by_review(workspace)
    held = set(review.held if review else ())
    if not (held or workspace.hidden_ids()):
        return own
    from agent_mem.ops.install.set_aside import as_the_team_has_it
    from agent_mem.store.project.shared_files import is_shared

    return as_the_team_has_it(workspace, body, own, held) if is_shared(edits.root, edits.resolve(path)) else own


def record_block(edits: Edits, path: str, body: str, own: BlockContent, adjusted: Adjusted) -> None:
    """Notes in the ledger what the block now holds of this store's own memory, and what it kept."""
    real = edits.resolve(path)
    record, kept = edits.ledger.block(real), set(adjusted.unseen)
    if kept:
        edits.with_unseen.append(path)
    if (record.digest, record.kept) != (digest(body), kept):
        written = names_in(own) & names_in(parse_block(body))
        edits.ledger.set_block(real, BlockRecord(digest(body), record.written | written, kept))


def unseen_hint(edits: Edits) -> str:
    """Returns a sentence that names the files whose blocks kept unseen memory, and how to get that. Or else ""."""
    if not edits.with_unseen:
        return ""
    files = ", ".join(edits.with_unseen)
    return f"The team has memory that this store lacks, so it is kept in {files}. {GET_TEAM_MEMORY}"
