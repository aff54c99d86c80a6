"""Picks the ordinary entries that are most likely to matter in the session that is starting."""

import re
from collections.abc import Collection, Sequence
from functools import partial

from agent_mem.index import listings
from agent_mem.index.index import Index
from agent_mem.index.lookups import foremost_citing, foremost_in_scope, has_ties_to_code
from agent_mem.index.rows import Row
from agent_mem.index.scope import Scope
from agent_mem.index.sources import Sources
from agent_mem.model.path_scopes import ROOT
from agent_mem.model.paths import with_parents
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.workspace import Workspace

_MAX_RECENT = 10
# This many of the recent places are kept for plain notes, so that older lessons cannot crowd out the latest facts.
_PLACES_FOR_NOTES = 3
_MAX_CANDIDATES = 30
_STATUS_KINDS = ("outcome", "progress")
_CUES = ("nothing ", "looks ", "all good", "all fine", "all tests")
_NOUNS = ("problem", "issue", "findings", "errors", "bugs", "changes")
_NOTHING_TO_REPORT = (
    r"(?i)(?:^|[.:;,\u2014-] )(?:found )?(?:no (?:\w+ )?(?:problems?|issues?|findings|errors|bugs|changes)"
    r"(?: (?:were )?(?:found|needed|seen|detected))?|nothing (?:found|to report|to change|to do)|looks (?:good|fine)"
    r"|all (?:good|fine|tests pass(?:ed)?))(?: (?:in|for|with) \S+(?: \S+){0,3})?[.!]?$"
)


def paths_in_work(workspace: Workspace) -> list[str]:
    """Returns the working folder, unless it is the project's root, and the files that are being changed."""
    paths = [] if workspace.working_path == ROOT else [workspace.working_path]
    checkout = workspace.store.checkout
    if checkout and any(has_ties_to_code(index) for _, index, _ in sources_for(workspace, Scope())):
        from agent_mem.store.project.changed_files import changed_files

        paths += changed_files(checkout, workspace.store.project)
    return paths


def about_paths(index: Index, scope: Scope, paths: Sequence[str], sent_ids: Collection[str]) -> list[Row]:
    """Returns the entries that cite these paths or apply to them. Lessons, mistakes and decisions come first."""
    if not paths:
        return []
    cited = {parent for path in paths for parent in with_parents(path)}
    scope = scope._replace(except_ids=list(sent_ids))
    rows: dict[str, Row] = {}
    for narrowed in (scope._replace(kinds=listings.INSTRUCTIVE_KINDS), scope):
        found = foremost_citing(index, narrowed, cited, _MAX_CANDIDATES)
        found += foremost_in_scope(index, narrowed, paths, _MAX_CANDIDATES)
        rows |= {row.entry.id: row for row in found if _is_informative(row) and not row.path.startswith("system/")}
    return [row for row in rows.values() if row.entry.kind not in (*_STATUS_KINDS, "task")][:_MAX_CANDIDATES]


def useful_and_recent(sources: Sources) -> list[Row]:
    """Returns recent entries, newest first. Those that teach something are preferred, and reports of status go last."""
    ordinary = partial(listings.newest_in_group, group=listings.ORDINARY)
    newest = list(filter(_is_informative, sources.newest(ordinary, _MAX_CANDIDATES)))
    instructive = list(filter(_is_informative, sources.newest(listings.newest_instructive, _MAX_RECENT)))
    notes = [row for row in newest if row.entry.kind not in (*listings.INSTRUCTIVE_KINDS, *_STATUS_KINDS)]
    by_use = {row.entry.id: row for row in (*notes[:_PLACES_FOR_NOTES], *instructive, *notes, *newest)}
    return sorted(list(by_use.values())[:_MAX_RECENT], key=lambda row: (row.entry.created, row.num), reverse=True)


def _is_informative(row: Row) -> bool:
    """Whether the entry says more than that a check found nothing."""
    text = row.entry.text
    # The words are tested first, which usually saves compiling the pattern.
    lowered = text.lower() if len(text) < 120 else ""
    may_be_empty = any(cue in lowered for cue in _CUES) or (
        "no " in lowered and any(noun in lowered for noun in _NOUNS)
    )
    return not (may_be_empty and re.search(_NOTHING_TO_REPORT, text))
