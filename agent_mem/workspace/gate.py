"""The one gate for text that reaches a model unasked: in the snapshot, through a hook or in a rule file.

Callers say what they would like to send. Only `admit` decides what may be sent.
"""

import os
import re
from collections.abc import Callable, Container, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.index.lookups import scopes_where
from agent_mem.index.rows import Row
from agent_mem.index.scope import CURRENT, LIVE, Scope
from agent_mem.index.sources import RowQuery, Sources
from agent_mem.model.encoding import decode_markdown
from agent_mem.model.entry import FROM_HOOKS
from agent_mem.model.locations import MAIN, place_of
from agent_mem.model.path_scopes import ROOT, covers, reaches_into, scope_phrase
from agent_mem.model.standing import is_pinned
from agent_mem.store.local_files import INBOX
from agent_mem.store.personal import personal_store
from agent_mem.workspace.review.switch import held_by_review
from agent_mem.workspace.sources import readable_personal, sources_for
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.store.local.inbox_file import Item

# Picks entries from the sources. They come with their scopes, so that its limits count only entries that may be sent.
Query = Callable[[Sources], Iterable[Row]]
# This follows the path of a file that is pinned in the personal store.
_PERSONAL = " (personal)"


class Audience(NamedTuple):
    """Who the text is for."""

    # A rule file lies in the project and is read on every branch, so it gets main's memory and nothing personal.
    is_rule_file: bool = False
    # An entry that answers a prompt, a file or an error is still worth sending after `compact` has archived it.
    takes_archived: bool = False
    # The ids of entries and the paths of files that this reader has already.
    already_sent: Container[str] = ()
    # The project's files and folders that the work is in. By default that is the working folder.
    places: Sequence[str] = ()
    # A program that reads the snapshot as data gets generated text too.
    takes_filler: bool = False
    # A rule file that git tracks is the team's, so it keeps what this user has hidden.
    is_teams: bool = False


class FileText(NamedTuple):
    path: str
    text: str


class Admitted(NamedTuple):
    rows: list[Row]
    files: list[FileText]
    # These are items of the inbox, newest first. They must be labelled as unconfirmed.
    items: list["Item"]


def admit(
    workspace: Workspace,
    audience: Audience,
    query: Query | None = None,
    paths: Iterable[str] = (),
    wanted_item: Callable[["Item"], bool] | None = None,
) -> Admitted:
    """Returns what may be sent of the entries that `query` picks, the files at `paths` and the inbox's wanted items.

    That is what is current, unexpired, not closed, in scope, on the reader's branch, approved, not hidden and not yet
    sent. Credentials are masked, and filler is left out.
    """
    picked = _picked(workspace, audience, query) if query else []
    rows = [_cleaned(row) for row in picked if row.entry.id not in audience.already_sent]
    texts = (FileText(path, _text_of(workspace, audience, path)) for path in paths if path not in audience.already_sent)
    items = _unconfirmed(workspace, audience, wanted_item) if wanted_item else []
    return Admitted(rows, [file for file in texts if file.text], items)


def in_each(query: RowQuery) -> Query:
    """Returns a query that runs a query of one index on every source."""
    return lambda sources: sources.each(query)


def _picked(workspace: Workspace, audience: Audience, query: Query) -> list[Row]:
    scope = Scope(
        branch=MAIN if audience.is_rule_file else workspace.branch,
        states=CURRENT if audience.takes_archived else LIVE,
        unexpired_at=workspace.now,
        with_closed=False,
    )
    sources = sources_for(workspace, scope, with_personal=not audience.is_rule_file, with_hidden=audience.is_teams)
    applies = _scope_test(workspace, audience)
    other_scopes = [value for _, index, _ in sources for value in scopes_where(index, applies, expected=False)]
    rows = list(query(sources.narrowed(other_scopes=other_scopes)))
    if (held := held_by_review(workspace)) and held.is_overtaken():
        # A pull may have landed meanwhile, with changes that nobody has compared yet.
        workspace.close()
        return _picked(workspace, audience, query)
    return rows


