"""Runs one command beside a scripted model, inside a new network namespace: `python mock_model.py < job.json`.

The job has `command`, `env`, `port` and `calls`: the tool calls that the model makes, one a request, before it
gives `answer`. What the command sent and printed goes to stdout as JSON.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def anthropic_events(call, number, answer):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["arguments"])}
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(call, number, answer):
    content = [{"type": "output_text", "text": answer}]
    item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    if call:
        item = call | {"type": "function_call", "call_id": f"call_{number}", "arguments": json.dumps(call["arguments"])}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def gemini_events(call, number, answer):
    part = {"functionCall": {"name": call["name"], "args": call["arguments"]}} if call else {"text": answer}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 10, "totalTokenCount": 11}}]


def chat_events(call, number, answer):
    delta = {"role": "assistant", "content": answer}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        tool_call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 1, "total_tokens": 11}
    return [chunk | {"choices": [{"index": 0, "delta": delta}]}, chunk | {"choices": [end], "usage": usage}]


PROTOCOLS = {"/messages": anthropic_events, "/responses": openai_events, ":streamGenerateContent": gemini_events}
PROTOCOLS["/chat/completions"] = chat_events


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.path.endswith(":generateContent"):
            # Gemini asks for the summary of a compaction without streaming.
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(gemini_events(None, 0, self.server.answer)[0]).encode())
            return
        protocol = next((events for end, events in PROTOCOLS.items() if self.path.split("?")[0].endswith(end)), None)
        if not protocol:
            self.send_error(404)
            return
        # A client's side requests, such as for a title, offer no tools.
        call = self.server.calls.pop(0) if request.get("tools") and self.server.calls else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(call, len(self.server.requests), self.server.answer):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def main():
    job = json.load(sys.stdin)
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", job["port"]), Model)
    server.requests, server.calls, server.answer = [], job["calls"], job["answer"]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # A file, not a pipe, so that neither a hang nor a child that outlives the client hides what it printed.
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        try:
            code = subprocess.run(job["command"], env=job["env"], timeout=90, **streams).returncode
        except subprocess.TimeoutExpired:
            code = "timed out"
        output.seek(0)
        json.dump({"code": code, "output": output.read(), "requests": server.requests}, sys.stdout)


if __name__ == "__main__":
    main()
