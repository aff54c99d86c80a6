"""Turning whatever went wrong in a transfer into an error that names the cause and shows no password."""

import os
import re
from urllib.parse import unquote, urlsplit

from dulwich.errors import NotGitRepository

from agent_mem.errors import AmemError
from agent_mem.store import shell
from agent_mem.store.remote.heads import RemoteHead
from agent_mem.store.remote.objects import IncompleteError
from agent_mem.store.remote.timeout import silence_limit
from agent_mem.store.remote.urls import local_path, scheme_of, shown_url

# These patterns match the messages of git, of the programs and servers behind it, and of dulwich.
_LOST_RACE = (
    r"\.lock': File exists|cannot lock references|is at \w+ but expected|reference already exists|incorrect old value"
)
_NO_REPOSITORY = r"does not appear to be a git repository|[Rr]epository ('.*' )?not (found|exported)"
_INCOMPLETE = r"did not send all necessary objects|missing \w+ object|unable to read (tree )?\(?[0-9a-f]{40}|bad tree"
_CORRUPT = r"is corrupt|inflate: "
_FORBIDDEN = r"(returned error:|unexpected http resp) 403"
_TIMED_OUT = r"[Tt]imed out|Operation too slow"
_UNTRUSTED = r"(?i)(certificate (verif\w+ failed|problem)|SSL certificate \w+ verify result)[.:]? ?([^()]*)"
_UNREACHABLE = (
    r"Connection (refused|reset)|Network is unreachable|No route to host|Could(n't| not) connect to server"
    r"|Could not resolve (host|proxy)|Name or service not known|[Ff]ailure in name resolution|unable to look up"
    r"|Failed to resolve"
)
# git adds this advice to every failure of a connection.
_BOILERPLATE = ("Please make sure you have the correct access rights", "and the repository exists.", "hint:")


class GitError(Exception):
    """The git program failed. The text is what it printed."""

    def __init__(self, messages: list[str]) -> None:
        lines = (line.removeprefix("fatal: ") for line in messages if not line.startswith(_BOILERPLATE))
        super().__init__(" ".join(lines))


def _sanitized(text: str, url: str) -> str:
    """Returns another program's message as one printable line, without the secrets that the address holds."""
    if scheme_of(url) in ("http", "https"):
        parts = urlsplit(url)
        for secret in filter(None, (parts.password or parts.username, parts.query)):
            text = text.replace(secret, "***").replace(unquote(secret), "***")
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split())[:1000].rstrip(".")


def is_lost_race(reason: str) -> bool:
    """Whether a remote's reason for refusing a push means that another push came first."""
    return bool(re.search(_LOST_RACE, reason))


def update_refused(url: str, head: RemoteHead, reason: str) -> AmemError:
    hint = "Ask whoever runs the remote to allow it, or use another remote."
    # Git names no cause when it cannot write a ref.
    if re.search("couldn't write|No space left", reason):
        hint = "The remote's disk may be full. Free some space there, and try again."
    elif not head.is_branch:
        hint = (
            "Some hosts accept only branches and tags. Give memory a repository of its own with "
            "`amem push --remote URL`, or commit it with the code after `amem track --enable`."
        )
    return AmemError(f"{shown_url(url)} refused the update of {head.branch}: {_sanitized(reason, url)}.", hint)


def checked_out(url: str, head: RemoteHead) -> AmemError:
    return AmemError(
        f"{shown_url(url)} has the branch {head.branch} checked out, and a push would leave its files behind.",
        "Share through a bare repository (`git init --bare`), or pull from the other side.",
    )


def not_sha1() -> AmemError:
    return AmemError("The remote does not use SHA-1 object names.", "Use a repository in git's default format.")


def login_refused(url: str) -> AmemError:
    if scheme_of(url) not in ("http", "https"):
        hint = "Check that the server knows your SSH key. Without a terminal, a locked key must be in ssh-agent."
    elif urlsplit(url).password:
        hint = "Check the user and the password or token in the URL."
    else:
        hint = "Give your git credential helper a current password or token."
    return AmemError(f"{shown_url(url)} refused the login.", hint)


def _incomplete(url: str, cause: object) -> AmemError:
    return AmemError(
        f"The history shared with {shown_url(url)} is incomplete: {cause}.",
        "Try again. If it fails again, run `git fsck` on both sides; a shallow clone cannot be shared.",
    )


def explain(error: Exception, url: str) -> AmemError:
    """Returns the error to show for any exception from a transfer with `url`."""
    remote, text = shown_url(url), str(error) or type(error).__name__
    if isinstance(error, IncompleteError):
        return _incomplete(url, error)
    if re.search(_INCOMPLETE, text) and not re.search(_CORRUPT, text):
        return _incomplete(url, "an object is missing")
    if local_path(url) and "dubious ownership" in text:
        return AmemError(
            f"git refuses to use {remote}, because another user owns it.",
            f"If you trust that user, run `git config --global --add safe.directory {shell.quote(local_path(url))}`.",
        )
    if isinstance(error, NotGitRepository) or re.search(_NO_REPOSITORY, text):
        hint = "Check the address, and that you may read it."
        if local_path(url):
            hint = "Check the path, or make one there with `git init --bare`."
        if os.path.basename(local_path(url)) == "origin":
            hint = "For the project's own remote, give --origin."
        return AmemError(f"There is no git repository at {remote}.", hint)
    return (
        _login_failure(text, url)
        or _network_failure(error, text, url)
        or AmemError(
            f"The transfer with {remote} failed: {_sanitized(text, url)}.",
            "Check that the remote is a sound git repository that you may use, and try again.",
        )
    )


def _login_failure(text: str, url: str) -> AmemError | None:
    remote = shown_url(url)
    if re.search(_FORBIDDEN, text):
        return AmemError(f"{remote} refused access (HTTP 403).", "Check what your account or token may do there.")
    if "Authentication failed" in text or "Permission denied (" in text:
        return login_refused(url)
    if re.search("could not read (Username|Password)|unable to get password", text):
        return AmemError(
            f"{remote} needs a login, and no git credential helper has one for it.",
            "Set one up (`git help credentials`) and log in once from a terminal, or use an SSH address.",
        )
    if "Host key verification failed" in text:
        return AmemError(
            f"The host key of {remote} is unknown or has changed.",
            "Connect once with `ssh` from a terminal, and check the key that it shows.",
        )
    return None


def _network_failure(error: Exception, text: str, url: str) -> AmemError | None:
    remote = shown_url(url)
    if isinstance(error, TimeoutError) or re.search(_TIMED_OUT, text):
        return AmemError(
            f"{remote} did not answer for {silence_limit():g} s.",
            "Check the address and your network. For a slow link, set AMEM_REMOTE_TIMEOUT to more seconds.",
        )
    if found := re.search(_UNTRUSTED, text):
        return AmemError(
            f"The certificate of {remote} is not trusted: {_sanitized(found[0], url)}.",
            "If it comes from your own authority, name that in git's http.sslCAInfo setting.",
        )
    if found := re.search(_UNREACHABLE, text):
        return AmemError(
            f"{remote} cannot be reached: {found[0]}.", "Check the address, your network and any proxy, and try again."
        )
    if re.search(r"(cannot run ssh|ssh: (command )?not found|No such file or directory: 'ssh')", text):
        return AmemError("The program ssh is not installed.", "Install OpenSSH, or use an HTTPS address.")
    return None
