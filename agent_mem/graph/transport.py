"""A client for MCP's streamable HTTP transport, with hard deadlines. It uses no proxy and stays on one host."""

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
_MAX_REPLY_BYTES = 128 * limits.MIB
_CLOSE_SECONDS = 0.5


class GraphError(AmemError):
    """A request failed, and it may or may not have taken effect."""

    def __init__(self, url: str, cause: str) -> None:
        cause = " ".join("".join(char if char.isprintable() else " " for char in cause[:300]).split())
        super().__init__(
            f"The Graphiti server at {url} {cause.rstrip('.')}.",
            "Check the server, or give its address with `amem graph connect URL`.",
        )


class RefusedError(GraphError):
    """The server refused the request, so it did not take effect."""


class Session:
    """An MCP session with one server. Every `deadline` is a value of `time.monotonic`."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._path = urlsplit(url).path
        self._headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        self._requests = 0
        self._last_send_failed = False

    def open(self, deadline: float) -> None:
        """Performs MCP's initial handshake."""
        client = {"name": "amem", "version": __version__}
        handshake = {"protocolVersion": _PROTOCOL, "capabilities": {}, "clientInfo": client}
        answer = self.request("initialize", handshake, deadline)
        self._headers["MCP-Protocol-Version"] = str(answer.get("protocolVersion", _PROTOCOL))
        self._send(deadline, "POST", {"jsonrpc": "2.0", "method": "notifications/initialized"})

    def close(self) -> None:
        """Ends the session, which the server would otherwise keep in memory."""
        if "Mcp-Session-Id" in self._headers and not self._last_send_failed:
            with suppress(GraphError):
                self._send(time.monotonic() + _CLOSE_SECONDS, "DELETE", {})

    def request(self, method: str, params: dict[str, Any], deadline: float) -> dict[str, Any]:
        """Sends a JSON-RPC request and returns its result."""
        self._requests += 1
        message = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        match self._send(deadline, "POST", message):
            case {"result": dict(result)}:
                return result
            case {"error": {"message": cause}}:
                raise RefusedError(self.url, f"refused {params.get('name', method)}: {cause}")
        raise GraphError(self.url, "gave an answer that is not MCP")

    def _send(self, deadline: float, verb: str, message: dict[str, Any]) -> object:
        """Sends a message and returns the answer, or raises `GraphError` by the deadline.

        It runs in a thread, because a socket's time-out covers neither a DNS look-up nor an answer that trickles in.
        """
        outcome: SimpleQueue[object] = SimpleQueue()

        def work() -> None:
            try:
                outcome.put(self._exchange(deadline, verb, message))
            except Exception as error:
                outcome.put(error)

        self._last_send_failed = True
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
        self._last_send_failed = False
        return answer

    def _exchange(self, deadline: float, verb: str, message: dict[str, Any], *, may_redirect: bool = True) -> object:
        """Makes one HTTP request, following at most one redirect on the same host."""
        address = urlsplit(self.url)
        connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
        with closing(connect(address.netloc, timeout=max(0.001, deadline - time.monotonic()))) as connection:
            connection.request(verb, self._path, json.dumps(message).encode() if message else None, self._headers)
            with connection.getresponse() as response:
                if response.status in (307, 308) and may_redirect:
                    # Servers differ on whether the path ends in a slash.
                    target = urlsplit(urljoin(self.url, response.getheader("Location", "")))
                    if target[:2] != address[:2]:
                        raise GraphError(self.url, "redirects to another host, which amem does not follow")
                    self._path = target.path
                    return self._exchange(deadline, verb, message, may_redirect=False)
                if response.status >= 300:
                    raise GraphError(self.url, f"answered HTTP {response.status}")
                if session := response.getheader("Mcp-Session-Id"):
                    self._headers["Mcp-Session-Id"] = session
                return self._answer(response, message["id"], deadline) if "id" in message else None

    def _answer(self, response: HTTPResponse, request: int, deadline: float) -> object:
        """Returns the JSON-RPC response with this request id, from a JSON body or an event stream."""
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
            if size > _MAX_REPLY_BYTES:
                raise GraphError(self.url, f"sent more than {_MAX_REPLY_BYTES // limits.MIB} MiB")
            if time.monotonic() > deadline:
                raise TimeoutError
            yield chunk


def _events(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yields the data of each server-sent event as soon as it is complete, because the stream may stay open."""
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
