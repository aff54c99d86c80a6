"""Calls Graphiti's MCP tools for one group. The text that they return is untrusted."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

from agent_mem.graph.transport import GraphError, RefusedError, Session
from agent_mem.model.encoding import without_surrogates

HANDSHAKE_SECONDS = 2.0
_CALL_SECONDS = 60.0
# The list of episodes has no paging and no useful order, so we have to request all of it.
_EVERY_EPISODE = 1_000_000
# amem needs these tools. Each maps to its name on older servers, if that differs.
_TOOLS = {
    "add_memory": "add_episode",
    "get_episodes": "",
    "delete_episode": "",
    "search_memory_facts": "search_facts",
    "search_nodes": "search_memory_nodes",
}


class Episode(NamedTuple):
    uuid: str
    name: str
    created: str


class Edge(NamedTuple):
    fact: str
    valid_at: str
    invalid_at: str
    expired_at: str
    episodes: list[str]


class Node(NamedTuple):
    name: str
    labels: list[str]
    summary: str


class Graph:
    """One group on a Graphiti server. Creating it opens the session and lists the server's tools."""

    def __init__(self, session: Session, group: str, deadline: float) -> None:
        self._session, self._group, self._deadline = session, group, deadline
        handshake_deadline = min(deadline, time.monotonic() + HANDSHAKE_SECONDS)
        session.open(handshake_deadline)
        self._parameters: dict[str, list[str]] = {}
        for tool in self._objects(session.request("tools/list", {}, handshake_deadline), "tools"):
            match tool:
                case {"name": str(name), "inputSchema": {"properties": dict(parameters)}}:
                    self._parameters[name] = list(parameters)

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def check(self) -> None:
        """Raises unless the server has our tools and reaches its database. Its model cannot be checked."""
        for tool in _TOOLS:
            self._name_of(tool)
        if "get_status" in self._parameters:
            match self._call("get_status"):
                case {"status": "error", **rest}:
                    raise GraphError(self._session.url, f"reports a fault: {rest.get('message')}")

    def add(self, name: str, body: str, description: str, moment: str) -> None:
        """Queues an episode, which the server processes later."""
        # We send no `uuid`, because the server would then look for an existing episode and drop ours.
        self._call(
            "add_memory",
            name=name,
            episode_body=body,
            source="text",
            source_description=description,
            reference_time=moment,
        )

    def delete(self, uuid: str) -> None:
        self._call("delete_episode", uuid=uuid)

    def episodes(self) -> list[Episode]:
        answer = self._call("get_episodes", max_episodes=_EVERY_EPISODE, last_n=_EVERY_EPISODE)
        return [
            Episode(*_texts(item, "uuid", "name", "created_at")) for item in self._objects_in_group(answer, "episodes")
        ]

    def facts(self, query: str, limit: int) -> list[Edge]:
        items = self._objects_in_group(self._call("search_memory_facts", query=query, max_facts=limit), "facts")
        return [
            Edge._make((*_texts(item, "fact", "valid_at", "invalid_at", "expired_at"), _text_list(item, "episodes")))
            for item in items[:limit]
        ]

    def nodes(self, query: str, limit: int) -> list[Node]:
        items = self._objects_in_group(self._call("search_nodes", query=query, max_nodes=limit), "nodes")
        return [
            Node(_text(item.get("name")), _text_list(item, "labels"), _text(item.get("summary")))
            for item in items[:limit]
        ]

    def _name_of(self, tool: str) -> str:
        """Returns this server's name for a tool, and raises if it has no such tool."""
        for name in (tool, _TOOLS.get(tool)):
            if name and name in self._parameters:
                return name
        raise GraphError(self._session.url, f"has no tool named {tool}")

    def _call(self, tool: str, **offered: object) -> object:
        """Calls a tool and returns its answer. Releases differ, so only the arguments that it declares are sent."""
        name = self._name_of(tool)
        offered |= {"group_id": self._group, "group_ids": [self._group]}
        arguments = {key: value for key, value in offered.items() if key in self._parameters[name]}
        deadline = min(self._deadline, time.monotonic() + _CALL_SECONDS)
        result = self._session.request("tools/call", {"name": name, "arguments": arguments}, deadline)
        answer = _content(result)
        # Graphiti reports its own failures as ordinary results.
        cause = answer.get("error") if isinstance(answer, dict) else None
        if cause or result.get("isError"):
            raise RefusedError(self._session.url, f"refused {name}: {cause or answer}")
        return answer

    def _objects_in_group(self, answer: object, key: str) -> list[dict[str, Any]]:
        return [item for item in self._objects(answer, key) if item.get("group_id") in (None, self._group)]

    def _objects(self, answer: object, key: str) -> list[dict[str, Any]]:
        """Returns the list under `key`. A malformed answer raises, since an empty list would resend every entry."""
        match answer:
            case {"message": "No episodes found", **rest} if not rest:
                return []
            case dict():
                answer = answer.get(key)
        if not isinstance(answer, list) or not all(isinstance(item, dict) for item in answer):
            raise GraphError(self._session.url, f"gave no list of {key}")
        return answer


@contextmanager
def connected(url: str, group: str, seconds: float = float("inf")) -> Iterator[Graph]:
    """Connects to a server for the duration of a `with` block. `seconds` limits the total time of all calls."""
    with closing(Session(url)) as session:
        yield Graph(session, group, time.monotonic() + seconds)


def _content(result: dict[str, Any]) -> object:
    """Returns the value in a tool's result, whether it came as structured content or as text blocks."""
    match result:
        case {"structuredContent": {"result": answer}} | {"structuredContent": dict(answer)}:
            return answer
        case {"content": list(blocks)}:
            values = [_parsed(_text(block.get("text"))) for block in blocks if isinstance(block, dict)]
            # Older servers send a list as one block for each item.
            is_single_value = len(values) == 1 and not (isinstance(values[0], dict) and "uuid" in values[0])
            return values[0] if is_single_value else values
    return None


def _parsed(text: str) -> object:
    """Parses the text as JSON, or returns it unchanged if it is not JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _text(value: object) -> str:
    return without_surrogates(value) if isinstance(value, str) else ""


def _texts(item: dict[str, Any], *keys: str) -> list[str]:
    return [_text(item.get(key)) for key in keys]


def _text_list(item: dict[str, Any], key: str) -> list[str]:
    values = item.get(key)
    return [_text(value) for value in values] if isinstance(values, list) else []
