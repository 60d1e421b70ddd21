"""Running a built-in question."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

from graphdb import Environment, Project, Result, Row
from graphdb.code.answers import unresolved
from graphdb.code.answers.catalog import QUESTIONS
from graphdb.code.answers.names import Subject, find
from graphdb.code.answers.question import Parameter, Question
from graphdb.code.answers.scope import Scope, reading
from graphdb.code.answers.unresolved import UnresolvedCall
from graphdb.errors import NotFoundError, ValidationError, did_you_mean


class Answer(Sequence[Row]):
    """A question's rows, which `result` has as a query's, and what bounds them.

    `unresolved` counts the calls in scope whose target is not known. For `callers`,
    `unresolved_calls` lists those that have the name of the `subject`.
    """

    def __init__(
        self,
        question: Question,
        subject: Subject | None,
        result: Result,
        unresolved: int,
        unresolved_calls: list[UnresolvedCall],
        warnings: list[str],
    ) -> None:
        self.question = question
        self.subject = subject
        self.result = result
        self.columns = result.columns
        self.unresolved = unresolved
        self.unresolved_calls = unresolved_calls
        self.warnings = warnings

    def __len__(self) -> int:
        return len(self.result)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.result)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        return self.result[index]

    def __repr__(self) -> str:
        return f"<Answer to {self.question.name}: rows={len(self)}, unresolved={self.unresolved}>"

    def dicts(self) -> list[dict[str, Any]]:
        return self.result.dicts()


def questions() -> dict[str, Question]:
    """The built-in questions by name, each with its description, parameters and Cypher."""
    return {each.name: each for each in QUESTIONS}


def ask(
    db: Project | Environment,
    question: str,
    /,
    *arguments: Any,
    repository: str | None = None,
    min_confidence: str = "regex",
    **parameters: Any,
) -> Answer:
    """Answer a built-in question from what is committed. Its parameters go in order, or by name.

    Raises `NotFoundError` for an unknown question or name, and `AmbiguousNameError` for a name
    that fits several entities.
    """
    asked = question_named(question)
    values = bound(asked, arguments, parameters)
    with reading(db, repository, min_confidence) as scope:
        subject, warnings = None, list[str]()
        for parameter in asked.parameters:
            if parameter.classes:
                subject, warnings = find(scope, values[parameter.name], parameter.classes)
                scope = scope.only(subject.repository)
                values |= {parameter.name: subject.qualified_name, "path": subject.file}
        result = (scope.query if subject else scope.survey)(asked.text, **values)
        count, calls = _unresolved(scope, asked, subject, values)
        warnings += unresolved.unparsed(scope)
    return Answer(asked, subject, result, count, calls, warnings)


def question_named(name: str) -> Question:
    known = questions()
    if not isinstance(name, str):
        raise ValidationError(f"expected a question's name, got {name!r:.60}")
    if found := known.get(name.replace("-", "_")):
        return found
    hint = did_you_mean(name, known) or f"; there are {', '.join(known)}"
    raise NotFoundError(f"there is no question {name!r:.80}{hint}")


def bound(question: Question, arguments: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each of the question's own parameters."""
    names = [each.name for each in question.parameters]
    takes = f"{question.name} takes {', '.join(names) or 'no parameters'}"
    if len(arguments) > len(names):
        raise ValidationError(f"{takes}, so {arguments[len(names)]!r:.60} is one too many")
    given = dict(zip(names, arguments, strict=False))
    for name, value in named.items():
        if name not in names:
            raise ValidationError(f"{takes}, not {name!r:.60}{did_you_mean(name, names)}")
        if name in given:
            raise ValidationError(f"{name} is given twice")
        given[name] = value
    return {
        each.name: _checked(question, each, given.get(each.name)) for each in question.parameters
    }


def _checked(question: Question, parameter: Parameter, value: Any) -> Any:
    default = parameter.default
    if value is None:
        if default is None:
            raise ValidationError(
                f"{question.name} needs {parameter.name}. {parameter.description}"
            )
        return default
    if isinstance(default, bool):
        fits, expected = isinstance(value, bool), "true or false"
    elif isinstance(default, int):
        fits, expected = type(value) is int and 0 < value < 2**63, "a positive integer"
    elif isinstance(default, float):
        fits = isinstance(value, int | float) and type(value) is not bool and 0 <= value <= 1
        expected = "a number from 0 to 1"
    else:
        fits, expected = isinstance(value, str), "a string"
    if not fits:
        raise ValidationError(f"{parameter.name} must be {expected}, not {value!r:.60}")
    return value


def _unresolved(
    scope: Scope, question: Question, subject: Subject | None, values: Mapping[str, Any]
) -> tuple[int, list[UnresolvedCall]]:
    if subject is None or question.scope == "repository":
        names = [subject.name] if subject and question.namesakes else []
        return unresolved.in_repository(scope, names)
    calls = values["depth"] - 1 if question.scope == "reached" else 0
    return unresolved.within_calls(scope, subject.nref, calls), []
