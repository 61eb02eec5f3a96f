"""A model that follows a script, in the wire formats of Claude Code, Gemini CLI, Codex, Copilot and OpenCode.

Run as a program, `model.py CLIENT FOLDER COMMAND...` serves on loopback for as long as the command runs.
The script and the requests are files in the folder, as nothing outside the network namespace can connect.
"""

import json
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8400  # each run has a network of its own
SCRIPT = "script.json"
REQUESTS = "requests.jsonl"
UNSCRIPTED = {"say": "The script has ended."}
THINKING = {"think": True}


def _claude(step):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted"}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        *(event for index, each in enumerate(step.get("together", [step])) for event in _claudes_block(index, each)),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn" if "say" in step else "tool_use"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def _claudes_block(index, step):
    if "say" in step:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    return [
        {"type": "content_block_start", "index": index, "content_block": block},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]


def _gemini(step):
    part = {"text": step["say"]} if "say" in step else {"functionCall": {"name": step["tool"], "args": step["input"]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _codex(step):
    if "say" in step:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step["say"]}]}
    else:
        item = {"call_id": f"call_{uuid.uuid4().hex}", "name": step["tool"], "namespace": step.get("namespace")}
        if isinstance(step["input"], str):
            item |= {"type": "custom_tool_call", "input": step["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step["input"])}
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _chat_completions(step):
    if "say" in step:
        delta, reason = {"content": step["say"]}, "stop"
    else:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": f"chat_{uuid.uuid4().hex}", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
    ]


_FORMATS = {
    "claude": ("/v1/messages", _claude),
    "gemini": (":streamGenerateContent", _gemini),
    "codex": ("/v1/responses", _codex),
    "copilot": ("/v1/chat/completions", _chat_completions),
    "opencode": ("/v1/chat/completions", _chat_completions),
}


class _Model(ThreadingHTTPServer):
    def __init__(self, client, folder):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.endpoint, self.events = _FORMATS[client]
        self._folder = folder
        self._turn = threading.Lock()

    def next_step(self, request):
        if "Write the title" in json.dumps(request.get("messages", "")):  # Claude on a terminal names its conversation
            return UNSCRIPTED
        if "single-line task title" in json.dumps(request.get("input", "")):  # and so does Codex
            return UNSCRIPTED
        with self._turn:
            with (self._folder / REQUESTS).open("a") as requests:
                print(json.dumps(request), file=requests)
            while (script := json.loads((self._folder / SCRIPT).read_text())) == [THINKING]:
                time.sleep(0.05)
            step, *rest = script or [UNSCRIPTED]
            if "refuse" not in step:  # a client asks again before it gives up
                (self._folder / SCRIPT).write_text(json.dumps(rest))
            return step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.partition("?")[0].endswith(self.server.endpoint):
            self.send_error(404)
        elif "refuse" in (step := self.server.next_step(json.loads(body))):
            error = {"type": "invalid_request_error", "code": 400, "message": step["refuse"]}
            self._reply(400, "application/json", json.dumps({"type": "error", "error": error}))
        else:
            self._reply(200, "text/event-stream", "".join(map(_framed, self.server.events(step))))

    def _reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """Standard error belongs to the client."""


def _framed(event):
    return (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"


if __name__ == "__main__":
    client, folder, *command = sys.argv[1:]
    threading.Thread(target=_Model(client, Path(folder)).serve_forever, daemon=True).start()
    code = subprocess.run(command).returncode
    sys.exit(code if code >= 0 else 128 - code)
