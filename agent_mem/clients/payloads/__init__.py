"""How to read each agent's hook payloads, and how to reply. Most hooks load nothing else about an agent."""

from importlib import import_module

from agent_mem.clients.events import Hooks


def hooks_of(name: str) -> Hooks:
    hooks: Hooks = import_module(f"{__name__}.{name}").HOOKS
    return hooks
