"""The syntax tree of a query.

Nodes are immutable and compare by structure. `offset`, where the node starts in the text, takes
no part in that. Chains of one precedence level are flat, so a long one is not a deep one.
"""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

Direction = typing.Literal["out", "in", "both"]
T = TypeVar("T", bound="Syntax")


@dataclass(frozen=True)
class Syntax:
    offset: int = field(default=0, compare=False, repr=False, kw_only=True)


# Expressions


@dataclass(frozen=True)
class Expression(Syntax):
    pass


@dataclass(frozen=True, eq=False)
class Literal(Expression):
    value: bool | int | float | str | None

    # In Python 1 == 1.0 == True, but they are three different expressions.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Literal) and repr(self.value) == repr(other.value)

    def __hash__(self) -> int:
        return hash(self.value)


@dataclass(frozen=True)
class Parameter(Expression):
    name: str


@dataclass(frozen=True)
class Variable(Expression):
    name: str


@dataclass(frozen=True)
class ListOf(Expression):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class MapOf(Expression):
    entries: tuple[tuple[str, Expression], ...]


@dataclass(frozen=True)
class MapProjection(Expression):
    """`n {.*, .a, b, c: 1}`. `.a` and `b` are spelled out as entries; `.*` sets `everything`."""

    subject: Expression
    everything: bool
    entries: tuple[tuple[str, Expression], ...]


@dataclass(frozen=True)
class Property(Expression):
    subject: Expression
    key: str


@dataclass(frozen=True)
class Subscript(Expression):
    subject: Expression
    index: Expression


@dataclass(frozen=True)
class Slice(Expression):
    subject: Expression
    start: Expression | None
    stop: Expression | None


@dataclass(frozen=True)
class HasLabels(Expression):
    """`n:A:B`: all of the labels."""

    subject: Expression
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Unary(Expression):
    operator: typing.Literal["-", "+", "NOT", "IS NULL", "IS NOT NULL"]
    operand: Expression


@dataclass(frozen=True)
class Logical(Expression):
    operator: typing.Literal["AND", "OR", "XOR"]
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Arithmetic(Expression):
    """Operators of one precedence (`+ -`, `* / %` or `^`), applied from the left."""

    first: Expression
    rest: tuple[tuple[str, Expression], ...]


@dataclass(frozen=True)
class Comparison(Expression):
    """One of `= <> < <= > >= =~`, `IN`, `STARTS WITH`, `ENDS WITH` and `CONTAINS`.

    `a < b < c` is read as `a < b AND b < c`.
    """

    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Case(Expression):
    subject: Expression | None
    branches: tuple[tuple[Expression, Expression], ...]
    default: Expression | None


@dataclass(frozen=True)
class Call(Expression):
    """A function or an aggregate. `name` is in lower case, with its namespace."""

    name: str
    arguments: tuple[Expression, ...]
    distinct: bool = False


@dataclass(frozen=True)
class CountRows(Expression):
    """`count(*)`."""


@dataclass(frozen=True)
class Comprehension(Expression):
    variable: str
    source: Expression
    where: Expression | None
    result: Expression | None


@dataclass(frozen=True)
class Quantifier(Expression):
    quantifier: typing.Literal["all", "any", "none", "single"]
    variable: str
    source: Expression
    where: Expression


@dataclass(frozen=True)
class Reduce(Expression):
    accumulator: str
    initial: Expression
    variable: str
    source: Expression
    step: Expression


@dataclass(frozen=True)
class PatternPredicate(Expression):
    """A bare pattern as a condition. The checks turn it into a `Subquery`."""

    pattern: Pattern


@dataclass(frozen=True)
class Subquery(Expression):
    """A query that sees the variables around it: whether it has rows, how many, or its column.

    A pattern comprehension is the `collect` of a MATCH and a RETURN.
    """

    mode: typing.Literal["exists", "count", "collect"]
    query: Query | Union


# Patterns


@dataclass(frozen=True)
class LabelTerm(Syntax):
    """A label expression such as `A|!B`. The checks turn it into a condition."""

    operator: typing.Literal["name", "%", "!", "&", "|"]
    operands: tuple[LabelTerm, ...] = ()
    name: str = ""


@dataclass(frozen=True)
class NodePattern(Syntax):
    """The checks move `label_test` and `where`, here and on a relationship, to the MATCH."""

    variable: str | None
    labels: tuple[str, ...]
    properties: MapOf | Parameter | None
    label_test: LabelTerm | None = None
    where: Expression | None = None


