"""Taking entries and strings out of a file for good."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from agent_mem.model.entry import FIELDS, WORDING, Entry
from agent_mem.model.escapes import quote
from agent_mem.model.locations import BRANCH_FILES, CONFIG, KIND_FILES, PURGED, ROADMAP, SESSIONS
from agent_mem.model.markdown.document import Document
from agent_mem.model.settings import SETTINGS

MARK = "PURGED"
# A shorter text of an entry could stand anywhere by chance.
_TELLING_LENGTH = 12
_KEPT_FIELDS = ("id", "kind", "importance", "stale")
# Without these a store no longer reads as one.
_OWN_WORDS = (
    *(MARK, CONFIG, PURGED, ROADMAP, SESSIONS, *KIND_FILES.values(), *BRANCH_FILES, *SETTINGS),
    *("system/", "branches/", "reflections/", "archive/compact-", "archive/forgotten-", "archive/superseded-"),
    *("description:", "limit:", "read_only:", "Amem-Operation:", "Amem-Branch:", "Amem-Entries:", "Amem-Undoes:"),
)


def is_own_word(text: str) -> bool:
    return any(text in word for word in _OWN_WORDS)


def texts_of(entry: Entry) -> list[str]:
    texts = (*(getattr(entry, name) for name in WORDING), *(note.text for note in entry.notes))
    return [text for text in texts if len(text) >= _TELLING_LENGTH]


class Erasure:
    def __init__(self, ids: Collection[str], secret: str = "", quotes: Iterable[str] = ()) -> None:
        """`secret` goes from everything. `quotes` of the erased entries go from all but other entries."""
        self.ids = ids
        self.secret = secret
        # A JSON entry has it with escapes.
        in_json = (json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False))
        self._spellings = sorted({secret, *in_json} - {""}, key=len, reverse=True)
        self.strings = sorted({*quotes, *self._spellings}, key=len, reverse=True)
        lines = {max(string.split("\n"), key=len).strip() for string in self.strings}
        cues = {*ids, *lines, *map(quote, lines), *(["&#"] if secret else [])}
        self._cues = [cue.encode() for cue in cues]

    def from_text(self, text: str) -> str:
        for string in self.strings:
            text = text.replace(string, MARK).replace(string.replace("\n", "\r\n"), MARK)
        return text

    def from_path(self, path: str) -> str:
        return path.replace(self.secret, MARK) if self.secret else path

    def holds_secret(self, entry: Entry) -> bool:
        """In what it says. Its file's name or its author is no reason to erase it whole."""
        said = (entry.wording, entry.title, *entry.tags, *(note.text for note in entry.notes))
        return any(spelling in text for spelling in self._spellings for text in said)

    def may_touch(self, data: bytes) -> bool:
        return any(cue in data for cue in self._cues)

    def from_file(self, path: str, data: bytes, *, thorough: bool = False) -> bytes:
        """Without `thorough`, an entry whose id is not written down is found only by its quoted text."""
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
                return getattr(value, "_make", tuple)(map(clean, value))
            for spelling in self._spellings if isinstance(value, str) else ():
                value = value.replace(spelling, MARK)
            return value

        return entry._replace(
            **{name: clean(getattr(entry, name)) for name in (*FIELDS, "notes") if name not in _KEPT_FIELDS}
        )
