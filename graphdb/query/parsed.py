"""A query that has been parsed and checked, and can run on any database."""

from __future__ import annotations

import functools

from graphdb.errors import ValidationError
from graphdb.query import names
from graphdb.query.checks import check
from graphdb.query.syntax import tree
from graphdb.query.syntax.parser import parse
from graphdb.values.types import brief

_LONGEST_REMEMBERED = 100_000  # Characters.


class ParsedQuery:
    """What `parse_query` gives. `query` takes it in place of text.

    `columns` are those of its result, `parameters` the names that it needs values for, and
    `writes` says whether running it can change anything.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._checked = checked = check(parse(text), text)
        self.columns = ("plan",) if checked.explain else checked.columns
        self.parameters = frozenset(checked.parameters)
        self.writes = checked.writes and not checked.explain
        self._written = list(names.written(checked.query)) if self.writes else []

    def __repr__(self) -> str:
        return f"<ParsedQuery {brief(self.text)}>"

    @property
    def _first_write(self) -> int:
        writes = tree.Create | tree.Merge | tree.Update | tree.Delete
        return next(
            node.offset for node in tree.walk(self._checked.query) if isinstance(node, writes)
        )


_remembered = functools.lru_cache(maxsize=512)(ParsedQuery)


def parse_query(text: str | ParsedQuery) -> ParsedQuery:
    """Parse and check a query, without a database. Raises `QueryError` if it is wrong."""
    if isinstance(text, ParsedQuery):
        return text
    if not isinstance(text, str):
        raise ValidationError(f"a query must be a string, not {brief(text)}")
    return _remembered(text) if len(text) <= _LONGEST_REMEMBERED else ParsedQuery(text)
