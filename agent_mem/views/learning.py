"""Formats the results of `inbox`, `learn` and `handoff` as text."""

from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened
from agent_mem.views.changes import change_lines
from agent_mem.views.lines import age, counted, handoff_label, shown_path, waiting_notice

if TYPE_CHECKING:
    from agent_mem.ops.learn.inbox import Accepted, InboxListing, Rejected
    from agent_mem.ops.learn.learn import Learned
    from agent_mem.ops.session.handoff import Handoffs
    from agent_mem.workspace.inbox import InboxItem


def _item_line(item: "InboxItem") -> str:
    """The text is shown whole, since a person decides on it."""
    if item.change:
        return "\n".join(change_lines(item.change, f"{item.id} {age(item.created)}", item.source))
    details = [f"{item.id} {age(item.created)}", item.source]
    details += [item.importance] if item.importance != "normal" else []
    details += [f"from commits by {shortened(item.author or '', 80)}, not sent"] if item.held else []
    return f"- {shortened(item.text, 2000)} [{', '.join(details)}]"


def inbox(result: "InboxListing") -> str:
    others = [waiting_notice(result.not_listed)] if result.not_listed else []
    if not result.items:
        return "\n".join(others) or "INBOX: empty"
    title = f"INBOX ({result.total}, unconfirmed):"
    ending = "Next: amem inbox accept ID, or amem inbox reject ID"
    return "\n".join((title, *map(_item_line, result.items), *others, ending))


def _verdict(title: str, item: "InboxItem") -> str:
    what = f" ({item.change.target} {item.change.change})" if item.change else ""
    return f'{title}: {item.id}{what} "{shortened(item.text, 80)}"'


def accepted(result: "Accepted") -> str:
    lines = (
        f'ACCEPTED → {shown_path(entry)} id:{entry.id} kind:{entry.kind} "{shortened(entry.text, 80)}"'
        for entry in result.entries
    )
    return "\n".join((*(_verdict("APPROVED", item) for item in result.approved or ()), *lines)) or "INBOX: empty"


def rejected(result: "Rejected") -> str:
    return "\n".join(_verdict("REJECTED", item) for item in result.items) or "INBOX: empty"


def learned(result: "Learned") -> str:
    from agent_mem.model.text.batch_text import batch_text
    from agent_mem.store.shell import with_local_stdin

    if result.messages:
        return batch_text(with_local_stdin(result.instructions), result.messages)
    if not result.judged and not result.remaining:
        return "Nothing to learn: no message waits."
    title = f"JUDGED: {counted(result.judged, 'message')}" if result.judged else "No batch was open."
    picks = [f"New in the inbox ({len(result.picks)}):", *map(_item_line, result.picks)] if result.picks else []
    rest = f"Still waiting: {result.remaining} (`amem learn`)." if result.remaining else "None is left."
    return "\n".join((title, *picks, rest))


def handoff_list(result: "Handoffs") -> str:
    lines = (f"- {one.title}: {shortened(one.text, 120)} {handoff_label(one)}" for one in result.handoffs)
    return "\n".join((f"HANDOFFS ({len(result.handoffs)} open):", *lines)) if result.handoffs else "No open handoffs."


def handoff_texts(result: "Handoffs") -> str:
    return "\n\n".join(
        "\n".join(
            (f"HANDOFF {one.title} {handoff_label(one)}", one.text, *(f"Note: {note.text}" for note in one.notes))
        )
        for one in result.handoffs
    )


def handoff_saved(result: "Handoffs") -> str:
    (one,) = result.handoffs
    return f"HANDOFF {'CLOSED' if one.done else 'SAVED'}: {one.title} → .context/{one.path} id:{one.id}"
