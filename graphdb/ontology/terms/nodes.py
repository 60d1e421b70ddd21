"""The nodes that a file declares: their nrefs, kinds and names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, cast

from graphdb.errors import did_you_mean
from graphdb.ontology.scaffold import NAME_ATTRIBUTES, SCAFFOLD
from graphdb.ontology.terms.blueprint import Kind
from graphdb.ontology.terms.statements import NodeStatement, Statements, one_of
from graphdb.ontology.terms.term import LineError, Term

DEFAULT_FLOOR: Final = 10000
# The engine takes nrefs of its own as soon as a file has loaded, so some must be left.
MAX_NREF: Final = 2**63 - 2**32


@dataclass(frozen=True, eq=False)
class Node:
    nref: int
    kind: Kind
    name: str
    statement: NodeStatement

    @property
    def line(self) -> int:
        return self.statement.line

    def __str__(self) -> str:
        return f"{self.kind} {self.statement.nref.value} ({self.name!r})"


class NodeTable:
    """The nodes, in the file's order, found by the integer or atom that the file calls them."""

    def __init__(self, statements: Statements) -> None:
        self._atoms_allowed = statements.later_dialect
        self._nodes: dict[int | str, Node] = {}
        keys = [self._key(statement.nref) for statement in statements.nodes]
        self.floor = _floor(statements)
        for key, statement in zip(keys, statements.nodes, strict=True):
            self._add(key, statement)
        self._check_scaffold()
        if statements.nref_start is None and not statements.later_dialect:
            raise LineError(
                statements.nodes[0].line,
                "nref_start is missing; a file whose nodes name their parents needs one, such as"
                f" {{nref_start, {DEFAULT_FLOOR}}}.",
            )

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes.values())

    def scaffold(self, nref: int) -> Node:
        return self._nodes[nref]

    def find(self, term: Term, fault: str) -> Node:
        """The node that `term` names. `fault` opens the message if there is none."""
        key = self._key(term)
        if key not in self._nodes:
            atoms = [atom for atom in self._nodes if isinstance(atom, str)]
            nearest = did_you_mean(key, atoms) if isinstance(key, str) else ""
            raise LineError(term.line, f"{fault} {key}: no node in the file has that nref{nearest}")
        return self._nodes[key]

    def _key(self, term: Term) -> int | str:
        if term.type == "atom" and self._atoms_allowed and term.value != "undefined":
            return str(term.value)
        return _number(term)

    def _add(self, key: int | str, statement: NodeStatement) -> None:
        if key in self._nodes:
            first = self._nodes[key].line
            raise LineError(statement.line, f"duplicate nref {key}: line {first} declares it too")
        kind = cast(Kind, one_of(statement.kind, NAME_ATTRIBUTES, "kind"))
        if isinstance(key, str):
            nref = self.floor
            self.floor += 1
        else:
            nref = key
        self._nodes[key] = Node(nref, kind, _name(statement.name, kind), statement)

    def _check_scaffold(self) -> None:
        for nref, (kind, name, parent) in SCAFFOLD.items():
            node = self._nodes.get(nref)
            if node is None:
                # It has no line of its own; its parent's is the nearest thing.
                line = 1 if parent is None else self._nodes[parent].line
                raise LineError(line, f"scaffold node {nref} (the {kind} {name!r}) is absent")
            if (node.kind, node.name) != (kind, name):
                raise LineError(
                    node.line,
                    f"scaffold node {nref} must be the {kind} {name!r},"
                    f" not the {node.kind} {node.name!r}",
                )


def split_pair(term: Term) -> tuple[Term, Term]:
    """The two halves of `{Attr, Value}` or `#{attribute => Attr, value => Value}`."""
    if term.type == "tuple" and len(term.value) == 2:
        return term.value[0], term.value[1]
    if term.type == "map" and len(term.value) == 2:
        entries = {key.value: value for key, value in term.value if key.type == "atom"}
        if entries.keys() == {"attribute", "value"}:
            return entries["attribute"], entries["value"]
    raise term.mismatch("{Attr, Value} or #{attribute => Attr, value => Value}")


def _number(term: Term) -> int:
    if term.type != "integer":
        raise term.mismatch("an nref (a positive integer)")
    if not 1 <= term.value <= MAX_NREF:
        raise LineError(term.line, f"nref {term.value} is out of range: use 1 to {MAX_NREF}")
    return int(term.value)


def _floor(statements: Statements) -> int:
    numbered = [node.nref for node in statements.nodes if node.nref.type == "integer"]
    highest = max(numbered, key=_number, default=Term("integer", 0, 1))
    if statements.nref_start is None:
        return max(DEFAULT_FLOOR, int(highest.value) + 1)
    start = _number(statements.nref_start)
    if start <= highest.value:
        raise LineError(
            statements.nref_start.line,
            f"nref_start {start} is not above every nref: line {highest.line} has {highest.value}",
        )
    return start


def _name(pair: Term, kind: Kind) -> str:
    attribute, name = split_pair(pair)
    expected = NAME_ATTRIBUTES[kind]
    if attribute.type != "integer" or attribute.value != expected:
        raise LineError(
            attribute.line,
            f"wrong name attribute: the kind {kind} uses {expected}, not {attribute.describe()}",
        )
    return read_name(name)


def read_name(name: Term) -> str:
    if name.type not in ("string", "atom") or name.is_atom("undefined") or not name.value:
        raise name.mismatch("a name (a string that is not empty)")
    return str(name.value)
