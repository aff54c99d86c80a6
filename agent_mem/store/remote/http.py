"""Talking to a remote over HTTP, and logging in when it asks."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from dulwich.client import GitClient, HTTPUnauthorized, Urllib3HttpGitClient, default_urllib3_manager
from dulwich.config import StackedConfig
from dulwich.repo import Repo
from urllib3 import PoolManager, Retry

from agent_mem.errors import AmemError
from agent_mem.store.remote import programs
from agent_mem.store.remote.credentials import Login, ask_helper, tell_helper
from agent_mem.store.remote.urls import shown_url

Result = TypeVar("Result")

# Each retry would multiply the time limit.
_ONLY_REDIRECTS = Retry(total=5, connect=False, read=False, other=0, respect_retry_after_header=False)
# A push connects several times, and a person with no helper should type the password once.
_typed: dict[str, Login] = {}


def talk(repo: Repo, url: str, exchange: Callable[[GitClient, str], Result]) -> Result:
    parts = urlsplit(url)
    address = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
    config = StackedConfig.default()

    def attempt(login: Login) -> Result:
        pool = default_urllib3_manager(config, base_url=address, timeout=programs.silence_limit())
        assert isinstance(pool, PoolManager)
        pool.connection_pool_kw["retries"] = _ONLY_REDIRECTS
        # urllib3 would encode it as Latin-1; git sends UTF-8.
        username, password = (text.encode().decode("latin-1") for text in (login.username, login.password))
        with pool:
            client = Urllib3HttpGitClient(
                address,
                pool_manager=pool,
                config=config,
                username=username if username or password else None,
                password=password,
            )
            return exchange(client, parts.path)

    in_url = Login(unquote(parts.username or ""), unquote(parts.password or ""), b"")
    with suppress(HTTPUnauthorized):
        return attempt(_typed.get(url, in_url))
    refused = f"{shown_url(url)} refused the login."
    if in_url.password:
        raise AmemError(refused, "Check the user and the password or token in the URL.")
    login = ask_helper(address, in_url.username)
    if not login:
        raise AmemError(
            f"{shown_url(url)} needs a login, and no git credential helper has one for it.",
            "Set one up (`git help credentials`) and log in once from a terminal, or use an SSH address.",
        )
    try:
        result = attempt(login)
    except HTTPUnauthorized:
        tell_helper(login, accepted=False)
        raise AmemError(refused, "Give your git credential helper a current password or token.") from None
    tell_helper(login, accepted=True)
    if programs.has_terminal():
        _typed[url] = login
    return result
