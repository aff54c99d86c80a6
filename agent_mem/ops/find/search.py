"""`search`, `recall` and `show`: finding entries by their words, their age or their id."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypedDict, Unpack

from agent_mem.errors import AmemError
from agent_mem.index.lookups import author_list
from agent_mem.index.rows import PROSE, Row
from agent_mem.index.scope import ANY_STATE, CURRENT, Scope
from agent_mem.index.sources import Sources
from agent_mem.index.uses import count_uses
from agent_mem.model import limits
from agent_mem.model.encoding import without_surrogates
from agent_mem.model.entry import KINDS
from agent_mem.model.times import parse_moment
from agent_mem.search.authors import authors_matching
from agent_mem.search.ranking import MODES, newest_matches, rank
from agent_mem.workspace.lookup import records
from agent_mem.workspace.needs import needs
from agent_mem.workspace.records import Hits, Record
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.validation import Tags, choice, importance_level, listed
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.search.semantic.meaning import Meaning

_MAX_ROWS = 2**31

# A callback that receives the number of texts embedded so far, and the total.
Progress = Callable[[int, int], None]


class Filters(TypedDict, total=False):
    """The keyword arguments that narrow a search.

    Dates are in ISO 8601. An entry must have all of the tags, and any one of the kinds and importances.
    """

    tags: Tags
    kind: Tags
    importance: Tags
    # These two limit when the entry was created.
    since: str | None
    until: str | None
    # Whether to include every branch, and forgotten, superseded and expired entries.
    all: bool
    # This selects the entries that were true at that time.
    as_of: str | None
    # This selects the entries that the store held at that time.
    known_at: str | None
    # This selects the entries that cite this file or folder of the project or a folder above it, or apply to it.
    path: str | None
    topic: str | None
    # This is the name of whoever saved the entry, or a part of it.
    author: str | None


@needs(without_project=True)
def search(
    workspace: Workspace,
    query: str,
    limit: int = 10,
    *,
    skip: int = 0,
    mode: str = "auto",
    progress: Progress | None = None,
    **filters: Unpack[Filters],
) -> Hits:
    """Returns the entries and passages of prose that best match `query`, best first.

    `limit` and `skip` select a page, and the result's `total` counts all pages. `mode` is "and" to require every word,
    "or" to accept any word, or "auto", which also corrects typos. With semantic search on, `progress(done, total)` is
    called while new entries are embedded.

    The filters are `tags`, `kind`, `importance`, `topic`, `author`, `path` (code that the entry cites or applies to),
    `since` and `until` (when it was created), `as_of` (when it was true), `known_at` (when the store held it) and `all`
    (every state and branch, and expired and hidden entries). Dates are in ISO 8601.
    """
    if not query.strip():
        raise AmemError("The query is empty.", "Usage: amem search WORDS. `amem recall` lists the newest entries.")
    limits.check_size("The query", len(query), limits.ENTRY_BYTES, "Search for a few words.")
    query = without_surrogates(query)
    limit, skip = checked_page(limit, skip)
    sources = _sources(workspace, filters).narrowed(prose=True)
    mode = choice("mode", mode, MODES)
    with _reading_index(workspace, sources, query, progress) as meaning:
        ranked = rank(sources, query, mode, skip + limit, workspace.now, meaning)
    for typo, correction in (ranked.corrections or {}).items():
        workspace.warn(f'No entry has "{typo}", so this looked for "{correction}".')
    return _hits(workspace, ranked.rows[skip:], ranked.total, skip, query)


@needs(without_project=True)
def recall(
    workspace: Workspace,
    query: str = "",
    limit: int = 10,
    *,
    skip: int = 0,
    last: int | None = None,
    mode: str = "auto",
    progress: Progress | None = None,
    **filters: Unpack[Filters],
) -> Hits:
    """Returns the best matches for `query`, or the newest entries if there is no query.

    `last=N` returns the N newest matches instead of the best ones. The other arguments are those of `search`. If a
    graph is connected, the first page of an unfiltered search also has related facts in its `facts`.
    """
    if query.strip() and last is None:
        hits = search(workspace, query, limit, skip=skip, mode=mode, progress=progress, **filters)
        # The graph's facts cannot be paged or filtered, so only an unfiltered first page gets them.
        if workspace.config.uses_graph and not skip and not any(filters.values()):
            from agent_mem.ops.graph.query import facts_about

            hits.facts = facts_about(workspace, hits.query, limit)
        return hits
    limit, skip = checked_page(limit if last is None else last, skip)
    sources = _sources(workspace, filters)
    if not query.strip():
        return _hits(workspace, sources.newest_where(limit=limit, skip=skip), sources.count(), skip, "")
    ranked = newest_matches(sources, without_surrogates(query), mode, skip + limit)
    return _hits(workspace, ranked.rows[skip:], ranked.total, skip, query)


@needs(without_project=True)
def show(workspace: Workspace, id: str, *, history: bool = False) -> Record:
    """Returns the entry with this id, or with an id that starts with it.

    With `history`, the result also lists who changed what, and when.
    """
    from agent_mem.workspace.personal.holder import visible_row

    holder, row = visible_row(workspace, id, prose=True)
    record = records(workspace, [row])[0]._replace(uses=count_uses(workspace.store, [row.entry.id]))
    if not history:
        return record
    from agent_mem.workspace.history.timeline import events_of
    from agent_mem.workspace.masking import masked_value

    return record._replace(history=masked_value(events_of(holder, row)))


def _reading_index(
    workspace: Workspace, sources: Sources, query: str, progress: Progress | None
) -> AbstractContextManager["Meaning | None"]:
    """Opens the index for reading. The context's value has the semantic scores, or is None without them."""
    if not workspace.config.flag("search.semantic"):
        return sources.reading()
    from agent_mem.ops.find.semantic import reading

    return reading(workspace, sources, query, progress)