def _unconfirmed(workspace: Workspace, audience: Audience, is_wanted: Callable[["Item"], bool]) -> list["Item"]:
    """The inbox is one person's, so a rule file gets none of it. Nobody gets what is drawn from others' words."""
    if audience.is_rule_file or workspace.is_for_others or not os.path.exists(workspace.store.local(INBOX)):
        return []
    from agent_mem.store.local.inbox_file import Inbox
    from agent_mem.workspace.inbox import waiting

    unsent = (item for item in reversed(Inbox(workspace.store).items) if item.id not in audience.already_sent)
    return waiting(workspace, [item for item in unsent if not item.is_held and is_wanted(item)])


def pinned_paths(workspace: Workspace) -> list[str]:
    """Returns the paths of the project's approved pinned files, and then those of the user's own."""
    held = held_by_review(workspace)
    paths = list(held.pinned if held else filter(is_pinned, workspace.store.scan("system/")))
    with readable_personal(workspace) as personal:
        paths += [path + _PERSONAL for path in personal.store.scan("system/") if is_pinned(path)] if personal else []
    return paths


def _written_text(workspace: Workspace, audience: Audience, path: str) -> str:
    if path.endswith(_PERSONAL) and not workspace.store.exists(path):
        personal = personal_store(workspace.store.project)
        return "" if audience.is_rule_file else personal.text(path.removesuffix(_PERSONAL))
    if is_pinned(path) and (held := held_by_review(workspace)):
        return decode_markdown(held.pinned.get(path, b""), f".context/{path}")
    return workspace.store.text(path)


def _scope_test(workspace: Workspace, audience: Audience) -> Callable[[str], bool]:
    """Returns a test for whether an entry with a given scope applies to the audience's work."""
    places = [ROOT] if audience.is_rule_file else audience.places or [workspace.working_path]
    folders = {place for place in places if os.path.isdir(os.path.join(workspace.store.project, place))}
    return lambda scope: any(reaches_into(scope, at) if at in folders else covers(scope, at) for at in places)


def _cleaned(row: Row) -> Row:
    # Most hook calls send nothing, and so need not load these modules.
    from agent_mem.model.secrets.redact_file import redacted_entry
    from agent_mem.model.secrets.redaction import masked

    entry = redacted_entry(row.entry, masked)
    if entry.source == FROM_HOOKS:
        from agent_mem.model.markdown.filler import without_stack

        entry = entry._replace(text=without_stack(entry.text))
    return row._replace(entry=entry, is_masked=True)


def _text_of(workspace: Workspace, audience: Audience, path: str) -> str:
    """Returns the file's text without front matter, and with each entry's comment cut down to its id."""
    from agent_mem.model.markdown.filler import without_filler
    from agent_mem.model.markdown.front_matter import without_front_matter
    from agent_mem.model.secrets.redaction import masked

    try:
        text = without_front_matter(_written_text(workspace, audience, path)).strip()
    except AmemError as error:
        workspace.warn(f"{error} {error.hint} It is left out.")
        return ""
    hidden = [] if audience.is_teams else workspace.hidden_ids()
    if hidden or ("<!-- id:" in text and ("scope:" in text or "until:" in text)):
        text = _with_entries_in_force(workspace, audience, path, text, hidden)
    if "<!-- id:" in text:
        text = re.sub(r"<!-- (?:id:(\w+)|note )[^<>\n]*-->", lambda found: f"[{found[1] or 'note'}]", text)
    if not audience.takes_filler:
        text = without_filler(path, text, lambda name: name in os.listdir(workspace.store.project))
    return masked(text)


def _with_entries_in_force(workspace: Workspace, audience: Audience, path: str, text: str, hidden: list[str]) -> str:
    """Returns the text without the entries that are hidden, expired or out of scope. The others name their scope."""
    from agent_mem.model.markdown.blocks import split_blocks
    from agent_mem.model.markdown.entry_syntax import read_entry

    applies, kept = _scope_test(workspace, audience), []
    for block in split_blocks(text):
        entry = read_entry(block.raw, block.id, place_of(path)) if block.id else None
        is_elsewhere = entry and entry.scope and not any(map(applies, entry.scope))
        if entry and (entry.id in hidden or entry.has_expired(workspace.now) or is_elsewhere):
            continue
        phrase = "".join(f"({phrase}) " for phrase in scope_phrase(entry and entry.scope))
        kept.append(block.raw.replace("<!-- id:", f"{phrase}<!-- id:", 1))
    return "".join(kept).strip()
