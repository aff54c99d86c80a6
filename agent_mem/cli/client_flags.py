"""The flags that select coding agents, such as `--claude` and `--all`."""

from typing import Any

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.option import Option, Options
from agent_mem.clients import ALIASES, NAMES, client_named
from agent_mem.store.locate import existing_folder, find_store


def client_flags() -> Options:
    """Returns a decorator that adds one flag for each coding agent, and `--all`."""
    titles = {name: client_named(name).title for name in NAMES} | {"all": "all of these"}
    flags = {name: [f"--{word}" for word in (name, *ALIASES) if ALIASES.get(word, word) == name] for name in titles}
    return Options(Option(*flags[name], is_flag=True, help=f"For {title}.") for name, title in titles.items())


def with_clients(params: dict[str, Any]) -> dict[str, Any]:
    """Returns the parameters with the agents' flags replaced by one list, `clients`."""
    flags = (*NAMES, "all")
    rest = {name: value for name, value in params.items() if name not in flags}
    return rest | {"clients": [name for name in flags if params[name]]}


def allow_no_store(invocation: Invocation) -> None:
    """Lets the command run without a store. The project is then the current folder."""
    invocation.may_create_store = not find_store(existing_folder(invocation.directory))
