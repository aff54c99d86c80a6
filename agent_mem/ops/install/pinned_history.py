"""Which lines the store's pinned files have ever had. The answer is cached, so each commit is read once."""

from contextlib import suppress
from typing import NamedTuple

from agent_mem.errors import DamagedHistoryError
from agent_mem.model.agent_files.pinned_lines import checksums_of
from agent_mem.model.encoding import lenient_text, plain
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.model.secrets.redaction import masked
from agent_mem.store.history.head import read_head
from agent_mem.store.local_files import PINNED_HISTORY
from agent_mem.store.store import Store


class PinnedHistory(NamedTuple):
    """Both sets hold checksums of lines."""

    lines: set[str]
    # `init` made up these lines to describe the project.
    generated: set[str]


def checksums_in_file(path: str, data: bytes | None) -> set[str]:
    """Returns the checksums of the lines of a pinned file, both as they are and with credentials masked."""
    text = without_front_matter(plain(lenient_text(data)))
    return checksums_of(path, text) | checksums_of(path, masked(text))


def pinned_history(store: Store) -> PinnedHistory:
    """Reads the history. A damaged one gives fewer lines, so that a block keeps more."""
    saved = store.load_sealed(PINNED_HISTORY)
    found = PinnedHistory(set(saved.get("lines", ())), set(saved.get("generated", ())))
    with suppress(DamagedHistoryError):
        if (head := read_head(store).commit) and head != saved.get("head"):
            _add_commits(store, found, after=saved.get("head", ""))
            lists = {"lines": sorted(found.lines), "generated": sorted(found.generated)}
            store.save_cache(PINNED_HISTORY, {"head": head, **lists})
    return found


def _add_commits(store: Store, found: PinnedHistory, after: str) -> None:
    from agent_mem.store.history.past_versions import past_versions
    from agent_mem.store.history.repository import History

    with History(store) as history:
        for path, data, is_initial in past_versions(history, "system", after=after):
            checksums = checksums_in_file(path, data)
            found.lines.update(checksums)
            if is_initial and path == "system/project.md":
                found.generated.update(checksums)
