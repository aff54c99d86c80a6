"""What a remote's address means, and how it may be shown."""

import os
import re
from urllib.parse import unquote, urlsplit

from agent_mem.errors import AmemError

_FORMS = "Give a path, user@host:path, or a URL that starts with ssh://, https://, http://, git:// or file://."


def scheme_of(url: str) -> str:
    """`scp` for `host:path`, and empty for a path."""
    if found := re.match(r"([A-Za-z][\w+.-]*)://", url):
        return found[1].lower()
    return "scp" if not os.path.splitdrive(url)[0] and re.match(r"[^/\\]+:", url) else ""


def scp_parts(url: str) -> tuple[str, str, str]:
    """User, host and path."""
    found = re.fullmatch(r"(?:([^:]*)@)?(\[[^]]*\]|[^:]*):(.*)", url)
    return (found[1] or "", found[2].strip("[]"), found[3]) if found else ("", "", "")


def local_path(url: str) -> str:
    """Empty for a remote on another machine."""
    if scheme_of(url) != "file":
        return "" if scheme_of(url) else url
    path = unquote(url[len("file://") :].removeprefix("localhost"))
    return path[1:] if os.path.splitdrive(path[1:])[0] else path


def absolute_url(url: str, folder: str) -> str:
    if fault := _fault(url):
        raise AmemError(f"{shown_url(url)!r} is not a remote: {fault}.", _FORMS)
    return url if scheme_of(url) else os.path.abspath(os.path.join(folder, os.path.expanduser(url)))


def _fault(url: str) -> str:
    scheme = scheme_of(url)
    if not url.strip():
        return "it is empty"
    if re.search(r"[\x00-\x1f\x7f]", unquote(url)):
        return "it holds a control character"
    if not scheme:
        return ""
    if scheme == "file":
        return "" if os.path.isabs(local_path(url)) else "its path is not absolute"
    if scheme == "scp":
        user, host, path = scp_parts(url)
        if path.startswith(":"):
            return "remote helpers are not supported"
        if re.match(r"[^/]*@[^/]*:", path):
            return "SSH takes no password in the address"
    elif scheme in ("ssh", "git", "http", "https"):
        try:
            parts = urlsplit(url)
            user, host, path, _ = parts.username or "", parts.hostname or "", parts.path, parts.port
        except ValueError:
            return "its host or port is malformed"
        if scheme.startswith("http"):
            if "@" in parts.query + parts.fragment or (":" in parts.netloc and "@" in path and not user):
                return "a /, ? or # in its password must be percent-encoded"
            user, path = "", "/"
    else:
        return f"{scheme}:// is not supported"
    if any(unquote(part).startswith("-") for part in (user, host, path)):
        return "its user, host or path starts with a dash"
    # ssh may hand both to a shell, in a ProxyCommand.
    if not re.fullmatch(r"[\w.:%-]+", host) or not re.fullmatch(r"[\w.@+-]*", unquote(user)):
        return "its user or host is missing or malformed"
    return "" if path else "it names no repository"


def shown_url(url: str) -> str:
    """Over HTTP the user goes too, since a token often stands in its place."""
    scheme = scheme_of(url)
    if scheme in ("", "file"):
        return url
    if scheme == "scp":
        return re.sub(r"^([^:@]*):[^/]*@(?=[^/]*:)", r"\1@", url)
    start, _, rest = url.partition("://")
    # Up to the last @, if need be: a password may hold a slash that nobody encoded.
    if login := re.match(r"[^/@]*:.*@|[^/]*@", rest, re.DOTALL):
        user = re.split("[:@]", login[0])[0] + "@" if scheme == "ssh" else ""
        rest = user + rest[login.end() :]
    return f"{start}://{rest.partition('?')[0]}"
