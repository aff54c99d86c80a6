"""Formats teammates' changes as text. Nothing is cut short, since a person decides on them."""

from typing import TYPE_CHECKING

from agent_mem.model.text.truncate import shortened

if TYPE_CHECKING:
    from agent_mem.workspace.review.change_text import Described


def change_lines(change: "Described", *label: str) -> list[str]:
    """Returns a heading for the change, and its text indented below that."""
    author = f" by {shortened(change.author, 60)}" if change.author else ""
    details = ", ".join(shortened(detail, len(detail)) for detail in (*label, *change.details))
    texts = [change.text] if change.before is None else [f"was: {change.before}", f"now: {change.text}"]
    body = [f"    {shortened(line, len(line))}" for text in texts for line in text.split("\n") if line.strip()]
    return [f"- {change.target} {change.change}{author} [{details}]", *body]
