"""Holds changes to the store's files in memory until a transaction writes them."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from agent_mem.model.encoding import decode_markdown
from agent_mem.model.entry import Entry
from agent_mem.model.ids import purged_ids_in
from agent_mem.model.locations import PURGED, common_path, path_for, place_of
from agent_mem.model.markdown.document import Document
from agent_mem.model.markdown.excerpt import Excerpt, around_differences, around_entries
from agent_mem.model.markdown.front_matter import header_for
from agent_mem.model.markdown.parts import MIN_BYTES_TO_CUT

# Maps each path to the file's content, or to None if there is no such file.
Files = dict[str, bytes | None]
# With more edits than this, most parts of a file have one, so the file is parsed whole.
_MAX_WAITING_EDITS = 300


class Draft:
    """The store's files with pending changes applied. `read` supplies their original content."""

    def __init__(self, read: Callable[[str], bytes | None], new_place: Callable[[str], str] = str) -> None:
        """`new_place` gives the file that takes an entry which is new to the file at a path."""
        self._read, self._new_place = read, new_place
        self._originals: Files = {}
        self._written: Files = {}
        self._documents: dict[str, Document] = {}
        self._paths_with_removals: set[str] = set()
        # Edits to a large file wait until it is read, when it is known which parts they need. None removes the entry.
        self._waiting: dict[str, list[tuple[str, Entry | None]]] = {}
        self._excerpts: dict[str, Excerpt] = {}
        # The path at which this draft put each entry, by layer and id.
        self.placed: dict[tuple[str, str], str] = {}

    def original(self, path: str) -> bytes | None:
        """Returns the file's content without this draft's changes."""
        if path not in self._originals:
            self._originals[path] = self._read(path)
        return self._originals[path]

    def read(self, path: str) -> bytes | None:
        """Returns the file's content with this draft's changes, or None if there is no such file."""
        if path in self._documents:
            return self._rendered(path, self._documents[path])
        if edits := self._waiting.pop(path, None):
            excerpt = around_entries(self.read(path) or b"", {entry_id for entry_id, _ in edits})
            document = Document(path, decode_markdown(excerpt.data, path))
            for entry_id, entry in edits:
                document.put(entry) if entry else document.remove(entry_id)
            self._written[path] = excerpt.restored(self._rendered(path, document))
        return self._written[path] if path in self._written else self.original(path)

    def _rendered(self, path: str, document: Document) -> bytes | None:
        # An archive file is deleted once removals have left it without content.
        if path in self._paths_with_removals and document.place.state != "live" and document.is_bare():
            return None
        return document.render().encode()

    def text(self, path: str) -> str:
        return decode_markdown(self.read(path) or b"", path)

    def purged_ids(self) -> set[str]:
        return purged_ids_in(self.read(PURGED))

    def exists(self, path: str) -> bool:
        return path in self._documents or path in self._waiting or self.read(path) is not None

    def write(self, path: str, content: str | bytes | None) -> None:
        """Replaces the file's content. None deletes the file."""
        self._documents.pop(path, None)
        self._waiting.pop(path, None)
        self._written[path] = content.encode() if isinstance(content, str) else content

    def document(self, path: str) -> Document:
        """Returns the file as a document to edit. A file that does not exist is created with its usual header."""
        if path not in self._documents:
            document = Document(path, self.text(path))
            if not self.exists(path):
                document = Document(path, header_for(document.place.home))
            self._documents[path] = document
        return self._documents[path]

    def put(self, entry: Entry, layer: str, found_in: Iterable[str] = ()) -> None:
        """Writes `entry` to its proper file in the layer, and removes its copies from the files in `found_in`."""
        path = path_for(entry, layer)
        holders = {*found_in, *filter(None, [self.placed.get((layer, entry.id))])}
        if path not in holders:
            # An entry stays in a git branch's own file until `compact` folds that in.
            path = min((holder for holder in holders if common_path(holder) == path), default=self._new_place(path))
        self.remove(entry.id, holders - {path})
        self._edit(path, entry.id, entry)
        self.placed[layer, entry.id] = path

    def remove(self, entry_id: str, paths: Iterable[str]) -> None:
        for path in filter(self.exists, paths):
            self._edit(path, entry_id, None)
            self._paths_with_removals.add(path)

    def _edit(self, path: str, entry_id: str, entry: Entry | None) -> None:
        if path in self._waiting:
            can_wait = len(self._waiting[path]) < _MAX_WAITING_EDITS
        else:
            can_wait = path not in self._documents and len(self.read(path) or b"") >= MIN_BYTES_TO_CUT
        if can_wait and path not in self._excerpts:
            self._waiting.setdefault(path, []).append((entry_id, entry))
        elif entry:
            self.document(path).put(entry)
        else:
            self.document(path).remove(entry_id)

    @contextmanager
    def with_excerpts(self) -> Iterator[None]:
        """Surrounds the use of `narrow`, and makes the narrowed files whole again at its end."""
        yield
        while self._excerpts:
            path, excerpt = self._excerpts.popitem()
            self.write(path, excerpt.restored(self.read(path)))
            self._originals[path] = excerpt.whole

    def narrow(self, path: str, *others: bytes | None) -> list[bytes | None]:
        """Leaves out of a file the parts that it shares with these other versions, and returns them without those too.

        The caller may then change only the entries in which the versions differ.
        """
        ours = self.read(path)
        versions = [data for data in (ours, *others) if data and len(data) >= MIN_BYTES_TO_CUT]
        if len(versions) <= len(others) or ours is not self.original(path) or not place_of(path).holds_entries:
            return list(others)
        self._excerpts[path], *excerpts = around_differences(versions[0], *(one for one in versions if one is not ours))
        self._originals[path] = self._excerpts[path].data
        return [(self._excerpts[path] if one is ours else excerpts.pop(0)).data for one in others]

    def changes(self) -> Files:
        """Returns the files that changed, in the order in which to write them.

        Files that lost no entry come first, so that a concurrent reader never misses an entry that is moving between
        files.
        """
        contents = {path: self.read(path) for path in sorted({*self._written, *self._documents, *self._waiting})}
        order = sorted(contents, key=lambda path: (contents[path] is None, path in self._paths_with_removals))
        return {path: contents[path] for path in order if contents[path] != self.original(path)}
