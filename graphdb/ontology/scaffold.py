"""The nodes that every environment starts with."""

from __future__ import annotations

from typing import Final

ROOT: Final = 1
CLASSES: Final = 3
PROJECTS: Final = 5
NAMES: Final = 6
LITERALS: Final = 7
RELATIONSHIPS: Final = 8
NAME: Final = 20
PARENT: Final = 27
CHILD: Final = 28
CLASS: Final = 29
INSTANCE: Final = 30
LAST: Final = 30

KINDS: Final = ("category", "attribute", "class", "instance")

# By the kind of the node that is named, and of the child.
NAME_ATTRIBUTES: Final = dict(zip(KINDS, (17, 18, 19, NAME), strict=True))
CHILD_LABELS: Final = dict(zip(KINDS, (22, 24, 26, CHILD), strict=True))

# The labels of hierarchy and membership: first name, reciprocal, and the kinds that they lead to.
STRUCTURE: Final = (
    *((label, label - 1, kind, kind) for kind, label in CHILD_LABELS.items()),
    (INSTANCE, CLASS, "instance", "class"),
)

# The literal attributes that the engine adds after loading the bootstrap file.
TARGET_KIND: Final = "target_kind"
RELATIONSHIP_AVP: Final = "relationship_avp"
QUALIFYING_CHARACTERISTIC: Final = "qualifying_characteristic"
ENGINE_ATTRIBUTES: Final = (TARGET_KIND, RELATIONSHIP_AVP, QUALIFYING_CHARACTERISTIC)
