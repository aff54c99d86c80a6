"""What this machine knows of our parts in other files, beyond what those files show."""

import json
import os
import re
from contextlib import suppress
from hashlib import sha256
from typing import Any

from agent_mem.model.encoding import lenient_text, plain
from agent_mem.store import disk
from agent_mem.store.local_files import INSTALLED
from agent_mem.store.store import Store

# White space, and the empty parts of a settings file.
_LAYOUT = r'(?:[\s\ufeff{}\[\],:1]|"(?:hooks|mcpServers|version)")*'


def digest(text: str | None) -> str:
    return "" if text is None else sha256(text.encode()).hexdigest()[:24]


def _shared_length(one: str, other: str) -> int:
    """The length of the start that they share."""
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)


def _without_text(ledger: dict[str, Any]) -> dict[str, Any]:
    """Keeps only the repairs that restore layout. A copied ledger could put any text into a project's file."""
    sections = {name: section for name, section in ledger.items() if isinstance(section, dict)}
    for section in sections.values():
        repairs = section.pop("repairs", None)
        for key, repair in repairs.items() if isinstance(repairs, dict) else ():
            match repair:
                case [_, int(), int(), str(middle)] if not key.startswith("npm:") and re.fullmatch(_LAYOUT, middle):
                    section.setdefault("repairs", {})[key] = repair
    return sections


class Ledger:
    """Keys name a part of a file. Without a ledger our parts can still be found and taken out."""

    def __init__(self, path: str, section: str = ".", store: Store | None = None) -> None:
        """`store` is given for the ledger in its `.local/`."""
        self.path, self._section, self._store = path, section, store
        saved = self._load().get(section)

        def table(name: str) -> dict[str, Any]:
            found = saved.get(name) if isinstance(saved, dict) else None
            return found if isinstance(found, dict) else {}

        # True for a part that `install` added, and False for one that it found there.
        self.added = table("added")
        # The digests of whole files of ours, to tell an older release's from an edited one.
        self.written = table("written")
        # Folders that were there, and empty, before we wrote in them.
        self.folders = table("folders")
        self._repairs = table("repairs")

    def _load(self) -> dict[str, Any]:
        if self._store:
            return self._store.load_sealed(INSTALLED) or _without_text(self._store.load_local(INSTALLED))
        with suppress(ValueError):
            if isinstance(found := json.loads(disk.read_bytes(self.path) or b""), dict):
                return found
        return {}

    def wrote(self, key: str, text: str) -> bool:
        return bool(self.written.get(key) == digest(plain(text)))

    def note_original(self, key: str, original: str | None, stripped: str | None) -> None:
        """Keep what `original` has beyond what taking the part out would leave. Settings hold secrets: no more."""
        self._repairs.pop(key, None)
        if original is not None and original != stripped:
            head = _shared_length(original, stripped or "")
            tail = _shared_length(original[head:][::-1], (stripped or "")[head:][::-1])
            self._repairs[key] = [digest(stripped), head, tail, original[head : len(original) - tail]]

    def note_copy(self, key: str, original: str | None, stripped: str | None, copy: str) -> None:
        """For an original with memory in it, which stays in a file beside the ledger that `purge` deletes."""
        self._repairs[key] = [digest(stripped), copy, digest(original)]

    def original(self, key: str, stripped: str | None) -> str | None:
        """The file as it was before the part came, unless it was changed since."""
        match self._repairs.pop(key, None):
            case [expected, int(head), int(tail), str(middle)] if expected == digest(stripped):
                text = stripped or ""
                return text[:head] + middle + text[len(text) - tail :]
            case [expected, str(copy), whole] if expected == digest(stripped):
                data = disk.read_bytes(os.path.join(os.path.dirname(self.path), copy)) or b""
                if digest(text := lenient_text(data)) == whole:
                    return text
        return stripped

    def repairs_under(self, prefix: str) -> list[str]:
        return [key for key in self._repairs if key.startswith(prefix)]

    def save(self) -> None:
        tables = {"added": self.added, "written": self.written, "folders": self.folders, "repairs": self._repairs}
        before = self._load()
        whole = before | {self._section: {name: table for name, table in tables.items() if table}}
        whole = {section: value for section, value in whole.items() if value}
        if whole and whole != before and self._store:
            self._store.save_sealed(INSTALLED, whole)
        elif whole and whole != before:
            disk.replace_file(self.path, json.dumps(whole, indent=1).encode())
        elif before and not whole:
            os.remove(self.path)
