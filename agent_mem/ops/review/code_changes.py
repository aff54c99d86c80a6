"""Compares cited code with an earlier version from the project's git history."""

from difflib import unified_diff
from functools import cache

from agent_mem.model.code_fingerprints import Source, find_file, find_lines, read_fingerprint
from agent_mem.model.entry import Ref
from agent_mem.model.secrets.redaction import masked
from agent_mem.store.project.files import ProjectFiles, is_private
from agent_mem.store.project.past_files import commits_changing, content_at, fork_point
from agent_mem.workspace.records import RefStatus


class CodeChanges:
    """Compares with the fork point of `since`, or else with the last commit in which the code was as cited."""

    def __init__(self, root: str, since: str | None) -> None:
        self._root, self._files = root, ProjectFiles(root)
        self._base = None if since is None else fork_point(root, since)
        self._content_at = cache(lambda commit, path: content_at(root, commit, path))

    def is_touched(self, ref: Ref, status: RefStatus) -> bool:
        """Whether the cited code is not what it was in the earlier version."""
        return self._before(ref) != self._now(ref, status)

    def diff(self, ref: Ref, status: RefStatus) -> str:
        """Returns the change as a unified diff without headers. It is empty if git has no earlier version."""
        if not ref.fingerprint or not (before := self._before(ref)):
            return ""
        lines = list(unified_diff(before, self._now(ref, status), n=2, lineterm=""))[2:]
        # The line numbers would count from the start of the cited range, and so mislead.
        return masked("\n".join("@@" if line.startswith("@@") else line for line in lines[1:]))

    def _now(self, ref: Ref, status: RefStatus) -> list[str]:
        if status.status == "missing":
            return []
        lines = _lines(self._files.read(status.moved_to or ref.path) or b"")
        first, _, last = (status.lines or "").partition("-")
        return lines[int(first) - 1 : int(last)] if first else lines

    def _before(self, ref: Ref) -> list[str]:
        if is_private(ref.path) or not self._files.resolved(ref.path):
            return []
        cited = read_fingerprint(ref.fingerprint) if ref.fingerprint else None
        for commit in [self._base] if self._base else commits_changing(self._root, ref.path):
            if (data := self._content_at(commit, ref.path)) is None:
                continue
            if not cited:
                return _lines(data)
            found = find_lines(Source(data), cited, ref.first) if ref.first else find_file(Source(data), cited)
            if found.status == "fresh" or (self._base and found.status == "changed"):
                return _lines(data)[found.first - 1 : found.last] if ref.first else _lines(data)
        return []


def _lines(data: bytes) -> list[str]:
    return [line.decode("utf-8-sig", errors="replace") for line in data.splitlines()]