@dataclass(frozen=True)
class RelationshipPattern(Syntax):
    variable: str | None
    types: tuple[str, ...]
    direction: Direction
    properties: MapOf | Parameter | None
    length: tuple[int, int | None] | None  # The least and the most hops, if it has a `*`.
    label_test: LabelTerm | None = None
    where: Expression | None = None


@dataclass(frozen=True)
class Pattern(Syntax):
    """A chain: `relationships[i]` lies between `nodes[i]` and `nodes[i + 1]`."""

    variable: str | None
    nodes: tuple[NodePattern, ...]
    relationships: tuple[RelationshipPattern, ...]
    shortest: typing.Literal["one", "all"] | None = None


# Clauses


@dataclass(frozen=True)
class Clause(Syntax):
    pass


@dataclass(frozen=True)
class Match(Clause):
    patterns: tuple[Pattern, ...]
    where: Expression | None
    optional: bool = False


@dataclass(frozen=True)
class Unwind(Clause):
    source: Expression
    variable: str


@dataclass(frozen=True)
class Item(Syntax):
    """A projected expression. `name` is its alias, else its text; the checks set `variable`."""

    expression: Expression
    name: str
    aliased: bool
    variable: str = ""


@dataclass(frozen=True)
class SortKey(Syntax):
    expression: Expression
    descending: bool


@dataclass(frozen=True)
class Projection(Clause):
    """WITH, or RETURN if `final`."""

    final: bool
    distinct: bool
    star: bool
    items: tuple[Item, ...]
    order: tuple[SortKey, ...]
    skip: Expression | None
    limit: Expression | None
    where: Expression | None


@dataclass(frozen=True)
class Create(Clause):
    patterns: tuple[Pattern, ...]


@dataclass(frozen=True)
class SetProperty(Syntax):
    """`SET n.key = value`. `REMOVE n.key` sets it to null."""

    subject: Expression
    key: str
    value: Expression


@dataclass(frozen=True)
class SetProperties(Syntax):
    """`SET n = map` if `replace`, else `SET n += map`."""

    subject: Expression
    value: Expression
    replace: bool


@dataclass(frozen=True)
class SetLabels(Syntax):
    """`SET n:A:B`, or `REMOVE n:A:B`."""

    subject: Expression
    labels: tuple[str, ...]
    remove: bool


Assignment = SetProperty | SetProperties | SetLabels


@dataclass(frozen=True)
class Update(Clause):
    """SET or REMOVE."""

    assignments: tuple[Assignment, ...]


@dataclass(frozen=True)
class Merge(Clause):
    pattern: Pattern
    on_create: tuple[Assignment, ...]
    on_match: tuple[Assignment, ...]


@dataclass(frozen=True)
class Delete(Clause):
    targets: tuple[Expression, ...]
    detach: bool


@dataclass(frozen=True)
class ProcedureCall(Clause):
    """`CALL name(...) YIELD field AS variable WHERE ...`. `name` is in lower case.

    `arguments` is None where they are left to parameters, and `yields` where all are wanted.
    """

    name: str
    arguments: tuple[Expression, ...] | None
    yields: tuple[tuple[str, str], ...] | None
    where: Expression | None
    optional: bool = False


@dataclass(frozen=True)
class SubqueryCall(Clause):
    """`CALL { }`, run for each row. The checks set `variables`, one for each of its columns.

    Without columns it only writes, and leaves the row as it is. FOREACH is one of those.
    """

    query: Query | Union
    optional: bool = False
    variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class Command(Syntax):
    """A statement that is not a query. `commands` has the kinds."""


@dataclass(frozen=True)
class Query(Syntax):
    clauses: tuple[Clause, ...]


@dataclass(frozen=True)
class Union(Syntax):
    queries: tuple[Query, ...]
    distinct: bool


@dataclass(frozen=True)
class Statement(Syntax):
    query: Query | Union | Command
    explain: bool = False
    profile: bool = False


def first_write(node: Syntax) -> Clause | None:
    """The first clause at or below the node that changes the graph."""
    writes = (each for each in walk(node) if isinstance(each, Create | Merge | Update | Delete))
    return next(writes, None)


def children(node: Syntax) -> list[Syntax]:
    """The nodes directly under this one, in the order of its fields."""
    names: tuple[str, ...] = node.__match_args__
    return nodes_in([getattr(node, name) for name in names])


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

    return replace(node, **{each.name: changed(getattr(node, each.name)) for each in fields(node)})
