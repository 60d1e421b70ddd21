"""The functions and procedures that the layers above queries, and open databases, add."""

from __future__ import annotations

import contextlib
import weakref

from graphdb.api.handle import Handle
from graphdb.errors import QueryError
from graphdb.query import ParsedQuery, prepare
from graphdb.query.runtime.library import BUILT_IN, PROCEDURES
from graphdb.query.runtime.signatures import Library

PROCEDURES.include("graphdb.rules.procedures")

_extended: weakref.WeakSet[Handle] = weakref.WeakSet()


def extend(handle: Handle, library: Library) -> None:
    handle.library = library
    _extended.add(handle)


def parse_query(text: str | ParsedQuery) -> ParsedQuery:
    """Parse and check a query, without running it. Raises `QueryError` if it is wrong.

    It may call what any open database has registered.
    """
    try:
        return prepare(text, BUILT_IN)
    except QueryError as error:
        if error.detail in ("UnknownFunction", "ProcedureNotFound"):
            for handle in list(_extended):
                with contextlib.suppress(QueryError):
                    return prepare(text, handle.library)
        raise
