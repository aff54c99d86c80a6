"""Formats the results of `reflect` as text."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from agent_mem.model.path_scopes import scope_phrase
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.review.reflect.size_limits import Brief, Listing, Shown
from agent_mem.views.lines import counted, dry_run_suffix, entry_count, short_commit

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
## Not Contradictions
- ID ID: why both hold (the pair is never listed again)
## Stale Entries
- ID: why (gets marked stale)
## Gaps Filled
- type: decision|pattern|mistake|note, text: THE FACT (becomes an entry)
## Themes
## Summary"""


def _clean(text: str) -> str:
    """Returns stored text as one printable line of limited length."""
    return shortened(text, 500)


def _entry_line(brief: Brief) -> str:
    label = ", ".join((f"{brief.id} {brief.day}", brief.kind, *scope_phrase(brief.scope), *(brief.cautions or ())))
    return f"- {_clean(brief.text)} [{_clean(label)}]"


def _pair_lines(pair: "BriefPair") -> str:
    return f"- {pair.reason} ({pair.resemblance:.0%} alike):\n  {_entry_line(pair.older)}\n  {_entry_line(pair.newer)}"


def _section(
    title: str, listing: Listing[Shown], format_item: Callable[[Shown], str], command_for_rest: str = ""
) -> list[str]:
    """Returns a heading and a line for each item shown, or nothing if the listing is empty.

    `command_for_rest` is the amem command that lists the items that were left out.
    """
    if not listing.total:
        return []
    lines = [f"{title} ({listing.total}):", *map(format_item, listing.shown)]
    if left_out := listing.total - len(listing.shown):
        hint = f" (`amem {command_for_rest}`)" if command_for_rest else ""
        lines.append(f"... {left_out} more left out{hint}")
    return lines


def _reflection_lines(reflection: "PastReflection") -> list[str]:
    """Returns the lines that summarize an earlier reflection."""
    details = []
    if reflection.commits_reviewed is not None:
        details.append(counted(reflection.commits_reviewed, "commit"))
    if reflection.entries_extracted is not None:
        details.append(counted(reflection.entries_extracted, "new entry", "new entries"))
    lines = [_clean(f"{reflection.date} ({', '.join((reflection.path, *details))})")]
    if reflection.themes:
        lines.append(f"  Themes: {'; '.join(map(_clean, reflection.themes))}")
    if reflection.summary:
        lines.append(f"  Summary: {_clean(reflection.summary)}")
    return lines


def gathered(result: "Gathered") -> str:
    """Returns the input for a reflection: recent activity, the state of memory, and the questions to answer."""
    code_changed = _section("\nENTRIES WHOSE CODE CHANGED", result.code_changed, _entry_line, "verify")
    contradictions = _section("\nPOSSIBLE CONTRADICTIONS", result.contradictions, _pair_lines)
    if not result.has_activity and not result.compaction:
        notice = "No activity since last reflection. `--since DATE` looks further back."
        return "\n".join((notice, *contradictions, *code_changed))
    start = result.window_start[:10] if result.window_start else "the beginning"
    activity = [
        *_section("Commits", result.commits, lambda commit: f"- {_clean(' '.join(commit))}", "log"),
        *_section("Files changed", result.files_changed, lambda path: f"- {_clean(path)}"),
        *_section("Branches", result.branches, lambda name: f"- {_clean(name)}", "branches"),
        *_section("New or changed entries", result.changed, _entry_line, "recall"),
        *_section("Superseded or forgotten", result.retired, _entry_line),
        *_section("Memory diffs", result.diffs, _clean),
    ]
    state = [
        *_section("Files", result.files, lambda file: f"- {_clean(file.path)}: {file.entries}"),
        *_section("Earlier entries", result.unchanged, _entry_line, "search WORDS"),
    ]
    lines = [
        "REFLECTION INPUT",
        f"Window: {start} to {result.window_end[:10]} | Branch: {shortened(result.branch, 100)}",
        "\nRECENT ACTIVITY",
        *(activity or ["None."]),
        "\nCURRENT MEMORY STATE",
        *(state or ["No entries."]),
        *contradictions,
        *_section("\nPOTENTIAL DUPLICATES", result.duplicates, _pair_lines),
        *code_changed,
        "\nLAST REFLECTION",
        *(_reflection_lines(result.last_reflection) if result.last_reflection else ["None yet."]),
    ]
    if result.compaction:
        lines.append(_COMPACTION)
    from agent_mem.store.shell import with_local_stdin

    lines.append(with_local_stdin(_QUESTIONS_AND_INSTRUCTIONS))
    return "\n".join(lines)


def saved(result: "Reflected") -> str:
    lines = [f"REFLECTED{dry_run_suffix(result.dry_run)}: {result.path}"]
    lines += [f"Extracted: {entry_count(len(result.created))}", *map(_entry_line, result.created)]
    for title, briefs in (
        ("Already in memory", result.already_known),
        ("Marked stale", result.marked_stale),
        ("Already stale", result.already_stale),
    ):
        lines += _section(title, Listing(briefs, len(briefs)), _entry_line)
    lines += [f"No longer listed as a pair: {' '.join(ids)}" for ids in result.dismissed or ()]
    unused = Listing(result.unused, len(result.unused))
    lines += _section("Not used", unused, lambda item: _clean(f'- line {item.line}, "{item.text}": {item.reason}'))
    if result.commit:
        lines.append(f"Committed: {short_commit(result.commit)}")
    return "\n".join(lines)


def history(result: "ReflectionHistory") -> str:
    if not result.total:
        return "No reflections yet. `amem reflect` starts one."
    lines = [f"REFLECTION HISTORY (showing {len(result.reflections)} of {result.total})"]
    lines += [line for reflection in result.reflections for line in _reflection_lines(reflection)]
    if result.recurring:
        lines.append("Recurring themes: " + ", ".join(f"{word} ({times})" for word, times in result.recurring))
    return "\n".join(lines)


def defragged(result: "Defragged") -> str:
    lines = [
        f"DEFRAG ANALYSIS{dry_run_suffix(result.dry_run)}: {entry_count(result.entries)}",
        *_section(
            "OVERSIZED FILES",
            result.oversized,
            lambda file: f"- {_clean(file.path)}: {entry_count(file.entries)}, {file.kilobytes} KB",
        ),
        *_section("POTENTIAL DUPLICATES", result.duplicates, _pair_lines),
        *_section("POSSIBLE CONTRADICTIONS", result.contradictions, _pair_lines),
        *_section("STALE ENTRIES", result.stale, _entry_line),
        *_section("STRUCTURAL ISSUES", result.structural, lambda flaw: f"- {_clean(flaw.path)}: {flaw.problem}"),
        f"Memory health: {result.health} ({result.issues} issues)",
    ]
    if result.marked and result.dry_run:
        lines.append(f"Would apply: {result.marked} stale markers")
    elif result.marked:
        lines += [f"Applied: {result.marked} stale markers", f"Committed: {short_commit(result.commit)}"]
    return "\n".join(lines)
