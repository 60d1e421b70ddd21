"""The statements that bear on a line: a backward slice, cut off by distance."""

from __future__ import annotations

import os
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from graphdb import Environment, Project
from graphdb.code.answers.names import Subject, find
from graphdb.code.answers.scope import Scope, reading
from graphdb.errors import NotFoundError, ValidationError

_DECAY = 0.5
_SHOWN = "s.line, s.end_line, s.statement_type, s.text"
_IN_FILE = """MATCH (file)-[:DEFINES]->(:Function)-[:Child]->(s:Statement)
WHERE id(file) = $file AND s.stale IS NULL AND s.statement_type <> 'exit'"""
_AT_LINE = f"""{_IN_FILE} AND s.line <= $line AND coalesce(s.end_line, s.line) >= $line
RETURN id(s), {_SHOWN}"""
_NEAREST = f"{_IN_FILE} RETURN s.line ORDER BY abs(s.line - $line), s.line LIMIT 1"
_LEFT_OUT = """MATCH (file)-[:DEFINES]->(f:Function)
WHERE id(file) = $file AND f.stale IS NULL AND f.line <= $line <= f.end_line
  AND NOT (f)-[:Child]->(:Statement) RETURN f.name"""
_SOURCES = f"""UNWIND $level AS nref MATCH (user)<-[r:DATA_DEP|CONTROL_DEP]-(s:Statement)
WHERE id(user) = nref AND s.stale IS NULL
RETURN id(s), {_SHOWN}, user.line, type(r), r.variables, r.branches"""
_ROOTS = """MATCH (r:Repository) WHERE r.root IS NOT NULL AND r.name = coalesce($repository, r.name)
RETURN r.name, toString(r.root) AS root, r.has_statements IS NULL AS is_plain
ORDER BY is_plain, size(root) DESC, r.name"""
_STATE = """MATCH (file)-[:Parent*]->(r:Repository) WHERE id(file) = $file
RETURN r.has_statements, resolve(file, 'language'), file._unparsed"""


class SlicedStatement(NamedTuple):
    """`distance` is in dependences from the line asked about, and `weight` halves with each."""

    file: str
    line: int
    end_line: int
    statement_type: str
    text: str
    distance: int
    weight: float
    why: str
    nref: int


class Slice(Struct):
    """`statements` are nearest first. `omitted` counts those in reach but over the limit."""

    statements: list[SlicedStatement]
    omitted: int
    warnings: list[str]


def slice(
    db: Project | Environment,
    file: str | os.PathLike[str],
    line: int,
    *,
    hops: int = 3,
    limit: int = 50,
    repository: str | None = None,
) -> Slice:
    """The statements on a line, and those that they depend on within `hops` steps.

    `file` is a path on disk or in the repository, or an ending of one. Raises `NotFoundError` if
    it is unknown, its statements are not indexed, or the line has none.
    """
    for name, value, least in ("line", line, 1), ("hops", hops, 0), ("limit", limit, 1):
        if type(value) is not int or not least <= value < 2**63:
            raise ValidationError(f"{name} must be a whole number from {least}, not {value!r:.60}")
    given = os.fspath(file) if isinstance(file, os.PathLike) else file
    with reading(db, repository, "regex") as scope:
        scope, given = _in_checkout(scope, given)
        subject, warnings = find(scope, given, ("SourceFile", "IncludeFile"))
        rows = list(scope.query(_AT_LINE, file=subject.nref, line=line))
        if not rows:
            raise _nothing_at(scope, subject, line)
        # A nested class is one statement, but its methods have their own.
        rows = [row for row in rows if row[3] != "class"] or rows
        path = str(subject.file)
        level = [_sliced(path, row, 0, f"is on line {line}") for row in rows]
        found: dict[int, SlicedStatement] = {}
        while level:
            level.sort(key=lambda each: (each.line or 0, each.text or ""))
            found.update((each.nref, each) for each in level)
            level = _sources(scope, level, found) if level[0].distance < hops else []
    return Slice(list(found.values())[:limit], max(len(found) - limit, 0), warnings)


def _in_checkout(scope: Scope, given: str) -> tuple[Scope, str]:
    """A file on disk goes by its path in the innermost repository with statements that holds it."""
    if isinstance(given, str) and os.path.isfile(given):
        place = Path(given).resolve()
        for name, root, _ in scope.query(_ROOTS):
            if place.is_relative_to(root):
                return scope.only(name), place.relative_to(root).as_posix()
    return scope, given


def _sliced(path: str, row: Any, distance: int, why: str) -> SlicedStatement:
    nref, line, end_line, kind, text = row[:5]
    weight = _DECAY**distance
    return SlicedStatement(path, line, end_line or line, kind, text, distance, weight, why, nref)


def _sources(
    scope: Scope, level: list[SlicedStatement], found: dict[int, SlicedStatement]
) -> list[SlicedStatement]:
    """The statements one step further, each with all that it does for this level."""
    rows: dict[int, Any] = {}
    reasons: defaultdict[int, defaultdict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for row in scope.query(_SOURCES, level=[each.nref for each in level]):
        nref, _, _, kind, _, line, type_, variables, branches = row
        if nref not in found:
            rows[nref] = row
            reasons[nref][_reason(kind, type_, variables, branches)].add(line or 0)
    path, distance = level[0].file, level[0].distance + 1
    return [_sliced(path, row, distance, _why(reasons[nref])) for nref, row in rows.items()]


def _reason(kind: str, type_: str, variables: Any, branches: Any) -> str:
    """With "\\0" where the lines go."""
    if type_ == "DATA_DEP":
        return f"defines {_joined(variables, ', ')} for \0" if variables else "gives a value to \0"
    if kind == "entry":
        return "leads to \0"
    return f"controls \0 ({_joined(branches, ' or ')})" if branches else "controls \0"


def _joined(values: Any, glue: str) -> str:
    return glue.join(map(str, values)) if isinstance(values, list) else str(values)


def _why(reasons: dict[str, set[int]]) -> str:
    return "; ".join(
        reason.replace("\0", f"line{'s' * (len(lines) > 1)} {_joined(sorted(lines), ', ')}")
        for reason, lines in sorted(reasons.items())
    )


def _nothing_at(scope: Scope, file: Subject, line: int) -> NotFoundError:
    nearest = [each for (each,) in scope.query(_NEAREST, file=file.nref, line=line)]
    for has_statements, language, is_unparsed in scope.query(_STATE, file=file.nref):
        if language != "python":
            return NotFoundError(f"{file.file} is not Python, and only that has statements")
        if not has_statements:
            return NotFoundError(
                f"the statements of {file.repository} are not indexed; "
                "run `graphdb code index --statements` (statements=True in Python)"
            )
        if is_unparsed and not nearest:
            return NotFoundError(f"{file.file} has no statements, as it could not be parsed")
    for (name,) in scope.query(_LEFT_OUT, file=file.nref, line=line):
        return NotFoundError(
            f"{name} in {file.file} has no statements, as it is too large or nested too deeply"
        )
    if nearest:
        return NotFoundError(
            f"line {line} of {file.file} has no statement of a function; "
            f"the nearest is on line {nearest[0]}"
        )
    return NotFoundError(f"{file.file} has no functions, and only they have statements")
