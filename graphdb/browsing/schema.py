"""What a project holds: its ontology with exact counts, and what samples show of its instances."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any

from msgspec import Struct

from graphdb import UNKNOWN, Project
from graphdb.browsing import origins
from graphdb.browsing.elements import node_id
from graphdb.browsing.reading import is_bookkeeping, reading
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.storage import paging
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, Count
from graphdb.values.spelling import as_json
from graphdb.values.types import TYPE_NAMES

SAMPLE = 200  # Of each class's members, and of places in each relationship's pairs.
_ALL_PAIRS = 2000  # Up to so many, all are read.
_FEW = 8
_FEW_MEMBERS = 100_000  # Too few to pay for importing NumPy.
_EXAMPLES = 3
_LONGEST_EXAMPLE = 40
_NO_CLASS: list[str | None] = [None]
_TYPES = list(TYPE_NAMES.values())  # By type code.


class Property(Struct, frozen=True):
    """`types` are those of its values, the commonest first."""

    name: str
    types: list[str]
    examples: list[Any] = []


class Class(Struct, frozen=True):
    """`attributes` are those that it declares, and `properties` those that its instances have.

    `count` and `properties` take in its subclasses.
    """

    name: str
    parents: list[str]
    abstract: bool
    attributes: list[str]
    count: int
    id: str
    properties: list[Property]


class Attribute(Struct, frozen=True):
    name: str
    type: str | None
    inherit: str | None


class Join(Struct, frozen=True):
    """The direct classes at a relationship's start and end. None is a node without one."""

    source: str | None
    target: str | None


class Relationship(Struct, frozen=True):
    """A pair, under its first name. The commonest of its `joins` is first."""

    name: str
    reciprocal: str | None
    group: str | None
    count: int
    joins: list[Join]
    properties: list[Property]


class Schema(Struct, frozen=True):
    """`part_of` is the built-in Child, whose reciprocal is Parent.

    `unclassified` are the properties of the instances that have no class.
    """

    classes: list[Class]
    attributes: list[Attribute]
    relationships: list[Relationship]
    part_of: Relationship
    unclassified: list[Property]
    instances: int


