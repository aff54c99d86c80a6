"""Checks the content of the memory files for conflicts, credentials and pinned files that are too large."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from agent_mem.errors import AmemError
from agent_mem.model.file_names import name_problems
from agent_mem.model.markdown.conflict_markers import find_conflicts
from agent_mem.model.markdown.front_matter import front_matter
from agent_mem.model.merge.prose_conflicts import open_overlaps
from agent_mem.model.secrets.redact_file import redacted_file
from agent_mem.model.secrets.redaction import redact
from agent_mem.ops.doctor.finding import PROBLEM, WARNING, Finding
from agent_mem.ops.doctor.store import edit_command
from agent_mem.store import shell
from agent_mem.workspace.gate import Audience, admit, pinned_paths
from agent_mem.workspace.workspace import Workspace

# A hook's reply has room for little more than one pinned file of the maximum size, and a rule block has room for two.
_MAX_PIN_BYTES, _MAX_TOTAL_PIN_BYTES = 8_000, 16_000
_MAX_LINES_LISTED = 5


def _texts(workspace: Workspace) -> Iterator[tuple[str, str]]:
    for path in workspace.store.scan():
        # An unreadable file is skipped here, because `check_store` reports it.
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


def check_names(workspace: Workspace) -> Iterator[Finding]:
    paths = workspace.store.scan()
    for problem in name_problems(paths, paths).values():
        yield Finding(WARNING, problem, "Rename it, and then run `amem commit`.")


def check_secrets(workspace: Workspace) -> Iterator[Finding]:
    for path, text in _texts(workspace):
        if kinds_in_name := redact(path).kinds:
            yield _secret_finding(f"The name of .context/{path}", kinds_in_name)
        if (redacted := redact(text)).kinds and (kinds := _kinds_of_secret(path, text)):
            redacted_lines = set(redacted.text.split("\n"))
            numbers = [number for number, line in enumerate(text.split("\n"), 1) if line not in redacted_lines] or [1]
            yield _secret_finding(
                ", ".join(f".context/{path}:{number}" for number in numbers[:_MAX_LINES_LISTED]), kinds
            )


def _secret_finding(place: str, kinds: Sequence[str]) -> Finding:
    message = f"{place} seems to hold a secret ({', '.join(kinds)}). Revoke it, then erase it."
    return Finding(PROBLEM, message, "amem purge --text SECRET --yes")


def _kinds_of_secret(path: str, text: str) -> list[str]:
    """Returns the kinds of secret in a file.

    The file is scanned entry by entry, because the ids and stamps in entries' comments can look like credentials.
    """
    kinds: list[str] = []

    def collect_kinds(part: str) -> str:
        kinds.extend(redact(part).kinds)
        return part

    redacted_file(path, text, collect_kinds)
    return list(dict.fromkeys(kinds))


def check_pins(workspace: Workspace) -> Iterator[Finding]:
    """Reports pinned files that are symbolic links, or that are too large alone or in total."""
    for path in workspace.store.links("system"):
        message = f".context/{path} is a symbolic link, which amem does not follow, so it reaches no agent."
        yield Finding(WARNING, message, f"Replace .context/{path} with a copy of what it links to.")
    sizes = {}
    for path, text in admit(workspace, Audience(is_rule_file=True), paths=pinned_paths(workspace)).files:
        size = len(text.encode())
        file_text = workspace.store.text(path)
        if 0 < (limit := front_matter(file_text).limit) < len(file_text):
            message = f".context/{path} has {len(file_text)} characters, over its own limit of {limit}."
            yield Finding(WARNING, message, edit_command(workspace, path))
        if size > _MAX_PIN_BYTES:
            message = f".context/{path} is pinned and has {size:,} bytes, which every session pays for."
            yield Finding(WARNING, message, f"amem unpin {shell.quote(path)}")
        else:
            sizes[path] = size
    if (total := sum(sizes.values())) > _MAX_TOTAL_PIN_BYTES:
        message = f"{len(sizes)} pinned files have {total:,} bytes in all, more than a rule file has room for."
        yield Finding(WARNING, message, f"amem unpin {shell.quote(max(sizes, key=sizes.__getitem__))}")
