"""A review as one HTML file that needs nothing else, and that no entry's text can break out of."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from agent_mem.ops.review.page_data import Review
from agent_mem.ops.review.page_file import Page
from agent_mem.views.data import to_data
from agent_mem.views.lines import entry_count
from agent_mem.views.snapshot import snapshot
from agent_mem.workspace.records import Record

# They share one scope, in this order.
_SCRIPTS = ("parts.js", "entries.js", "attention.js", "pictures.js", "page.js")
# So that no text can close the element that holds the data, or open a comment in it.
_ESCAPED = "<>&\u2028\u2029"


def written(page: Page) -> str:
    return f"PAGE: {page.path}\n{entry_count(page.entries)} | Needs attention: {page.needs_attention}"


def render(found: Review) -> bytes:
    style = _shipped("page.css")
    script = "\n".join(map(_shipped, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = json.dumps(_data(found), ensure_ascii=False, separators=(",", ":"))
    for char in _ESCAPED:
        data = data.replace(char, f"\\u{ord(char):04x}")
    page = Template(_shipped("page.html")).substitute(policy=policy, style=style, script=script, data=data)
    # A file name that is not UTF-8 leaves half a character, which this writes as JSON's escape for it.
    return page.encode(errors="backslashreplace")


def _shipped(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _data(found: Review) -> dict[str, Any]:
    coming, state = found.snapshot, found.snapshot.status
    text = snapshot(coming) + "\n"
    return {
        "project": state.project,
        "branch": state.branch,
        "time": coming.time,
        "entries": list(map(_entry, found.entries)),
        "concerns": to_data(found.concerns),
        "branches": [to_data(one) | {"days": found.branch_days.get(one.name, [])} for one in found.branches],
        "snapshot": {
            "text": text,
            "bytes": _size(text),
            "pinned": [{"path": pin.path, "bytes": _size(pin.text)} for pin in coming.pinned],
        },
    }


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _entry(record: Record) -> dict[str, Any]:
    """Without what is empty or can be told from the rest."""
    unneeded = ("fields", "updated") if record.updated == record.created else ("fields",)
    pairs = zip(record._fields, record, strict=True)
    return {name: to_data(value) for name, value in pairs if value and name not in unneeded}
