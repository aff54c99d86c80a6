"""`read` and `write`: access to the store's files by path."""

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
    # The number of older entries that `last` left out.
    hidden: int


class Written(NamedTuple):
    path: str
    created: bool
    characters: int
    # The number of entries that the new text dropped. They are now in the archive.
    forgotten: int
    commit: str | None


def on_branch(workspace: Workspace, path: str) -> str:
    """Returns where the current branch keeps this path. A branch has its own `memory/`, and shares all else."""
    return layer_folder(workspace.branch) + path if path.startswith("memory/") else path


def _is_not_config(path: object = "", *args: object, **kwargs: object) -> bool:
    """Whether the path is not config.yaml. A broken config must not stop the commands that read and replace it."""
    return not str(path).endswith(CONFIG)


@needs(valid_config=_is_not_config)
def read(workspace: Workspace, path: str, *, last: int | None = None) -> FileText:
    """Returns the text of a file, or the paths of the files in a folder. `path` is relative to `.context/`.

    `last=N` keeps only the file's header and its last N entries. Secrets in the text are masked.
    """
    store = workspace.store
    path = store.checked(path)
    branch = MAIN
    if (branch_path := store.checked(on_branch(workspace, path))) != path and store.exists(branch_path):
        path, branch = branch_path, workspace.branch
    if os.path.isdir(store.absolute(path)):
        names = store.scan(path + "/") | store.scan(on_branch(workspace, path + "/"))
        return FileText(path, "\n".join(names), MAIN, 0)
    if not store.exists(path):
        raise file_not_found(workspace, path)
    text, hidden = store.text(path), 0
    if masked(text) != text and (clean := redacted_file(path, text, masked)) != text:
        workspace.warn(f"A secret in .context/{path} is masked here. `amem doctor` names its place.")
        text = clean
    if last is not None:
        blocks = split_blocks(text)
        entry_positions = [at for at, block in enumerate(blocks) if block.id]
        hidden = max(0, len(entry_positions) - last)
        if hidden and last > 0:
            header, newest = blocks[: entry_positions[0]], blocks[entry_positions[hidden] :]
            text = "".join(block.raw for block in (*header, *newest))
    return FileText(path, text, branch, hidden)


def file_not_found(workspace: Workspace, path: str) -> AmemError:
    """Returns the error for a missing file, with a hint that lists the files near it."""
    folder = path.rpartition("/")[0]
    nearby = list(workspace.store.scan(folder + "/" if folder else "") or workspace.store.scan())
    more = ", ..." if len(nearby) > 12 else ""
    return AmemError(f"File not found: .context/{path}", f"There are: {', '.join(nearby[:12])}{more}")


def _with_edits_stamped(workspace: Workspace, path: str, content: str) -> str:
    """Returns `content` with a new timestamp on each entry field that differs from main's.

    Without these stamps, the edits in a branch's first version of a file would tie with main's values in a merge.
    """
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
    """Creates or replaces a file. `path` is relative to `.context/`.

    The old content is committed first, and any entries that the new content lacks move to the archive.
    """
    from agent_mem.model.markdown.document import Document
    from agent_mem.workspace.append import auto_commit
    from agent_mem.workspace.outside_edits import OutsideEdits
    from agent_mem.workspace.transaction import changing, write_uncommitted

    store = workspace.store
    main_path = store.checked(path)
    path = store.writable(on_branch(workspace, main_path))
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
            check_file_rules(main_path, store.read(main_path), files[path])
            if main_content := store.read(main_path):
                # This is a branch's first version of main's file. Main's prose is saved as the merge base.
                base = layer_folder(workspace.branch) + BRANCH_BASE + main_path
                files[base] = Document(main_path, decode_markdown(main_content, main_path)).prose().encode()
                files[path] = _with_edits_stamped(workspace, path, content).encode()
            write_uncommitted(workspace, dict(files))
            return Written(path, not main_content, len(content), 0, auto_commit(workspace, f"auto: write {path}"))
        with changing(workspace, "write") as change:
            change.subject = f"auto: write {path}" if workspace.config.flag("auto_commit") else f"write: {path}"
            change.draft.write(path, content)
            forgotten = len(OutsideEdits(workspace).absorb(change.draft, [path], is_on_disk=False).removed)
        return Written(path, False, len(content), forgotten, change.commit or None)
