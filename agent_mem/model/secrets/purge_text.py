"""Erases entries and strings from a file permanently."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from agent_mem.model.entry import FIELDS, WORDING, Entry
from agent_mem.model.escapes import quote
from agent_mem.model.locations import BRANCH_FILES, CONFIG, KIND_FILES, PURGED, ROADMAP, SESSIONS
from agent_mem.model.markdown.document import Document
from agent_mem.model.settings import SETTINGS

MARK = "PURGED"
# A text shorter than this could occur anywhere by chance, so other occurrences of it are not erased.
_MIN_DISTINCTIVE_LENGTH = 12
_KEPT_FIELDS = ("id", "kind", "importance", "stale")
# Erasing any of these words would break the store's format.
_STRUCTURAL_WORDS = (
    *(MARK, CONFIG, PURGED, ROADMAP, SESSIONS, *KIND_FILES.values(), *BRANCH_FILES, *SETTINGS),
    *("system/", "branches/", "reflections/", "archive/compact-", "archive/forgotten-", "archive/superseded-"),
    *("description:", "limit:", "read_only:", "Amem-Operation:", "Amem-Branch:", "Amem-Entries:", "Amem-Undoes:"),
)


def is_structural_word(text: str) -> bool:
    """Whether the text is part of a word that the store's format depends on, and so must not be purged."""
    return any(text in word for word in _STRUCTURAL_WORDS)


def texts_of(entry: Entry) -> list[str]:
    """Returns the texts of the entry and its notes that are long enough to be erased wherever they are quoted."""
    texts = (*(getattr(entry, name) for name in WORDING), *(note.text for note in entry.notes))
    return [text for text in texts if len(text) >= _MIN_DISTINCTIVE_LENGTH]


class Erasure:
    """What one purge erases, with the methods that apply it to text, paths and files."""

    def __init__(self, ids: Collection[str], secret: str = "", quotes: Iterable[str] = ()) -> None:
        """`ids` are the entries to remove, and `secret` is a string to erase everywhere.

        `quotes` are texts of the removed entries. They are erased everywhere except inside other entries.
        """
        self.ids = ids
        self.secret = secret
        # In an entry whose text is JSON, the secret appears with escapes.
        in_json = (json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False))
        self._spellings = sorted({secret, *in_json} - {""}, key=len, reverse=True)
        self.strings = sorted({*quotes, *self._spellings}, key=len, reverse=True)
        # A file that has something to erase contains one of these cues. "&#" starts an escape that may hide the secret.
        lines = {max(string.split("\n"), key=len).strip() for string in self.strings}
        cues = {*ids, *lines, *map(quote, lines), *(["&#"] if secret else [])}
        self._cues = [cue.encode() for cue in cues]

    def from_text(self, text: str) -> str:
        """Replaces the secret and the quotes in `text` with MARK."""
        for string in self.strings:
            text = text.replace(string, MARK).replace(string.replace("\n", "\r\n"), MARK)
        return text

    def from_path(self, path: str) -> str:
        """Replaces the secret in `path` with MARK."""
        return path.replace(self.secret, MARK) if self.secret else path

    def holds_secret(self, entry: Entry) -> bool:
        """Whether the secret is in the entry's wording, tags or notes.

        A secret in its file's name or its author is no reason to erase the whole entry.
        """
        texts = (entry.wording, entry.title, *entry.tags, *(note.text for note in entry.notes))
        return any(spelling in text for spelling in self._spellings for text in texts)

    def may_touch(self, data: bytes) -> bool:
        """Whether `data` may contain something to erase. This is a quick check that parses nothing."""
        return any(cue in data for cue in self._cues)

    def from_file(self, path: str, data: bytes, *, thorough: bool = False) -> bytes:
        """Returns the file's content with the entries and strings erased.

        Without `thorough`, a file is skipped unless `may_touch` is true. An entry with a derived id is then found only
        if its text is among the quotes.
        """
        if path == PURGED or not (thorough or self.may_touch(data)):
            return data
        document = Document(path, data.decode(errors="surrogateescape"))
        for block in list(document.blocks):
            if not block.id:
                block.raw = self.from_text(block.raw)
            elif block.id in self.ids:
                document.remove(block.id)
            elif self.secret and self.may_touch(block.raw.encode(errors="surrogateescape")):
                document.put(self._from_entry(document.read(block)))
        return document.render().encode(errors="surrogateescape")

    def _from_entry(self, entry: Entry) -> Entry:
        def clean(value: Any) -> Any:
            if isinstance(value, tuple):
                # `_make` keeps the type of a named tuple, such as a note or a reference.
                return getattr(value, "_make", tuple)(map(clean, value))
            if isinstance(value, str):
                for spelling in self._spellings:
                    value = value.replace(spelling, MARK)
            return value

        return entry._replace(
            **{name: clean(getattr(entry, name)) for name in (*FIELDS, "notes") if name not in _KEPT_FIELDS}
        )
