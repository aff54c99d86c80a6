"""Parsing and validating a remote's address, and showing it without its password."""

import os
import re
from urllib.parse import unquote, urlsplit

from agent_mem.errors import AmemError

_FORMS = "Give a path, user@host:path, or a URL that starts with ssh://, https://, http://, git:// or file://."
# An address that ends in such a ref keeps memory there, and not on a branch.
_WITH_REF = re.compile(r"(.+)#(refs/amem/[\w-]+)", re.ASCII | re.DOTALL)


def split_ref(url: str) -> tuple[str, str]:
    """Splits `ADDRESS#refs/amem/NAME` into the address and the ref. Any other address has an empty ref."""
    found = _WITH_REF.fullmatch(url)
    return (found[1], found[2]) if found else (url, "")


def with_ref(address: str, ref: str) -> str:
    return f"{address}#{ref}" if ref else address


def scheme_of(url: str) -> str:
    """Returns the scheme in lower case. It is `scp` for the form `host:path`, and empty for a path."""
    if found := re.match(r"([A-Za-z][\w+.-]*)://", url):
        return found[1].lower()
    return "scp" if not os.path.splitdrive(url)[0] and re.match(r"[^/\\]+:", url) else ""


def _scp_parts(url: str) -> tuple[str, str, str]:
    """Returns the user, host and path of an address of the form `user@host:path`."""
    found = re.fullmatch(r"(?:([^:]*)@)?(\[[^]]*\]|[^:]*):(.*)", url)
    return (found[1] or "", found[2].strip("[]"), found[3]) if found else ("", "", "")


def local_path(url: str) -> str:
    """Returns the folder that a path or a file:// URL names, or an empty string for any other address."""
    url = split_ref(url)[0]
    if scheme_of(url) != "file":
        return "" if scheme_of(url) else url
    path = unquote(url[len("file://") :].removeprefix("localhost"))
    # On Windows, file:///C:/folder has a slash before the drive.
    return path[1:] if os.path.splitdrive(path[1:])[0] else path


def absolute_url(url: str, folder: str) -> str:
    """Validates an address and returns it. A relative path is resolved from `folder`."""
    url, ref = split_ref(url)
    if problem := _problem_with(url):
        raise AmemError(f"{shown_url(url)!r} is not a remote: {problem}.", _FORMS)
    if not scheme_of(url):
        url = os.path.abspath(os.path.join(folder, os.path.expanduser(url)))
    return with_ref(url, ref)


def _problem_with(url: str) -> str:
    """Returns why `url` is not a valid address, or an empty string if it is one."""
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
        user, host, path = _scp_parts(url)
        if path.startswith(":"):
            return "remote helpers are not supported"
        if re.match(r"[^/]*@[^/]*:", path):
            return "SSH takes no password in the address"
    elif scheme in ("ssh", "git", "http", "https"):
        try:
            parts = urlsplit(url)
            user, host, path = parts.username or "", parts.hostname or "", parts.path
            # Reading the port validates it.
            _ = parts.port
        except ValueError:
            return "its host or port is malformed"
        if scheme.startswith("http"):
            if "@" in parts.query + parts.fragment or (":" in parts.netloc and "@" in path and not user):
                return "a /, ? or # in its password must be percent-encoded"
            # Over HTTP, neither the user nor the path becomes a program's argument, so they need no checks.
            user, path = "", "/"
    else:
        return f"{scheme}:// is not supported"
    if any(unquote(part).startswith("-") for part in (user, host, path)):
        return "its user, host or path starts with a dash"
    # ssh may pass the user and the host to a shell, in a ProxyCommand.
    if not re.fullmatch(r"[\w.:%-]+", host) or not re.fullmatch(r"[\w.@+-]*", unquote(user)):
        return "its user or host is missing or malformed"
    return "" if path else "it names no repository"


def shown_url(url: str) -> str:
    """Returns the address without its password and query. Only SSH keeps the user, which is often a token elsewhere."""
    address, ref = split_ref(url)
    return with_ref(_without_secrets(address), ref)


def _without_secrets(url: str) -> str:
    scheme = scheme_of(url)
    if scheme in ("", "file"):
        return url
    if scheme == "scp":
        return re.sub(r"^([^:@]*):[^/]*@(?=[^/]*:)", r"\1@", url)
    start, _, rest = url.partition("://")
    # The login may reach to the last @, because a password can hold a slash that was not encoded.
    if login := re.match(r"[^/@]*:.*@|[^/]*@", rest, re.DOTALL):
        user = re.split("[:@]", login[0])[0] + "@" if scheme == "ssh" else ""
        rest = user + rest[login.end() :]
    return f"{start}://{rest.partition('?')[0]}"
