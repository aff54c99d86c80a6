"""Formats the results of the graph commands as text. All text from the server is sanitized by `shortened`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened
from agent_mem.views.lines import counted, display_text, label

if TYPE_CHECKING:
    from agent_mem.ops.graph.backend import Backend, Disconnected
    from agent_mem.ops.graph.query import Fact, Nodes
    from agent_mem.ops.graph.sync import GraphStatus


def connected(result: "Backend") -> str:
    return f"GRAPH: {result.url}, group {result.group}\nNext: `amem graph sync` sends main's entries there."


def disconnected(result: "Disconnected") -> str:
    return f"DISCONNECTED: {shortened(result.url, 200)}. Its episodes stay." if result.url else "No address was saved."


def status(result: "GraphStatus") -> str:
    not_reached = "" if result.reached else " (not reached)"
    lines = [f"GRAPH: {result.url}, group {result.group}{not_reached}"]
    if result.sent is not None:
        lines.append(f"Sent {result.sent}, removed {result.removed}")
    counts = f"Confirmed: {result.confirmed} | Queued: {result.queued} | Pending: {result.pending}"
    if result.missing:
        counts += f" | Missing: {result.missing}"
    if result.to_remove:
        counts += f" | To remove: {result.to_remove}"
    lines.append(counts)
    if result.unconfirmed:
        lines.append("UNCONFIRMED (safe in .context/):")
    for state, tries, entry in result.unconfirmed:
        details = [state, counted(tries, "try", "tries")] if tries > 1 else [state]
        lines.append(f"- {shortened(display_text(entry), 100)} {label(entry, *details)}")
    if more := result.queued + result.pending + result.missing - len(result.unconfirmed):
        lines.append(f"... and {more} more")
    if result.missing:
        lines.append("A teammate may have forgotten what is missing. Pull first; `amem graph sync --resend` sends it.")
    if result.queued:
        lines.append(
            "Queued is not stored. A later sync confirms it, or sends it again if it stays away; --resend: now."
        )
    elif result.pending or result.to_remove:
        lines.append("Next: `amem graph sync`.")
    return "\n".join(lines)


def fact_lines(facts: Sequence["Fact"]) -> list[str]:
    """Returns the section of graph facts that follows the results of a search."""
    return ["GRAPH FACTS (drawn from memory by a model):", *map(_fact_line, facts)]


def _fact_line(fact: "Fact") -> str:
    dates = [f"{word} {day[:10]}" for word, day in (("from", fact.valid_from), ("until", fact.valid_until)) if day]
    if fact.current:
        state = "valid"
    elif dates:
        state = "NO LONGER VALID, held"
    else:
        state = "NO LONGER VALID"
    validity = " ".join((state, *dates))
    sources = [*fact.entries, *(f'episode "{name}"' for name in fact.episodes)]
    named = ", ".join(shortened(source, 60) for source in sources[:3])
    if len(sources) > 3:
        named += f" +{len(sources) - 3}"
    return f"- {shortened(fact.text, 240)} [{validity}; source: {named or 'unknown'}]"


def nodes(result: "Nodes") -> str:
    lines = [f'GRAPH NODES: "{shortened(result.query, 80)}" ({len(result.nodes)} found)']
    for node in result.nodes:
        kinds = shortened(", ".join(kind for kind in node.labels if kind != "Entity"), 60)
        summary = shortened(node.summary, 240)
        line = f"- {shortened(node.name, 80)}"
        if kinds:
            line += f" ({kinds})"
        if summary:
            line += f": {summary}"
        lines.append(line)
    return "\n".join(lines)
