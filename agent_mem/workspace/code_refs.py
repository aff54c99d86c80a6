"""Tying entries to the project's code, and checking whether that code has changed.

Every `remember` and every search comes through here, so the modules that read code are imported only when needed.
"""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from agent_mem.errors import AmemError
from agent_mem.index.index import Index
from agent_mem.index.lookups import rows_citing, scopes_where
from agent_mem.index.rows import CODE_PATH
from agent_mem.index.scope import Scope
from agent_mem.model.entry import Entry, Ref
from agent_mem.model.path_scopes import covers, reaches_into
from agent_mem.store.project.files import SOURCE_BYTES, ProjectFiles, is_private, native_path, path_on_disk
from agent_mem.workspace.records import RefStatus
from agent_mem.workspace.validation import refuse_secret_name
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.workspace.code_finder import CodeFinder

_WORDS_TRIED = 60
_NAMED_KEPT = 12
# These characters surround a path in prose. Brackets are tried separately, since app/[id]/page.tsx has them.
_QUOTES = "`\"'“”‘’«»<>|,;，。、：；（）「」"
_USAGE = "Usage: --ref PATH or --ref PATH:FIRST-LAST, with a file of the project."


def refs_for(workspace: Workspace, given: Iterable[str], text: str) -> tuple[Ref, ...]:
    """Returns refs for the places given as `PATH[:FIRST-LAST]`, followed by refs for the files that `text` names."""
    cited = dict.fromkeys(_parse_ref(workspace, place) for place in ([given] if isinstance(given, str) else given))
    paths = {ref.path for ref in cited}
    return (*cited, *(Ref(path, loose=True) for path in _named_files(workspace, text) if path not in paths))


def project_path(workspace: Workspace, given: str) -> str:
    """Returns `given` relative to the project's root, which itself is ".". The path need not exist."""
    files = ProjectFiles(workspace.store.project)
    candidates = _candidate_paths(workspace, files, given) if given.strip() and given.isprintable() else []
    if not candidates:
        raise AmemError(f"The path {given[:200]!r} is not inside the project.", f"Give one inside {files.root}.")
    path = next((path for path in candidates if os.path.lexists(os.path.join(files.root, path))), candidates[0])
    if is_private(path):
        raise AmemError(f"The path {given[:200]!r} is inside .context or .git.", "Give a path of the project's code.")
    return path


def moved_into(workspace: Workspace, place: str) -> tuple[str, ...]:
    """Returns the cited paths whose files have been renamed to `place`, or to a path under it."""
    from agent_mem.index.tallies import marks_starting

    files, checker = ProjectFiles(workspace.store.project), RefChecker(workspace)
    gone = [path for path in marks_starting(workspace.index, CODE_PATH) if not files.exists(path)]
    rows = rows_citing(workspace.index, Scope(workspace.branch), gone)
    moved = (status for row in rows for status in checker.statuses(row.entry) if status.moved_to)
    return tuple(sorted({status.path for status in moved if f"{status.moved_to}/".startswith(f"{place}/")}))


def scopes_at(workspace: Workspace, indexes: Iterable[Index], place: str) -> list[str]:
    """Returns the indexes' scopes that apply to the file or folder `place`, or to something under it."""
    applies = reaches_into if os.path.isdir(os.path.join(workspace.store.project, place)) else covers
    return [value for index in indexes for value in scopes_where(index, lambda scope: applies(scope, place))]


def _candidate_paths(workspace: Workspace, files: ProjectFiles, given: str) -> list[str]:
    """Returns the project paths that `given` can mean: from the user's folder, and from the project's root."""
    given = native_path(given.replace("\\", "/"))
    found = []
    for base in dict.fromkeys((os.path.realpath(workspace.folder), files.root)):
        absolute = os.path.normpath(os.path.join(base, given))
        # An absolute path may reach the project through a link, as /tmp does on macOS.
        found.append(path_on_disk(files.root, absolute) or path_on_disk(files.root, os.path.realpath(absolute)))
    return [path for path in dict.fromkeys(found) if path]


