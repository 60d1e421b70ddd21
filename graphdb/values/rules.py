"""Rules as programs write and read them, and what checking and applying them gives.

`N` is how a constraint names classes and attributes: by name in what the API hands out, by nref
inside the engine, and either way in an argument.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from graphdb.values.entities import Node
from graphdb.values.nrefs import Nref

N = TypeVar("N", covariant=True)

# The defaults of learning, in Python, in queries and on the command line.
MIN_SUPPORT = 20
MIN_CONFIDENCE = 0.9


class _Along(Struct, Generic[N], frozen=True, repr_omit_defaults=True):
    relationship: N
    target: N | None = None


class Related(_Along[N], frozen=True, kw_only=True):
    """From `min` to `max` of a relationship, a group or `Child`, to members of `target`.

    With neither bound it means at least one. `incoming` counts those that lead to the instance.
    With `create`, a new instance is given the `Child` parts that it lacks.
    """

    min: int | None = None
    max: int | None = None
    incoming: bool = False
    create: bool = False


class Step(_Along[N], frozen=True, kw_only=True):
    """One step of a path: along a relationship, or against it if `incoming`, to a `target`."""

    incoming: bool = False


class Required(Struct, Generic[N], frozen=True):
    """A value for the attribute: local, or inherited as far as `n.attribute` would be."""

    attribute: N


class Predicate(Struct, frozen=True, repr_omit_defaults=True):
    """A Cypher expression that must be true, and not null, of the instance `variable`."""

    expression: str
    variable: str = "n"


class Implied(Struct, Generic[N], frozen=True, repr_omit_defaults=True):
    """The instance has `relationship` to each other instance at the end of `path`.

    An item of the path is a `Step`, or a relationship. Only an end that at least `min_paths`
    different ways lead to counts.
    """

    relationship: N
    path: Sequence[Step[N] | N]
    min_paths: int = 1


Constraint = Related[N] | Required[N] | Predicate | Implied[N]


class Rule(Struct, Generic[N], frozen=True, repr_omit_defaults=True):
    """A pattern that members of `cls` should fit. One without an `nref` is only a proposal.

    A learned rule has the number of cases that bore it out as its `support`, and their share of
    all cases as its `confidence`.
    """

    name: str
    cls: N
    pattern: Sequence[Constraint[N]]
    enforced: bool = False
    support: int | None = None
    confidence: float | None = None
    nref: Nref | None = None


class Violation(Struct, frozen=True):
    """An instance that falls short of one constraint of a rule."""

    rule: str
    instance: Node
    constraint: Constraint[str]
    expected: str
    found: str

    def __str__(self) -> str:
        name, nref = self.instance.name, self.instance.nref
        who = f"instance {nref} ({name!r:.80})" if isinstance(name, str) else f"instance {nref}"
        return f"{who} breaks rule {self.rule!r}: expected {self.expected}, found {self.found}"


class Suggestion(Struct, frozen=True):
    """A relationship that a stored rule would have an instance gain.

    It leads to `target`, or from it if `incoming`, which is only so for a nameless reciprocal.
    """

    relationship: str
    target: Node
    confidence: float
    reason: str
    rule: str
    incoming: bool = False
