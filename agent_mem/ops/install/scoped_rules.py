"""Plans the rule files that a client loads only for certain paths: one for each scope that has important entries."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from zlib import crc32

from agent_mem.clients.client import Client, ScopedRules
from agent_mem.errors import AmemError
from agent_mem.model.agent_files import rule_text
from agent_mem.model.agent_files.managed_block import with_block, without_block
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.model.path_scopes import anchored
from agent_mem.ops.install.adjust_content import adjust_content, record_block
from agent_mem.ops.install.edits import Edits, Part
from agent_mem.ops.install.loaded_rules import rule_file_text

_PREFIX = "amem-in-"
# This is below the smallest limit that a client sets on a rule file.
_MAX_BYTES = 8000
# Other characters mean something in one client's globs or front matter, so such a scope stays in the main block.
_PLAIN_SCOPE = r"[\w./*?-]+"


def gets_scoped_rule(edits: Edits, client: Client, entry: Entry) -> bool:
    """Whether the client gets the entry through a rule file for its scope."""
    rules = client.rules.scoped
    if not (rules and entry.scope and all(re.fullmatch(_PLAIN_SCOPE, scope) for scope in entry.scope)):
        return False
    path = _path(rules, entry)
    return not edits.is_the_teams(path) or rule_text.entry_line(entry) in rule_file_text(edits.workspace, path)


def plan_scoped_rules(edits: Edits, client: Client, entries: Sequence[Entry]) -> None:
    """Plans the client's files for the scopes of these entries, and the removal of any file that is left empty."""
    rules = client.rules.scoped
    if not rules:
        return
    by_path: dict[str, list[Entry]] = {path: [] for path in _existing_paths(edits, client)}
    for entry in entries:
        if gets_scoped_rule(edits, client, entry):
            by_path.setdefault(_path(rules, entry), []).append(entry)
    for path in sorted(by_path):
        if edits.may_write(path):
            with _warning_instead(edits):
                _plan_file(edits, rules, path, by_path[path])


def _plan_file(edits: Edits, rules: ScopedRules, path: str, entries: list[Entry]) -> None:
    own = rule_text.spelled(rule_text.Content(high=entries))
    adjusted = adjust_content(edits, path, own)
    if not adjusted.content.entries:
        edits.remove(_part(path))
        return
    text = edits.read(path)
    if not text:
        globs = _globs(entries[0].scope)
        text = rules.header.format(json=json.dumps(globs, ensure_ascii=False), commas=",".join(globs))
    body = adjusted.body(rule_text.scoped(adjusted.content, _MAX_BYTES, adjusted.required))
    edits.put(_part(path), with_block(text, body, path))
    record_block(edits, path, body, own, adjusted)


def remove_scoped_rules(edits: Edits, client: Client) -> None:
    """Plans to remove the client's files for every scope, whatever they hold."""
    for path in _existing_paths(edits, client):
        if edits.may_write(path):
            with _warning_instead(edits):
                edits.remove(_part(path))


@contextmanager
def _warning_instead(edits: Edits) -> Iterator[None]:
    """Turns the error about an unreadable or damaged file into a warning."""
    try:
        yield
    except AmemError as error:
        edits.workspace.warn(f"{error} {error.hint} It is left alone.")


def _path(rules: ScopedRules, entry: Entry) -> str:
    return f"{rules.folder}/{_file_name(entry.scope)}{rules.suffix}"


def _part(path: str) -> Part:
    return Part("block", path, partial(_strip, path))


def _existing_paths(edits: Edits, client: Client) -> list[str]:
    if (rules := client.rules.scoped) and not edits.leads_outside(rules.folder):
        with suppress(OSError):
            names = os.listdir(os.path.join(edits.root, rules.folder))
            return [f"{rules.folder}/{name}" for name in names if name.startswith(_PREFIX)]
    return []


def _strip(path: str, text: str) -> str | None:
    """Returns the text without amem's block, or None if only the front matter would be left."""
    rest = without_block(text, path)
    return None if rest != text and not without_front_matter(rest).strip() else rest


def _file_name(scopes: Sequence[str]) -> str:
    """Returns a name that shows the scopes, with a checksum if it cannot show them exactly."""
    exact = ",".join(scopes)
    name = "-".join(re.findall(r"[a-z0-9]+", exact.lower()))[:40]
    return _PREFIX + (name if name == exact else f"{name}-{crc32(exact.encode()):08x}".lstrip("-"))


def _globs(scopes: Iterable[str]) -> list[str]:
    """Returns the scopes as a client's globs, which match only files. A name with a dot may be a file or a folder."""
    globs = []
    for scope in map(anchored, scopes):
        name = scope.rpartition("/")[2]
        if not name.endswith("**") and not ("*" in name and "." in name):
            globs.append(f"{scope}/**")
        if "." in name or "*" in name or name.endswith("file"):
            globs.append(scope)
    return globs
