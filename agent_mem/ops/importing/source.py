"""The input and the result of every importer: `Source` reads the files, and `Imported` reports what was done."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from io import StringIO
from typing import Any, NamedTuple, TypeVar

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import decode, plain

Item = TypeVar("Item")
# The callback receives how many items are done, and the total.
Progress = Callable[[int, int], None]

_MAX_FILES = 100_000
_MAX_SKIPPED = 10_000
_MAX_ERRORS_LISTED = 10
_DEPENDENCY_FOLDERS = ("node_modules", "site-packages", "venv", "__pycache__")


class Skipped(NamedTuple):
    file: str
    # This is None if the whole file was skipped, or if the format has no lines.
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
    # The fields below are set only by a format that imports whole files.
    files_written: int | None = None
    files_skipped: int | None = None
    overlaps: list[str] | None = None
    # These files and folders of the source were not read, since they are not of its format.
    unread: Sequence[str] = ()
    # This many entries were pieces of these records from an earlier import, and are now retired.
    retired: int = 0


class Source:
    """The file or folder to import, with a list of the records that have been skipped in it so far."""

    def __init__(self, path: str, progress: Progress | None = None, *, skips_bad: bool = False) -> None:
        self.path = os.path.abspath(path)
        self.name = printable(os.path.basename(self.path))
        self.is_folder = os.path.isdir(self.path)
        self.folder = self.path if self.is_folder else os.path.dirname(self.path)
        self.progress = progress
        # This is `--skip-bad`. It matters only to a format that otherwise rejects the whole file for one bad record.
        self.skips_bad = skips_bad
        self.skipped: list[Skipped] = []
        self._unread: set[str] = set()

    @cached_property
    def text(self) -> str:
        """Returns the file's text, without a BOM and with LF line endings."""
        if self.is_folder:
            raise AmemError(f"{self.name} is a folder, and this format is one file.", "Name the file.")
        return _read_text(self.path, self.name)

    def display_name(self, path: str) -> str:
        """Returns `path` starting at the source's own name.

        The folders above that may be private, so they are left out.
        """
        relative = os.path.relpath(path, os.path.dirname(self.path))
        return printable(relative.replace(os.sep, "/"))

    def contains(self, path: str) -> bool:
        """Whether `path` is inside the source's folder after symbolic links are resolved."""
        return os.path.realpath(path).startswith(os.path.join(os.path.realpath(self.folder), ""))

    def read_files(self, wanted: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """Yields the path and text of each wanted file in the folder, or of the source itself if it is a file."""
        if not self.is_folder:
            yield self.path, self.text
            return
        paths, size = [], 0
        for count, item in enumerate(self._walk(self.path, wanted)):
            if count >= _MAX_FILES:
                raise AmemError(f"{self.name} has over {_MAX_FILES} files.", "Name a smaller folder.")
            if item.is_file(follow_symlinks=False) and wanted(item.path):
                paths.append(item.path)
                size += item.stat().st_size
                limits.check_size(self.name, size, limits.IMPORT_BYTES)
            elif not item.is_dir(follow_symlinks=False):
                self.leave_unread(item.path)
        for path in self.with_progress(sorted(paths)):
            with self.skip_on_error(self.display_name(path)):
                text = _read_text(path, "It")
                yield path, text

    def _walk(self, top: str, wanted: Callable[[str], bool]) -> Iterator[os.DirEntry[str]]:
        """Yields everything below `top` except hidden names and dependency folders. Links are not followed."""
        folders = [top]
        while folders:
            folder, listing = folders.pop(), []
            with self.skip_on_error(self.display_name(folder)):
                listing = sorted(os.scandir(folder), key=lambda item: item.name)
            for item in listing:
                if item.name.startswith(".") or item.name in _DEPENDENCY_FOLDERS:
                    self.leave_unread(item.path)
                    continue
                yield item
                if not item.is_symlink():
                    if item.is_dir():
                        folders.append(item.path)
                elif not self.contains(item.path) and (wanted(item.path) or os.path.isdir(item.path)):
                    self.skip(self.display_name(item.path), None, "It is a link that leads out of the folder.")

    def leave_unread(self, path: str) -> None:
        self._unread.add(self.display_name(path) + ("/" if os.path.isdir(path) else ""))

    def unread(self) -> list[str]:
        """Returns the files and folders that were left alone, without those that are listed as skipped."""
        skipped = {skipped.file for skipped in self.skipped}
        return sorted(name for name in self._unread if name.removesuffix("/") not in skipped)

    def json_objects(self, file: str, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yields the number and the JSON object of each line, and skips the lines that are not JSON objects."""
        for number, line in enumerate(StringIO(text, newline=None), 1):
            if line.strip():
                try:
                    yield number, json_object(line)
                except AmemError as error:
                    self.skip(file, number, str(error))

    def skip(self, file: str, line: int | None, reason: str) -> None:
        """Notes that a record or a file was skipped. Raises an error once too many have been."""
        from agent_mem.model.secrets.redaction import redact

        self.skipped.append(Skipped(file, line, printable(redact(reason).text)))
        if len(self.skipped) > _MAX_SKIPPED:
            raise self.rejection(f"Over {_MAX_SKIPPED} records are bad. If it is another format, name it with --from.")

    @contextmanager
    def skip_on_error(self, file: str, line: int | None = None, label: str = "") -> Iterator[None]:
        """Catches an error in the `with` block and notes it as a skipped record, so that the import continues."""
        try:
            yield
        except AmemError as error:
            if len(self.skipped) > _MAX_SKIPPED:
                raise
            self.skip(file, line, label + str(error))
        except OSError as error:
            self.skip(file, line, f"{error.strerror}.")

    def sorted_skips(self) -> list[Skipped]:
        """Returns the skipped records, sorted by file and line."""
        return sorted(self.skipped, key=lambda skipped: (skipped.file, skipped.line or 0))

    def rejection(self, hint: str) -> AmemError:
        """Returns the error that rejects the whole import. It lists the first few skipped records."""
        errors = []
        for skipped in self.sorted_skips()[:_MAX_ERRORS_LISTED]:
            place = f"line {skipped.line}" if skipped.line else skipped.file
            errors.append(f"{place}: {skipped.reason}")
        return AmemError(f"Nothing was imported from {self.name}:\n  " + "\n  ".join(errors), hint)

    def with_progress(self, items: Sequence[Item]) -> Iterator[Item]:
        """Yields the items, and reports progress as they are consumed."""
        step = len(items) // 100 + 1
        for done, item in enumerate(items):
            if self.progress and done % step == 0:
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


def first_object(text: str) -> dict[str, Any]:
    """Returns the first JSON object near the start of JSON Lines, with its keys in lower case, or else nothing."""
    for line in text[:1_000_000].lstrip().split("\n", 50)[:50]:
        with suppress(AmemError):
            return {name.lower(): value for name, value in json_object(line).items()}
    return {}


def printable(text: str) -> str:
    """Returns the text with "?" in place of each unprintable character."""
    return "".join(char if char.isprintable() else "?" for char in text)


def _read_text(path: str, name: str) -> str:
    limits.check_size(name, os.path.getsize(path), limits.IMPORT_BYTES)
    with open(path, "rb") as file:
        data = file.read(limits.IMPORT_BYTES + 1)
    limits.check_size(name, len(data), limits.IMPORT_BYTES)
    if path.endswith(".jsonl"):
        # If a log was truncated in the middle of a character, only its last line should fail, not the whole file.
        data = data.rstrip(bytes(range(0x80, 0x100)))
    return plain(decode(data, name)).replace("\r", "\n")
