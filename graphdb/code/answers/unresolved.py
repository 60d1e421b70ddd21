"""The calls whose target no parser could tell, which are what an answer may lack."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from graphdb.code.answers.catalog import UNRATED, within
from graphdb.code.answers.scope import Scope


class UnresolvedCall(NamedTuple):
    name: str
    caller: str
    file: str
    line: int


def in_repository(scope: Scope) -> int:
    count: int = scope.query(
        f"""MATCH (n) WHERE n._unresolved_count > 0 AND n.stale IS NULL AND {within("n")}
        RETURN sum(n._unresolved_count)"""
    ).scalar()
    return count


def within_calls(scope: Scope, nref: int, calls: int) -> int:
    """Those of a symbol or file, and of all that it reaches by so many calls."""
    seen = level = {nref}
    while level and calls:
        rows = scope.query(
            f"""UNWIND $level AS nref MATCH (a)-[r:CALLS]->(b) WHERE id(a) = nref
            AND coalesce(r.confidence, '{UNRATED}') IN $confidences RETURN DISTINCT id(b)""",
            level=list(level),
        )
        level = {each for (each,) in rows} - seen
        seen, calls = seen | level, calls - 1
    count: int = scope.query(
        """UNWIND $seen AS nref MATCH (a)-[:DEFINES*0..1]->(s:Symbol)
        WHERE id(a) = nref AND s.stale IS NULL RETURN sum(size(s.unresolved_calls))""",
        seen=list(seen),
    ).scalar()
    return count


def named(scope: Scope, names: Collection[str]) -> list[UnresolvedCall]:
    rows = scope.query(
        f"""MATCH (n) WHERE n._unresolved_count > 0
          AND any(name IN n._unresolved_names WHERE name IN $names) AND {within("n")}
        MATCH (n)-[:DEFINES*0..1]->(s)
        WHERE any(name IN s.unresolved_calls WHERE name IN $names) AND s.stale IS NULL
        WITH DISTINCT s
        UNWIND range(0, size(s.unresolved_calls) - 1) AS i
        WITH s, s.unresolved_calls[i] AS name, s.unresolved_lines[i] AS line WHERE name IN $names
        RETURN name, s.qualified_name AS caller, s.path AS file, line ORDER BY file, line, name""",
        names=list(names),
    )
    return [UnresolvedCall(*row) for row in rows]
