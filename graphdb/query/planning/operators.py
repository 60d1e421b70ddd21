"""The operators of a plan. Each takes the rows of the one before it, and the first takes one.

Variable names are unique in a statement. A variable that a pattern binds to a node holds the
node's id; every other holds a value.
"""

from __future__ import annotations

from functools import cached_property
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, astuple

from graphdb.instances.routes import Route
from graphdb.query.runtime.signatures import Procedure
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression

T = TypeVar("T", bound="Operator")


class Operator(Struct, kw_only=True, dict=True):
    offset: int = 0  # Where in the query an error is reported.
    rows: float = 1.0  # How many it is expected to give.

    def binds(self) -> tuple[str, ...]:
        return ()

    def reads(self) -> set[str]:
        """The variables whose values it needs. Some that it binds itself may be among them."""
        return {node.name for node in self.expressions if isinstance(node, tree.Variable)}

    def compares(self) -> tuple[str, ...]:
        """The relationships of which it needs only the ids."""
        return ()

    @cached_property
    def expressions(self) -> list[tree.Syntax]:
        """Every node of the syntax that it evaluates, but not that of its plans."""
        parts = tree.nodes_in(astuple(self))
        return [node for part in parts for node in tree.walk(part)]

    def subplans(self) -> list[Plan]:
        return [node.plan for node in self.expressions if isinstance(node, PlannedSubquery)]

    def recast(self, kind: type[T]) -> T:
        """An operator of a related kind, with the fields that they share."""
        return kind(**{k: v for k, v in asdict(self).items() if k in kind.__struct_fields__})


class Plan(Struct):
    operators: list[Operator]
    outputs: tuple[str, ...]

    def reads(self) -> set[str]:
        return set(self.outputs).union(*(each.reads() for each in self.operators))


class PlannedSubquery(Expression, frozen=True):
    mode: Literal["exists", "count", "collect"]
    plan: Plan
    arguments: tuple[tree.Variable, ...]

    # Plans are mutable, so they can't be compared by structure.
    def __eq__(self, other: object) -> bool:
        return self is other

    __hash__ = object.__hash__


def variables(*parts: tree.Syntax | None) -> set[str]:
    walked = (node for part in parts if part is not None for node in tree.walk(part))
    return {node.name for node in walked if isinstance(node, tree.Variable)}


# Finding nodes


class _FindOptions(Operator, kw_only=True):
    with_ontology: bool = False


class Find(_FindOptions):
    """Binds a node to each candidate. `with_ontology` adds the classes that connections lead to."""

    node: str

    def binds(self) -> tuple[str, ...]:
        return (self.node,)


class Scan(Find):
    """The members of a class and its subclasses; or, without a label, all instances."""

    label: str | None
    tests: tuple[Expression, ...] = ()  # On arrays: what each must pass.


class Seek(Find):
    """Candidates from the value index. Filters that follow check them.

    Each search is a property and its operands. `equal` takes several, and uses the rarest value.
    """

    kind: Literal["equal", "in", "range", "prefix"]
    searches: tuple[tuple[str, tuple[Expression | None, ...]], ...]
    label: str | None  # What a scan in its place would go over.


class SeekById(Find):
    ids: Expression
    many: bool


class Narrow(Find):
    """Takes a node from a value. A null gives no row."""

    value: Expression


# Following relationships


class _StepOptions(Operator, kw_only=True):
    into: bool = False  # The target is bound already.
    # The earlier relationships, and lists of them, that this one may not repeat.
    distinct_from: tuple[str, ...] = ()


class Step(_StepOptions):
    source: str
    relationship: str
    target: str
    route: Route
    pattern: str  # As EXPLAIN shows it.

    def binds(self) -> tuple[str, ...]:
        return (self.relationship,) if self.into else (self.relationship, self.target)

    def reads(self) -> set[str]:
        return super().reads() | ({self.source, self.target} if self.into else {self.source})

    def compares(self) -> tuple[str, ...]:
        return self.distinct_from


class Expand(Step, kw_only=True):
    """On arrays it may test its relationship and its target itself, for all of them at once."""

    pair_tests: tuple[Expression, ...] = ()
    tests: tuple[Expression, ...] = ()


class CountExpand(Expand):
    """On arrays: weights each row by how many of its pairs lead to nodes that pass the tests."""


class Ends(Step):
    """Binds both ends of a relationship that is bound already."""

    def binds(self) -> tuple[str, ...]:
        return self.source, self.target

    def reads(self) -> set[str]:
        return {self.relationship}


class Walk(Step):
    """A step of variable length. `allow` is a variable and a test that each pair must pass."""

    length: tuple[int, int | None]
    backwards: bool  # It runs against the pattern, so its list must be turned round.
    allow: tuple[str, Expression] | None
    caps: tuple[tuple[str, Expression], ...]  # Each a sign and an operand that bound its length.


