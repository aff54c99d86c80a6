"""Formats the results of `verify`, which checks entries against the code that they cite, as text."""

from agent_mem.model.path_scopes import scope_phrase
from agent_mem.model.text.truncate import shortened
from agent_mem.ops.review.verify import Accepted, CodeDiff, Verification
from agent_mem.views.lines import age, display_text, entry_count
from agent_mem.workspace.records import Record, RefStatus

_MAX_ENTRIES = 50
_MAX_REFS = 5
_MAX_DIFF_LINES = 30


def report(verification: Verification) -> str:
    """Returns the list of entries whose code has changed or gone, with the commands to deal with them."""
    results, total, checked = verification.results, verification.total, verification.checked
    if not checked:
        return "No entry cites code. `amem remember --ref PATH:FIRST-LAST -` ties one to it (text on stdin)."
    if not total and verification.since:
        return f"VERIFIED: {entry_count(checked)} checked, and no change since {verification.since} outdates one."
    if not total:
        return f"VERIFIED: {entry_count(checked)} checked, and the code is fresh."
    lines = [f"The code has changed or gone for {total} of {entry_count(checked)}:"]
    for record in results[:_MAX_ENTRIES]:
        lines += _outdated_lines(record, [diff for diff in verification.diffs or () if diff.id == record.id])
    if total > _MAX_ENTRIES:
        lines.append(f"{total - _MAX_ENTRIES} more: `amem verify --json` lists them all.")
    lines.append("No longer true: `amem update ID --ref PATH:FIRST-LAST -` (text on stdin), or `amem forget ID`.")
    return "\n".join(lines)


def acceptance(verification: Verification) -> str:
    """Returns the confirmation for `verify --accept`."""
    lines = [line for accepted in verification.accepted or () for line in _accepted_lines(accepted)]
    if verification.total:
        lines.append(f"{entry_count(verification.total)} left: `amem verify` lists them.")
    return "\n".join(lines)


def _outdated_lines(record: Record, diffs: list[CodeDiff]) -> list[str]:
    """Returns the lines for one entry whose code has changed or gone."""
    refs = [ref for ref in record.refs if ref.status != "fresh"]
    details = (f"{record.id} {age(record.created)}", *scope_phrase(record.scope))
    lines = [f"- {shortened(display_text(record), 160)} [{', '.join(details)}]"]
    for ref in refs[:_MAX_REFS]:
        lines.append(f"  {ref.status}: {_location(ref)}")
        lines += [f"    {line}" for diff in diffs if diff.ref == ref for line in _diff_lines(diff.diff)]
    if len(refs) > _MAX_REFS:
        lines.append(f"  and {len(refs) - _MAX_REFS} more")
    lines.append(f"  Still true: `amem verify --accept {record.id}`")
    return lines


def _diff_lines(diff: str) -> list[str]:
    if not diff:
        return ["(git does not have the earlier code)"]
    lines = [line[:200] for line in diff.split("\n")]
    more = len(lines) - _MAX_DIFF_LINES
    return lines if more <= 0 else [*lines[:_MAX_DIFF_LINES], f"and {more} more: --json has them all"]


def _accepted_lines(accepted: Accepted) -> list[str]:
    return [
        f"ACCEPTED: {accepted.id} cites {', '.join(map(_location, accepted.refs)) or 'no code'}",
        *(f"  Dropped, since the code is gone: {_location(ref)}" for ref in accepted.dropped),
    ]


def _location(ref: RefStatus) -> str:
    """Returns the file and lines that the reference points to now, with the old path if the code has moved."""
    location = shortened(ref.moved_to or ref.path, 200) + (f":{ref.lines}" if ref.lines else "")
    return f"{location} (was {shortened(ref.path, 200)})" if ref.moved_to else location
