"""Whatever went wrong in a transfer, as an error that names the cause and holds no password."""

import re
import socket
import ssl
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from dulwich.errors import NotGitRepository

from agent_mem.errors import AmemError
from agent_mem.store.remote.objects import IncompleteError
from agent_mem.store.remote.programs import silence_limit
from agent_mem.store.remote.urls import scheme_of, shown_url

_NO_REPOSITORY = r"does not appear to be a git repository|[Rr]epository not (found|exported)"


def quoted(text: str, url: str) -> str:
    """A server's or a library's words, fit for one line of a terminal."""
    if scheme_of(url) in ("http", "https"):
        parts = urlsplit(url)
        if secret := parts.password or parts.username:
            text = text.replace(secret, "***").replace(unquote(secret), "***")
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:1000].rstrip(".")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def explain(error: Exception, url: str) -> AmemError:
    remote, said = shown_url(url), quoted(str(error) or type(error).__name__, url)
    if isinstance(error, IncompleteError):
        return AmemError(
            f"The history shared with {remote} is incomplete: {error}.",
            "Try again. If it fails again, run `git fsck` on both sides; a shallow clone cannot be shared.",
        )
    if isinstance(error, NotGitRepository) or re.search(_NO_REPOSITORY, said):
        return AmemError(f"There is no git repository at {remote}.", "Check the address, and that you may read it.")
    if said.startswith("unexpected http resp 403"):
        return AmemError(f"{remote} refused access (HTTP 403).", "Check what your account or token may do there.")
    for cause in _causes(error):
        if isinstance(cause, TimeoutError):
            return AmemError(
                f"{remote} did not answer for {silence_limit():g} s.",
                "Check the address and your network. For a slow link, set AMEM_REMOTE_TIMEOUT to more seconds.",
            )
        if isinstance(cause, ssl.SSLCertVerificationError):
            return AmemError(
                f"The certificate of {remote} is not trusted: {cause.verify_message.rstrip('.')}.",
                "If it comes from your own authority, name that in git's http.sslCAInfo setting.",
            )
        if isinstance(cause, ConnectionError | socket.gaierror):
            return AmemError(
                f"{remote} cannot be reached: {quoted(cause.strerror or str(cause), url)}.",
                "Check the address, your network and any proxy, and try again.",
            )
    return AmemError(
        f"The transfer with {remote} failed: {said}.",
        "Check that the remote is a sound git repository that you may use, and try again.",
    )
