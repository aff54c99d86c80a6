"""Formats the results of `inbox`, `learn` and `handoff` as text."""

from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened
from agent_mem.views.lines import age, counted, handoff_label

if TYPE_CHECKING:
    from agent_mem.ops.learn.inbox import Accepted, InboxListing, Rejected
    from agent_mem.ops.learn.learn import Learned
    from agent_mem.ops.session.handoff import Handoffs
    from agent_mem.workspace.inbox import InboxItem


def _item_line(item: "InboxItem") -> str:
    """The text is shown whole, since a person decides on it."""
    details = [f"{item.id} {age(item.created)}", item.source]
    details += [item.importance] if item.importance != "normal" else []
    details += [f"from commits by {shortened(item.author or '', 80)}, not sent"] if item.held else []
    return f"- {shortened(item.text, 2000)} [{', '.join(details)}]"


def inbox(result: "InboxListing") -> str:
    if not result.items:
        return "INBOX: empty"
    title = f"INBOX ({result.total}, unconfirmed):"
    return "\n".join((title, *map(_item_line, result.items), "Next: amem inbox accept ID, or amem inbox reject ID"))


def accepted(result: "Accepted") -> str:
    lines = (
        f'ACCEPTED → .context/{entry.path} id:{entry.id} kind:{entry.kind} "{shortened(entry.text, 80)}"'
        for entry in result.entries
    )
    return "\n".join(lines) or "INBOX: empty"


def rejected(result: "Rejected") -> str:
    return "\n".join(f'REJECTED: {item.id} "{shortened(item.text, 80)}"' for item in result.items) or "INBOX: empty"


def learned(result: "Learned") -> str:
    from agent_mem.model.text.batch_text import batch_text

    if result.messages:
        return batch_text(result.instructions, result.messages)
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
