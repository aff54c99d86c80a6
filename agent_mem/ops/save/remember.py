"""`remember` and `lesson`: saving a new entry."""

import json
import posixpath
from collections.abc import Iterable
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.index.rows import Row
from agent_mem.index.scope import Scope
from agent_mem.model import limits
from agent_mem.model.entry import KINDS, Entry
from agent_mem.model.locations import KIND_FILES, MAIN, ROADMAP, category_of, place_of
from agent_mem.model.paths import is_hidden
from agent_mem.model.reach import PRIVATE_REACH, SHARED, reach_named
from agent_mem.model.text.here_document import with_text
from agent_mem.model.text.infer_kind import kind_from_wording
from agent_mem.model.times import parse_moment
from agent_mem.search.similar import Related, related_to
from agent_mem.store.personal import has_personal_store
from agent_mem.workspace.append import save
from agent_mem.workspace.code_refs import refs_for
from agent_mem.workspace.lookup import find_row, records
from agent_mem.workspace.needs import is_personal_call, needs
from agent_mem.workspace.records import Record, record_of
from agent_mem.workspace.sources import sources_for
from agent_mem.workspace.validation import (
    Tags,
    choice,
    entry_text,
    importance_level,
    one_line,
    refuse_secret_name,
    tag_list,
)
from agent_mem.workspace.workspace import Workspace


@needs(without_project=is_personal_call)
def remember(
    workspace: Workspace,
    text: str | dict[str, Any],
    *,
    kind: str | None = None,
    tags: Tags = (),
    importance: str = "normal",
    title: str = "",
    file: str | None = None,
    refs: Iterable[str] = (),
    supersedes: str | None = None,
    valid_from: str | None = None,
    scope: str | Iterable[str] | None = None,
    expires: str | None = None,
    globally: bool = False,
    private: bool = False,
) -> Record:
    """Saves a fact and returns its entry. A dict is saved as JSON.

    `kind`, such as "decision" or "pattern", also chooses the file, unless `file` names one. Without `kind`, the entry
    is filed as a note and its kind is inferred from its wording. `importance` is "critical", "high", "normal" or "low".
    Each of `refs` cites code as `PATH` or `PATH:FIRST-LAST`. `supersedes` is the id of an entry that this one replaces,
    and `valid_from` is the date on which the fact became true. `scope` has the paths or globs where it applies; without
    it, an entry keeps the scope of the one that it supersedes. After the date `expires`, the entry is no longer sent.
    `globally` saves it in the personal store for all your projects, and `private` saves it there for this one.

    If the same text is already saved, that entry is returned with `duplicate` set. The result's `similar` lists live
    entries that closely resemble a new one, and `opposites` those that seem to contradict it.
    """
    text = entry_text(workspace, text if isinstance(text, str) else json.dumps(text, ensure_ascii=False))
    kind = kind and choice("kind", kind, KINDS)
    category = category_of(kind)
    entry = Entry(
        id="",
        created=0,
        text=text,
        title=one_line(workspace, title, "title"),
        kind=kind or kind_from_wording(text),
        tags=tag_list(workspace, tags),
        importance=importance_level(importance),
        home=KIND_FILES[category] if file is None else entry_home(workspace, file),
        valid_from=0 if valid_from is None else parse_moment(valid_from),
    )
    entry = _with_limits(workspace, entry, scope, expires, supersedes)
    reach = _reach(workspace, reach_named(globally=globally, private=private), supersedes)
    return _save_entry(workspace, entry, refs, supersedes, reach, f"auto: remember {category}")


def resolve_category(category: str | None, kind: str | None, file: str | None) -> tuple[str, str | None, str | None]:
    """Returns the category, kind and file for an entry, where a category such as "decision" may imply the other two."""
    if category is None:
        return category_of(kind), kind, file
    if kind:
        return category, kind, KIND_FILES[category] if file is None else file
    # A plain note gets its kind from its wording.
    return category, None if category == "note" else category, file


@needs(without_project=is_personal_call)
def lesson(
    workspace: Workspace,
    text: str = "",
    *,
    problem: str | None = None,
    resolution: str | None = None,
    tags: Tags = (),
    importance: str = "normal",
    refs: Iterable[str] = (),
    supersedes: str | None = None,
    scope: str | Iterable[str] | None = None,
    expires: str | None = None,
    globally: bool = False,
    private: bool = False,
) -> Record:
    """Saves a problem with its resolution, and returns the entry.

    Pass either `text` in the form "problem -> resolution", or both `problem` and `resolution`. In the second case,
    `text` is an optional title. The other arguments are those of `remember`.
    """
    text = entry_text(workspace, text, required=False)
    title = text
    if problem is None and resolution is None:
        problem, resolution = split_lesson(text)
        title = f"{problem} — {resolution}"
        if " -> " in resolution or " → " in resolution:
            workspace.warn(
                "The lesson was split at the first of its arrows. --problem and --resolution split it elsewhere."
            )
    problem = entry_text(workspace, problem or "", "problem", required=False)
    resolution = entry_text(workspace, resolution or "", "resolution", required=False)
    if not problem or not resolution:
        raise AmemError(
            "A lesson needs both a problem and a resolution.",
            f"Usage: give both --problem and --resolution, or:\n{with_text('amem lesson -', 'PROBLEM -> RESOLUTION')}",
        )
    limits.check_size("The lesson", len((problem + resolution).encode()), limits.ENTRY_BYTES)
    entry = Entry(
        id="",
        created=0,
        title=" ".join((title or problem).split()),
        problem=problem,
        resolution=resolution,
        kind="lesson",
        tags=tag_list(workspace, tags),
        importance=importance_level(importance),
        home=KIND_FILES["lesson"],
    )
    entry = _with_limits(workspace, entry, scope, expires, supersedes)
    reach = _reach(workspace, reach_named(globally=globally, private=private), supersedes)
    return _save_entry(workspace, entry, refs, supersedes, reach, "auto: lesson learned")


