"""What a request must pass before any route sees it, and the headers of every response."""

from __future__ import annotations

import asyncio
from collections.abc import Collection

from fastapi import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphdb.server import hosts
from graphdb.server.failures import logger, refusal
from graphdb.server.tokens import Keyring, Token

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_PAGES = ("/", "/docs")


class Guard:
    """ASGI middleware. It leaves the request's token, if it has a right one, in the scope."""

    def __init__(self, app: ASGIApp, keyring: Keyring, allowed_hosts: Collection[str]) -> None:
        self._app = app
        self._keyring = keyring
        self._allowed_hosts = allowed_hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, started = Headers(scope=scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, sent = True, MutableHeaders(scope=message)
                sent.update(_HEADERS)
                # Files have an ETag, and are asked for again so that an upgrade shows at once.
                sent["Cache-Control"] = "no-cache" if "etag" in sent else "no-store"
            await send(message)

        scope["graphdb.token"] = self._token(headers)
        answer = self._refusal(scope, headers) or self._app
        try:
            await answer(scope, receive, send_with_headers)
        except asyncio.CancelledError:
            if not started:
                await refusal(503, "the server is stopping")(scope, receive, send_with_headers)
        except Exception:
            logger.exception("internal error in %s %r", scope["method"], scope["path"])
            if not started:
                failure = refusal(500, "internal error; the server's log says where")
                await failure(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        client = (scope.get("client") or ("",))[0]
        if not self._keyring and hosts.is_address(client) and not hosts.is_loopback(client):
            return refusal(403, "a server without tokens answers only its own machine")
        named = headers.getlist("host")
        if len(named) != 1 or not self._is_ours(hosts.name_in(named[0])):
            return refusal(
                421, "the Host header names another server; a name is added with --allow-host"
            )
        if _is_from_elsewhere(headers) and not _opens_a_page(scope, headers):
            return refusal(403, "another site's page can't use this service")
        return None

    def _is_ours(self, host: str | None) -> bool:
        """A stranger can point a name of theirs at this machine, but not an address."""
        if host is None:
            return False
        is_reachable = bool(self._keyring) and hosts.is_address(host)
        return is_reachable or hosts.is_loopback(host) or host in self._allowed_hosts

    def _token(self, headers: Headers) -> Token | None:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        return self._keyring.find(secret.strip()) if scheme.lower() == "bearer" else None


def _is_from_elsewhere(headers: Headers) -> bool:
    # Another port of this machine is "same-site". "none" is the user's own act, or a prefetch
    # that any page may have asked for.
    site = headers.get("sec-fetch-site", "none")
    if site != "same-origin" and (site != "none" or "sec-purpose" in headers):
        return True
    source = headers.get("origin", headers.get("referer"))
    if source is None:
        return False
    # The scheme is not compared, as a proxy may have taken the TLS off.
    return source.lower().partition("://")[2].partition("/")[0] != headers["host"].lower()


def _opens_a_page(scope: Scope, headers: Headers) -> bool:
    """A link from anywhere may lead to the pages, which hold no data."""
    path = scope["path"].removeprefix(scope.get("root_path", ""))
    is_link = headers.get("sec-fetch-dest", "document") == "document"
    return scope["method"] == "GET" and path in _PAGES and is_link
