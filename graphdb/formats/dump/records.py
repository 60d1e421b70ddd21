"""The records of a dump, one to a line. `docs/backup.md` specifies them.

A feature that stores something new adds a record type here, a function to `writer` and a case
to `reader`. An older reader refuses a type or a field that it doesn't know, so nothing is lost
silently, and `VERSION` need only rise if an existing record changes its meaning.
"""

from __future__ import annotations

from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from graphdb.ontology.lexicon import Namespace
from graphdb.storage.constraints import Kind
from graphdb.values.types import INT64_MAX

FORMAT: Final = "graphdb dump"
VERSION: Final = 1

Number = Annotated[int, Meta(ge=1, le=INT64_MAX)]
# An instance's nref, or minus that of a category, attribute or class.
NodeId = Annotated[int, Meta(ge=-INT64_MAX, le=INT64_MAX)]
Text = Annotated[str, Meta(min_length=1)]


class Header(Struct):
    format: str
    version: int


class Line(Struct, tag_field="type", forbid_unknown_fields=True, omit_defaults=True, gc=False):
    pass


class Environment(Line, tag="environment"):
    next_nref: int
    next_pair_id: int


class Project(Line, tag="project"):
    nref: Number
    next_nref: int
    next_pair_id: int


class Node(Line, tag="node"):
    nref: Number
    kind: Literal["category", "attribute", "class", "instance"] = "instance"
    classes: tuple[Number, ...] = ()
    parents: tuple[NodeId, ...] = ()
    values: dict[Number, Any] = {}
    traits: dict[str, Any] = {}


class Name(Line, tag="name"):
    namespace: Namespace
    name: Text
    nref: Number


class Translation(Line, tag="translation"):
    nref: Number
    language: Text
    name: Text | None = None
    aliases: tuple[Text, ...] = ()


class Pairs(Line, tag="pairs"):
    label: Number
    pairs: Annotated[list[tuple[NodeId, NodeId, Number]], Meta(min_length=1)]  # Start, end, id.


class PairValues(Line, tag="pair_values"):
    label: Number
    attribute: Number
    row: Annotated[int, Meta(ge=0, le=2)]
    values: Annotated[list[tuple[Number, Any]], Meta(min_length=1)]  # By pair id.


class Constraint(Line, tag="constraint"):
    number: Number
    name: Text
    kind: Kind
    on: Literal["class", "relationship"]
    subject: Number
    attributes: Annotated[tuple[Number, ...], Meta(min_length=1)]


class TextIndex(Line, tag="text_index"):
    name: Text
    attributes: Annotated[tuple[Number, ...], Meta(min_length=1)]
    subject: Number | None


class End(Line, tag="end"):
    counts: dict[str, int]
    sha256: str


Content = (
    Environment | Project | Node | Name | Translation | Pairs | PairValues | Constraint | TextIndex
)


def tally(counts: dict[str, int], record: Content) -> None:
    """Count a record under its type, or each of its entries if it has many."""
    name, number = str(record.__struct_config__.tag), 1
    if isinstance(record, Pairs):
        number = len(record.pairs)
    elif isinstance(record, PairValues):
        number = len(record.values)
    counts[name] = counts.get(name, 0) + number
