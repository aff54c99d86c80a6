"""Reads GitMemo's `.mem/entries/*.md`. Each file is one finished task, titled by the commit that added it."""

import os
from collections.abc import Iterator

from agent_mem.model.agent_files.foreign_markdown import header_of, without_own_rules
from agent_mem.ops.importing.add_records import ForeignRecord
from agent_mem.ops.importing.markdown import is_markdown
from agent_mem.ops.importing.source import Source
from agent_mem.workspace.workspace import Workspace

_ROOT, _ENTRIES = ".mem", "entries"


def recognises(source: Source) -> bool:
    """Whether the source is a GitMemo folder or one of its entry files."""
    if source.name == _ROOT or source.folder.endswith(os.path.join(os.sep + _ROOT, _ENTRIES)):
        return source.is_folder or is_markdown(source.path)
    if not source.is_folder:
        return is_markdown(source.path) and _is_entry(source.text)
    if source.name != _ENTRIES and not os.path.isdir(os.path.join(source.path, _ENTRIES)):
        return False
    return any(_is_entry(text) for _, text in Source(source.path).read_files(_is_in_entries))


def _is_entry(text: str) -> bool:
    return not header_of(text).values.keys().isdisjoint(("repo_branch", "repo_commit"))


def _is_in_entries(path: str) -> bool:
    return is_markdown(path) and os.path.basename(os.path.dirname(path)) == _ENTRIES


def read(workspace: Workspace, source: Source) -> Iterator[ForeignRecord]:
    from agent_mem.store.project.other_repositories import subjects_of_additions

    is_root = source.name == _ROOT or os.path.isdir(os.path.join(source.path, _ENTRIES))
    root = source.path if is_root else os.path.dirname(source.folder)
    # An `entries` folder on its own may be inside a project, whose commit subjects are not titles of these tasks.
    titles = subjects_of_additions(root, _ENTRIES) if is_root or os.path.basename(root) == _ROOT else {}
    for path, text in source.read_files(_is_in_entries if is_root else is_markdown):
        file, name, header = source.display_name(path), os.path.basename(path), header_of(text)
        with source.skip_on_error(file, 1):
            body = without_own_rules(header.body, "it").strip()
            if not header.values or not body:
                source.skip(file, 1, "It has no text." if header.values else "It has no front matter.")
                continue
            status = header.word("status").lower()
            status_tags = [] if status in ("", "done") else [status]
            fields = {
                "title": titles.get(name) or os.path.splitext(os.path.basename(file))[0],
                "text": body,
                "kind": "outcome",
                "created": header.word("date"),
                "tags": header.items("tags") + status_tags,
                "importance": header.word("importance"),
                "refs": header.items("related_paths"),
                "code_branch": header.word("repo_branch"),
                "code_commit": header.word("repo_commit")[:8],
                "source": f"gitmemo:{_ENTRIES}/{os.path.basename(file)}",
            }
            yield ForeignRecord(file, header.lines.get("date", 1), fields, f"gitmemo {name} {header.word('date')}")
