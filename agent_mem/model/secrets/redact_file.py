"""Taking credentials out of a whole file, with its entries' ids and stamps left as they are."""

from collections.abc import Callable

from agent_mem.model.entry import WORDING, Entry

Redact = Callable[[str], str]

_ORIGIN = ("source", "author", "session", "code_branch", "code_commit")


def redacted_entry(entry: Entry, redact: Redact) -> Entry:
    texts = {name: redact(text) for name in (*WORDING, *_ORIGIN) if (text := getattr(entry, name))}
    return entry._replace(
        tags=tuple(map(redact, entry.tags)),
        refs=tuple(ref._replace(path=redact(ref.path)) for ref in entry.refs),
        extra=tuple(word for word in entry.extra if redact(word) == word),
        notes=tuple(note._replace(author=redact(note.author), text=redact(note.text)) for note in entry.notes),
        **texts,  # type: ignore[arg-type]
    )


def redacted_file(path: str, text: str, redact: Redact) -> str:
    # Every search masks its entries, and need not load the parser for that.
    from agent_mem.model.markdown.document import Document
    from agent_mem.model.markdown.entry_syntax import write_entry

    document = Document(path, text)
    for block in document.blocks:
        if not block.id:
            block.raw = redact(block.raw)
        elif (clean := redacted_entry(entry := document.read(block), redact)) != entry:
            document.write_id_down(block)
            block.raw = write_entry(clean).replace("\n", document.newline)
    return document.render()
