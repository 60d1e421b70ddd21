"""What a bootstrap file says, checked and ready to be written."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["category", "attribute", "class", "instance"]
Role = str  # One of `keys.ROLES`, or of `scaffold.INSTANCE_ROLES`.
Values = dict[int, object]


@dataclass(frozen=True)
class NodeSpec:
    """A node. Only a class has several parents, and only an instance has classes.

    `values` leaves out the name. `role` is set on the attributes that a file adds to the scaffold.
    """

    nref: int
    kind: Kind
    name: str
    parents: tuple[int, ...]
    classes: tuple[int, ...]
    values: Values
    role: Role | None


@dataclass(frozen=True)
class PairSpec:
    """A connection, turned so that `label` is the first name of its `LabelSpec`."""

    source: int
    label: int
    values: Values
    reciprocal: int
    target: int
    reciprocal_values: Values


@dataclass(frozen=True)
class LabelSpec:
    """Two reciprocal labels, equal if symmetric. `first` leads from source to target."""

    first: int
    second: int
    target_kind: Kind
    source_kind: Kind


@dataclass(frozen=True)
class Blueprint:
    """A whole file. `floor` is the first nref that the engine may allocate.

    `nodes` has categories, attributes, classes, then instances, each by nref, so a parent may come
    after its child. `structure_values` maps (parent or class, child or instance) to the values of
    the downward row and of the upward row, for the pairs that have any. `declarations` has
    the entries of each `declare` term by nref, with None for `undefined`, and `lines` its line.
    """

    floor: int
    nodes: tuple[NodeSpec, ...]
    relationships: tuple[PairSpec, ...]
    labels: tuple[LabelSpec, ...]
    structure_values: dict[tuple[int, int], tuple[Values, Values]] = field(default_factory=dict)
    declarations: dict[int, dict[str, Any]] = field(default_factory=dict)
    lines: dict[int, int] = field(default_factory=dict)
