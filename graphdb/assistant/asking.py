"""Answering a question in plain words: by a built-in question, a model's query, or a search."""

from __future__ import annotations

from graphdb import Environment, Project
from graphdb.assistant import built_in
from graphdb.assistant.answers import Answer, Attempt
from graphdb.assistant.client import ChatModel, chosen
from graphdb.assistant.drafting import draft
from graphdb.assistant.errors import ModelError, NoModelError
from graphdb.assistant.explaining import explanation
from graphdb.assistant.fallback import searched
from graphdb.assistant.phrasings import recognise
from graphdb.errors import NotFoundError, ValidationError
from graphdb.values.types import brief, check_text, flag

_LONGEST_QUESTION = 1000


def ask(
    db: Project | Environment,
    question: str,
    *,
    model: ChatModel | None = None,
    explain: bool = False,
) -> Answer:
    """Answer by a built-in question if one fits, else by a query from the model, else by search.

    `explain` has the model put the answer in prose too. Nothing is ever written. A model that is
    missing or fails is among the answer's `warnings`. Raises `AmbiguousNameError` if a built-in
    question names several things.
    """
    db = db.project(create=False) if isinstance(db, Environment) else db
    if not isinstance(db, Project):
        raise ValidationError(f"expected a project or an environment, got {brief(db)}")
    if not isinstance(question, str) or not question.strip() or len(question) > _LONGEST_QUESTION:
        raise ValidationError(
            f"expected a question of 1 to {_LONGEST_QUESTION:,} characters, got {brief(question)}"
        )
    check_text(question)
    question, explain = question.strip(), flag(explain, "explain")
    model = None if model is None else chosen(model)

    warnings: list[str] = []
    attempts: list[Attempt] = []
    has_code = built_in.holds_code(db)
    answer = _built_in(db, question, warnings) if has_code else None
    if answer is None or explain:
        try:
            model = chosen(model)
        except NoModelError as error:
            warnings.append(str(error))
    if answer is None and model is not None:
        attempts, found, notes = draft(db, question, model)
        warnings += notes
        if found is not None:
            query = attempts[-1].query
            answer = Answer("model", found.columns, found.rows, found.truncated_by, query=query)
    if answer is None:
        answer = searched(db, question, has_code)
    if explain and model is not None:
        _explain(db, question, answer, model, has_code)
    answer.attempts = attempts
    answer.warnings = list(dict.fromkeys([*warnings, *answer.warnings]))
    return answer


def _built_in(db: Project, question: str, warnings: list[str]) -> Answer | None:
    if phrased := recognise(question):
        try:
            return built_in.answer(db, phrased)
        except NotFoundError as error:  # "Who calls Ann?" may be about something other than code.
            warnings.append(f"the built-in question {phrased.name} does not apply: {error}")
    return None


def _explain(db: Project, question: str, answer: Answer, model: ChatModel, has_code: bool) -> None:
    if not answer.rows:
        answer.warnings.append("there is no explanation, as there are no rows to explain")
        return
    try:
        answer.explanation = explanation(db, question, answer, model, has_code)
    except ModelError as error:
        answer.warnings.append(f"there is no explanation: {error}")
