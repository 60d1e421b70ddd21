"""One HTTP POST, to the given address alone, within a time that bounds all of it.

A socket's own timeout starts again with each byte, and doesn't cover the look-up of a name. So the
exchange runs on a thread, whose socket is shut when the caller stops waiting.
"""

from __future__ import annotations

import http.client
import ipaddress
import socket
import threading
import urllib.request
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

MOST_BYTES = 4 << 20


class Response(NamedTuple):
    status: int
    location: str
    body: bytes  # Up to one more than MOST_BYTES.


def post(url: str, body: bytes, headers: dict[str, str], timeout: float) -> Response:
    """A redirect is returned, not followed. Raises `OSError`, `HTTPException` or `ValueError`."""
    handler = _Handler()
    opener = urllib.request.OpenerDirector()
    opener.add_handler(handler)
    if not is_local(urlsplit(url).hostname or ""):
        opener.add_handler(urllib.request.ProxyHandler())
    outcome = Future[Response]()

    def exchange() -> None:
        try:
            with opener.open(urllib.request.Request(url, body, headers), timeout=timeout) as reply:
                data = reply.read(MOST_BYTES + 1)
                if reply.length and len(data) <= MOST_BYTES:
                    raise http.client.IncompleteRead(data, reply.length)
            outcome.set_result(Response(reply.status, reply.headers.get("Location", ""), data))
        except Exception as error:
            cause = getattr(error, "reason", None)  # urllib wraps the socket's errors.
            outcome.set_exception(cause if isinstance(cause, OSError) else error)

    threading.Thread(target=exchange, name="graphdb-model", daemon=True).start()
    try:
        return outcome.result(timeout)
    finally:
        handler.hang_up()


def is_local(host: str) -> bool:
    """Whether it means this machine. Servers print 0.0.0.0 as their address, so that counts."""
    host = host.lower().removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


class _Handler(urllib.request.AbstractHTTPHandler):
    """Opens HTTP and HTTPS, and keeps the socket within reach of another thread."""

    def __init__(self) -> None:
        super().__init__()
        self._socket: socket.socket | None = None
        self._is_over = False

    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(partial(self._connection, http.client.HTTPConnection), request)

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(partial(self._connection, http.client.HTTPSConnection), request)

    def hang_up(self) -> None:
        """This also tells the server to stop generating."""
        self._is_over = True
        if self._socket is not None:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # Beneath any TLS.

    def _connection(self, kind: Any, host: str, **options: Any) -> Any:
        connection = kind(host, **options)

        def connect() -> None:
            kind.connect(connection)
            self._socket = connection.sock
            if self._is_over:
                raise TimeoutError

        connection.connect = connect
        return connection
