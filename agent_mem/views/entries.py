"""Formats entries as text: a newly saved entry, search results, and one entry in full."""

from typing import TYPE_CHECKING

from agent_mem.model.locations import MAIN
from agent_mem.model.path_scopes import scope_phrase
from agent_mem.model.text.truncate import shortened
from agent_mem.search.query import terms_of
from agent_mem.views.lines import age, cautions, display_text, label, short_commit, shown_path
from agent_mem.workspace.records import Hits, Record

if TYPE_CHECKING:
    from agent_mem.workspace.history.events import Event

_HIT_WIDTH = 200


def saved(record: Record, category: str = "") -> str:
    """Returns the confirmation for a saved entry. `category` is empty for a lesson."""
    title = f"REMEMBERED ({category})" if category else "LESSON"
    branch = "" if record.branch == MAIN else f" [branch: {record.branch}]"
    details = [f"id:{record.id}"]
    if category and record.kind != category:
        details.append(f"kind:{record.kind}")
    details += scope_phrase(record.scope)
    if record.valid_until:
        details.append(f"until {record.valid_until[:10]}")
    if record.duplicate:
        details.append("(already saved)")
    lines = [
        f"{title}{branch} → {shown_path(record)} {' '.join(details)}",
        f'"{shortened(record.text, 120)}"',
    ]
    related = {other.id: ("Likely opposite", other) for other in record.opposites or ()}
    related |= {other.id: ("Similar", other) for other in record.similar or () if other.id not in related}
    for relation, other in related.values():
        lines.append(f'{relation}: "{shortened(display_text(other), 100)}" {label(other)}')
    if related:
        lines.append(f"If this replaces it, run the same command with --supersedes {next(iter(related))}")
    nothing_changed = record.duplicate and not record.commit
    if record.supersedes and not nothing_changed:
        lines.append(f"Supersedes {record.supersedes}")
    elif record.commit:
        lines.append(f"Auto-committed: {short_commit(record.commit)}")
    return "\n".join(lines)


def hits(found: Hits) -> str:
    """Returns the results of `search` or `recall` as a numbered list."""
    title = f'SEARCH: "{shortened(found.query, 80)}"' if found.query else "RECALL: newest first"
    lines = [f"{title} ({found.total} matches)"]
    words = sorted((term.word.split()[0] for term in terms_of(found.query)), key=len, reverse=True)
    for number, record in enumerate(found, found.skip + 1):
        details = [record.importance] if record.importance in ("critical", "high") else []
        text = _excerpt(display_text(record), words)
        # A personal file's name would cost tokens, and is no path in the project.
        place = record.personal or f"{record.path}:{record.line}"
        lines.append(f"{number}. {place} — {text} {label(record, *details)}")
    seen = found.skip + len(found)
    if not found:
        lines.append("No more results." if found.total else "No results found.")
    elif found.total > seen:
        lines.append(f"... and {found.total - seen} more matches (--skip {seen})")
    if found.facts:
        from agent_mem.views.graph import fact_lines

        lines += fact_lines(found.facts)
    return "\n".join(lines)


def _excerpt(text: str, words: list[str]) -> str:
    """Returns the start of the text and, if the first match comes later than that, the part around the match."""
    text = " ".join(text.split())
    lowered = text.lower()
    position = next((position for word in words if (position := lowered.find(word)) >= 0), 0)
    if len(text) <= _HIT_WIDTH or position < _HIT_WIDTH - 30:
        return shortened(text, _HIT_WIDTH)
    return shortened(text, 70) + shortened(text[position - 30 :], _HIT_WIDTH - 70)


def full_entry(record: Record) -> str:
    """Returns the entry with all its fields, notes, code references and history, as `show` prints it."""
    traits = [record.kind]
    if record.importance != "normal":
        traits.append(record.importance)
    if record.personal:
        traits.append(f"personal: {record.personal}")
    traits += scope_phrase(record.scope) + cautions(record)
    lines = [f"{record.id} ({', '.join(traits)}) {record.path}:{record.line}"]
    if record.problem is None:
        lines += filter(None, (record.title, record.text))
    else:
        # A lesson's text ends with its problem and resolution, which get their own lines here.
        pair = " — ".join(filter(None, (record.problem, record.resolution)))
        lines += filter(None, [record.text.removesuffix(pair).strip()])
        lines += [f"Problem: {record.problem}", f"Resolution: {record.resolution}"]
    lines += [f"Note {note.time[:10]}{_by(note.author)}: {note.text}" for note in record.notes]
    for ref in record.refs:
        moved = f", now in {ref.moved_to}" if ref.moved_to else ""
        lines.append(f"Code: {ref.path}{':' + ref.lines if ref.lines else ''} ({ref.status}{moved})")
    code = record.code_branch or record.code_commit
    facts = {
        "Tags": ", ".join(record.tags),
        "Saved": f"{_format_time(record.created)} ({age(record.created)} ago){_by(record.author)}",
        "Updated": record.updated != record.created and _format_time(record.updated),
        "Valid from": record.valid_from and _format_time(record.valid_from),
        "Valid until": record.valid_until and _format_time(record.valid_until),
        "Supersedes": record.supersedes,
        "Branch": record.branch != MAIN and record.branch,
        "Code branch": code and " ".join(filter(None, (record.code_branch, record.code_commit))),
        "Session": record.session,
        "Source": record.source,
        "Uses": record.uses is not None and str(record.uses),
    }
    lines.append(" | ".join(f"{name}: {value}" for name, value in facts.items() if value))
    if record.history:
        lines += ["History:", *map(_format_event, record.history)]
    return "\n".join(lines)


def _format_event(event: "Event") -> str:
    """Formats one event of an entry's history, with the old and new value of each field that changed."""
    commit = f" ({short_commit(event.commit)})" if event.commit else ""
    changes = (
        f"\n    {name}: {_format_value(old)} → {_format_value(new)}" for name, (old, new) in event.changes.items()
    )
    branch = f" on {event.branch}" if event.branch else ""
    return f"- {_format_time(event.time)} {event.operation}{branch}{_by(event.author)}{commit}{''.join(changes)}"


def _format_value(value: object) -> str:
    text = ", ".join(value) if isinstance(value, list | tuple) else str(value or "")
    return f'"{shortened(text, 2000)}"' if text else "(none)"


def _format_time(iso: str) -> str:
    return iso[:16].replace("T", " ") + " UTC"


def _by(author: str | None) -> str:
    return f" by {author}" if author else ""
