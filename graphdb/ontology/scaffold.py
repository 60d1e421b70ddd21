"""The nodes that every environment starts with."""

from __future__ import annotations

from typing import Final, NamedTuple

ROOT: Final = 1
CLASSES: Final = 3
LANGUAGES: Final = 4
PROJECTS: Final = 5
NAMES: Final = 6
LITERALS: Final = 7
RELATIONSHIPS: Final = 8
INSTANCE_RELATIONSHIPS: Final = 16
NAME: Final = 20
PARENT: Final = 27
CHILD: Final = 28
CLASS: Final = 29
INSTANCE: Final = 30
LAST: Final = 30

# In the order in which a bootstrap file's nodes load.
KINDS: Final = ("category", "attribute", "class", "instance")

# By the kind of the node that is named, and of the child.
NAME_ATTRIBUTES: Final = dict(zip(KINDS, (17, 18, 19, NAME), strict=True))
PARENT_LABELS: Final = dict(zip(KINDS, (21, 23, 25, PARENT), strict=True))
CHILD_LABELS: Final = dict(zip(KINDS, (22, 24, 26, CHILD), strict=True))

# The labels of hierarchy and membership: first name, reciprocal, and the kinds that they lead to.
STRUCTURE: Final = (
    *((CHILD_LABELS[kind], PARENT_LABELS[kind], kind, kind) for kind in KINDS),
    (INSTANCE, CLASS, "instance", "class"),
)

# The literal attributes that the engine adds after loading the bootstrap file.
TARGET_KIND: Final = "target_kind"
RELATIONSHIP_AVP: Final = "relationship_avp"
QUALIFYING_CHARACTERISTIC: Final = "qualifying_characteristic"
ENGINE_ATTRIBUTES: Final = (TARGET_KIND, RELATIONSHIP_AVP, QUALIFYING_CHARACTERISTIC)

# The relationships that it adds when they are first needed: reciprocal and target kind, by name.
APPLIES_TO: Final = "applies_to"
REFERS_TO: Final = "refers_to"
LEADS_TO: Final = "leads_to"
LINKS: Final = {
    APPLIES_TO: ("subject_of", "class"),
    REFERS_TO: ("referred_to_by", "attribute"),
    LEADS_TO: ("led_to_by", "class"),
}
LINK_NAMES: Final = (*LINKS, *(reciprocal for reciprocal, _ in LINKS.values()))

# The roles of the instances that the engine keeps in the environment.
RULE_PARTS: Final = ("related", "required", "predicate", "implied", "step")
PARTS: Final = (*RULE_PARTS, "selection")
INSTANCE_ROLES: Final = ("rule", "template", *PARTS)


class ScaffoldNode(NamedTuple):
    kind: str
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

# What every bootstrap file must say about nodes 1 to 30.
SCAFFOLD: Final = {
    nref: ScaffoldNode("category" if nref <= PROJECTS else "attribute", name, parent)
    for parent, children in _CHILDREN.items()
    for nref, name in children.items()
}
