"""`reflect defrag`: reporting on the health of memory, and marking old entries as stale."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from agent_mem.index.rows import IndexedFile, Row
from agent_mem.model import times
from agent_mem.model.entry import Entry
from agent_mem.model.locations import MAIN, SESSIONS, place_of
from agent_mem.model.text.similar_pairs import CONTRADICTION, DUPLICATE
from agent_mem.ops.review.reflect.history import read_sections, saved_reflections
from agent_mem.ops.review.reflect.pairs import BriefPair, alike_pairs, brief_pair, live_rows
from agent_mem.ops.review.reflect.parse import comparable, joined
from agent_mem.ops.review.reflect.size_limits import Brief, Listing, brief_of
from agent_mem.workspace.masking import masks_secrets
from agent_mem.workspace.transaction import changing
from agent_mem.workspace.workspace import Workspace

_MAX_SHOWN = 15
# A reflection validates an entry by its id, or by quoting this many of its first characters.
_QUOTE_LENGTH = 30
_HEADER_LINES = 6


class Oversized(NamedTuple):
    path: str
    entries: int
    kilobytes: float


class Flaw(NamedTuple):
    path: str
    problem: str


class Defragged(NamedTuple):
    # This is "GOOD", "FAIR" or "NEEDS_ATTENTION".
    health: str
    issues: int
    entries: int
    oversized: Listing[Oversized]
    duplicates: Listing[BriefPair]
    contradictions: Listing[BriefPair]
    # This includes the entries that were already marked stale.
    stale: Listing[Brief]
    structural: Listing[Flaw]
    # The number of entries newly marked stale, or that would be in a dry run.
    marked: int
    dry_run: bool
    commit: str | None


@masks_secrets
def reflect_defrag(workspace: Workspace, *, dry_run: bool = False) -> Defragged:
    """Reports oversized or malformed files, likely duplicates and contradictions, and stale entries.

    It also marks as stale the entries that have not changed for `reflection.stale_days`, except critical, pinned and
    finished ones, session summaries, and those that a reflection validated. Nothing is removed. `dry_run` reports
    without marking.
    """
    # The slow search for similar pairs runs without the lock, so that writers need not wait for it.
    rows = live_rows(workspace)
    files = _memory_files(workspace)
    counts = Counter(row.path for row in rows)
    duplicates, contradictions = _pairs(workspace, rows)
    marked_before = [row for row in rows if row.entry.stale]
    already_stale = Listing([brief_of(row, 120) for row in marked_before[:_MAX_SHOWN]], len(marked_before))
    newly_stale, commit = _mark_stale(workspace, rows, dry_run)
    stale = Listing([*newly_stale.shown, *already_stale.shown][:_MAX_SHOWN], newly_stale.total + already_stale.total)
    oversized, flaws = _oversized(workspace, files, counts), _structural_problems(workspace, files, counts)
    issues = sum(listing.total for listing in (oversized, duplicates, contradictions, stale, flaws))
    return Defragged(
        health=_health(issues),
        issues=issues,
        entries=counts.total(),
        oversized=oversized,
        duplicates=duplicates,
        contradictions=contradictions,
        stale=stale,
        structural=flaws,
        marked=newly_stale.total,
        dry_run=dry_run,
        commit=commit or None,
    )


def _health(issues: int) -> str:
    if not issues:
        return "GOOD"
    return "FAIR" if issues <= 3 else "NEEDS_ATTENTION"


def _pairs(workspace: Workspace, rows: list[Row]) -> list[Listing[BriefPair]]:
    """Returns two listings: the likely duplicates, and the likely contradictions."""
    pairs = alike_pairs(workspace, rows, stale=True)
    groups = ([pair for pair in pairs if pair.relation == relation] for relation in (DUPLICATE, CONTRADICTION))
    return [Listing(list(map(brief_pair, group[:_MAX_SHOWN])), len(group)) for group in groups]


def _mark_stale(workspace: Workspace, rows: list[Row], dry_run: bool) -> tuple[Listing[Brief], str]:
    """Marks old entries as stale, and returns them with the commit.

    It empties `rows` as it goes, so that a large store is not held in memory twice.
    """
    versions_before_lock = _file_versions(workspace)
    shown: list[Brief] = []
    total = 0
    with changing(workspace, "defrag", dry_run=dry_run) as change:
        # A stale mark is not new text, so a file's size limit does not apply. Read-only files are skipped below.
        change.keeps_file_rules = False
        now, day = workspace.now, times.day(workspace.now)
        cutoff = now - workspace.config.number("reflection.stale_days") * times.DAY
        is_validated, files = _validation_test(workspace), workspace.index.files
        if _file_versions(workspace) != versions_before_lock:
            # A file changed before the lock was taken, so the rows are out of date.
            rows.clear()
            rows += live_rows(workspace)
        rows.reverse()
        while rows:
            row = rows.pop()
            entry = row.entry
            if (
                _can_go_stale(entry)
                and entry.updated < cutoff
                and not files[row.path].read_only
                and not is_validated(entry)
            ):
                total += 1
                if total <= _MAX_SHOWN:
                    shown.append(brief_of(row, 120))
                if not dry_run:
                    change.put(entry.changed(now, stale=day), row.layer)
        change.subject = f"defrag: flagged {total} stale entries"
    return Listing(shown, total), change.commit


def _file_versions(workspace: Workspace) -> list[tuple[str, int, int]]:
    return sorted((file.path, file.size, file.checksum) for file in workspace.index.files.values())


def _can_go_stale(entry: Entry) -> bool:
    is_record_of_the_past = entry.kind == "session" or entry.done
    return not (
        entry.stale or entry.importance == "critical" or entry.home.startswith("system/") or is_record_of_the_past
    )


def _validation_test(workspace: Workspace) -> Callable[[Entry], bool]:
    """Returns a test for whether any reflection names an entry under Patterns Identified or Decisions Validated."""
    reflections = (read_sections(workspace, path) for path in saved_reflections(workspace))
    text = comparable(
        " ".join(joined(found.get(name, [])) for found in reflections for name in ("patterns", "validated"))
    )
    words = set(re.findall(r"[a-z0-9]+", text))
    openings = {text[start.start() : start.start() + _QUOTE_LENGTH] for start in re.finditer(r"(?<![a-z0-9])\S", text)}

    def is_validated(entry: Entry) -> bool:
        opening = comparable(entry.wording[: 8 * _QUOTE_LENGTH])[:_QUOTE_LENGTH]
        if entry.id in words:
            return True
        if len(opening) == _QUOTE_LENGTH:
            return opening in openings
        return bool(opening) and opening in text

    return is_validated if text else lambda entry: False


def _memory_files(workspace: Workspace) -> list[IndexedFile]:
    """Returns the live files of entries in `memory/` that the current branch sees, except session files."""
    return [
        file
        for path, file in sorted(workspace.index.files.items())
        if (place := place_of(path)).layer in (MAIN, workspace.branch)
        and place.state == "live"
        and place.holds_entries
        and place.home.startswith("memory/")
        and not place.home.startswith(SESSIONS)
    ]


def _oversized(workspace: Workspace, files: list[IndexedFile], counts: Counter[str]) -> Listing[Oversized]:
    max_entries = workspace.config.number("reflection.defrag_threshold")
    max_bytes = workspace.config.number("reflection.defrag_size_kb") * 1024
    found = [
        Oversized(file.path, counts[file.path], round(file.size / 1024, 1))
        for file in sorted(files, key=lambda file: -file.size)
        if counts[file.path] > max_entries or file.size > max_bytes
    ]
    return Listing(found[:_MAX_SHOWN], len(found))


def _structural_problems(workspace: Workspace, files: list[IndexedFile], counts: Counter[str]) -> Listing[Flaw]:
    found = []
    for file in files:
        if file.problem:
            found.append(Flaw(file.path, "cannot be read"))
            continue
        if not file.description:
            found.append(Flaw(file.path, "no description in its front matter"))
        if file.conflicts:
            found.append(Flaw(file.path, "conflict markers; run `amem resolve`"))
        if not counts[file.path] and not file.tail and workspace.store.text(file.path).count("\n") < _HEADER_LINES:
            found.append(Flaw(file.path, "no entries"))
    return Listing(found[:_MAX_SHOWN], len(found))
