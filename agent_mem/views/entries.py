"""Entries as text: saved, found and shown."""

from typing import TYPE_CHECKING

from agent_mem.model.locations import MAIN
from agent_mem.model.text.truncate import shortened
from agent_mem.search.query import terms_of
from agent_mem.views.lines import age, cautions, label, short_commit, wording
from agent_mem.workspace.records import Hits, Record

if TYPE_CHECKING:
    from agent_mem.workspace.entry_history import Event

_HIT_WIDTH = 200


def saved(record: Record, category: str = "") -> str:
    """Without a category it is a lesson."""
    title = f"REMEMBERED ({category})" if category else "LESSON"
    branch = "" if record.branch == MAIN else f" [branch: {record.branch}]"
    details = [f"id:{record.id}"]
    if category and record.kind != category:
        details.append(f"kind:{record.kind}")
    if record.duplicate:
        details.append("(already saved)")
    lines = [
        f"{title}{branch} → .context/{record.path} {' '.join(details)}",
        f'"{shortened(record.text, 120)}"',
    ]
    for other in record.similar or ():
        lines.append(f'Similar: "{shortened(wording(other), 100)}" {label(other)}')
    if record.similar:
        lines.append(f"If this replaces it, run the same command with --supersedes {record.similar[0].id}")
    if record.supersedes and not (record.duplicate and not record.commit):
        lines.append(f"Supersedes {record.supersedes}")
    elif record.commit:
        lines.append(f"Auto-committed: {short_commit(record.commit)}")
    return "\n".join(lines)


def hits(found: Hits) -> str:
    title = f'SEARCH: "{shortened(found.query, 80)}"' if found.query else "RECALL: newest first"
    lines = [f"{title} ({found.total} matches)"]
    words = sorted((term.word.split()[0] for term in terms_of(found.query)), key=len, reverse=True)
    for number, record in enumerate(found, found.skip + 1):
        details = [record.importance] * (record.importance in ("critical", "high"))
        text = _excerpt(wording(record), words)
        lines.append(f"{number}. {record.path}:{record.line} — {text} {label(record, *details)}")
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
    """Its start, and its first match if that lies further on."""
    text = " ".join(text.split())
    lowered = text.lower()
    at = next((at for word in words if (at := lowered.find(word)) >= 0), 0)
    if len(text) <= _HIT_WIDTH or at < _HIT_WIDTH - 30:
        return shortened(text, _HIT_WIDTH)
    return shortened(text, 70) + shortened(text[at - 30 :], _HIT_WIDTH - 70)


def whole(record: Record) -> str:
    traits = [record.kind, *[record.importance] * (record.importance != "normal"), *cautions(record)]
    lines = [f"{record.id} ({', '.join(traits)}) {record.path}:{record.line}"]
    if record.problem is None:
        lines += filter(None, (record.title, record.text))
    else:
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
        "Saved": f"{_minute(record.created)} ({age(record.created)} ago){_by(record.author)}",
        "Updated": record.updated != record.created and _minute(record.updated),
        "Valid from": record.valid_from and _minute(record.valid_from),
        "Valid until": record.valid_until and _minute(record.valid_until),
        "Supersedes": record.supersedes,
        "Branch": record.branch != MAIN and record.branch,
        "Code branch": code and " ".join(filter(None, (record.code_branch, record.code_commit))),
        "Session": record.session,
        "Source": record.source,
        "Uses": record.uses is not None and str(record.uses),
    }
    lines.append(" | ".join(f"{name}: {value}" for name, value in facts.items() if value))
    return "\n".join((*lines, *(["History:", *map(_event, record.history)] if record.history else [])))


def _event(event: "Event") -> str:
    commit = f" ({short_commit(event.commit)})" if event.commit else ""
    changes = (f"\n    {name}: {_value(old)} → {_value(new)}" for name, (old, new) in event.changes.items())
    return f"- {_minute(event.time)} {event.operation}{_by(event.author)}{commit}{''.join(changes)}"


def _value(value: object) -> str:
    text = ", ".join(value) if isinstance(value, list | tuple) else str(value or "")
    return f'"{shortened(text, 2000)}"' if text else "(none)"


def _minute(iso: str) -> str:
    return iso[:16].replace("T", " ") + " UTC"


def _by(author: str | None) -> str:
    return f" by {author}" if author else ""
