"""The ledger: this machine's record of what amem installed, with the facts that the installed files do not show."""

import json
import os
import re
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from agent_mem.model.encoding import lenient_text, plain
from agent_mem.ops.install.local_mode import LOCAL_SECTION, local_installs
from agent_mem.store import disk
from agent_mem.store.local_files import INSTALLED
from agent_mem.store.store import Store

# This matches white space and the skeleton of an empty settings file, but no content.
_LAYOUT = r'(?:[\s\ufeff{}\[\],:1]|"(?:hooks|mcp|mcpServers|version)")*'


def digest(text: str | None) -> str:
    return "" if text is None else sha256(text.encode()).hexdigest()[:24]


def _common_prefix_length(one: str, other: str) -> int:
    """Returns the length of the prefix that both strings share."""
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)


def _with_layout_repairs_only(ledger: dict[str, Any]) -> dict[str, Any]:
    """Returns an unsealed ledger without the repairs that would restore anything but layout.

    Such a ledger may have been copied from elsewhere, and its repairs could put any text into a project's file.
    """
    sections = {name: section for name, section in ledger.items() if isinstance(section, dict)}
    for section in sections.values():
        repairs = section.pop("repairs", None)
        if not isinstance(repairs, dict):
            continue
        for key, repair in repairs.items():
            match repair:
                case [_, int(), int(), str(middle)] if not key.startswith("npm:") and re.fullmatch(_LAYOUT, middle):
                    section.setdefault("repairs", {})[key] = repair
    return sections


class BlockRecord(NamedTuple):
    """What amem knows of a rule file's block. The sets hold ids of entries and checksums of pinned lines."""

    # This is the digest of the block as this store last left it, or "" if it never wrote the block.
    digest: str
    # This store has at some time written these from its own memory.
    written: set[str]
    # This store has never seen these, and kept them.
    kept: set[str]


class Ledger:
    """The record for one project or for the home folder.

    Parts are keyed by `Edits.key`. If the ledger is lost, amem's parts can still be found and removed.
    """

    def __init__(self, path: str, section: str = ".", store: Store | None = None) -> None:
        """Loads one section of the ledger at `path`. Pass `store` if the ledger is in that store's `.local/`."""
        self.path, self.section, self._store = path, section, store
        sections = self._load()
        saved = sections.get(section)
        # These are the clients that were set up with `--local`, by worktree.
        self.local_installs = local_installs(store, sections) if store else {}

        def table(name: str) -> dict[str, Any]:
            found = saved.get(name) if isinstance(saved, dict) else None
            return found if isinstance(found, dict) else {}

        # The value is True for a part that `install` added, and False for one that was already there.
        self.added = table("added")
        # These digests of the whole files that amem wrote distinguish an older release's file from an edited one.
        self.written = table("written")
        # These folders existed and were empty before amem wrote in them, so `uninstall` keeps them.
        self.folders = table("folders")
        # A repair records how to restore a file's exact original text after its part is removed.
        self._repairs = table("repairs")
        self._blocks = table("blocks")

    def _load(self) -> dict[str, Any]:
        if self._store:
            return self._store.load_sealed(INSTALLED) or _with_layout_repairs_only(self._store.load_local(INSTALLED))
        with suppress(ValueError):
            if isinstance(found := json.loads(disk.read_bytes(self.path) or b""), dict):
                return found
        return {}

    def wrote(self, key: str, text: str) -> bool:
        """Whether `text` is what amem last wrote to this file."""
        return bool(self.written.get(key) == digest(plain(text)))

    def block(self, path: str) -> BlockRecord:
        match self._blocks.get(path):
            case [str(last), str(written), str(kept)]:
                return BlockRecord(last, set(written.split()), set(kept.split()))
        return BlockRecord("", set(), set())

    def set_block(self, path: str, record: BlockRecord) -> None:
        self._blocks[path] = [record.digest, " ".join(sorted(record.written)), " ".join(sorted(record.kept))]

    def drop_block(self, path: str) -> None:
        self._blocks.pop(path, None)

    def record_original(self, key: str, original: str | None, stripped: str | None) -> None:
        """Records how to get `original` back from `stripped`, the text that removing the part would leave.

        Only the span that differs is stored, because settings files can hold secrets.
        """
        self._repairs.pop(key, None)
        if original is not None and original != stripped:
            head = _common_prefix_length(original, stripped or "")
            tail = _common_prefix_length(original[head:][::-1], (stripped or "")[head:][::-1])
            self._repairs[key] = [digest(stripped), head, tail, original[head : len(original) - tail]]

    def record_backup(self, key: str, original: str | None, stripped: str | None, copy: str) -> None:
        """Records that `original` can be restored from the backup file `copy`.

        This is for an original that contains memory. Its text stays out of the ledger, in a file that `purge` deletes.
        """
        self._repairs[key] = [digest(stripped), copy, digest(original)]

    def original(self, key: str, stripped: str | None) -> str | None:
        """Returns the file's text from before the part was added, and drops the repair.

        Returns `stripped` if there is no repair, or if the file has changed since.
        """
        match self._repairs.pop(key, None):
            case [expected, int(head), int(tail), str(middle)] if expected == digest(stripped):
                text = stripped or ""
                return text[:head] + middle + text[len(text) - tail :]
            case [expected, str(copy), original_digest] if expected == digest(stripped):
                data = disk.read_bytes(os.path.join(os.path.dirname(self.path), copy)) or b""
                if digest(text := lenient_text(data)) == original_digest:
                    return text
        return stripped

    def repairs_under(self, prefix: str) -> list[str]:
        return [key for key in self._repairs if key.startswith(prefix)]

    def save(self) -> None:
        """Writes this section, and keeps the others. Deletes the file if nothing is left in it."""
        tables = {"added": self.added, "written": self.written, "folders": self.folders, "repairs": self._repairs}
        tables["blocks"] = self._blocks
        before = self._load()
        sections = before | {self.section: {name: table for name, table in tables.items() if table}}
        sections[LOCAL_SECTION] = self.local_installs
        sections = {section: value for section, value in sections.items() if value}
        if sections == before:
            return
        if not sections:
            os.remove(self.path)
        elif self._store:
            self._store.save_sealed(INSTALLED, sections)
        else:
            disk.replace_file(self.path, json.dumps(sections, indent=1).encode())
