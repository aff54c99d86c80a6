"""Finding the code that a ref with a fingerprint cites: at its path, or else in the file that it moved to."""

import posixpath
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import Any

from agent_mem.model import code_fingerprints
from agent_mem.model.code_fingerprints import MISSING, Finding, Fingerprint, Source
from agent_mem.model.entry import Ref
from agent_mem.store import disk
from agent_mem.store.local.renames import rename_key
from agent_mem.store.local_files import RENAMES
from agent_mem.store.project.files import ListedFile, ProjectFiles
from agent_mem.store.store import Store

_SEARCHES_KEPT = 200
_FILES_SEARCHED = 1_000
_BYTES_SEARCHED = 8 * 2**20
# The coarsest file system clocks tick every two seconds.
_TICK = 2_000


class CodeFinder:
    """Finds cited code for one operation, and caches the files that it reads."""

    def __init__(self, store: Store, files: ProjectFiles) -> None:
        self._store, self._files = store, files
        self._began = disk.now()
        self._searches_saved = 0
        self._source = lru_cache(_FILES_SEARCHED + 100)(self._read)
        self._is_ignored = cache(lambda path: self._ignore_rules(path))
        self._likely_files = lru_cache(100)(self._rank_files)

    def find(self, ref: Ref) -> tuple[str, Finding]:
        """Returns the file that has the cited code now, and whether that code is fresh, changed or missing."""
        cited = code_fingerprints.read_fingerprint(ref.fingerprint)
        exists = self._source(ref.path) or self._files.is_file(ref.path)
        if exists and (finding := self._find_in(ref.path, ref, cited)) != MISSING:
            return ref.path, finding
        path = self._new_home(ref, cited) if cited and self._files.resolved(ref.path) else ""
        return (path, self._find_in(path, ref, cited)) if path else (ref.path, MISSING)

    def renewed(self, ref: Ref) -> Ref:
        """Returns a ref to the cited code as it is now, with a new fingerprint."""
        path, (_, first, last) = self.find(ref)
        if not (source := self._source(path)):
            return Ref(path)
        cited = code_fingerprints.of_lines(source, first, last) if first else code_fingerprints.of_file(source)
        return Ref(path, first, last, code_fingerprints.write_fingerprint(cited))

    def _read(self, path: str) -> Source | None:
        data = self._files.read(path)
        return None if data is None else Source(data)

    def _find_in(self, path: str, ref: Ref, cited: Fingerprint | None) -> Finding:
        if not cited or not (source := self._source(path)):
            # Without a fingerprint or a readable file, the code cannot be shown to be unchanged.
            return Finding("changed")
        if not ref.first:
            return code_fingerprints.find_file(source, cited)
        return code_fingerprints.find_lines(source, cited, ref.first)

    def _score(self, path: str, ref: Ref, cited: Fingerprint) -> int:
        """Scores how likely the file at `path` is to hold the cited code now. A renamed file beats moved lines."""
        if path == ref.path or not (source := self._source(path)):
            return 0
        as_renamed = 0 if self._source(ref.path) else code_fingerprints.rename_score(source, cited)
        return 2 * as_renamed or int(code_fingerprints.has_moved_lines(source, cited))

    def _new_home(self, ref: Ref, cited: Fingerprint) -> str:
        """Searches the project for the renamed file or the moved lines, and returns a path or an empty string."""
        key = rename_key(self._files.root, ref.path, ref.fingerprint)
        since = 0
        match self._searches.get(key):
            case str(path) if self._score(path, ref, cited):
                return path
            case int(searched) if searched <= self._began:
                # An earlier search found nothing, so only files that changed since then can hold the code.
                since = searched - _TICK
        candidates = self._likely_files(posixpath.basename(ref.path), since)
        best = max(candidates, key=lambda path: self._score(path, ref, cited), default="")
        found = best if best and self._score(best, ref, cited) else ""
        if candidates and self._searches_saved < _SEARCHES_KEPT:
            self._searches_saved += 1
            self._searches.pop(key, None)
            self._searches[key] = found or self._began
            self._store.save_cache(RENAMES, dict(list(self._searches.items())[-_SEARCHES_KEPT:]))
        return found

    def _rank_files(self, name: str, since: int) -> list[str]:
        """Returns the files most likely to be `name` after a rename.

        A rename touches a file, so the newest come first.
        """
        stem, suffix = posixpath.splitext(name)
        files = [file for file in self._listing if file.touched >= since]
        files.sort(key=lambda file: (f"/{stem}." not in f"/{file.path}.", not file.path.endswith(suffix)))
        paths, room = [], _BYTES_SEARCHED
        for file in files:
            if file.size <= room and not self._is_ignored(file.path):
                paths.append(file.path)
                room -= file.size
                if len(paths) == _FILES_SEARCHED:
                    break
        return paths

    @cached_property
    def _searches(self) -> dict[str, Any]:
        return self._store.load_sealed(RENAMES)

    @cached_property
    def _listing(self) -> list[ListedFile]:
        return sorted(self._files.listing(), key=lambda file: (-file.touched, file.path))

    @cached_property
    def _ignore_rules(self) -> Callable[[str], bool | None]:
        return self._files.ignore_rules()
