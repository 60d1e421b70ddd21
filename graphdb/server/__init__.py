"""A database for other programs: a read-only HTTP service with its explorer, and MCP."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from graphdb import extras

if TYPE_CHECKING:
    from graphdb.browsing.queries import Limits
    from graphdb.server.app import create_app
    from graphdb.server.tokens import Token

__all__ = ["Limits", "Token", "create_app"]

# Each is imported at its first use, as only HTTP needs FastAPI.
_HOMES = {"Limits": "browsing.queries", "Token": "server.tokens", "create_app": "server.app"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "create_app":
        extras.require("fastapi", "the HTTP service")
    return getattr(importlib.import_module(f"graphdb.{_HOMES[name]}"), name)
