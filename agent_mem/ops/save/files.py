"""`read` and `write`: the store's files by their paths."""

import os
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import check_line_ends, decode_markdown
from agent_mem.model.locations import BRANCH_BASE, CONFIG, MAIN, PURGED, layer_folder
from agent_mem.model.markdown.blocks import split_blocks
from agent_mem.model.secrets.redact_file import redacted_file
from agent_mem.model.secrets.redaction import masked
from agent_mem.store.config import Config, parse_config
from agent_mem.workspace.needs import needs
from agent_mem.workspace.validation import check_file_rules, refuse_secret_name, without_secrets
from agent_mem.workspace.workspace import Workspace


class FileText(NamedTuple):
    path: str
    text: str
    branch: str
    # Older entries that `last` left out.
    hidden: int


class Written(NamedTuple):
    path: str
    created: bool
    characters: int
    # Entries that the new text dropped, now in the archive.
    forgotten: int
    commit: str | None


def on_branch(workspace: Workspace, path: str) -> str:
    """A branch has its own memory/; all else is shared."""
    return layer_folder(workspace.branch) + path if path.startswith("memory/") else path


def _is_not_config(path: object = "", *args: object, **kwargs: object) -> bool:
    """A broken config.yaml must not stop the commands that read and replace it."""
    return not str(path).endswith(CONFIG)


@needs(valid_config=_is_not_config)
def read(workspace: Workspace, path: str, *, last: int | None = None) -> FileText:
    """A file's text, or the names in a folder. With `last`, its header and only that many of its newest entries."""
    store = workspace.store
    path = store.checked(path)
    branch = MAIN
    if (own := store.checked(on_branch(workspace, path))) != path and store.exists(own):
        path, branch = own, workspace.branch
    if os.path.isdir(store.absolute(path)):
        return FileText(path, "\n".join(store.scan(path + "/") | store.scan(on_branch(workspace, path + "/"))), MAIN, 0)
    if not store.exists(path):
        raise file_not_found(workspace, path)
    text, hidden = store.text(path), 0
    if masked(text) != text and (clean := redacted_file(path, text, masked)) != text:
        workspace.warn(f"A secret in .context/{path} is masked here. `amem doctor` names its place.")
        text = clean
    if last is not None:
        blocks = split_blocks(text)
        starts = [at for at, block in enumerate(blocks) if block.id]
        if (hidden := max(0, len(starts) - last)) and last > 0:
            text = "".join(block.raw for block in (*blocks[: starts[0]], *blocks[starts[hidden] :]))
    return FileText(path, text, branch, hidden)


def file_not_found(workspace: Workspace, path: str) -> AmemError:
    folder = path.rpartition("/")[0]
    near = list(workspace.store.scan(folder and folder + "/") or workspace.store.scan())
    return AmemError(
        f"File not found: .context/{path}", f"There are: {', '.join(near[:12])}" + ", ..." * (len(near) > 12)
    )


def _with_edits_stamped(workspace: Workspace, path: str, content: str) -> str:
    """For a branch's first version of one of main's files, whose entries would otherwise tie with main's."""
    from agent_mem.model.markdown.document import Document
    from agent_mem.model.merge.join import stamp_hand_edits
    from agent_mem.workspace.lookup import entry_in

    document = Document(path, content)
    for entry in list(document.entries()):
        if on_main := entry_in(workspace, MAIN, entry.id):
            document.put(stamp_hand_edits(on_main, entry, workspace.now))
    return document.render()


@needs(valid_config=_is_not_config)
def write(workspace: Workspace, path: str, content: str) -> Written:
    """Make or replace a file. What it replaces is committed first, and dropped entries are archived."""
    from agent_mem.model.markdown.document import Document
    from agent_mem.workspace.append import auto_commit
    from agent_mem.workspace.outside_edits import OutsideEdits
    from agent_mem.workspace.transaction import changing, write_uncommitted

    store = workspace.store
    shared = store.checked(path)
    path = store.writable(on_branch(workspace, shared))
    if not store.exists(path):
        refuse_secret_name(path, "file's name")
    if not content.strip("\ufeff \t\r\n"):
        raise AmemError("The content is empty.", "Usage: amem write PATH -, and send the text on stdin with <<'EOF'.")
    if path.lower() == PURGED:
        raise AmemError(f"{PURGED} is amem's own record.", "Only `amem purge` adds to it.")
    limits.check_size("The content", len(content), limits.FILE_BYTES)
    content = without_secrets(workspace, check_line_ends(content, "The content"))
    if path.lower() == CONFIG and (problems := Config(parse_config(content)).problems):
        raise AmemError(problems[0])
    with workspace.locked():
        if not store.exists(path):
            files = {path: content.encode()}
            check_file_rules(shared, store.read(shared), files[path])
            if on_main := store.read(shared):
                base = layer_folder(workspace.branch) + BRANCH_BASE + shared
                files[base] = Document(shared, decode_markdown(on_main, shared)).prose().encode()
                files[path] = _with_edits_stamped(workspace, path, content).encode()
            write_uncommitted(workspace, dict(files))
            return Written(path, not on_main, len(content), 0, auto_commit(workspace, f"auto: write {path}"))
        with changing(workspace, "write") as change:
            change.subject = f"auto: write {path}" if workspace.config.flag("auto_commit") else f"write: {path}"
            change.draft.write(path, content)
            forgotten = len(OutsideEdits(workspace).absorb(change.draft, [path], is_on_disk=False).removed)
        return Written(path, False, len(content), forgotten, change.commit or None)
