"""One flag for each coding agent, which a command gets as the list `clients`."""

from typing import Any

import click

from agent_mem.cli.invocation import Invocation
from agent_mem.cli.options import Decorator, stacked
from agent_mem.clients import NAMES, client_named
from agent_mem.store.locate import existing_folder, find_store


def client_flags() -> Decorator:
    titles = {name: client_named(name).title for name in NAMES} | {"all": "all of these"}
    return stacked(*(click.option(f"--{name}", is_flag=True, help=f"For {title}.") for name, title in titles.items()))


def with_clients(given: dict[str, Any]) -> dict[str, Any]:
    flags = (*NAMES, "all")
    rest = {name: value for name, value in given.items() if name not in flags}
    return rest | {"clients": [name for name in flags if given[name]]}


def allow_no_store(invocation: Invocation) -> None:
    """The project is that of the nearest store, or else this folder."""
    invocation.may_create_store = not find_store(existing_folder(invocation.directory))
