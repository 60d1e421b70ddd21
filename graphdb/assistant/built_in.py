"""Answering a question that has been recognised as a built-in one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from graphdb import Project, code
from graphdb.assistant.answers import Answer
from graphdb.assistant.phrasings import IMPACT, Phrased
from graphdb.values.spelling import as_json

_REACHED = ("depth", "reason", "qualified_name", "kind", "file", "line", "confidence")


def holds_code(db: Project) -> bool:
    return bool(db.query("MATCH (r:Repository:CodeEntity) RETURN 1 LIMIT 1"))


def answer(db: Project, phrased: Phrased) -> Answer:
    """Raises `NotFoundError` if the code has nothing of the name that was asked about."""
    parameters = dict(phrased.parameters)
    found: code.Answer | code.Impact
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    if phrased.name == IMPACT:
        found, named = code.impact(db, **parameters), "name"
        columns = _REACHED
        rows = ([getattr(each, column) for column in _REACHED] for each in found.reached)
    else:
        found = code.ask(db, phrased.name, **parameters)
        named = next((each.name for each in found.question.parameters if each.classes), "")
        columns = found.columns
        rows = (row for row in found if not phrased.kinds or row["kind"] in phrased.kinds)
    if found.subject:
        parameters[named] = found.subject.qualified_name
    if phrased.kinds:
        parameters["kinds"] = list(phrased.kinds)
    warnings = list(found.warnings)
    if found.unresolved:
        count, namesakes = found.unresolved, len(found.unresolved_calls)
        which = f", {namesakes:,} of them of the same name" if namesakes else ""
        warnings.append(f"{count:,} call{'s' * (count != 1)} in scope went unresolved{which}")
    return Answer(
        "built-in",
        list(columns),
        [[as_json(value) for value in row] for row in rows],
        built_in=phrased.name,
        parameters=parameters,
        warnings=warnings,
    )
