"""`init --from-claude` and `--from-codex`: imports what an agent already knows about this project."""

import os

from agent_mem.ops.importing import markdown, markdown_file
from agent_mem.ops.importing.add_records import import_records
from agent_mem.ops.importing.agents import claude, codex
from agent_mem.ops.importing.source import Imported, Progress, Source
from agent_mem.store.project.files import ProjectFiles
from agent_mem.workspace.workspace import Workspace

# Each row has the agent's title, its rule file, a function that finds its data folder, and the reader of that folder.
_AGENTS = {
    "claude": ("Claude Code", "CLAUDE.md", claude.home, claude.read),
    "codex": ("Codex", "AGENTS.md", codex.home, codex.read),
}


def import_from_agent(
    workspace: Workspace, agent: str, *, copies_claude_md: bool, dry_run: bool, progress: Progress | None
) -> Imported:
    """Imports the agent's rule file, and what its data folder holds about this project.

    `copies_claude_md` is true if this run of `init` copies CLAUDE.md into the store, so it must not be imported again.
    """
    name, rule_file, home, read = _AGENTS[agent]
    source = Source(home(), progress)
    source.name = name
    records = list(read(workspace, source))
    rules = Source(os.path.join(workspace.store.project, rule_file))
    # The store may have a copy of CLAUDE.md already, and in many projects AGENTS.md is a link to that file.
    is_claude_md = os.path.realpath(rules.path) == os.path.realpath(os.path.join(rules.folder, "CLAUDE.md"))
    is_copied = is_claude_md and (copies_claude_md or markdown.claude_md_copies(workspace))
    if os.path.isfile(rules.path) and ProjectFiles(workspace.store.project).resolved(rule_file) and not is_copied:
        with rules.skip_on_error(rule_file):
            records += markdown_file.read_file(workspace, rules, rules.path, rules.text, agent)
        source.skipped += rules.skipped
    return import_records(workspace, source, records, dry_run)._replace(format=agent, skipped=source.sorted_skips())
