"""Renders the review page as one self-contained HTML file, in which no entry's text can become markup or script."""

import json
import os
import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template

from agent_mem.ops.review.page_data import Review
from agent_mem.ops.review.page_file import Page
from agent_mem.views.lines import entry_count
from agent_mem.views.page.embedded import page_data

_SECTIONS = ("entries", "attention", "inbox", "standing", "sessions", "activity", "branches", "snapshot")
# The files of `scripts/` are concatenated in this order, and share one scope.
_SCRIPTS = (
    *("dom", "format", "user_text", "difference", "store", "commands", "address", "search", "filters", "history"),
    *("entry_details", "entry_row", "merge_preview", *(f"sections/{name}" for name in _SECTIONS), "keyboard", "page"),
)
# These characters are escaped, so that no text can close the element that holds the data or open a comment in it.
_ESCAPED = "<>&\u2028\u2029"


def written(page: Page) -> str:
    """Returns the confirmation that `amem view` prints."""
    split = ", ".join(f"{number} {label}" for label, number in page.counts.items())
    parts = [entry_count(page.entries) + (f" ({split})" if split else ""), f"Needs attention: {page.needs_attention}"]
    if page.inbox:
        parts.append(f"Inbox: {page.inbox}")
    return f"PAGE: {page.path}\n{' | '.join(parts)}"


def render(review: Review) -> bytes:
    """Returns the HTML, with the styles, scripts and data inlined."""
    style = _read_asset("page.css")
    script = "\n".join(_read_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; script-src {_csp_hash(script)}; style-src {_csp_hash(style)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    data = json.dumps(page_data(review), ensure_ascii=False, separators=(",", ":"))
    if review.folder is None:
        data = _without_home(data)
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


def _without_home(data: str) -> str:
    """Returns the JSON with `~` for the user's home folder, which entries and their sources may name."""
    home = os.path.expanduser("~").rstrip(os.sep)
    for path in filter(os.path.basename, (home, os.path.realpath(home or os.sep))):
        escaped = re.escape(json.dumps(path, ensure_ascii=False)[1:-1])
        data = re.sub(rf"{escaped}(?![\w-])", _shortened_home, data)
    return data


def _shortened_home(found: re.Match[str]) -> str:
    """A home such as /root can also be the end of another path, as in src/root."""
    before = found.string[found.start() - 2 : found.start()]
    return found[0] if before[1].isalnum() and before[0] != "\\" else "~"
