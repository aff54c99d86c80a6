"""The results of `reflect`, as text."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened
from agent_mem.ops.review.reflect.size_limits import Brief, Listing, Shown
from agent_mem.views.lines import counted, entry_count, short_commit

if TYPE_CHECKING:
    from agent_mem.ops.review.reflect.defrag import Defragged
    from agent_mem.ops.review.reflect.gather import Gathered
    from agent_mem.ops.review.reflect.history import PastReflection, ReflectionHistory
    from agent_mem.ops.review.reflect.pairs import BriefPair
    from agent_mem.ops.review.reflect.save import Reflected

_COMPACTION = """
COMPACTION MODE
Old entries are about to be archived. Restate what must stay in view as a few short entries under Gaps Filled,
name what they replace under Stale Entries, save, and then run `amem compact`."""

_QUESTIONS_AND_INSTRUCTIONS = """
REFLECTION QUESTIONS
1. What keeps coming up, and which decisions held?
2. What went wrong, and what solved it?
3. Which entries are no longer true, or disagree? Pairs above are guesses from wording: check them.
4. What would the next session need that is not written down?

INSTRUCTIONS
Answer in Markdown, with any of these headings, and give it to `amem reflect save -` on stdin, with <<'EOF'.
## Patterns Identified
## Decisions Validated
- ID: why it holds (defrag then never marks it stale)
## Lessons Learned
- PROBLEM -> RESOLUTION (becomes a lesson)
## Contradictions Found
## Stale Entries
- ID: why (gets marked stale)
## Gaps Filled
- type: decision|pattern|mistake|note, text: THE FACT (becomes an entry)
## Themes
## Summary"""


def _clean(text: str) -> str:
    return shortened(text, 500)


def _entry(brief: Brief) -> str:
    label = ", ".join((f"{brief.id} {brief.day}", brief.kind, *(brief.cautions or ())))
    return f"- {_clean(brief.text)} [{_clean(label)}]"


def _pair(pair: "BriefPair") -> str:
    return f"- {pair.reason} ({pair.resemblance:.0%} alike):\n  {_entry(pair.older)}\n  {_entry(pair.newer)}"


def _section(title: str, listing: Listing[Shown], line: Callable[[Shown], str], more: str = "") -> list[str]:
    if not listing.total:
        return []
    left_out = listing.total - len(listing.shown)
    ending = [f"... {left_out} more left out" + (f" (`amem {more}`)" if more else "")] * bool(left_out)
    return [f"{title} ({listing.total}):", *map(line, listing.shown), *ending]


def _past(reflection: "PastReflection") -> list[str]:
    counts = (("commit", "", reflection.commits_reviewed), ("new entry", "new entries", reflection.entries_extracted))
    details = [counted(number, one, many) for one, many, number in counts if number is not None]
    lines = [_clean(f"{reflection.date} ({', '.join((reflection.path, *details))})")]
    lines += [f"  Themes: {'; '.join(map(_clean, reflection.themes))}"] * bool(reflection.themes)
    return lines + [f"  Summary: {_clean(reflection.summary)}"] * bool(reflection.summary)


def gathered(result: "Gathered") -> str:
    code_changed = _section("\nENTRIES WHOSE CODE CHANGED", result.code_changed, _entry, "verify")
    if not result.has_activity and not result.compaction:
        return "\n".join(("No activity since last reflection. `--since DATE` looks further back.", *code_changed))
    start = result.window_start[:10] if result.window_start else "the beginning"
    activity = [
        *_section("Commits", result.commits, lambda commit: f"- {_clean(' '.join(commit))}", "log"),
        *_section("Files changed", result.files_changed, lambda path: f"- {_clean(path)}"),
        *_section("Branches", result.branches, lambda name: f"- {_clean(name)}", "branches"),
        *_section("New or changed entries", result.changed, _entry, "recall"),
        *_section("Superseded or forgotten", result.retired, _entry),
        *_section("Memory diffs", result.diffs, _clean),
    ]
    state = [
        *_section("Files", result.files, lambda file: f"- {_clean(file.path)}: {file.entries}"),
        *_section("Earlier entries", result.unchanged, _entry, "search WORDS"),
    ]
    lines = [
        "REFLECTION INPUT",
        f"Window: {start} to {result.window_end[:10]} | Branch: {shortened(result.branch, 100)}",
        "\nRECENT ACTIVITY",
        *(activity or ["None."]),
        "\nCURRENT MEMORY STATE",
        *(state or ["No entries."]),
        *_section("\nPOSSIBLE CONTRADICTIONS", result.contradictions, _pair),
        *_section("\nPOTENTIAL DUPLICATES", result.duplicates, _pair),
        *code_changed,
        "\nLAST REFLECTION",
        *(_past(result.last_reflection) if result.last_reflection else ["None yet."]),
        *[_COMPACTION] * result.compaction,
        _QUESTIONS_AND_INSTRUCTIONS,
    ]
    return "\n".join(lines)


def saved(result: "Reflected") -> str:
    lines = [f"REFLECTED{' (dry run)' * result.dry_run}: {result.path}"]
    lines += [f"Extracted: {entry_count(len(result.created))}", *map(_entry, result.created)]
    for title, briefs in (
        ("Already in memory", result.already_known),
        ("Marked stale", result.marked_stale),
        ("Already stale", result.already_stale),
    ):
        lines += _section(title, Listing(briefs, len(briefs)), _entry)
    unused = Listing(result.unused, len(result.unused))
    lines += _section("Not used", unused, lambda item: _clean(f'- line {item.line}, "{item.text}": {item.reason}'))
    return "\n".join(lines + [f"Committed: {short_commit(result.commit)}"] * bool(result.commit))


def history(result: "ReflectionHistory") -> str:
    if not result.total:
        return "No reflections yet. `amem reflect` starts one."
    lines = [f"REFLECTION HISTORY (showing {len(result.reflections)} of {result.total})"]
    lines += [line for reflection in result.reflections for line in _past(reflection)]
    if result.recurring:
        lines.append("Recurring themes: " + ", ".join(f"{word} ({times})" for word, times in result.recurring))
    return "\n".join(lines)


def defragged(result: "Defragged") -> str:
    lines = [
        f"DEFRAG ANALYSIS{' (dry run)' * result.dry_run}: {entry_count(result.entries)}",
        *_section(
            "OVERSIZED FILES",
            result.oversized,
            lambda file: f"- {_clean(file.path)}: {entry_count(file.entries)}, {file.kilobytes} KB",
        ),
        *_section("POTENTIAL DUPLICATES", result.duplicates, _pair),
        *_section("POSSIBLE CONTRADICTIONS", result.contradictions, _pair),
        *_section("STALE ENTRIES", result.stale, _entry),
        *_section("STRUCTURAL ISSUES", result.structural, lambda flaw: f"- {_clean(flaw.path)}: {flaw.problem}"),
        f"Memory health: {result.health} ({result.issues} issues)",
    ]
    if result.marked and result.dry_run:
        lines.append(f"Would apply: {result.marked} stale markers")
    elif result.marked:
        lines += [f"Applied: {result.marked} stale markers", f"Committed: {short_commit(result.commit)}"]
    return "\n".join(lines)
