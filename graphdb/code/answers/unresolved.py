"""The calls whose target no parser could tell, which are what an answer may lack."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from msgspec import json

from graphdb.code.answers.question import UNRATED, within
from graphdb.code.answers.scope import Scope


class UnresolvedCall(NamedTuple):
    name: str
    caller: str
    file: str | None
    line: int


_decode_sites = json.Decoder(list[tuple[str, list[str], list[int]]]).decode


def in_repository(scope: Scope, names: Collection[str]) -> tuple[int, list[UnresolvedCall]]:
    """How many there are, and those with one of the names, from the summaries that files hold."""
    total, wanted = 0, set(names)
    spelt = json.encode(*wanted).decode() if len(wanted) == 1 else None  # Saves decoding most.
    calls: list[UnresolvedCall] = []
    for count, sites, file in scope.query(
        f"""MATCH (n) WHERE n._unresolved_count > 0 AND n.stale IS NULL AND {within("n")}
        RETURN n._unresolved_count, n._unresolved_sites, resolve(n, 'path')"""
    ):
        total += count
        if not wanted or (spelt and spelt not in sites):
            continue
        calls += (
            UnresolvedCall(name, caller, file, line)
            for caller, called, lines in _decode_sites(sites)
            if not wanted.isdisjoint(called)
            for name, line in zip(called, lines, strict=True)
            if name in wanted
        )
    return total, sorted(calls, key=lambda each: (each.file or "", each.line, each.name))


def unparsed(scope: Scope) -> list[str]:
    """A warning, if there are files whose calls may be neither in the graph nor counted."""
    rows = scope.query(
        f"""CALL () {{ MATCH (n) WHERE n._unparsed = true RETURN n }}
        WITH n WHERE n['stale'] IS NULL AND {within("n")} RETURN n['path'] AS path ORDER BY path"""
    )
    if not rows:
        return []
    files = "1 file was" if len(rows) == 1 else f"{len(rows):,} files were"
    paths = ", ".join(str(path) for (path,) in rows[:3]) + (", ..." if len(rows) > 3 else "")
    return [f"the answer may be incomplete, as {files} not fully parsed: {paths}"]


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
    ((count, files),) = scope.query(
        """UNWIND $seen AS nref MATCH (n) WHERE id(n) = nref AND n.stale IS NULL
        RETURN sum(size(n.unresolved_calls)), collect(CASE WHEN n:SourceFile THEN nref END)""",
        seen=list(seen),
    )
    return int(count) + (_in_files(scope, set(files)) if files else 0)


def _in_files(scope: Scope, files: set[int]) -> int:
    """Those of the files' symbols. A loaded symbol holds its own summary."""
    rows = scope.query(
        """MATCH (n) WHERE n._unresolved_count > 0 AND n.stale IS NULL
        OPTIONAL MATCH (n)<-[:DEFINES]-(file)
        RETURN id(coalesce(file, n)), n._unresolved_count - CASE WHEN n:SourceFile
          THEN coalesce(size(n.unresolved_calls), 0) ELSE 0 END"""
    )
    return sum(count for file, count in rows if file in files)
