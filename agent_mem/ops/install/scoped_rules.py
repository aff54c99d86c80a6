"""Plans the rule files that a client loads only for certain paths: one for each scope that has important entries."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from zlib import crc32

from agent_mem.clients.client import Client
from agent_mem.errors import AmemError
from agent_mem.model.agent_files import rule_text
from agent_mem.model.agent_files.managed_block import with_block, without_block
from agent_mem.model.entry import Entry
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.model.path_scopes import anchored
from agent_mem.ops.install.edits import Edits, Part

_PREFIX = "amem-in-"
# This is below the smallest limit that a client sets on a rule file.
_MAX_BYTES = 8000
# Other characters mean something in one client's globs or front matter, so such a scope stays in the main block.
_PLAIN_SCOPE = r"[\w./*?-]+"


def has_scoped_rule(client: Client, entry: Entry) -> bool:
    """Whether the client gets the entry through a rule file for its scope."""
    is_plain = all(re.fullmatch(_PLAIN_SCOPE, scope) for scope in entry.scope)
    return bool(client.rules.scoped and entry.scope and is_plain)


def plan_scoped_rules(edits: Edits, client: Client, entries: Sequence[Entry]) -> None:
    """Plans the client's files for the scopes of these entries, and the removal of its files for any other scope."""
    rules = client.rules.scoped
    if not rules:
        return
    by_scope: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        if has_scoped_rule(client, entry):
            by_scope.setdefault(entry.scope, []).append(entry)
    wanted = {f"{rules.folder}/{_file_name(scopes)}{rules.suffix}": scopes for scopes in by_scope}
    for path in sorted({*_existing_paths(edits, client), *wanted}):
        if not edits.may_write(path):
            continue
        part = Part("block", path, partial(_strip, path))
        try:
            if scopes := wanted.get(path):
                globs = _globs(scopes)
                header = rules.header.format(json=json.dumps(globs, ensure_ascii=False), commas=",".join(globs))
                body = rule_text.scoped(by_scope[scopes], _MAX_BYTES)
                edits.put(part, with_block(edits.read(path) or header, body, path))
            else:
                edits.remove(part)
        except AmemError as error:
            edits.workspace.warn(f"{error} {error.hint} It is left alone.")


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
