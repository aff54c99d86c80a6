"""Reads and edits the YAML of `config.yaml`, keeping its comments."""

import io
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.error import YAMLError

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.model.encoding import NO_BREAK_SPACE, bom_of, newline_of, plain
from agent_mem.model.locations import CONFIG
from agent_mem.model.markdown.conflict_markers import find_conflicts

_MAX_DEPTH = 16


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = limits.CONFIG_BYTES
    return yaml


def _error_at(line: int, cause: str) -> AmemError:
    return AmemError(f".context/{CONFIG}, line {line}: {cause}.", "Mend that line in an editor.")


def _load(text: str) -> CommentedMap:
    limits.check_size(CONFIG, len(text), limits.CONFIG_BYTES, "Shorten it.")
    # Text pasted from a web page can have no-break spaces, which YAML would treat as part of a key.
    text = re.sub(r"(?m)^[ \xa0]*+[\w.-]++:[ \xa0]*", lambda key: key[0].replace(NO_BREAK_SPACE, " "), plain(text))
    if find_conflicts(text):
        raise AmemError(f".context/{CONFIG} has git's conflict markers in it.", "Run `amem resolve`.")
    try:
        depth = 0
        for event in _yaml().parse(text):
            if isinstance(event, events.CollectionStartEvent):
                depth += 1
            elif isinstance(event, events.CollectionEndEvent):
                depth -= 1
            if isinstance(event, events.AliasEvent) or depth > _MAX_DEPTH:
                raise _error_at(event.start_mark.line + 1, "YAML aliases and deep nesting are not allowed")
        loaded = _yaml().load(text)
    # ruamel raises built-in exceptions, not YAMLError, for a bad tag or directive.
    except (YAMLError, ValueError, TypeError, LookupError, AttributeError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = min(
            mark.line if mark else text.count("\n", 0, getattr(error, "position", 0)),
            text.rstrip().count("\n"),
        )
        cause = f"broken YAML ({getattr(error, 'problem', None) or str(error).partition(chr(10))[0]})"
        context = getattr(error, "context_mark", None)
        if context and context.line < line:
            cause += f" in what starts on line {context.line + 1}"
        raise _error_at(line + 1, cause) from None
    if loaded is None:
        return CommentedMap()
    if not isinstance(loaded, CommentedMap):
        raise _error_at(1, "expected lines of `key: value`")
    return loaded


def read_values(text: str) -> dict[str, Any]:
    """Parses the settings into a flat dictionary with dotted keys, such as `reflection.trigger`."""
    return _flattened(_load(text), "")


def _flattened(mapping: Mapping[Any, Any], prefix: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            values |= _flattened(value, f"{prefix}{key}.")
        else:
            values[f"{prefix}{key}"] = value
    return values


def with_values(text: str, values: Mapping[str, Any]) -> str:
    """Returns the text with these dotted keys set. Its comments, BOM and line ends are kept."""
    loaded = _load(text)
    only_comments = ""
    if not loaded:
        # ruamel attaches comments to keys, so it would lose those of a file that has no key.
        only_comments = "\n".join(line for line in plain(text).split("\n") if line.lstrip().startswith("#"))
        loaded = CommentedMap()
    for key, value in values.items():
        *sections, name = [key] if key in loaded else key.split(".")
        mapping = loaded
        for section in sections:
            if not isinstance(mapping.get(section), CommentedMap):
                mapping[section] = CommentedMap()
            mapping = mapping[section]
        mapping[name] = value
    output = io.StringIO()
    _yaml().dump(loaded, output)
    written = f"{only_comments}\n{output.getvalue()}" if only_comments else output.getvalue()
    return bom_of(text) + written.replace("\n", newline_of(text))
