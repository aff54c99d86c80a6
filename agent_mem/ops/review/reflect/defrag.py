"""`reflect defrag`: the health of memory, and marks on the entries that have gone stale."""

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

_SHOWN = 15
# A reflection validates an entry by its id, or by quoting this many of its first characters.
_QUOTED = 30
_HEADER_LINES = 6


class Oversized(NamedTuple):
    path: str
    entries: int
    kilobytes: float


class Flaw(NamedTuple):
    path: str
    problem: str


class Defragged(NamedTuple):
    # GOOD, FAIR or NEEDS_ATTENTION
    health: str
    issues: int
    entries: int
    oversized: Listing[Oversized]
    duplicates: Listing[BriefPair]
    contradictions: Listing[BriefPair]
    # With those that were marked before.
    stale: Listing[Brief]
    structural: Listing[Flaw]
    # In a dry run, how many would be.
    marked: int
    dry_run: bool
    commit: str | None


@masks_secrets
def reflect_defrag(workspace: Workspace, *, dry_run: bool = False) -> Defragged:
    """Report oversized files, likely duplicates and stale entries, and mark the stale ones once."""
    # The slow part needs no lock, so writers do not wait for it.
    rows = live_rows(workspace)
    files = _memory_files(workspace)
    counts = Counter(row.path for row in rows)
    duplicates, contradictions = _pairs(workspace, rows)
    marked_before = [row for row in rows if row.entry.stale]
    flagged = Listing([brief_of(row, 120) for row in marked_before[:_SHOWN]], len(marked_before))
    due, commit = _mark_stale(workspace, rows, dry_run)
    stale = Listing([*due.shown, *flagged.shown][:_SHOWN], due.total + flagged.total)
    oversized, flaws = _oversized(workspace, files, counts), _flaws(workspace, files, counts)
    issues = sum(listing.total for listing in (oversized, duplicates, contradictions, stale, flaws))
    return Defragged(
        health="GOOD" if not issues else "FAIR" if issues <= 3 else "NEEDS_ATTENTION",
        issues=issues,
        entries=counts.total(),
        oversized=oversized,
        duplicates=duplicates,
        contradictions=contradictions,
        stale=stale,
        structural=flaws,
        marked=due.total,
        dry_run=dry_run,
        commit=commit or None,
    )


def _pairs(workspace: Workspace, rows: list[Row]) -> list[Listing[BriefPair]]:
    pairs = alike_pairs(workspace, rows, stale=True)
    groups = ([pair for pair in pairs if pair.relation == relation] for relation in (DUPLICATE, CONTRADICTION))
    return [Listing(list(map(brief_pair, group[:_SHOWN])), len(group)) for group in groups]


def _mark_stale(workspace: Workspace, rows: list[Row], dry_run: bool) -> tuple[Listing[Brief], str]:
    """Uses up `rows`, so that a large store is not held twice."""
    read_from = _versions(workspace)
    shown: list[Brief] = []
    total = 0
    with changing(workspace, "defrag", dry_run=dry_run) as change:
        # A mark is not new text, so no `limit` holds it back. Read-only files are left out below.
        change.keeps_file_rules = False
        now, day = workspace.now, times.day(workspace.now)
        cutoff = now - workspace.config.number("reflection.stale_days") * times.DAY
        is_validated, files = _validation(workspace), workspace.index.files
        if _versions(workspace) != read_from:
            rows.clear()
            rows += live_rows(workspace)
        rows.reverse()
        while rows:
            row = rows.pop()
            entry = row.entry
            if _can_age(entry) and entry.updated < cutoff and not files[row.path].read_only and not is_validated(entry):
                total += 1
                if total <= _SHOWN:
                    shown.append(brief_of(row, 120))
                if not dry_run:
                    change.put(entry.changed(now, stale=day), row.layer)
        change.subject = f"defrag: flagged {total} stale entries"
    return Listing(shown, total), change.commit


def _versions(workspace: Workspace) -> list[tuple[str, int, int]]:
    return sorted((file.path, file.size, file.checksum) for file in workspace.index.files.values())


def _can_age(entry: Entry) -> bool:
    is_record_of_the_past = entry.kind == "session" or entry.done
    return not (
        entry.stale or entry.importance == "critical" or entry.home.startswith("system/") or is_record_of_the_past
    )


def _validation(workspace: Workspace) -> Callable[[Entry], bool]:
    """Tells whether any reflection names an entry under Patterns Identified or Decisions Validated."""
    reflections = (read_sections(workspace, path) for path in saved_reflections(workspace))
    text = comparable(
        " ".join(joined(found.get(name, [])) for found in reflections for name in ("patterns", "validated"))
    )
    words = set(re.findall(r"[a-z0-9]+", text))
    openings = {text[start.start() : start.start() + _QUOTED] for start in re.finditer(r"(?<![a-z0-9])\S", text)}

    def is_validated(entry: Entry) -> bool:
        opening = comparable(entry.wording[: 8 * _QUOTED])[:_QUOTED]
        return entry.id in words or (
            opening in openings if len(opening) == _QUOTED else bool(opening) and opening in text
        )

    return is_validated if text else lambda entry: False


def _memory_files(workspace: Workspace) -> list[IndexedFile]:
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
    most_entries = workspace.config.number("reflection.defrag_threshold")
    most_bytes = workspace.config.number("reflection.defrag_size_kb") * 1024
    found = [
        Oversized(file.path, counts[file.path], round(file.size / 1024, 1))
        for file in sorted(files, key=lambda file: -file.size)
        if counts[file.path] > most_entries or file.size > most_bytes
    ]
    return Listing(found[:_SHOWN], len(found))


def _flaws(workspace: Workspace, files: list[IndexedFile], counts: Counter[str]) -> Listing[Flaw]:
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
    return Listing(found[:_SHOWN], len(found))