def _with_limits(
    workspace: Workspace, entry: Entry, scope: str | Iterable[str] | None, expires: str | None, supersedes: str | None
) -> Entry:
    """Returns the entry with its scope and expiry."""
    if scope is None and supersedes is not None:
        # Otherwise a correction of one package's rule would become a rule for all of them.
        entry = entry._replace(scope=_superseded(workspace, supersedes).entry.scope)
    if not scope and not expires:
        return entry
    from agent_mem.workspace.scope_and_expiry import expiry, scope_list

    return entry._replace(
        scope=scope_list(workspace, scope) if scope else entry.scope,
        valid_until=expiry(workspace, expires or "", entry.valid_from),
    )


def _superseded(workspace: Workspace, given: str) -> Row:
    from agent_mem.workspace.personal.holder import holder_of

    return find_row(holder_of(workspace, given), given)


def _reach(workspace: Workspace, named: str, supersedes: str | None) -> str:
    """Returns "global", "private" or "shared". The correction of a personal entry is personal too."""
    if supersedes is None:
        return named or SHARED
    old = _superseded(workspace, supersedes)
    if named and not old.is_personal:
        raise AmemError(
            f"{old.entry.id} is the team's, so a personal entry cannot supersede it.",
            f"Save yours without --supersedes. `amem forget {old.entry.id} --local` keeps the team's from your agent.",
        )
    return named or record_of(old, []).personal or SHARED


def _save_entry(
    workspace: Workspace, entry: Entry, refs: Iterable[str], supersedes: str | None, reach: str, subject: str
) -> Record:
    """Saves the entry with its code references. `subject` is the commit's subject if `auto_commit` is on."""
    entry = entry._replace(refs=refs_for(workspace, refs, entry.wording))

    def save_in(holder: Workspace, entry: Entry) -> Record:
        if supersedes is None:
            return save(holder, entry, subject)
        from agent_mem.ops.save.supersede import supersede

        return supersede(holder, supersedes, entry)

    if reach == SHARED and not workspace.store.is_personal:
        record = save_in(workspace, entry)
    else:
        from agent_mem.ops.save.personal import placed, save_personal

        if reach != PRIVATE_REACH and any(not ref.loose for ref in entry.refs):
            raise AmemError("A global entry cannot cite one project's code.", "Leave out --ref, or use --private.")
        entry = placed(workspace, entry, is_private=reach == PRIVATE_REACH)
        record = save_personal(workspace, entry, supersedes, save_in)
    if record.duplicate or supersedes is not None:
        return record
    # Only an entry of the same store can be superseded, so the other's are not offered.
    holder = (record.personal and workspace.personal) or workspace
    if record.personal and not has_personal_store():
        return record._replace(similar=[])
    saved = entry._replace(id=record.id)
    related = holder.read_index(lambda: _related(holder, saved))
    return record._replace(
        similar=records(workspace, related.similar), opposites=records(workspace, related.opposite) or None
    )


def _related(workspace: Workspace, entry: Entry) -> Related:
    return related_to(sources_for(workspace, Scope(workspace.branch), with_personal=False), entry, workspace.index)


def split_lesson(text: str) -> tuple[str, str]:
    """Splits text into a problem and a resolution at its first arrow.

    An arrow with spaces around it is preferred, because the text may quote code such as `p->next`.
    """
    arrow = next((arrow for arrow in (" -> ", "->", "→") if arrow in text), "->")
    problem, _, resolution = text.partition(arrow)
    return problem.strip(), resolution.strip()


def entry_home(workspace: Workspace, file: str) -> str:
    """Validates a file name for entries and returns its path in the store, so "api" becomes "memory/api.md"."""
    home = refuse_secret_name(workspace.store.checked(file), "file's name")
    if not posixpath.splitext(home)[1] and not home.endswith("."):
        home = workspace.store.writable(home) + ".md"
    if "/" not in home and home != ROADMAP and not workspace.store.exists(home):
        home = f"memory/{home}"
    place = place_of(home)
    is_live_on_main = place == (MAIN, home, "live", "")
    if not is_live_on_main or not place.holds_entries or is_hidden(home) or home.startswith("branches/"):
        raise AmemError(f"Invalid path {file!r}: entries cannot go there.", "Name a .md file, such as memory/api.md.")
    return home