def checked_page(limit: int, skip: int) -> tuple[int, int]:
    """Validates `limit` and `skip`, and returns them capped at a size that SQLite accepts."""
    if limit < 1 or skip < 0:
        raise AmemError("The limit must be 1 or more, and skip 0 or more.")
    return min(limit, _MAX_ROWS), min(skip, _MAX_ROWS)


def _sources(workspace: Workspace, filters: Filters) -> Sources:
    """Returns what to search, narrowed by the filters."""
    scope = _scope(workspace, filters)
    sources = sources_for(workspace, scope, with_hidden=filters.get("all", False))
    indexes = [index for _, index, _ in sources]
    if scope.code_path:
        from agent_mem.workspace.code_refs import scopes_at

        sources = sources.narrowed(path_scopes=scopes_at(workspace, indexes, scope.code_path))
    if (author := filters.get("author")) is not None:
        known = {name for index in indexes for name in author_list(index)}
        sources = sources.narrowed(authors=authors_matching(without_surrogates(author).strip(), known))
    return sources


def _scope(workspace: Workspace, filters: Filters) -> Scope:
    """Validates the filters and turns them into a scope. `known_at` also rewinds the index to that time."""
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"unknown filter {min(unknown)!r}")

    def checked_values(given: Tags | None, check: Callable[[str], str]) -> tuple[str, ...]:
        return tuple(map(check, listed(given or ())))

    def moment(given: str | None, *, end_of_day: bool) -> int | None:
        return None if given is None else parse_moment(str(given), end_of_day=end_of_day)

    everything = filters.get("all", False)
    as_of, known_at = moment(filters.get("as_of"), end_of_day=True), moment(filters.get("known_at"), end_of_day=True)
    if known_at is not None:
        from agent_mem.workspace.history.rewind import rewind_index

        rewind_index(workspace, known_at)
    code_path, topic = filters.get("path") or "", filters.get("topic") or ""
    former_paths: tuple[str, ...] = ()
    if code_path:
        from agent_mem.workspace.code_refs import moved_into, project_path

        code_path = project_path(workspace, code_path)
        former_paths = moved_into(workspace, code_path)
    if topic:
        from agent_mem.model.text.topics import topic_key

        topic = topic_key(topic)
    is_current = not everything and (as_of, known_at) == (None, None)
    return Scope(
        branch=None if everything else workspace.branch,
        states=CURRENT if is_current else ANY_STATE,
        unexpired_at=workspace.now if is_current else None,
        as_of=as_of,
        known_at=known_at,
        code_path=code_path,
        former_paths=former_paths,
        topic=topic,
        tags=checked_values(filters.get("tags"), lambda tag: tag.lstrip("#")),
        kinds=checked_values(filters.get("kind"), lambda kind: choice("kind", kind, (*KINDS, PROSE))),
        importances=checked_values(filters.get("importance"), importance_level),
        since=moment(filters.get("since"), end_of_day=False),
        until=moment(filters.get("until"), end_of_day=True),
    )


def _hits(workspace: Workspace, rows: list[Row], total: int, skip: int, query: str) -> Hits:
    """Returns the rows as a page of results, and counts one use for each of the first 100."""
    if rows:
        count_uses(workspace.store, [row.entry.id for row in rows[:100]])
    hits = Hits(records(workspace, rows))
    hits.total, hits.skip, hits.query = total, skip, query
    return hits
