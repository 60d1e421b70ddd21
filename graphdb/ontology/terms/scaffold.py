"""What every bootstrap file must say about nodes 1 to 30."""

from __future__ import annotations

from typing import Final, NamedTuple

from graphdb.ontology.terms.blueprint import Kind

ROOT: Final = 1
CLASSES: Final = 3
PROJECTS: Final = 5
RELATIONSHIPS: Final = 8
PARENT_LABELS: Final = frozenset({21, 23, 25, 27})
CHILD_LABELS: Final = frozenset({22, 24, 26, 28})
CLASS_LABEL: Final = 29
INSTANCE_LABEL: Final = 30

# In the order in which the kinds load.
NAME_ATTRIBUTES: Final[dict[Kind, int]] = {
    "category": 17,
    "attribute": 18,
    "class": 19,
    "instance": 20,
}


class ScaffoldNode(NamedTuple):
    kind: Kind
    name: str
    parent: int | None


_CHILDREN: Final[dict[int | None, dict[int, str]]] = {
    None: {1: "Root"},
    1: {2: "Attributes", 3: "Classes", 4: "Languages", 5: "Projects"},
    2: {6: "Names", 7: "Literals", 8: "Relationships"},
    6: {
        9: "Category Name Attributes",
        10: "Attribute Name Attributes",
        11: "Class Name Attributes",
        12: "Instance Name Attributes",
    },
    8: {
        13: "Category Relationships",
        14: "Attribute Relationships",
        15: "Class Relationships",
        16: "Instance Relationships",
    },
    9: {17: "Name"},
    10: {18: "Name"},
    11: {19: "Name"},
    12: {20: "Name"},
    13: {21: "Parent", 22: "Child"},
    14: {23: "Parent", 24: "Child"},
    15: {25: "Parent", 26: "Child"},
    16: {27: "Parent", 28: "Child", 29: "Class", 30: "Instance"},
}

SCAFFOLD: Final = {
    nref: ScaffoldNode("category" if nref <= PROJECTS else "attribute", name, parent)
    for parent, children in _CHILDREN.items()
    for nref, name in children.items()
}
