"""Tells someone who has a project's rule block, but no store, how to get the team's memory."""

import os
from contextlib import suppress

from agent_mem.model import limits
from agent_mem.store.checkout import find_checkout, upwards

GET_TEAM_MEMORY = "`amem pull --origin` gets it, or `amem pull --remote URL` if it has a repository of its own."
# These are the rule files that a team may commit. A test keeps the list in step with `agent_mem.clients`.
RULE_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", "AGENTS.override.md", ".github/copilot-instructions.md"),
    *(".cursor/rules/amem.mdc", ".cursorrules", ".windsurf/rules/amem.md", ".windsurfrules"),
    *(".devin/rules/amem.md", ".github/instructions/amem-project.instructions.md"),
    "QWEN.md",
)


def team_hint(folder: str) -> str:
    """Returns the hint if a rule file in `folder`, or above it in its repository, has amem's block. Otherwise "".

    The caller has found that the project has no store.
    """
    parents, checkout = upwards(folder), find_checkout(folder)
    inside = parents[: parents.index(checkout.root) + 1] if checkout else [folder]
    if any(_has_block(os.path.join(parent, path)) for parent in inside for path in RULE_FILES):
        return f"This project's team has memory in amem, but this clone does not have it yet. {GET_TEAM_MEMORY}"
    return ""


def _has_block(path: str) -> bool:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            lines = file.read(limits.FILE_BYTES).removeprefix(b"\xef\xbb\xbf").splitlines()
            return any(line.lstrip().startswith(b"<!-- amem:begin") for line in lines)
    return False
