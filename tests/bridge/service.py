"""What the stand-ins for chat services share: a loopback server that can be told to misbehave."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from runtime.bridge.connectors.catalog import open_connector
from runtime.bridge.connectors.connector import ConnectorError
from runtime.config.connectors import connector_sections, read_options
from runtime.config.settings import Settings

FAULTS = ("429", "500", "hang", "garbage", "wrong shape", "401")
"""Each of these comes instead of the call. "lost answer" comes after it has taken effect."""


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: object


class Service:
    """A subclass has `name`, `section`, `say`, `purpose`, `answer` and `too_many`.

    `section(**more)` gives its part of config.toml. `say(text)` is a message from the allowed person, with
    `stranger=True` from another, with `age` an old one, and with None for the text a picture.
    `purpose(request)` is "poll", "send", "typing" or "other". `answer(request)` gives (status, body[, headers]).
    """

    def __init__(self):
        self.changed = threading.Condition()
        self.sent = []
        """The texts that the person sees."""
        self.calls = []
        """(time, purpose, client's port)"""
        self.broken_rules = []
        self._faults = {"poll": deque(), "send": deque(), "typing": deque(), "other": deque()}
        self._closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def fail(self, purpose, *faults):
        """The next calls of this purpose meet these faults, one each."""
        self._faults[purpose].extend(faults)

    def mend(self):
        for faults in self._faults.values():
            faults.clear()

    def count(self, purpose):
        return sum(call[1] == purpose for call in self.calls)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
        assert not self.broken_rules, self.broken_rules

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def serve(self, request, port):
        """None closes the connection without an answer."""
        purpose = self.purpose(request)
        with self.changed:
            self.calls.append((time.monotonic(), purpose, port))
            fault = self._faults[purpose].popleft() if self._faults[purpose] else None
        match fault:
            case None:
                return self.answer(request)
            case "429":
                return self.too_many(1)
            case "hang":
                self._closed.wait(60)
            case "lost answer":
                self.answer(request)
            case "garbage":
                return 200, b"<html>\xff not JSON"
            case "wrong shape":
                return 200, 7
            case status:
                return int(status), {"description": f"fault at {request.path}"}
        return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        with suppress(OSError):  # a client that was killed
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        raw = self.rfile.read(length)
        answer = None
        if len(raw) == length:
            request = Request(self.command, self.path, self.headers, json.loads(raw) if raw else None)
            answer = self.server.service.serve(request, self.client_address[1])
        if answer is None:
            self.close_connection = True
            return
        status, body, *headers = answer
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(status)
        for name, value in {"Content-Length": len(content), **(headers[0] if headers else {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


def connector_for(service, **more):
    """The real adapter, set up as config.toml would. None leaves a key out."""
    section = {key: value for key, value in service.section(**more).items() if value is not None}
    settings = Settings("home", "bach.db", "PC", sections={"connectors": {service.name: section}})
    return open_connector(read_options(service.name, connector_sections(settings)[service.name]))


def trouble_of(call, *arguments):
    with pytest.raises(ConnectorError) as caught:
        call(*arguments)
    return caught.value


def texts(batch):
    return [message.text for message in batch.messages]
