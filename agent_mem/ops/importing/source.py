"""What a format of `import` is given, and what it gives back."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from io import StringIO
from typing import Any, NamedTuple, TypeVar

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode, plain

Item = TypeVar("Item")
Progress = Callable[[int, int], None]

_MOST_FILES = 100_000
_MOST_SKIPPED = 10_000
_FAULTS_LISTED = 10
_OTHERS_FOLDERS = ("node_modules", "site-packages", "venv", "__pycache__")


class Skipped(NamedTuple):
    file: str
    # None where it is the whole file, or the format has no lines.
    line: int | None
    reason: str


class Imported(NamedTuple):
    source: str
    added: int
    updated: int
    unchanged: int
    dry_run: bool
    commit: str | None
    format: str = ""
    skipped: Sequence[Skipped] = ()
    # Only from a format that brings whole files.
    files_written: int | None = None
    files_skipped: int | None = None
    overlaps: list[str] | None = None


class Source:
    """A file or a folder, with what has been skipped in it so far."""

    def __init__(self, path: str, progress: Progress | None = None, *, skips_bad: bool = False) -> None:
        self.path = os.path.abspath(path)
        self.name = printable(os.path.basename(self.path))
        self.is_folder = os.path.isdir(self.path)
        self.folder = self.path if self.is_folder else os.path.dirname(self.path)
        self.progress = progress
        # For a format that otherwise takes all or nothing.
        self.skips_bad = skips_bad
        self.skipped: list[Skipped] = []

    @cached_property
    def text(self) -> str:
        """With no BOM, and LF at the end of each line."""
        if self.is_folder:
            raise AmemError(f"{self.name} is a folder, and this format is one file.", "Name the file.")
        return _text_of(self.path, self.name)

    def name_of(self, path: str) -> str:
        """Never more of a path than the source's own name, which may be shown to anyone."""
        inside = os.path.relpath(path, os.path.dirname(self.path))
        return printable(inside.replace(os.sep, "/"))

    def holds(self, path: str) -> bool:
        """Whether `path` is still in the folder when links are followed."""
        return os.path.realpath(path).startswith(os.path.join(os.path.realpath(self.folder), ""))

    def texts(self, wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """The path and text of the file itself, or of each wanted one in the folder."""
        if not self.is_folder:
            yield self.path, self.text
            return
        paths, size = [], 0
        for seen, found in enumerate(self._walk(self.path, wanted)):
            if seen >= _MOST_FILES:
                raise AmemError(f"{self.name} has over {_MOST_FILES} files.", "Name a smaller folder.")
            if found.is_file(follow_symlinks=False) and wanted(found.path):
                paths.append(found.path)
                size += found.stat().st_size
                limits.check_size(self.name, size, limits.IMPORT_BYTES)
        for path in self.counting(sorted(paths)):
            with self.skipping(self.name_of(path)):
                text = _text_of(path, "It")
                yield path, text

    def _walk(self, top: str, wanted: Callable[[str], bool]) -> Iterator[os.DirEntry[str]]:
        folders = [top]
        while folders:
            folder, listing = folders.pop(), []
            with self.skipping(self.name_of(folder)):
                listing = sorted(os.scandir(folder), key=lambda found: found.name)
            for found in listing:
                if found.name.startswith(".") or found.name in _OTHERS_FOLDERS:
                    continue
                yield found
                if not found.is_symlink():
                    folders += [found.path] * found.is_dir()
                elif not self.holds(found.path) and (wanted(found.path) or os.path.isdir(found.path)):
                    self.skip(self.name_of(found.path), None, "It is a link that leads out of the folder.")

    def objects(self, file: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each line that is a JSON object, with its number."""
        for number, line in enumerate(StringIO(text, newline=None), 1):
            if line.strip():
                try:
                    yield number, json_object(line)
                except AmemError as error:
                    self.skip(file, number, str(error))

    def skip(self, file: str, line: int | None, reason: str) -> None:
        from agent_mem.model.secrets.redaction import redact

        self.skipped.append(Skipped(file, line, printable(redact(reason).text)))
        if len(self.skipped) > _MOST_SKIPPED:
            raise self.refusal(f"Over {_MOST_SKIPPED} records are bad. If it is another format, name it with --from.")

    @contextmanager
    def skipping(self, file: str, line: int | None = None, label: str = "") -> Iterator[None]:
        """A failure inside skips that record alone."""
        try:
            yield
        except AmemError as error:
            if len(self.skipped) > _MOST_SKIPPED:
                raise
            self.skip(file, line, label + str(error))
        except OSError as error:
            self.skip(file, line, f"{error.strerror}.")

    def report(self) -> list[Skipped]:
        return sorted(self.skipped, key=lambda one: (one.file, one.line or 0))

    def refusal(self, hint: str) -> AmemError:
        faults = [f"{f'line {one.line}' if one.line else one.file}: {one.reason}" for one in self.report()]
        return AmemError(f"Nothing was imported from {self.name}:\n  " + "\n  ".join(faults[:_FAULTS_LISTED]), hint)

    def counting(self, items: Sequence[Item]) -> Iterator[Item]:
        """The items, with progress shown as they are taken."""
        step = len(items) // 100 + 1
        for done, item in enumerate(items):
            if self.progress and not done % step:
                self.progress(done, len(items))
            yield item
        if self.progress and items:
            self.progress(len(items), len(items))


def json_object(text: str | bytes) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", "unreadable")
        raise AmemError(f"Not JSON ({cause.removesuffix(' at').removesuffix(' starting')}).") from None
    if not isinstance(fields, dict):
        raise AmemError("Not a JSON object.")
    return fields


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in text)


def _text_of(path: str, name: str) -> str:
    limits.check_size(name, os.path.getsize(path), limits.IMPORT_BYTES)
    with open(path, "rb") as file:
        data = file.read(limits.IMPORT_BYTES + 1)
    limits.check_size(name, len(data), limits.IMPORT_BYTES)
    if path.endswith(".jsonl"):
        # A log that was cut inside a character has one bad line, not a bad encoding.
        data = data.rstrip(bytes(range(0x80, 0x100)))
    return plain(decode(data, name)).replace("\r", "\n")
