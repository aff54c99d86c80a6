"""Masks the credentials in an entry or a whole file, and leaves the ids and stamps of entries as they are."""

from collections.abc import Callable

from agent_mem.model.entry import WORDING, Entry

Redact = Callable[[str], str]

_ORIGIN_FIELDS = ("source", "author", "session", "code_branch", "code_commit")


def redacted_entry(entry: Entry, redact: Redact) -> Entry:
    """Applies `redact` to each text field of the entry, and drops any word of `extra` that holds a secret."""
    texts = {name: redact(text) for name in (*WORDING, *_ORIGIN_FIELDS) if (text := getattr(entry, name))}
    return entry._replace(
        tags=tuple(map(redact, entry.tags)),
        scope=tuple(map(redact, entry.scope)),
        refs=tuple(ref._replace(path=redact(ref.path)) for ref in entry.refs),
        extra=tuple(word for word in entry.extra if redact(word) == word),
        notes=tuple(note._replace(author=redact(note.author), text=redact(note.text)) for note in entry.notes),
        **texts,  # type: ignore[arg-type]
    )


def redacted_file(path: str, text: str, redact: Redact) -> str:
    """Applies `redact` to the prose and the entries of a file."""
    # These imports are lazy, because every search uses `redacted_entry`, which does not need the parser.
    from agent_mem.model.markdown.document import Document
    from agent_mem.model.markdown.entry_syntax import write_entry

    document = Document(path, text)
    for block in document.blocks:
        if not block.id:
            block.raw = redact(block.raw)
        elif (clean := redacted_entry(entry := document.read(block), redact)) != entry:
            document.write_derived_id(block)
            block.raw = write_entry(clean).replace("\n", document.newline)
    return document.render()