def _parse_ref(workspace: Workspace, given: str) -> Ref:
    """Parses `PATH[:FIRST-LAST]` into a ref with the code's fingerprint."""
    refuse_secret_name(given, "ref")
    name, colon, lines = given.rpartition(":")
    bounds = lines.split("-")
    has_lines = colon and len(bounds) <= 2 and all(bound.isdecimal() and len(bound) < 12 for bound in bounds)
    path = project_path(workspace, name if has_lines else given)
    files = ProjectFiles(workspace.store.project)
    if not files.resolved(path):
        raise AmemError(f"{path} is a link that leaves the project's code.", _USAGE)
    if not files.exists(path):
        raise AmemError(f'File "{path[:200]}" not found in the project.', _USAGE)

    from agent_mem.model.code_fingerprints import Source, of_file, of_lines, write_fingerprint

    data = files.read(path)
    if not has_lines:
        return Ref(path, fingerprint="" if data is None else write_fingerprint(of_file(Source(data))))
    if data is None:
        cause = f"unreadable or over {SOURCE_BYTES // 2**20} MiB" if files.is_file(path) else "a folder"
        raise AmemError(f"Lines of {path} cannot be cited: it is {cause}.", "Give the path without lines.")
    source, first, last = Source(data), int(bounds[0]), int(bounds[-1])
    if not 1 <= first <= last:
        raise AmemError(f"Invalid lines {lines} of {path}.", "Lines count from 1, and the lower number comes first.")
    if last > source.line_count:
        raise AmemError(f"Line {last} is past the end of {path}, which has {source.line_count}.", _USAGE)
    if not source.span(first, last):
        raise AmemError(f"There is no code at {path}:{lines}, only blank lines.", "Cite the lines that hold it.")
    return Ref(path, first, last, write_fingerprint(of_lines(source, first, last)))


def _named_files(workspace: Workspace, text: str) -> list[str]:
    words = list(dict.fromkeys(_path_like_words(text)))[:_WORDS_TRIED]
    if not words:
        return []
    files = ProjectFiles(workspace.store.project)
    found = (next(filter(files.is_file, _candidate_paths(workspace, files, word)), "") for word in words)
    return [path for path in dict.fromkeys(found) if path and not is_private(path)][:_NAMED_KEPT]


def _path_like_words(text: str) -> Iterable[str]:
    for quotes in (_QUOTES + "()[]{}=*", _QUOTES):
        for word in text.translate(dict.fromkeys(map(ord, quotes), " ")).split():
            if "://" in word or word.startswith(("//", "\\\\")) or len(word) > 300 or not word.isprintable():
                continue
            # The first two characters may be a drive.
            path = (word[:2] + word[2:].partition(":")[0].partition("#")[0]).rstrip(".!?")
            if "." in path or "/" in path or "\\" in path or (path.endswith("file") and path.istitle()):
                yield path


class RefChecker:
    """Checks refs against the code. It caches each file, so use one for a single operation only."""

    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._statuses: dict[Ref, RefStatus] = {}

    @cached_property
    def _files(self) -> ProjectFiles:
        return ProjectFiles(self._store.project)

    @cached_property
    def _finder(self) -> "CodeFinder":
        from agent_mem.workspace.code_finder import CodeFinder

        return CodeFinder(self._store, self._files)

    def statuses(self, entry: Entry) -> list[RefStatus]:
        return [self.status(ref) for ref in entry.refs]

    def status(self, ref: Ref) -> RefStatus:
        if ref not in self._statuses:
            if ref.fingerprint and not ref.loose:
                path, (status, first, last) = self._finder.find(ref)
            else:
                path, status, first, last = ref.path, "fresh" if self._files.exists(ref.path) else "missing", 0, 0
            lines = f"{first or ref.first}-{last or ref.last}" if ref.first else None
            self._statuses[ref] = RefStatus(ref.path, status, lines, path if path != ref.path else None)
        return self._statuses[ref]

    def renewed(self, ref: Ref) -> Ref | None:
        """Returns a ref to the code as and where it is now, or None if the code is gone."""
        if self.status(ref).status == "missing":
            return None
        return self._finder.renewed(ref) if ref.fingerprint and not ref.loose else ref
