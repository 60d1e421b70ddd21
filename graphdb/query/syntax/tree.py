"""The syntax tree of a query.

Nodes are immutable and compare by structure. `offset`, where the node starts in the text, takes
no part in that. Chains of one precedence level are flat, so a long one is not a deep one.
"""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

Direction = typing.Literal["out", "in", "both"]
T = TypeVar("T", bound="Syntax")


class Syntax(Struct, frozen=True, kw_only=True):
    offset: int = 0

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._structure() == other._structure()

    def __ne__(self, other: object) -> bool:  # A struct's own would not ask `__eq__`.
        return not self == other

    def __hash__(self) -> int:
        return hash(self._structure())

    def _structure(self) -> tuple[object, ...]:
        return astuple(replace(self, offset=0))


# Expressions


class Expression(Syntax, frozen=True):
    pass


class Literal(Expression, frozen=True):
    value: bool | int | float | str | None

    # In Python 1 == 1.0 == True, but they are three different expressions.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and repr(self.value) == repr(other.value)

    def __hash__(self) -> int:
        return hash(self.value)


class Parameter(Expression, frozen=True):
    name: str


class Variable(Expression, frozen=True):
    name: str


class ListOf(Expression, frozen=True):
    items: tuple[Expression, ...]


class MapOf(Expression, frozen=True):
    entries: tuple[tuple[str, Expression], ...]


class MapProjection(Expression, frozen=True):
    """`n {.*, .a, b, c: 1}`. `.a` and `b` are spelled out as entries; `.*` sets `everything`."""

    subject: Expression
    everything: bool
    entries: tuple[tuple[str, Expression], ...]


class Property(Expression, frozen=True):
    subject: Expression
    key: str


class Subscript(Expression, frozen=True):
    subject: Expression
    index: Expression


class Slice(Expression, frozen=True):
    subject: Expression
    start: Expression | None
    stop: Expression | None


class HasLabels(Expression, frozen=True):
    """`n:A:B`: all of the labels."""

    subject: Expression
    labels: tuple[str, ...]


class Unary(Expression, frozen=True):
    operator: typing.Literal["-", "+", "NOT", "IS NULL", "IS NOT NULL"]
    operand: Expression


class Logical(Expression, frozen=True):
    operator: typing.Literal["AND", "OR", "XOR"]
    operands: tuple[Expression, ...]