class Trails(Walk, kw_only=True):
    unread: bool = False  # Only its end matters, and not its pairs.


class Reach(Walk):
    """Each end of the trails once, where it doesn't matter how many lead there."""

    def binds(self) -> tuple[str, ...]:
        return () if self.into else (self.target,)


class Shortest(Walk):
    every: bool
    path: str | None
    accept: Expression | None  # A test of the whole path, which may make a longer one the answer.


class BuildPath(Operator):
    path: str
    start: str
    relationships: tuple[str, ...]

    def binds(self) -> tuple[str, ...]:
        return (self.path,)

    def reads(self) -> set[str]:
        return {self.start, *self.relationships}


# Shaping rows


class Filter(Operator):
    condition: Expression


class Project(Operator):
    variable: str
    value: Expression

    def binds(self) -> tuple[str, ...]:
        return (self.variable,)


class Unwind(Project):
    pass


class LoadCsv(Operator):
    source: Expression
    headers: bool
    delimiter: str
    columns: tuple[str, ...]  # The row, its line and its file.

    def binds(self) -> tuple[str, ...]:
        return self.columns


class Apply(Operator):
    """Runs a plan of its own, and binds that plan's outputs."""

    plan: Plan

    def binds(self) -> tuple[str, ...]:
        return self.plan.outputs

    def reads(self) -> set[str]:
        return self.plan.reads()

    def subplans(self) -> list[Plan]:
        return [self.plan]


class Optional(Apply):
    pass


class Subquery(Apply):
    """`CALL { }`. Without `columns` it runs for its writes, and the row goes on once."""

    columns: tuple[str, ...]
    optional: bool

    def binds(self) -> tuple[str, ...]:
        return self.columns


class CallProcedure(Operator):
    procedure: Procedure
    arguments: tuple[Expression, ...]
    yields: tuple[tuple[str, str], ...]  # Each field, and its variable.

    def binds(self) -> tuple[str, ...]:
        return tuple(variable for _, variable in self.yields)


class Union(Operator):
    plans: tuple[Plan, ...]
    columns: tuple[str, ...]

    def binds(self) -> tuple[str, ...]:
        return self.columns

    def reads(self) -> set[str]:
        return set().union(*(plan.reads() for plan in self.plans))

    def subplans(self) -> list[Plan]:
        return list(self.plans)


class Aggregate(Operator):
    """Only its keys and results are bound afterwards."""

    keys: tuple[str, ...]
    aggregates: tuple[tuple[str, tree.Call | tree.CountRows], ...]

    def binds(self) -> tuple[str, ...]:
        return tuple(variable for variable, _ in self.aggregates)

    def reads(self) -> set[str]:
        return super().reads() | set(self.keys)


class Distinct(Operator):
    keys: tuple[str, ...]

    def reads(self) -> set[str]:
        return set(self.keys)


class Sort(Operator):
    """`keep` is the SKIP and LIMIT that follow, if only their sum of rows is needed."""

    keys: tuple[tree.SortKey, ...]
    keep: tuple[Expression, ...]
    presorted: bool = False  # The rows come from the index, in the order of the first key.


class Slice(Operator):
    skip: Expression | None
    limit: Expression | None


class Eager(Operator):
    """Holds back all rows, so that a clause sees all or none of another's writes."""


# Writing


class Write(Operator):
    pass


class CreateNode(Write):
    node: str
    labels: tuple[str, ...]
    properties: Expression | None

    def binds(self) -> tuple[str, ...]:
        return (self.node,)


class CreateRelationship(Write):
    relationship: str
    type: str
    source: tree.Variable
    target: tree.Variable
    properties: Expression | None
    template: Expression | None

    def binds(self) -> tuple[str, ...]:
        return (self.relationship,)


class Assign(Write):
    assignment: tree.Assignment


class Delete(Write):
    targets: tuple[Expression, ...]
    detach: bool


class RefuseUnmatchable(Operator):
    """MERGE could never find what it created with a value that is unequal to itself."""

    key: str
    value: Expression


class Merge(Write):
    """Gives the rows of `match`, or if it has none, the one row of `create`."""

    match: Plan
    on_match: Plan
    create: Plan

    def binds(self) -> tuple[str, ...]:
        return self.match.outputs

    def reads(self) -> set[str]:
        return self.match.reads() | self.on_match.reads() | self.create.reads()

    def subplans(self) -> list[Plan]:
        return [self.match, self.on_match, self.create]


class OnArrays(Apply):
    """The start of a plan, run a batch at a time on NumPy arrays."""
