"""Changes to the store's files, held in memory until a transaction writes them."""

from collections.abc import Callable, Iterable

from agent_mem.model.encoding import decode_markdown
from agent_mem.model.entry import Entry
from agent_mem.model.ids import purged_ids_in
from agent_mem.model.locations import PURGED, path_for
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.front_matter import header_for

# A file's content by its path; None where there is no file.
Files = dict[str, bytes | None]


class Draft:
    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self._originals: Files = {}
        self._written: Files = {}
        self._documents: dict[str, Document] = {}
        self._lost_entries: set[str] = set()
        # Where this draft put an entry, by layer and id.
        self.placed: dict[tuple[str, str], str] = {}

    def original(self, path: str) -> bytes | None:
        if path not in self._originals:
            self._originals[path] = self._read(path)
        return self._originals[path]

    def read(self, path: str) -> bytes | None:
        if path in self._documents:
            document = self._documents[path]
            if path in self._lost_entries and document.place.state != "live" and document.is_bare():
                return None
            return document.render().encode()
        return self._written[path] if path in self._written else self.original(path)

    def text(self, path: str) -> str:
        return decode_markdown(self.read(path) or b"", path)

    def purged_ids(self) -> set[str]:
        return purged_ids_in(self.read(PURGED))

    def exists(self, path: str) -> bool:
        return path in self._documents or self.read(path) is not None

    def write(self, path: str, content: str | bytes | None) -> None:
        self._documents.pop(path, None)
        self._written[path] = content.encode() if isinstance(content, str) else content

    def document(self, path: str) -> Document:
        """A file that does not exist is started."""
        if path not in self._documents:
            document = Document(path, self.text(path))
            if not self.exists(path):
                document = Document(path, header_for(document.place.home))
            self._documents[path] = document
        return self._documents[path]

    def put(self, entry: Entry, layer: str, found_in: Iterable[str] = ()) -> None:
        """Make `entry` the layer's only copy, given the files that held one."""
        path = path_for(entry, layer)
        self.remove(entry.id, {*found_in, self.placed.get((layer, entry.id), path)} - {path})
        self.document(path).put(entry)
        self.placed[layer, entry.id] = path

    def remove(self, entry_id: str, paths: Iterable[str]) -> None:
        for path in filter(self.exists, paths):
            self.document(path).remove(entry_id)
            self._lost_entries.add(path)

    def changes(self) -> Files:
        """Files that only gain come first, so that a reader who comes between two of them misses nothing."""
        contents = {path: self.read(path) for path in sorted({*self._written, *self._documents})}
        order = sorted(contents, key=lambda path: (contents[path] is None, path in self._lost_entries))
        return {path: contents[path] for path in order if contents[path] != self.original(path)}
