"""What amem has to know of a coding agent."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from agent_mem.clients.events import Event, Payload


class Hooks(NamedTuple):
    # The agent's name for each event that we listen to, and what it is to us.
    events: Mapping[str, str]
    # Whether a payload comes from this agent, which may be running the hooks of another.
    is_caller: Callable[[Payload], bool]
    # From what the event is to us, and its payload.
    read: Callable[[str, Payload], Event]
    # From the agent's name for the event, and the text for the model.
    reply: Callable[[str, str], Payload]


class Client(NamedTuple):
    name: str
    title: str
    hooks: Hooks | None = None
