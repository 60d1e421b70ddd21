"""Listening, and serving until Ctrl-C."""

from __future__ import annotations

import errno
import logging
import os
import signal
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING

from graphdb.errors import ValidationError
from graphdb.server import hosts
from graphdb.server.tokens import VARIABLE

if TYPE_CHECKING:
    import uvicorn
    from starlette.types import ASGIApp

_STOPPING = (signal.SIGINT, signal.SIGTERM)
_GRACE = 2  # Seconds that requests get to finish after Ctrl-C.


def check_host(host: str, *, has_tokens: bool) -> None:
    if not has_tokens and not hosts.is_loopback(host):
        raise ValidationError(
            f"other machines could reach {host!r:.80}, so it needs a token: "
            f"set {VARIABLE}, or give --token-file"
        )


def listen(host: str, port: int) -> socket.socket:
    # A resolver could make `localhost` anything.
    address = "127.0.0.1" if host.lower() == "localhost" else host
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family)
    except (OSError, TypeError, ValueError) as error:
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            cause = "the port is in use; choose another with --port, or any free one with --port 0"
        else:
            cause = os.strerror(number) if number > 0 else "there is no such host"
        raise ValidationError(f"can't listen on {host}, port {port}: {cause}") from None
    # Connections inherit it. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: ASGIApp) -> uvicorn.Server:
    import uvicorn

    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket, announce: Callable[[str], None]) -> None:
    server = server_for(app)
    # Uvicorn raises a signal again once it has stopped. These also serve until it has started.
    before = {number: signal.signal(number, server.handle_exit) for number in _STOPPING}
    # It would report as an error each request that the end of the grace cuts short.
    logging.getLogger("uvicorn.error").addFilter(lambda record: not server.should_exit)
    try:
        announce(url_of(listener))
        server.run([listener])
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
