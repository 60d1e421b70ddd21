"""The keys of a `declare` term, and where the environment keeps what each one says.

The reader, `founding` and the writer all follow this table, so a new trait or engine attribute
needs only a row here.
"""

from __future__ import annotations

from typing import Final, Literal, NamedTuple

from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Depth
from graphdb.values.types import TYPE_NAMES

ROLES: Final = ("property", "label", "group", "engine")

# What a node is to a declaration (its role, "project", or else its kind), and the
# namespace in which that makes its name unique.
NAMESPACE_OF: Final[dict[str, Namespace]] = {
    "class": "class",
    "property": "property",
    "label": "relationship",
    "group": "relationship",
    "engine": "engine",
    "project": "project",
    "rule": "rule",
    "template": "template",
}


class Key(NamedTuple):
    """`among` has the atoms of a choice, or what the nodes that the key names must be.

    A key without `subjects` is for any node, even one of the scaffold.
    A key with no `trait`, `engine_attribute` or `link` has code of its own.
    """

    subjects: tuple[str, ...]
    form: Literal[
        "flag", "choice", "node", "nodes", "names", "count", "share", "text", "tag", "translations"
    ]
    among: tuple[str, ...] = ()
    trait: str | None = None
    engine_attribute: str | None = None
    link: str | None = None
    may_be_undefined: bool = False
    excludes: tuple[str, ...] = ()


_ALL_ROLES: Final = (*ROLES, *scaffold.INSTANCE_ROLES)
_TYPES: Final = tuple(name for name in TYPE_NAMES.values() if name != "unknown")
_DEPTHS: Final = tuple(depth.name.lower() for depth in Depth)

KEYS: Final = {
    "role": Key(_ALL_ROLES, "choice", _ALL_ROLES),
    "implicit": Key(
        ("class", "property"),
        "flag",
        trait="implicit",
        excludes=("loaded", "type", "inherit", "relationship_avp", "abstract", "declared_parents"),
    ),
    "loaded": Key(
        ("group", "property"), "flag", trait="loaded", excludes=("type", "relationship_avp")
    ),
    "type": Key(("property",), "choice", _TYPES, trait="type", may_be_undefined=True),
    "inherit": Key(("property",), "choice", _DEPTHS, trait="inherit", may_be_undefined=True),
    "relationship_avp": Key(("property",), "flag", engine_attribute=scaffold.RELATIONSHIP_AVP),
    "reciprocal": Key(("label",), "node", ("label",)),
    "target_kind": Key(("label",), "choice", scaffold.KINDS, engine_attribute=scaffold.TARGET_KIND),
    "abstract": Key(("class",), "flag", trait="abstract"),
    "characteristics": Key(
        ("class",), "nodes", ("property",), engine_attribute=scaffold.QUALIFYING_CHARACTERISTIC
    ),
    "declared_parents": Key(
        ("class",), "nodes", ("class", "category"), trait="declared", may_be_undefined=True
    ),
    "strict": Key(("project",), "flag", trait="strict"),
    "aliases": Key(("class", "property", "label", "group"), "names"),
    "tag": Key(("instance",), "tag", trait="tag", may_be_undefined=True),
    "names": Key((), "translations"),
    "applies_to": Key(("rule", "selection"), "node", ("class",), link=scaffold.APPLIES_TO),
    "enforced": Key(("rule",), "flag", trait="enforced"),
    "support": Key(("rule",), "count", trait="support"),
    "confidence": Key(("rule",), "share", trait="confidence"),
    "refers_to": Key(
        scaffold.PARTS,
        "nodes",
        ("property", "label", "group", "part-of label"),
        link=scaffold.REFERS_TO,
    ),
    "leads_to": Key(("related", "predicate", "step"), "nodes", ("class",), link=scaffold.LEADS_TO),
    "min": Key(("related",), "count", trait="min"),
    "max": Key(("related",), "count", trait="max"),
    "incoming": Key(("related", "step"), "flag", trait="incoming"),
    "create": Key(("related",), "flag", trait="create"),
    "expression": Key(("predicate",), "text", trait="expression"),
    "variable": Key(("predicate",), "text", trait="variable"),
    "min_paths": Key(("implied",), "count", trait="min_paths"),
}
