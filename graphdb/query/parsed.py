"""A query that has been parsed and checked, and can run on any database."""

from __future__ import annotations

import functools

from graphdb.errors import ValidationError
from graphdb.query import names
from graphdb.query.checks import check
from graphdb.query.runtime.library import BUILT_IN
from graphdb.query.runtime.signatures import Library
from graphdb.query.syntax import tree
from graphdb.query.syntax.parser import parse
from graphdb.values.types import brief

_LONGEST_REMEMBERED = 100_000  # Characters.


class ParsedQuery:
    """What `parse_query` gives. `query` takes it in place of text.

    `columns` are those of its result, `parameters` the names that it needs values for, and
    `writes` says whether running it can change anything.
    """

    def __init__(self, text: str, library: Library = BUILT_IN) -> None:
        self.text = text
        self._checked = checked = check(parse(text), text, library)
        self.columns = checked.columns
        if checked.explain or checked.profile:
            self.columns = ("plan", "rows") if checked.profile else ("plan",)
        self.parameters = frozenset(checked.parameters)
        self.writes = checked.writes and not checked.explain
        self._written = list(names.written(checked.query)) if self.writes else []
        # The ontology's version, and the strictness, under which those names last passed.
        self._named_in: tuple[object, bool] | None = None

    def __repr__(self) -> str:
        return f"<ParsedQuery {brief(self.text)}>"

    @property
    def _first_write(self) -> int:
        write = self._checked.command or tree.first_write(self._checked.query)
        assert write is not None
        return write.offset


_remembered = functools.lru_cache(maxsize=512)(ParsedQuery)


def prepare(text: str | ParsedQuery, library: Library) -> ParsedQuery:
    """The query, checked against the functions and procedures that it will run with."""
    if isinstance(text, ParsedQuery):
        if text._checked.library is library or text._checked.library is BUILT_IN:
            return text
        text = text.text
    if not isinstance(text, str):
        raise ValidationError(f"a query must be a string, not {brief(text)}")
    return (_remembered if len(text) <= _LONGEST_REMEMBERED else ParsedQuery)(text, library)
