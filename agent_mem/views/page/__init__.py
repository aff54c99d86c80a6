"""Renders the review page as one self-contained HTML file, in which no entry's text can become markup or script."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from agent_mem.ops.review.page_data import Review
from agent_mem.ops.review.page_file import Page
from agent_mem.store.shell import USES_POWERSHELL
from agent_mem.views.data import to_data
from agent_mem.views.lines import entry_count
from agent_mem.views.snapshot import snapshot
from agent_mem.workspace.records import Record

# The scripts are concatenated in this order, and share one scope.
_SCRIPTS = ("parts.js", "entries.js", "attention.js", "pictures.js", "page.js")
# These characters are escaped, so that no text can close the element that holds the data or open a comment in it.
_ESCAPED = "<>&\u2028\u2029"


def written(page: Page) -> str:
    """Returns the confirmation that `amem view` prints."""
    return f"PAGE: {page.path}\n{entry_count(page.entries)} | Needs attention: {page.needs_attention}"


def render(review: Review) -> bytes:
    """Returns the HTML, with the styles, scripts and data inlined."""
    style = _read_asset("page.css")
    script = "\n".join(map(_read_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; script-src {_csp_hash(script)}; style-src {_csp_hash(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = json.dumps(_page_data(review), ensure_ascii=False, separators=(",", ":"))
    for char in _ESCAPED:
        data = data.replace(char, f"\\u{ord(char):04x}")
    page = Template(_read_asset("page.html")).substitute(policy=policy, style=style, script=script, data=data)
    # A file name that is not UTF-8 contains lone surrogates. `backslashreplace` writes them as valid JSON escapes.
    return page.encode(errors="backslashreplace")


def _read_asset(name: str) -> str:
    """Returns the text of a file in this package."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _csp_hash(source: str) -> str:
    """Returns the hash with which the Content Security Policy allows this inline script or style."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _page_data(review: Review) -> dict[str, Any]:
    """Returns the data that the page's scripts read."""
    next_snapshot, state = review.snapshot, review.snapshot.status
    text = snapshot(next_snapshot) + "\n"
    return {
        "project": state.project,
        "branch": state.branch,
        "time": next_snapshot.time,
        "powershell": USES_POWERSHELL,
        "entries": list(map(_entry_data, review.entries)),
        "concerns": to_data(review.concerns),
        "branches": [to_data(branch) | {"days": review.branch_days.get(branch.name, [])} for branch in review.branches],
        "snapshot": {
            "text": text,
            "bytes": _size(text),
            "pinned": [{"path": pin.path, "bytes": _size(pin.text)} for pin in next_snapshot.pinned],
        },
    }


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _entry_data(record: Record) -> dict[str, Any]:
    """Returns the entry's fields, without those that are empty or can be derived from the others."""
    unneeded = ("fields", "updated") if record.updated == record.created else ("fields",)
    pairs = zip(record._fields, record, strict=True)
    return {name: to_data(value) for name, value in pairs if value and name not in unneeded}