def describe(db: Project) -> Schema:
    """Everything is sorted by name. Names that start with `_` are left out."""
    with reading(db) as graph:
        ontology = graph.ontology
        members = {cls: _spread(graph, cls) for cls in graph.populated(_all(graph, "class"))}
        samples = _samples(graph, members)
        probes = sorted({n for each in members.values() for n in each[:: len(each) // _FEW or 1]})
        return Schema(
            [_class(graph, cls, samples) for cls in _shown(graph, _all(graph, "class"))],
            [
                Attribute(ontology.name(a), ontology.trait(a, "type"), ontology.trait(a, "inherit"))
                for a in _shown(graph, _all(graph, "property"))
            ],
            [
                _relationship(graph, each, probes)
                for each in _shown(graph, _all(graph, "relationship"))
                if ontology.trait(each, "role") != "group" and ontology.first_label(each) == each
            ],
            _relationship(graph, scaffold.CHILD, probes),
            _properties(graph, samples.get(None, [])),
            graph.tx.count(Count.INSTANCES),
        )


def _all(graph: Graph, namespace: Namespace) -> set[int]:
    ontology = graph.ontology
    return {nref for nref in ontology.names[namespace].values() if not ontology.is_builtin(nref)}


def _shown(graph: Graph, nrefs: Iterable[int]) -> list[int]:
    name = graph.ontology.name
    return sorted((nref for nref in nrefs if not is_bookkeeping(name(nref))), key=name)


def _members(graph: Graph, cls: int) -> memoryview:
    return memoryview(graph.tx.row_entries(scaffold.INSTANCE, FIRST_ROW, -cls)).cast("q")[::2]


def _spread(graph: Graph, cls: int) -> list[int]:
    """Some of its direct members. The steps are uneven, so as not to follow a pattern of theirs."""
    members = _members(graph, cls)
    return [members[place] for place in _places(len(members))]


def _places(count: int) -> list[int]:
    if count <= SAMPLE:
        return list(range(count))
    golden = (5**0.5 - 1) / 2
    return sorted({0, count - 1, *(int(count * (n * golden % 1)) for n in range(SAMPLE))})


Samples = dict[int | None, list[dict[int, Any]]]


def _samples(graph: Graph, members: dict[int, list[int]]) -> Samples:
    """The values of some instances, by direct class. The index adds holders of rare properties."""
    nodes = {node for each in members.values() for node in each}
    for attribute in _shown(graph, {key[1] for key in graph.tx.counted(Count.VALUES)}):
        nodes.update(islice(graph.tx.holders(attribute), _FEW))
    samples: Samples = defaultdict(list)
    for node in sorted(nodes):
        values = {attribute: each.value for attribute, each in origins.found(graph, node).items()}
        for cls in graph.record(node).classes or [None]:
            samples[cls].append(values)
    return samples


def _class(graph: Graph, cls: int, samples: Samples) -> Class:
    ontology = graph.ontology
    populated = sorted(filter(samples.__contains__, ontology.family(cls)))
    return Class(
        ontology.name(cls),
        list(map(ontology.name, _shown(graph, ontology.superclasses(cls)))),
        bool(ontology.trait(cls, "abstract")),
        list(map(ontology.name, _shown(graph, ontology.own_characteristics(cls)))),
        _count(graph, populated),
        node_id(-cls),
        _properties(graph, [values for each in populated for values in samples[each]]),
    )


def _count(graph: Graph, classes: list[int]) -> int:
    """An instance may be in several of them."""
    total = sum(graph.tx.count(Count.MEMBERS, cls) for cls in classes)
    if len(classes) < 2:
        return total
    if total < _FEW_MEMBERS:
        return len({node for cls in classes for node in _members(graph, cls)})
    import numpy as np

    nodes = np.sort(
        np.concatenate([np.asarray(_members(graph, c)) for c in classes]), kind="stable"
    )
    return 1 + int(np.count_nonzero(np.diff(nodes)))


def _properties(graph: Graph, samples: list[dict[int, Any]]) -> list[Property]:
    found: dict[int, list[Any]] = defaultdict(list)
    for values in samples:
        for attribute, value in values.items():
            if value is not UNKNOWN:
                found[attribute].append(value)
    return [
        Property(
            graph.ontology.name(attribute),
            [TYPE_NAMES[kind] for kind, _ in Counter(map(type, found[attribute])).most_common()],
            _examples(found[attribute]),
        )
        for attribute in _shown(graph, found)
    ]


def _examples(values: list[Any]) -> list[Any]:
    short = Counter(
        value
        for value in values
        if not hasattr(value, "__len__") or (type(value) is str and len(value) <= _LONGEST_EXAMPLE)
    )
    return [as_json(value) for value, _ in short.most_common(_EXAMPLES)]


def _relationship(graph: Graph, label: int, probes: list[int]) -> Relationship:
    ontology, tx = graph.ontology, graph.tx
    reciprocal, group = ontology.reciprocal(label), ontology.group_of(label)
    joins = Counter(
        Join(*classes)
        for ends in _pairs(graph, label, probes)
        for classes in product(*([*graph.labels(end)] or _NO_CLASS for end in ends))
        if not any(name and is_bookkeeping(name) for name in classes)
    )
    types: dict[int, Counter[str]] = defaultdict(Counter)
    for key in tx.counted(Count.EDGE_VALUES, label):
        if key[3] == FIRST_ROW and tx.count(*key):
            types[key[2]][_TYPES[key[4]]] = tx.count(*key)
    return Relationship(
        ontology.name(label),
        ontology.name(reciprocal) if reciprocal else None,
        ontology.name(group) if group else None,
        tx.count(Count.PAIRS, label),
        [join for join, _ in joins.most_common()],
        [
            Property(ontology.name(a), [name for name, _ in types[a].most_common()])
            for a in _shown(graph, types)
        ],
    )


def _pairs(graph: Graph, label: int, probes: list[int]) -> Iterator[tuple[int, int]]:
    """The ends of some pairs: at or after members of each class, and all over the ids."""
    tx = graph.tx
    if tx.count(Count.PAIRS, label) <= _ALL_PAIRS:
        yield from ((edge.start, edge.end) for edge in tx.edges(label))
        return
    starts = sorted({*probes, *_places(tx.last_nref() + 1)})
    for row in FIRST_ROW, SECOND_ROW:
        for node in sorted({paging.next_with_rows(tx, label, row, n) or 0 for n in starts}):
            for other, _ in islice(tx.rows(label, row, node), _FEW):
                yield (node, other) if row == FIRST_ROW else (other, node)
