"""The shape of a file's top-level terms, and the dialect that they are written in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from graphdb.errors import did_you_mean
from graphdb.ontology.terms.term import LineError, Term

_SHAPES: Final = {
    "nref_start": "{nref_start, Nref}",
    "node": "{node, Nref, Kind, Parent, {NameAttr, Name}, Values}"
    " (the later dialect leaves out Parent)",
    "relationship": "{relationship, From, Label, Values, Reciprocal, To, Values}"
    " (the later dialect adds a kind)",
    "declare": "{declare, Nref, #{Key => Value}}",
}
_RELATIONSHIP_KINDS: Final = ("taxonomy", "composition", "instantiation", "connection")


class NodeStatement(NamedTuple):
    line: int
    nref: Term
    kind: Term
    parent: Term | None
    name: Term
    values: Term


class PairStatement(NamedTuple):
    line: int
    source: Term
    label: Term
    values: Term
    reciprocal: Term
    target: Term
    reciprocal_values: Term


class DeclareStatement(NamedTuple):
    line: int
    nref: Term
    entries: Term


@dataclass
class Statements:
    """A file's terms by type, in the file's order. `dialect_line` first showed the dialect."""

    nref_start: Term | None = None
    nodes: list[NodeStatement] = field(default_factory=list)
    pairs: list[PairStatement] = field(default_factory=list)
    declarations: list[DeclareStatement] = field(default_factory=list)
    later_dialect: bool = False
    dialect_line: int | None = None

    def add(self, term: Term) -> None:
        if term.type != "tuple" or not term.value:
            raise term.mismatch(
                "{node, ...}, {relationship, ...}, {declare, ...} or {nref_start, ...}"
            )
        tag = one_of(term.value[0], _SHAPES, "term")
        match tag, term.value[1:]:
            case "nref_start", [start]:
                if self.nref_start is not None:
                    first = self.nref_start.line
                    raise LineError(term.line, f"nref_start is repeated; line {first} has it too")
                self.nref_start = start
            case "node", [nref, kind, parent, name, values]:
                self._note_dialect(term.line, later=False)
                self.nodes.append(NodeStatement(term.line, nref, kind, parent, name, values))
            case "node", [nref, kind, name, values] if name.type in ("tuple", "map"):
                self._note_dialect(term.line, later=True)
                self.nodes.append(NodeStatement(term.line, nref, kind, None, name, values))
            case "relationship", rows if len(rows) == 6:
                self._note_dialect(term.line, later=False)
                self.pairs.append(PairStatement(term.line, *rows))
            case "relationship", [*rows, kind] if len(rows) == 6:
                self._note_dialect(term.line, later=True)
                # The labels already say what a pair is, so the kind adds nothing to keep.
                one_of(kind, _RELATIONSHIP_KINDS, "relationship kind")
                self.pairs.append(PairStatement(term.line, *rows))
            case "declare", [nref, entries]:
                self.declarations.append(DeclareStatement(term.line, nref, entries))
            case _:
                raise term.mismatch(_SHAPES[tag])

    def _note_dialect(self, line: int, *, later: bool) -> None:
        if self.dialect_line is None:
            self.later_dialect, self.dialect_line = later, line
        elif later != self.later_dialect:
            this, other = ("later", "first") if later else ("first", "later")
            raise LineError(
                line,
                f"mixed dialects: this term is in the {this} dialect, line {self.dialect_line} in"
                f" the {other}; only the first has a parent in each node, and only the later a"
                " kind at the end of each relationship",
            )


def read_statements(terms: Iterable[Term]) -> Statements:
    statements = Statements()
    for term in terms:
        statements.add(term)
    return statements


def one_of(term: Term, choices: Iterable[str], what: str) -> str:
    """The name of an atom that must be among `choices`."""
    *others, last = choices
    listed = f"{', '.join(others)} or {last}"
    if term.type != "atom":
        raise term.mismatch(f"the atom {listed}")
    name: str = term.value
    if name not in choices:
        ending = did_you_mean(name, choices) or f"; expected {listed}"
        raise LineError(term.line, f"unknown {what} {name!r}{ending}")
    return name
