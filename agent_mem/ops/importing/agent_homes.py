"""`init --from-claude` and `--from-codex`: what an agent already knows of this project."""

import os

from agent_mem.ops.importing import claude, codex, markdown
from agent_mem.ops.importing.add_records import take_found
from agent_mem.ops.importing.source import Imported, Progress, Source
from agent_mem.store.project.files import ProjectFiles
from agent_mem.workspace.workspace import Workspace

# Its name, its rule file, where it keeps the rest, and the reader of that.
_AGENTS = {
    "claude": ("Claude Code", "CLAUDE.md", claude.home, claude.read),
    "codex": ("Codex", "AGENTS.md", codex.home, codex.read),
}


def import_from_agent(
    workspace: Workspace, agent: str, *, copies_claude_md: bool, dry_run: bool, progress: Progress | None
) -> Imported:
    name, rule_file, home, read = _AGENTS[agent]
    source = Source(home(), progress)
    source.name = name
    records = list(read(workspace, source))
    rules = Source(os.path.join(workspace.store.project, rule_file))
    # Many projects link one rule file to the other.
    is_claude_md = os.path.realpath(rules.path) == os.path.realpath(os.path.join(rules.folder, "CLAUDE.md"))
    is_copied = is_claude_md and (copies_claude_md or markdown.claude_md_copies(workspace))
    if os.path.isfile(rules.path) and ProjectFiles(workspace.store.project).resolved(rule_file) and not is_copied:
        with rules.skipping(rule_file):
            records += markdown.read_file(workspace, rules, rules.path, rules.text, agent)
        source.skipped += rules.skipped
    return take_found(workspace, source, records, dry_run)._replace(format=agent, skipped=source.report())
