"""Builds label expressions, and takes out the plain names that patterns hold directly."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from graphdb.query.syntax.tree import LabelTerm

if TYPE_CHECKING:
    from graphdb.query.syntax.actions import Span

Split = tuple[tuple[str, ...], LabelTerm | None]


def label_name(at: Span, name: str) -> LabelTerm:
    return LabelTerm("name", (), name, offset=at.start)


def any_label(at: Span) -> LabelTerm:
    return LabelTerm("%", offset=at.start)


def not_label(at: Span, operand: LabelTerm) -> LabelTerm:
    return LabelTerm("!", (operand,), offset=at.start)


def label_choice(at: Span, terms: list[LabelTerm]) -> LabelTerm:
    return _joined("|", terms)


def label_conjunction(at: Span, terms: list[LabelTerm]) -> LabelTerm:
    return _joined("&", terms)


def colon_labels(at: Span, terms: list[LabelTerm]) -> LabelTerm:
    if len(terms) > 1 and any(term.operator == "|" for term in terms):
        raise at.error("':' between labels can't be mixed with '|'; use '&' and parentheses")
    return _joined("&", terms)


def split_labels(term: LabelTerm | None) -> Split:
    """The labels that a node must all have, and what else the term asks."""
    parts = _parts("&", term) if term else ()
    rest = [part for part in parts if part.operator != "name"]
    names = tuple(part.name for part in parts if part.operator == "name")
    return names, _joined("&", rest) if rest else None


def split_types(term: LabelTerm | None) -> Split:
    """The types that a relationship must have one of, and what else the term asks."""
    parts = _parts("&", term) if term else ()
    for index, part in enumerate(parts):
        choices = _parts("|", part)
        if all(choice.operator == "name" for choice in choices):
            rest = parts[:index] + parts[index + 1 :]
            return tuple(choice.name for choice in choices), _joined("&", rest) if rest else None
    return (), term


def _parts(operator: str, term: LabelTerm) -> tuple[LabelTerm, ...]:
    return term.operands if term.operator == operator else (term,)


def _joined(operator: Literal["&", "|"], terms: Sequence[LabelTerm]) -> LabelTerm:
    if len(terms) == 1:
        return terms[0]
    operands = tuple(part for term in terms for part in _parts(operator, term))
    return LabelTerm(operator, operands, offset=terms[0].offset)
