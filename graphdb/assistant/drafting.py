"""Having a model write a query: one draft, and one repair."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from graphdb import Project
from graphdb.assistant.answers import Attempt
from graphdb.assistant.checking import problems
from graphdb.assistant.client import ChatModel
from graphdb.assistant.errors import ModelError
from graphdb.assistant.extraction import query_in
from graphdb.assistant.outline import Outline
from graphdb.assistant.prompts import Prompter, complete
from graphdb.browsing import queries
from graphdb.errors import LimitError, NotFoundError, QueryError, ValidationError

_TOKENS = 300
LIMITS = queries.Limits()


class Drafted(NamedTuple):
    attempts: list[Attempt]
    rows: queries.Rows | None
    warnings: list[str]


def draft(db: Project, question: str, model: ChatModel) -> Drafted:
    outline = Outline(db)
    if not outline.schema.instances:
        return Drafted([], None, ["the project is empty, so the model was not asked"])
    prompter = Prompter(outline, question)
    attempts: list[Attempt] = []
    failed: tuple[str, str] | None = None
    for is_last in False, True:
        try:
            messages = partial(prompter.messages, failed=failed)
            reply = complete(model, messages, temperature=0, max_tokens=_TOKENS)
        except ModelError as error:
            return Drafted(attempts, None, [str(error)])
        query = query_in(reply)
        outcome = _run(outline, query, is_last) if query else "the reply holds no Cypher query"
        if not isinstance(outcome, str):
            return Drafted([*attempts, Attempt(query or reply, None)], *outcome)
        failed = query or reply, outcome
        attempts.append(Attempt(*failed))
    return Drafted(attempts, None, [])


def _run(outline: Outline, query: str, is_last: bool) -> tuple[queries.Rows, list[str]] | str:
    """The rows and any warnings, or else what is wrong.

    That nothing fits a pattern may be the true answer, so a repaired query runs in spite of it.
    """
    try:
        found = problems(outline, query)
        if any(each.certain or not is_last for each in found):
            return "\n".join(each.text for each in found)
        rows = queries.run(outline.db, query, limits=LIMITS)
    except (QueryError, LimitError, NotFoundError, ValidationError) as error:
        return str(error)
    if rows.truncated_by == "time" and not rows.rows:
        return f"the query found nothing in {LIMITS.seconds:g} s; it must do less work"
    return rows, [*(each.text for each in found), *rows.warnings]
