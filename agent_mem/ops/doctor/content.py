"""What stands in the memory files: conflict markers, credentials and pins that cost too much."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.model.merge.prose_conflicts import open_overlaps
from agent_mem.model.secrets.redact_file import redacted_file
from agent_mem.model.secrets.redaction import redact
from agent_mem.ops.doctor.finding import PROBLEM, WARNING, Finding
from agent_mem.ops.doctor.store import edit_command
from agent_mem.workspace.gate import Audience, admit, pinned_paths
from agent_mem.workspace.workspace import Workspace

# A hook's reply has room for little more than one such file, and a rule block for two.
_PIN_BYTES, _ALL_PINS_BYTES = 8_000, 16_000
_LINES_NAMED = 5


def _texts(workspace: Workspace) -> Iterator[tuple[str, str]]:
    for path in workspace.store.scan():
        # A file that cannot be read is the store check's finding.
        with suppress(AmemError, OSError):
            yield path, workspace.store.lenient_text(path)


def check_conflicts(workspace: Workspace) -> Iterator[Finding]:
    for path, text in _texts(workspace):
        if conflicts := find_conflicts(text):
            line = text.count("\n", 0, conflicts[0].start) + 1
            yield Finding(PROBLEM, f".context/{path}:{line} has git's conflict markers.", "amem resolve")
    for _, path, line in open_overlaps(workspace.store.read):
        message = f".context/{path}:{line} has two versions of one passage, kept by a merge."
        yield Finding(WARNING, message, edit_command(workspace, path))


def check_secrets(workspace: Workspace) -> Iterator[Finding]:
    for path, text in _texts(workspace):
        if kinds_in_name := redact(path).kinds:
            yield _secret_at(f"The name of .context/{path}", kinds_in_name)
        if (whole := redact(text)).kinds and (kinds := _kinds_of_secret(path, text)):
            masked_lines = set(whole.text.split("\n"))
            numbers = [number for number, line in enumerate(text.split("\n"), 1) if line not in masked_lines] or [1]
            yield _secret_at(", ".join(f".context/{path}:{number}" for number in numbers[:_LINES_NAMED]), kinds)


def _secret_at(place: str, kinds: Sequence[str]) -> Finding:
    message = f"{place} seems to hold a secret ({', '.join(kinds)}). Revoke it, then erase it."
    return Finding(PROBLEM, message, "amem purge --text SECRET --yes")


def _kinds_of_secret(path: str, text: str) -> list[str]:
    """Entry by entry, since the ids and stamps in their comments can look like credentials."""
    kinds: list[str] = []

    def noting(part: str) -> str:
        kinds.extend(redact(part).kinds)
        return part

    redacted_file(path, text, noting)
    return list(dict.fromkeys(kinds))


def check_pins(workspace: Workspace) -> Iterator[Finding]:
    for path in workspace.store.links("system"):
        message = f".context/{path} is a symbolic link, which amem does not follow, so it reaches no agent."
        yield Finding(WARNING, message, f"Replace .context/{path} with a copy of what it links to.")
    sizes = {}
    for path, text in admit(workspace, Audience(), paths=pinned_paths(workspace)).files:
        size = len(text.encode())
        whole = workspace.store.text(path)
        if 0 < (limit := front_matter(whole).limit) < len(whole):
            message = f".context/{path} has {len(whole)} characters, over its own limit of {limit}."
            yield Finding(WARNING, message, edit_command(workspace, path))
        if size > _PIN_BYTES:
            message = f".context/{path} is pinned and has {size:,} bytes, which every session pays for."
            yield Finding(WARNING, message, f"amem unpin {shlex.quote(path)}")
        else:
            sizes[path] = size
    if (total := sum(sizes.values())) > _ALL_PINS_BYTES:
        message = f"{len(sizes)} pinned files have {total:,} bytes in all, more than a rule file has room for."
        yield Finding(WARNING, message, f"amem unpin {shlex.quote(max(sizes, key=sizes.__getitem__))}")
