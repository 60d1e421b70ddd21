"""Lists of attribute-value pairs, as Python values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final

from graphdb.errors import ValidationError
from graphdb.ontology.scaffold import NAME_ATTRIBUTES, SCAFFOLD
from graphdb.ontology.terms.blueprint import Values
from graphdb.ontology.terms.declarations import Said
from graphdb.ontology.terms.nodes import Node, NodeTable, split_pair
from graphdb.ontology.terms.tagged import read_tagged
from graphdb.ontology.terms.term import LineError, Term
from graphdb.values.special import UNKNOWN
from graphdb.values.types import MAX_NESTING, conform, fitting_types

_BOOLEANS: Final = {"true": True, "false": False}


class ValueReader:
    """Reads value lists, and keeps in `used` the first line on which each attribute is a key."""

    def __init__(self, nodes: NodeTable, types: Mapping[Node, Said]) -> None:
        self._nodes = nodes
        self._types = types
        self.used: dict[Node, int] = {}

    def of_node(self, node: Node) -> Values:
        name_attribute = NAME_ATTRIBUTES[node.kind]
        values = self._read(node.statement.values, name_attribute)
        if values.pop(name_attribute, node.name) != node.name:
            raise LineError(node.line, f"{node} has a different name among its values")
        return values

    def of_row(self, pairs: Term) -> Values:
        # On a relationship, as on an instance, `name` is an ordinary property.
        return self._read(pairs, NAME_ATTRIBUTES["instance"])

    def _read(self, pairs: Term, name_attribute: int) -> Values:
        if pairs.type != "list":
            raise pairs.mismatch("a list of attribute-value pairs")
        values: Values = {}
        for pair in pairs.value:
            key, value = split_pair(pair)
            attribute = self._nodes.find(key, "unknown attribute")
            if attribute.kind != "attribute":
                raise LineError(key.line, f"{attribute} is not an attribute")
            if attribute.nref in SCAFFOLD and attribute.nref != name_attribute:
                raise LineError(key.line, f"the scaffold's {attribute} can't hold a value here")
            if attribute.nref in values:
                raise LineError(key.line, f"{attribute} is given two values")
            self.used.setdefault(attribute, key.line)
            values[attribute.nref] = (
                None if value.is_atom("undefined") else self._value(attribute, value)
            )
        return {nref: value for nref, value in values.items() if value is not None}

    def _value(self, attribute: Node, term: Term) -> object:
        value, declared = _convert(term), self._types.get(attribute)
        # An integer stays one under `float`, as it does when an attribute is given that type.
        if declared is None or type(value) in fitting_types(declared.value):
            return value
        try:
            return conform(value, declared.value)
        except ValidationError as error:
            cause = f"{attribute} has a type on line {declared.line}: {error}"
            raise LineError(term.line, cause) from None


def _convert(term: Term, depth: int = 0) -> object:
    if term.type == "map":
        value = read_tagged(term)
        if depth and value is UNKNOWN:
            raise LineError(term.line, "can't store unknown inside a list or tuple")
        return value
    if term.is_atom("undefined"):
        raise LineError(term.line, "can't store undefined inside a list or tuple")
    if term.type == "atom":
        return _BOOLEANS.get(term.value, term.value)
    if term.type in ("list", "tuple"):
        if depth == MAX_NESTING:
            raise LineError(term.line, f"can't store a value nested more than {MAX_NESTING} deep")
        return [_convert(item, depth + 1) for item in term.value]
    return term.value
