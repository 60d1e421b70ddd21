"""The objects of one subject and predicate, as a value and as nodes to connect to."""

from __future__ import annotations

from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats.rdf.literals import Literal, by_language, decode
from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.triples import Term, Triples
from graphdb.values.types import MAX_NESTING


class Values:
    def __init__(self, triples: Triples, tally: Tally) -> None:
        self._triples, self._tally = triples, tally

    def read(self, terms: list[Term]) -> tuple[Any, list[str]]:
        """The value is None if there are only nodes, and a list if there are several literals."""
        if len(terms) == 1 and isinstance(terms[0], Literal):
            return decode(terms[0], self._tally), []
        kept, translations = by_language([term for term in terms if isinstance(term, Literal)])
        for each in translations:
            self._tally.add("left out translations", each.language)
        values = [decode(each, self._tally) for each in kept]
        targets: list[str] = []
        for term in terms:
            if isinstance(term, str):
                values += self._unfold(term, targets, set(), 1)
        return (values if len(values) > 1 else values[0] if values else None), targets

    def _unfold(self, term: Term, targets: list[str], seen: set[str], depth: int) -> list[Any]:
        """The term's value in a list, or an empty list if it only adds to the targets."""
        if isinstance(term, Literal):
            return [decode(term, self._tally)]
        members = self._triples.members(term)
        if members is None:
            targets.append(term)
            if depth > 1:
                self._tally.add("connected members of lists without their order")
            return []
        if depth > MAX_NESTING or (members and term in seen):
            raise ValidationError(f"a list is in a list twice, or over {MAX_NESTING} deep")
        seen.add(term)
        items = [item for each in members for item in self._unfold(each, targets, seen, depth + 1)]
        return [items] if items or not members else []
