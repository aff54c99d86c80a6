"""MCP's streamable HTTP transport, with a hard limit on time. It uses no proxy and stays on one host."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any
from urllib.parse import urljoin, urlsplit

from agent_mem.errors import AmemError
from agent_mem.model import limits
from agent_mem.version import __version__

_PROTOCOL = "2025-06-18"
_REPLY_BYTES = 128 * limits.MIB
_GOODBYE_SECONDS = 0.5


class GraphError(AmemError):
    """After this one, a request may or may not have taken effect."""

    def __init__(self, url: str, cause: str) -> None:
        cause = " ".join("".join(char if char.isprintable() else " " for char in cause[:300]).split())
        super().__init__(
            f"The Graphiti server at {url} {cause.rstrip('.')}.",
            "Check the server, or give its address with `amem graph connect URL`.",
        )


class RefusedError(GraphError):
    """The server answered that it did not do it."""


class Session:
    def __init__(self, url: str) -> None:
        self.url = url
        self._path = urlsplit(url).path
        self._headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        self._requests = 0
        self._is_failing = False

    def open(self, deadline: float) -> None:
        client = {"name": "amem", "version": __version__}
        greeting = {"protocolVersion": _PROTOCOL, "capabilities": {}, "clientInfo": client}
        answer = self.request("initialize", greeting, deadline)
        self._headers["MCP-Protocol-Version"] = str(answer.get("protocolVersion", _PROTOCOL))
        self._within(deadline, "POST", {"jsonrpc": "2.0", "method": "notifications/initialized"})

    def close(self) -> None:
        """The server keeps a session in memory until it is told."""
        if "Mcp-Session-Id" in self._headers and not self._is_failing:
            with suppress(GraphError):
                self._within(time.monotonic() + _GOODBYE_SECONDS, "DELETE", {})

    def request(self, method: str, params: dict[str, Any], deadline: float) -> dict[str, Any]:
        """`deadline` is by `time.monotonic`."""
        self._requests += 1
        message = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        match self._within(deadline, "POST", message):
            case {"result": dict(result)}:
                return result
            case {"error": {"message": cause}}:
                raise RefusedError(self.url, f"refused {params.get('name', method)}: {cause}")
        raise GraphError(self.url, "gave an answer that is not MCP")

    def _within(self, deadline: float, verb: str, message: dict[str, Any]) -> object:
        """In a thread, since a socket's time-out covers neither a name look-up nor an answer that trickles."""
        outcome: SimpleQueue[object] = SimpleQueue()

        def work() -> None:
            try:
                outcome.put(self._exchange(deadline, verb, message))
            except Exception as error:
                outcome.put(error)

        self._is_failing = True
        Thread(target=work, daemon=True).start()
        try:
            answer = outcome.get(timeout=max(0, deadline - time.monotonic()))
            if isinstance(answer, Exception):
                raise answer
        except (Empty, TimeoutError):
            raise GraphError(self.url, "did not answer in time") from None
        except OSError as error:
            raise GraphError(self.url, f"cannot be reached: {error.strerror or error}") from error
        except (HTTPException, ValueError, RecursionError) as error:
            raise GraphError(self.url, "gave an answer that is not MCP") from error
        self._is_failing = False
        return answer

    def _exchange(self, deadline: float, verb: str, message: dict[str, Any], *, may_move: bool = True) -> object:
        address = urlsplit(self.url)
        connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
        with closing(connect(address.netloc, timeout=max(0.001, deadline - time.monotonic()))) as connection:
            connection.request(verb, self._path, json.dumps(message).encode() if message else None, self._headers)
            with connection.getresponse() as response:
                if response.status in (307, 308) and may_move:
                    # Servers differ on whether the path ends in a slash.
                    target = urlsplit(urljoin(self.url, response.getheader("Location", "")))
                    if target[:2] != address[:2]:
                        raise GraphError(self.url, "redirects to another host, which amem does not follow")
                    self._path = target.path
                    return self._exchange(deadline, verb, message, may_move=False)
                if response.status >= 300:
                    raise GraphError(self.url, f"answered HTTP {response.status}")
                if session := response.getheader("Mcp-Session-Id"):
                    self._headers["Mcp-Session-Id"] = session
                return self._answer(response, message["id"], deadline) if "id" in message else None

    def _answer(self, response: HTTPResponse, request: int, deadline: float) -> object:
        chunks = self._chunks(response, deadline)
        is_stream = response.headers.get_content_type() == "text/event-stream"
        for data in _events(chunks) if is_stream else [b"".join(chunks)]:
            message = json.loads(data)
            if isinstance(message, dict) and message.get("id") == request and "method" not in message:
                return message
        raise GraphError(self.url, "hung up without an answer")

    def _chunks(self, response: HTTPResponse, deadline: float) -> Iterator[bytes]:
        size = 0
        while chunk := response.read1(limits.MIB):
            size += len(chunk)
            if size > _REPLY_BYTES:
                raise GraphError(self.url, f"sent more than {_REPLY_BYTES // limits.MIB} MiB")
            if time.monotonic() > deadline:
                raise TimeoutError
            yield chunk


def _events(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The data of each server-sent event, as soon as it is whole: the stream may stay open."""
    unfinished, data = bytearray(), []
    for chunk in chunks:
        unfinished += chunk
        if b"\n" not in chunk:
            continue
        *lines, unfinished = unfinished.split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                data.append(line[5:])
            elif not line.strip():
                if event := b"\n".join(data).strip():
                    yield event
                data = []
