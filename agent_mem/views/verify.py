"""The outcome of checking entries against the code."""

from agent_mem.model.text.truncate import shortened
from agent_mem.ops.review.verify import Accepted, Verification
from agent_mem.views.lines import age, entry_count, wording
from agent_mem.workspace.records import Record, RefStatus

_ENTRIES_LISTED = 50
_REFS_LISTED = 5


def report(verification: Verification) -> str:
    results, total, checked = verification.results, verification.total, verification.checked
    if not checked:
        return "No entry cites code. `amem remember --ref PATH:FIRST-LAST -` ties one to it (text on stdin)."
    if not total:
        return f"VERIFIED: {entry_count(checked)} checked, and the code is fresh."
    lines = [f"The code has changed or gone for {total} of {entry_count(checked)}:"]
    for record in results[:_ENTRIES_LISTED]:
        lines += _doubt(record)
    if total > _ENTRIES_LISTED:
        lines.append(f"{total - _ENTRIES_LISTED} more: `amem verify --json` lists them all.")
    lines.append("No longer true: `amem update ID --ref PATH:FIRST-LAST -` (text on stdin), or `amem forget ID`.")
    return "\n".join(lines)


def acceptance(verification: Verification) -> str:
    lines = [line for accepted in verification.accepted or () for line in _accepted(accepted)]
    if verification.total:
        lines.append(f"{entry_count(verification.total)} left: `amem verify` lists them.")
    return "\n".join(lines)


def _doubt(record: Record) -> list[str]:
    refs = [ref for ref in record.refs if ref.status != "fresh"]
    return [
        f"- {shortened(wording(record), 160)} [{record.id} {age(record.created)}]",
        *(f"  {ref.status}: {_place(ref)}" for ref in refs[:_REFS_LISTED]),
        *[f"  and {len(refs) - _REFS_LISTED} more"] * (len(refs) > _REFS_LISTED),
        f"  Still true: `amem verify --accept {record.id}`",
    ]


def _accepted(accepted: Accepted) -> list[str]:
    return [
        f"ACCEPTED: {accepted.id} cites {', '.join(map(_place, accepted.refs)) or 'no code'}",
        *(f"  Dropped, since the code is gone: {_place(ref)}" for ref in accepted.dropped),
    ]


def _place(ref: RefStatus) -> str:
    place = shortened(ref.moved_to or ref.path, 200) + (f":{ref.lines}" if ref.lines else "")
    return f"{place} (was {shortened(ref.path, 200)})" if ref.moved_to else place
