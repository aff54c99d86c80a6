"""Follows Windsurf's documentation; it was not run. Its hooks cannot give the model any text."""

from agent_mem.clients.client import Client

CLIENT = Client("windsurf", "Windsurf")
