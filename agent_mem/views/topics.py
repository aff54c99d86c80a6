"""Formats entities and topics as text."""

from agent_mem.model.text.truncate import shortened
from agent_mem.ops.find.topics import Counted, Entities, Entity, TopicMemory
from agent_mem.views.lines import entry_count, entry_line


def entities(result: Entities) -> str:
    lines = [f"ENTITIES ({result.total})", *(f"- {_with_count(item)}" for item in result.entities)]
    if not result.total:
        lines.append("None yet. They come from the tags and names in entries.")
    return "\n".join(lines + _more(result.total - len(result.entities)))


def entity(result: Entity) -> str:
    lines = [f"ENTITY: {shortened(result.name, 80)} ({entry_count(result.total)})"]
    lines += [*map(entry_line, result.results), *_more(result.total - len(result.results))]
    if result.related:
        lines.append(f"Occurs with: {', '.join(map(_with_count, result.related))}")
    return "\n".join(lines)


def topic(result: TopicMemory) -> str:
    found = entry_count(result.total)
    if result.searched:
        found = f"no entry has this topic; a search found {result.total or 'nothing'}"
    lines = [f"TOPIC: {shortened(result.topic, 80)} ({found})", *map(entry_line, result.results)]
    if result.lessons:
        lines += ["LESSONS:", *map(entry_line, result.lessons)]
    return "\n".join(lines + _more(result.total - len(result.results) - len(result.lessons)))


def _with_count(item: Counted) -> str:
    return f"{shortened(item.name, 80)} ({item.entries})"


def _more(number: int) -> list[str]:
    """Returns a line that counts the results beyond the limit, if there are any."""
    return [f"... and {number} more (raise --limit)"] if number else []
