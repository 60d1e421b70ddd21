"""A chat server on loopback that does as it is told, and keeps what it was sent.

    with StandIn() as server:
        server.will("an answer", OVERFLOW, completion(None), hang)
        server.model().complete(...)
        server.requests[0].body, server.prompts

A step is the text of an answer, a `Reply`, or a function of the handler, which may return either.
Once the steps are used up, `server.otherwise` answers.
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from graphdb.assistant import ChatModel


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict


class Reply(NamedTuple):
    status: int
    body: object  # Bytes, or else what is sent as JSON.
    headers: tuple = ()


def completion(content, finish_reason="stop", usage=None, **more):
    message = {"role": "assistant", "content": content, **more}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Reply(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def error(status, message, **more):
    return Reply(status, {"error": {"message": message, **more}})


OVERFLOW = error(
    400,
    "request (9000 tokens) exceeds the available context size (4096 tokens), try increasing it",
    type="exceed_context_size_error",
)


def hang(handler):
    """Says nothing until the client hangs up."""
    handler.rfile.read(1)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.body = json.loads(data or "{}")
        self.server.requests.append(Request(self.path, dict(self.headers), self.body))
        step = self.server.steps.pop(0) if self.server.steps else self.server.otherwise
        with suppress(ConnectionError):
            if reply := step(self) if callable(step) else step or completion(step):
                self._send(completion(reply) if isinstance(reply, str) else reply)

    do_GET = do_POST

    def _send(self, reply):
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in (("Content-Length", len(data)), *reply.headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reset()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reset(self):
        self.requests, self.steps = [], []
        self.otherwise = error(500, "the stand-in expected no more requests")
        return self

    def will(self, *steps):
        self.steps += steps
        return self

    def model(self, **options):
        return ChatModel(self.url, "stand-in", **{"timeout": 20, **options})

    @property
    def prompts(self):
        """The text of each request's messages."""
        return ["\n".join(m["content"] for m in each.body["messages"]) for each in self.requests]