class Arithmetic(Expression, frozen=True):
    """Operators of one precedence (`+ -`, `* / %` or `^`), applied from the left."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]


class Comparison(Expression, frozen=True):
    """One of `= <> < <= > >= =~`, `IN`, `STARTS WITH`, `ENDS WITH` and `CONTAINS`.

    `a < b < c` is read as `a < b AND b < c`.
    """

    operator: str
    left: Expression
    right: Expression


class Case(Expression, frozen=True):
    subject: Expression | None
    branches: tuple[tuple[Expression, Expression], ...]
    default: Expression | None


class Call(Expression, frozen=True):
    """A function or an aggregate. `name` is in lower case, with its namespace."""

    name: str
    arguments: tuple[Expression, ...]
    distinct: bool = False


class CountRows(Expression, frozen=True):
    """`count(*)`."""


class Comprehension(Expression, frozen=True):
    variable: str
    source: Expression
    where: Expression | None
    result: Expression | None


class Quantifier(Expression, frozen=True):
    quantifier: typing.Literal["all", "any", "none", "single"]
    variable: str
    source: Expression
    where: Expression


class Reduce(Expression, frozen=True):
    accumulator: str
    initial: Expression
    variable: str
    source: Expression
    step: Expression


class PatternPredicate(Expression, frozen=True):
    """A bare pattern as a condition. The checks turn it into a `Subquery`."""

    pattern: Pattern


class Subquery(Expression, frozen=True):
    """A query that sees the variables around it: whether it has rows, how many, or its column.

    A pattern comprehension is the `collect` of a MATCH and a RETURN.
    """

    mode: typing.Literal["exists", "count", "collect"]
    query: Query | Union


# Patterns


class LabelTerm(Syntax, frozen=True):
    """A label expression such as `A|!B`. The checks turn it into a condition."""

    operator: typing.Literal["name", "%", "!", "&", "|"]
    operands: tuple[LabelTerm, ...] = ()
    name: str = ""


class NodePattern(Syntax, frozen=True):
    """The checks move `label_test` and `where`, here and on a relationship, to the MATCH."""

    variable: str | None
    labels: tuple[str, ...]
    properties: MapOf | Parameter | None
    label_test: LabelTerm | None = None
    where: Expression | None = None


class RelationshipPattern(Syntax, frozen=True):
    variable: str | None
    types: tuple[str, ...]
    direction: Direction
    properties: MapOf | Parameter | None
    length: tuple[int, int | None] | None  # The least and the most hops, if it has a `*`.
    label_test: LabelTerm | None = None
    where: Expression | None = None
    template: Literal | Parameter | None = None  # The name after UNDER.


class Pattern(Syntax, frozen=True):
    """A chain: `relationships[i]` lies between `nodes[i]` and `nodes[i + 1]`."""

    variable: str | None
    nodes: tuple[NodePattern, ...]
    relationships: tuple[RelationshipPattern, ...]
    shortest: typing.Literal["one", "all"] | None = None


# Clauses


class Clause(Syntax, frozen=True):
    pass


class Match(Clause, frozen=True):
    patterns: tuple[Pattern, ...]
    where: Expression | None
    optional: bool = False


class Unwind(Clause, frozen=True):
    source: Expression
    variable: str


class LoadCsv(Clause, frozen=True):
    """The checks set `place`: the variables that `linenumber()` and `file()` stand for."""

    source: Expression
    variable: str
    headers: bool
    delimiter: str
    place: tuple[str, ...] = ()


class Item(Syntax, frozen=True):
    """A projected expression. `name` is its alias, else its text; the checks set `variable`."""

    expression: Expression
    name: str
    aliased: bool
    variable: str = ""


class SortKey(Syntax, frozen=True):
    expression: Expression
    descending: bool


class Projection(Clause, frozen=True):
    """WITH, or RETURN if `final`."""

    final: bool
    distinct: bool
    star: bool
    items: tuple[Item, ...]
    order: tuple[SortKey, ...]
    skip: Expression | None
    limit: Expression | None
    where: Expression | None


class Create(Clause, frozen=True):
    patterns: tuple[Pattern, ...]


class SetProperty(Syntax, frozen=True):
    """`SET n.key = value`. `REMOVE n.key` sets it to null."""

    subject: Expression
    key: str
    value: Expression


class SetProperties(Syntax, frozen=True):
    """`SET n = map` if `replace`, else `SET n += map`."""

    subject: Expression
    value: Expression
    replace: bool


class SetLabels(Syntax, frozen=True):
    """`SET n:A:B`, or `REMOVE n:A:B`."""

    subject: Expression
    labels: tuple[str, ...]
    remove: bool


class SetName(Syntax, frozen=True):
    """`SET name(n, 'de') = value`. `REMOVE name(n, 'de')` sets it to null."""

    subject: Expression
    language: Expression
    value: Expression


Assignment = SetProperty | SetProperties | SetLabels | SetName


class Update(Clause, frozen=True):
    """SET or REMOVE."""

    assignments: tuple[Assignment, ...]


class Merge(Clause, frozen=True):
    pattern: Pattern
    on_create: tuple[Assignment, ...]
    on_match: tuple[Assignment, ...]


class Delete(Clause, frozen=True):
    targets: tuple[Expression, ...]
    detach: bool


class ProcedureCall(Clause, frozen=True):
    """`CALL name(...) YIELD field AS variable WHERE ...`. `name` is in lower case.

    `arguments` is None where they are left to parameters, and `yields` where all are wanted.
    """

    name: str
    arguments: tuple[Expression, ...] | None
    yields: tuple[tuple[str, str], ...] | None
    where: Expression | None
    optional: bool = False


class SubqueryCall(Clause, frozen=True):
    """`CALL { }`, run for each row. The checks set `variables`, one for each of its columns.

    Without columns it only writes, and leaves the row as it is. FOREACH is one of those.
    """

    query: Query | Union
    optional: bool = False
    variables: tuple[str, ...] = ()


class Command(Syntax, frozen=True):
    """A statement that is not a query. `commands` has the kinds."""


class Query(Syntax, frozen=True):
    clauses: tuple[Clause, ...]


class Union(Syntax, frozen=True):
    queries: tuple[Query, ...]
    distinct: bool


class Statement(Syntax, frozen=True):
    query: Query | Union | Command
    explain: bool = False
    profile: bool = False
    slotted: bool = False  # It must use no arrays.


def first_write(node: Syntax) -> Clause | None:
    """The first clause at or below the node that changes the graph."""
    writes = (each for each in walk(node) if isinstance(each, Create | Merge | Update | Delete))
    return next(writes, None)


def children(node: Syntax) -> list[Syntax]:
    """The nodes directly under this one, in the order of its fields."""
    return nodes_in(astuple(node))


def nodes_in(parts: Iterable[object]) -> list[Syntax]:
    """The parts that are nodes, and the nodes in those that are tuples."""
    found = []
    for part in parts:
        if isinstance(part, Syntax):
            found.append(part)
        elif type(part) is tuple:
            found += nodes_in(part)
    return found


def walk(node: Syntax) -> Iterator[Syntax]:
    """This node and all below it, parents first."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if type(node) is not Variable and type(node) is not Literal:
            pending += reversed(children(node))


def map_children(node: T, change: Callable[[Any], Syntax]) -> T:
    """A copy of the node with `change` applied to each node directly under it."""

    def changed(part: Any) -> Any:
        if isinstance(part, Syntax):
            return change(part)
        return tuple(map(changed, part)) if isinstance(part, tuple) else part

    return replace(node, **{name: changed(part) for name, part in asdict(node).items()})
