"""A small stand-in for Graphiti's MCP server, on loopback, whose faults a test can switch on."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

TOOLS = {
    "add_memory": "name episode_body group_id source source_description reference_time uuid",
    "get_episodes": "group_ids max_episodes",
    "delete_episode": "uuid",
    "search_memory_facts": "query group_ids max_facts",
    "search_nodes": "query group_ids max_nodes",
    "get_status": "",
}
OLD_TOOLS = {
    "add_episode": "name episode_body group_id source source_description uuid",
    "get_episodes": "group_id last_n",
    "delete_episode": "uuid",
    "search_facts": "query group_ids max_facts",
    "search_memory_nodes": "query group_ids max_nodes",
}


class FakeGraphiti(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/mcp"
        self.tools = TOOLS
        self.episodes, self.queue, self.calls = [], [], []
        self.requests = 0
        # What becomes of an episode once it is "queued": store, hold or drop.
        self.ingestion = "store"
        # stream, open-stream or json
        self.framing = "stream"
        # By tool, a function of the arguments. Its answer, unless None, replaces the tool's.
        self.overrides = {}
        # A function of the handler and the message, which is true if it has dealt with the request.
        self.intercept = lambda handler, message: False
        self.stopped = threading.Event()
        self._numbers = count(1000)
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that gives up is part of these tests."""

    def bodies(self):
        return sorted(episode["content"] for episode in self.episodes)

    def added(self):
        return [arguments["episode_body"] for tool, arguments in self.calls if tool.startswith("add_")]

    def work_off_queue(self):
        self.episodes, self.queue, self.ingestion = self.episodes + self.queue, [], "store"

    def result_of(self, tool, arguments):
        self.calls.append((tool, arguments))
        if unknown := arguments.keys() - self.tools[tool].split():
            return {"isError": True, "content": [{"type": "text", "text": f"Unknown arguments: {unknown}"}]}
        answer = self.overrides.get(tool, lambda arguments: None)(arguments) or getattr(self, tool)(**arguments)
        if self.tools is OLD_TOOLS:
            items = answer if isinstance(answer, list) else [answer]
            return {"content": [{"type": "text", "text": json.dumps(item)} for item in items]}
        return {"content": [{"type": "text", "text": json.dumps(answer)}], "structuredContent": {"result": answer}}

    def add_memory(self, name, episode_body, group_id, uuid=None, **rest):
        number = next(self._numbers)
        episode = {"uuid": f"u{9999 - number}", "name": name, "content": episode_body, "group_id": group_id}
        fate = "drop" if uuid else self.ingestion
        {"store": self.episodes, "hold": self.queue, "drop": []}[fate].append(episode | {"created_at": str(number)})
        return {"message": f"Episode '{name}' queued for processing"}

    def get_episodes(self, group_ids=(), max_episodes=10, group_id=None, last_n=10):
        found = [episode for episode in self.episodes if episode["group_id"] in (*group_ids, group_id)]
        found.sort(key=lambda episode: episode["uuid"])
        if self.tools is OLD_TOOLS:
            return found[:last_n] or {"message": f"No episodes found for group {group_id}", "episodes": []}
        return {"message": "Episodes retrieved", "episodes": found[:max_episodes]}

    def delete_episode(self, uuid):
        self.episodes = [episode for episode in self.episodes if episode["uuid"] != uuid]
        return {"message": "Deleted"}

    def search_memory_facts(self, query, group_ids, max_facts):
        facts = [
            {"fact": f"Fact: {episode['content']}", "episodes": [episode["uuid"]], "valid_at": "2024-03-06T09:45:00Z"}
            for episode in self.episodes
            if episode["group_id"] in group_ids and query.lower() in episode["content"].lower()
        ]
        return {"message": "Facts retrieved", "facts": facts[:max_facts]}

    def search_nodes(self, query, group_ids, max_nodes):
        return {"nodes": [{"name": query.title(), "labels": ["Entity", "Service"], "summary": "Takes\npayments"}]}

    def get_status(self):
        return {"status": "ok", "message": "Running"}

    add_episode, search_facts, search_memory_nodes = add_memory, search_memory_facts, search_nodes


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_DELETE(self):
        self.reply(200)

    def do_POST(self):
        server = self.server
        server.requests += 1
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if server.intercept(self, message):
            return
        if message["method"] != "initialize" and self.headers["Mcp-Session-Id"] != "s1":
            self.reply(400)
        elif "id" not in message:
            self.reply(202)
        else:
            self.answer({"jsonrpc": "2.0", "id": message["id"], "result": self.result(message)})

    def result(self, message):
        if message["method"] == "initialize":
            return {"protocolVersion": "2025-03-26"}
        if message["method"] == "tools/call":
            return self.server.result_of(message["params"]["name"], message["params"]["arguments"])
        schemas = {name: {"properties": dict.fromkeys(keys.split())} for name, keys in self.server.tools.items()}
        return {"tools": [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]}

    def answer(self, answer):
        headers = {"mcp-session-id": "s1", "Content-Type": "application/json"}
        if self.server.framing == "json":
            self.reply(200, json.dumps(answer).encode(), headers)
            return
        noise = ': ping\n\nid: 0\ndata:\n\ndata: {"jsonrpc": "2.0", "method": "notifications/message"}\n\n'
        data = "".join(f"data: {line}\n" for line in json.dumps(answer, indent=0).split("\n"))
        stream = f"{noise}event: message\n{data}\n".replace("\n", "\r\n")
        self.reply(200, stream.encode(), headers | {"Content-Type": "text/event-stream; charset=utf-8"})
        if self.server.framing == "open-stream":
            self.server.stopped.wait()
