"""Answering a question that has been recognised as a built-in one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from graphdb import Project, code
from graphdb.assistant.answers import Answer
from graphdb.assistant.phrasings import IMPACT, Phrased
from graphdb.errors import NotFoundError
from graphdb.values.spelling import as_json

_REACHED = ("depth", "reason", "qualified_name", "kind", "file", "line", "confidence")
_CALLABLE = ("Function", "Method", "External")
_FILES = ("SourceFile", "IncludeFile")
_KINDS_BY_NOUN = {
    "function": _CALLABLE,
    "method": _CALLABLE,
    "class": ("Class", "External"),
    "file": _FILES,
    "module": (*_FILES, "Script", "Module", "External"),
    "table": ("Table",),
    "column": ("Field",),
    "field": ("Field", "Variable"),
}


def holds_code(db: Project) -> bool:
    return bool(db.query("MATCH (r:Repository:CodeEntity) RETURN 1 LIMIT 1"))


def answer(db: Project, phrased: Phrased) -> Answer:
    """Raises `NotFoundError` if the code has nothing of the name that was asked about."""
    named = "name"
    if phrased.name != IMPACT:
        taken = code.questions()[phrased.name].parameters
        named = next((each.name for each in taken if each.classes), "")
    try:
        return _answer(db, phrased, named, dict(phrased.parameters))
    except code.AmbiguousNameError as error:
        fitting = [each for each in error.candidates if _is_meant(phrased, named, each.kind)]
        if len(fitting) != 1:
            raise
        (meant,) = fitting
    name = meant.file if meant.kind in _FILES else meant.qualified_name
    return _answer(db, phrased, named, phrased.parameters | {named: name})


def _is_meant(phrased: Phrased, named: str, kind: str) -> bool:
    return kind in _KINDS_BY_NOUN.get(phrased.nouns.get(named, ""), (kind,))


def _answer(db: Project, phrased: Phrased, named: str, parameters: dict[str, Any]) -> Answer:
    found: code.Answer | code.Impact
    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    if phrased.name == IMPACT:
        found = code.impact(db, **parameters)
        columns = _REACHED
        rows = ([getattr(each, column) for column in _REACHED] for each in found.reached)
    else:
        found = code.ask(db, phrased.name, **parameters)
        columns = found.columns
        rows = (row for row in found if not phrased.kinds or row["kind"] in phrased.kinds)
    if found.subject:
        if not _is_meant(phrased, named, found.subject.kind):
            raise NotFoundError(f"expected a {phrased.nouns[named]}, but found {found.subject}")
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
