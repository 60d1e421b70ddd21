"""Reads a file of code, in any language, for the routes that it may serve or call."""

from __future__ import annotations

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.facts import Facts, Omission


def parse(path: str, context: str, data: bytes) -> Outline:
    """Syntax errors are left for the file's analyzer to report."""
    try:
        if path.lower().endswith(".py"):
            from graphdb.code.application.routes import python

            unit = python.read(data)
        else:
            from graphdb.code.application.routes import syntax

            unit = syntax.read(path, data)
    except RecursionError:
        message = "not searched for routes: it is nested too deeply"
        return Outline(Facts(problems=[Omission(path, 0, message)]))
    return Outline(Facts(), msgpack.encode(unit) if unit else b"")
