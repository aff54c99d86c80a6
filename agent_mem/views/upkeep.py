"""Formats the results of `init`, `commit`, `log`, `write` and `config` as text."""

from typing import TYPE_CHECKING

from agent_mem.model.locations import MAIN
from agent_mem.model.settings import REVIEW_SETTING, as_written
from agent_mem.model.text.truncate import shortened
from agent_mem.views import importing
from agent_mem.views.install import change_lines
from agent_mem.views.lines import age, entry_count, short_commit
from agent_mem.views.status import REFLECTION_DUE

if TYPE_CHECKING:
    from agent_mem.ops.init import Initialized
    from agent_mem.ops.save.commit import Committed, Log
    from agent_mem.ops.save.files import Written
    from agent_mem.ops.setup.config import SettingChanged, Settings


def initialized(result: "Initialized", *, forced: bool = False) -> str:
    changes = [
        *map(importing.summary, result.imports),
        *change_lines(result.changes),
        *filter(None, [result.team_hint]),
    ]
    if not result.created and not result.written and (result.dry_run or not forced):
        unchanged = "" if result.imports else " Its memory is as it was."
        return "\n".join((f".context/ already exists at {result.path}.{unchanged}", *changes))
    if result.dry_run:
        plan = f"Would write {', '.join(result.written)}, install the skill and sync rule files"
        return "\n".join((f"INIT (dry run): .context/ at {result.path}", plan, *changes))
    wrote = f"Wrote {', '.join(result.written)}" if result.written else "It already exists, and nothing was missing."
    lines = [f"INITIALIZED: .context/ at {result.path}", wrote]
    if result.imported_claude_md:
        lines.append("Imported CLAUDE.md → memory/imported-claude-md.md")
    if result.added_to_gitignore:
        lines.append("Added .context/ to .gitignore")
    return "\n".join((*lines, *changes, "Next: `amem install` for hooks, `amem help remember`, `amem snapshot`."))


def committed(result: "Committed") -> str:
    lines = ["No changes to commit."]
    if result.commit:
        lines = [
            f'COMMITTED: "{shortened(result.message, 200)}"',
            f"Commit: {short_commit(result.commit)} | Total: {result.total}",
        ]
    if result.reflection_due:
        lines.append(REFLECTION_DUE)
    return "\n".join(lines)


def log(result: "Log") -> str:
    lines = []
    for line in result.commits:
        branch = f" [branch: {line.branch}]" if line.branch not in (None, MAIN) else ""
        author = shortened(line.author, 40)
        lines.append(f"{short_commit(line.commit)} {age(line.time)} {author}{branch}: {shortened(line.message, 120)}")
    if older := result.total - len(lines):
        lines.append(f"... and {older} older (--last {result.total})")
    return "\n".join(lines) or "No commits yet."


def written(result: "Written") -> str:
    lines = [f"{'CREATED' if result.created else 'UPDATED'}: .context/{result.path} ({result.characters} chars)"]
    if result.forgotten:
        lines.append(f"Archived {entry_count(result.forgotten)} that it dropped; `amem undo` reverts.")
    if result.commit:
        lines.append(f"Auto-committed: {short_commit(result.commit)}")
    return "\n".join(lines)


def settings(result: "Settings") -> str:
    levels = dict.fromkeys(result.globally or (), " (global)") | dict.fromkeys(result.local or (), " (local)")
    lines = (f"{key}: {as_written(value)}{levels.get(key, '')}" for key, value in result.config.items())
    return "\n".join(("CONFIG (.context/config.yaml):", *lines))


def setting_changed(result: "SettingChanged") -> str:
    level = " (global)" if result.globally else " (local)" if result.local else ""
    values = {result.key: result.value} | ({REVIEW_SETTING: result.review} if result.review else {})
    return "\n".join(f"CONFIG: {key} = {as_written(value)}{level}" for key, value in values.items())
