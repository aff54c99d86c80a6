"""Small formatting functions that the text views share."""

from agent_mem.model import times
from agent_mem.model.entry import is_stated_preference
from agent_mem.model.path_scopes import scope_phrase
from agent_mem.model.text.truncate import shortened
from agent_mem.store import disk
from agent_mem.workspace.records import Record, RefStatus


def counted(number: int, singular: str, plural: str = "") -> str:
    """Returns the number with its noun, such as `1 file` or `2 files`."""
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def entry_count(number: int) -> str:
    return counted(number, "entry", "entries")


def dry_run_suffix(dry_run: bool) -> str:
    return " (dry run)" if dry_run else ""


def age(iso: str) -> str:
    """Returns how long ago the ISO time was, such as `3d`."""
    return times.age(times.from_iso(iso), disk.now())


def display_text(record: Record) -> str:
    """Returns the entry's text, preceded by its title unless the entry is a lesson or prose."""
    shows_title = record.title and record.problem is None and record.kind != "prose"
    return f"{record.title}: {record.text}".removesuffix(": ") if shows_title else record.text


def cautions(record: Record) -> list[str]:
    """Returns the reasons to doubt the entry, such as `stale` or `superseded by ID`."""
    reasons = [record.state] if record.state != "live" else []
    if record.superseded_by and record.state == "superseded":
        reasons = [f"superseded by {record.superseded_by}"]
    if record.stale:
        reasons.append("stale")
    if record.hidden:
        reasons.append("hidden here")
    if record.done:
        reasons.append("done")
    if record.state != "superseded" and record.valid_until and times.from_iso(record.valid_until) <= disk.now():
        reasons.append("expired")
    outdated_refs = [ref for ref in record.refs if ref.status != "fresh"]
    return reasons + [f"{_what_happened(ref)}: {shortened(ref.path, 80)}" for ref in outdated_refs[:2]]


def _what_happened(ref: RefStatus) -> str:
    # Most edits to a file leave a note about it true, so they give less reason for doubt than an edit to cited lines.
    return "file edited since" if ref.status == "changed" and not ref.lines else f"code {ref.status}"


def personal_mark(record: Record) -> list[str]:
    return ["personal"] if record.personal else []


def shown_path(record: Record) -> str:
    """Returns the entry's file as a confirmation names it."""
    return f"personal store ({record.personal})" if record.personal else f".context/{record.path}"


def label(record: Record, *details: str) -> str:
    """Returns the entry's id, age, scope, `details` and cautions in brackets, such as `[k3f9x2ab 3d, stale]`."""
    parts = (
        f"{record.id} {age(record.created)}",
        *personal_mark(record),
        *scope_phrase(record.scope),
        *details,
        *cautions(record),
    )
    return f"[{', '.join(parts)}]"


def handoff_label(record: Record) -> str:
    """A handoff is rewritten as the work goes on, so its label has the age of its last change."""
    branch = [f"on {shortened(record.code_branch, 60)}"] if record.code_branch else []
    return label(record._replace(created=record.updated), *branch, *origin(record))


def unconfirmed_label(item_id: str, created: str) -> str:
    return f"[{item_id} {age(created)}, unconfirmed]"


def is_to_follow(record: Record) -> bool:
    return is_stated_preference(record.kind, record.source or "") and not record.stale


def origin(record: Record, reader: str = "") -> list[str]:
    """Returns the label details that name any author but `reader`, and say whether all the cited code is unchanged."""
    details = []
    if record.author and record.author != reader:
        details.append(f"by {shortened(record.author, 40)}")
    if record.refs and all(ref.status == "fresh" for ref in record.refs):
        details.append("code fresh")
    return details


def entry_line(record: Record, width: int = 160, *, reader: str | None = None) -> str:
    """Returns the entry as one list item, with its text shortened to `width` and its label.

    With a `reader`, the label also has the entry's origin.
    """
    details = [] if reader is None else origin(record, reader)
    return f"- {shortened(display_text(record), width)} {label(record, *details)}"


def waiting_notice(number: int) -> str:
    changes = counted(number, "change by a teammate waits", "changes by teammates wait")
    return f"{changes} in the inbox for the user to review."


def short_commit(commit: str | None) -> str:
    return (commit or "")[:7]
