"""Making the graph agree with a sheet, with as few writes as that takes."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from graphdb import Project
from graphdb.code import staleness, stored, writes
from graphdb.code.facts import REPOSITORY, STATEMENTS, Entity, Key, Problem
from graphdb.code.ontology import declarations
from graphdb.code.sheets import STRUCTURE, Edge, Sheet
from graphdb.code.stored import EDGE_VALUES, INDEXER, NODE_VALUES, Node, Numbers, Relationship
from graphdb.code.writes import Values

# A module is a directory too, which is where users set an `owner`.
_LABELS = {"Module": ("Module", "Directory")}
_STATS = [
    f"{noun}_{verb}"
    for noun in ("nodes", "relationships")
    for verb in ("created", "updated", "deleted")
]


def labels_of(cls: str) -> tuple[str, ...]:
    return _LABELS.get(cls) or (cls,)


class Writer:
    """One producer's run on one repository, in the caller's transaction."""

    def __init__(self, db: Project, numbers: Numbers, producer: str) -> None:
        self.db = db
        self.numbers = numbers
        self.is_indexer = producer == INDEXER
        self.producer = self.numbers.of_producer(producer)
        self.stats = dict.fromkeys(_STATS, 0)
        self.problems: list[Problem] = []
        self.replaced = self.written = 0  # The relationships in scope, before and after.
        # What renames are told from.
        self.lost: list[Node] = []  # Those that have just become stale.
        self.made: dict[int, str] = {}  # The class of each new node.
        self.dropped: list[Relationship] = []
        self._nrefs: dict[Key, int] = {}
        self._borrowed: set[Key] = set()  # Declared here, but another producer was first.

    def write(self, sheet: Sheet, scope: Collection[Key] | None = None) -> None:
        """Settle the entities in `scope`, or all, and the relationships that start at them."""
        db, numbers = self.db, self.numbers
        found = self._read(sheet, scope)
        in_scope = None if scope is None else {numbers[key] for key in scope}
        wanted = {numbers[key] for key in sheet.nodes}
        gone = {
            number: node
            for number, node in found.items()
            if number not in wanted
            and node.values.get("_producer") == self.producer
            and (in_scope is None or number in in_scope or node.is_stale)
        }
        kept, new = self._match(sheet, found, gone)
        for key in {REPOSITORY, *sheet.undeclared()} if found else ():
            node = found.get(numbers[key])
            if node and not node.is_stale and numbers[key] not in gone:
                self._nrefs.setdefault(key, node.nref)

        old: list[Relationship] = []
        if found:
            starts = None
            if in_scope is not None:
                starts = {found[number].nref for number in in_scope & found.keys()}
                starts.update(node.nref for node, _ in kept)
            old = stored.relationships_of(db, self.producer, starts)

        self._create(new)
        if gone:
            self.made = {int(self._nrefs[each.key]): each.cls for each in new}
        self._update(kept)
        # Every edit leaves statements behind, and nothing refers to one by name. Those of a
        # function that is gone stay with it, as it may come back or have been renamed.
        absent = {n.nref for n in gone.values()}
        spent = {
            n.nref
            for n in gone.values()
            if self.is_indexer and STATEMENTS & {*n.labels[:1]} and n.parent not in absent
        }
        self.lost = lost = [n for n in gone.values() if not n.is_stale and n.nref not in spent]
        if lost:
            callers = {node.nref: (node, self._values(entity)) for node, entity in kept}
            staleness.mark(db, lost, old, callers)
            self.stats["nodes_updated"] += len(lost)
        self._connect(sheet, old)
        writes.delete_nodes(db, spent)
        self.stats["nodes_deleted"] += len(spent)

    def _read(self, sheet: Sheet, scope: Collection[Key] | None) -> dict[int, Node]:
        db, numbers = self.db, self.numbers
        if scope is not None:
            found, keys = stored.stale_nodes_of(db, self.producer), {*scope}
        elif (found := stored.nodes_of(db, self.producer)) or self._has_repository():
            keys = {*sheet.nodes}
        else:
            return {}
        wanted = {numbers[key] for key in keys | sheet.undeclared() | {REPOSITORY}}
        return found | stored.nodes_by_key(db, wanted - found.keys())

    def _has_repository(self) -> bool:
        return bool(stored.nodes_by_key(self.db, [self.numbers[REPOSITORY]]))

    def _match(
        self, sheet: Sheet, found: dict[int, Node], gone: dict[int, Node]
    ) -> tuple[list[tuple[Node, Entity]], list[Entity]]:
        """The entities that have nodes, and those that need them. Moved ones leave `gone`."""
        if not found:
            return [], list(sheet.nodes.values())
        spare: dict[tuple[str, str], list[int]] = {}
        for number, node in sorted(gone.items(), key=lambda each: (each[1].is_stale, each[1].nref)):
            if node.labels:
                name = str(node.values.get("qualified_name"))
                spare.setdefault((node.labels[0], name), []).append(number)
        kept, new = [], []
        for key, entity in sheet.nodes.items():
            if (held := found.get(self.numbers[key])) is None:
                if not (moved := spare.get((entity.cls, entity.qualified_name))):
                    new.append(entity)
                    continue
                held = gone.pop(moved.pop(0))
                del found[held.values["_key"]]
                found[self.numbers[key]] = held
            self._nrefs[key] = held.nref
            if held.values.get("_producer") == self.producer or self.is_indexer or held.is_stale:
                kept.append((held, entity))
            else:
                self._borrowed.add(key)
        return kept, new

    # Nodes

    def _values(self, entity: Entity) -> Values:
        values = {
            **entity.values,
            "name": entity.name,
            "qualified_name": entity.qualified_name,
            "_key": self.numbers[entity.key],
            "_producer": self.producer,
        }
        if not NODE_VALUES.issuperset(entity.values):
            values["_values"] = "\t".join(sorted(entity.values.keys() - NODE_VALUES))
        return values

    def _parent(self, entity: Entity) -> int | None:
        if entity.key == REPOSITORY:
            return None
        if entity.parent not in self._nrefs:
            message = (
                f"{entity.qualified_name} is a part of {entity.parent!r}, which is not declared"
            )
            self.problems.append(Problem("", 0, message))
        return self._nrefs.get(entity.parent) or self._nrefs[REPOSITORY]

    def _create(self, entities: list[Entity]) -> None:
        if not entities:
            return
        with self.db.bulk() as bulk:
            rows = list(map(self._values, entities))
            nrefs = bulk.create_instances(
                [labels_of(each.cls) for each in entities], writes.columns(rows)
            )
            self._nrefs.update(zip((each.key for each in entities), nrefs, strict=True))
            parts = [
                (parent, nref)
                for entity, nref in zip(entities, nrefs, strict=True)
                if (parent := self._parent(entity))
            ]
            bulk.add_relationships(
                "Child", [each[0] for each in parts], [each[1] for each in parts]
            )
        self.stats["nodes_created"] += len(entities)

    def _update(self, kept: list[tuple[Node, Entity]]) -> None:
        changes: dict[int, Values] = {}
        moves: dict[int, int | None] = {}
        touched: set[int] = set()
        taken_over: list[int] = []
        for node, entity in kept:
            if change := _changes(node.values, self._values(entity), NODE_VALUES):
                changes[node.nref] = change
                if "_producer" in change:
                    taken_over.append(node.nref)
            if (parent := self._parent(entity)) != node.parent and parent is not None:
                moves[node.nref] = parent
            labels = labels_of(entity.cls)
            if tuple(node.labels[: len(labels)]) != labels:
                touched.add(node.nref)
                self._relabel(node, labels, change)
        writes.update_nodes(self.db, changes)
        # Two that change places would make a cycle for a moment.
        for nref in moves:
            self.db.set_parent(nref, None)
        for nref, parent in moves.items():
            self.db.set_parent(nref, parent)
        if taken_over:
            self.db.query(
                "UNWIND $nrefs AS nref MATCH (n)<-[r:Structure]-() "
                "WHERE id(n) = nref AND r._producer <> $producer DELETE r",
                {"nrefs": taken_over, "producer": self.producer},
            )
        self.stats["nodes_updated"] += len(touched.union(changes, moves))

    def _relabel(self, node: Node, labels: tuple[str, ...], change: Values) -> None:
        """The producer's labels come first, and users' own after them."""
        former = labels_of(node.labels[0]) if node.labels else ()
        if self.is_indexer and former and former[0] not in declarations().classes:
            former = ()
        # A strict project allows only the values that the new classes declare.
        self.db.update_node_avps(node.nref, {k: None for k in change if change[k] is None})
        others = [label for label in node.labels if label not in (*former, *labels)]
        self.db.set_classes(node.nref, [*labels, *others])

    # Relationships

    def _connect(self, sheet: Sheet, old: list[Relationship]) -> None:
        nrefs, doomed = self._nrefs, []
        held: dict[tuple[str, int, int], Relationship] = {}
        for each in sorted(old, key=lambda each: each.id):
            if held.setdefault((each.type, each.start, each.end), each) is not each:
                doomed.append(each)
        changes = []
        new: dict[str, tuple[list[int], list[int], list[Edge]]] = {}
        for (type_, start, end), edge in sheet.edges.items():
            source, target = nrefs.get(start), nrefs.get(end)
            if source is None or target is None:
                message = (
                    f"left out a {type_} link, as {end if source else start!r} is not declared"
                )
                self.problems.append(
                    Problem(edge.path, edge.lines[0] if edge.lines else 0, message)
                )
            elif self._borrowed and type_ in STRUCTURE and end in self._borrowed:
                continue
            elif held and (known := held.pop((type_, source, target), None)):
                if change := _changes(known.values, self._edge_values(edge), EDGE_VALUES):
                    changes.append((known, change))
            else:
                starts, ends, edges = new.get(type_) or new.setdefault(type_, ([], [], []))
                starts.append(source)
                ends.append(target)
                edges.append(edge)
        doomed += held.values()
        self.dropped = doomed
        writes.delete_relationships(self.db, doomed)
        writes.update_relationships(self.db, changes)
        if new:
            with self.db.bulk() as bulk:
                for type_, (starts, ends, edges) in new.items():
                    bulk.add_relationships(type_, starts, ends, self._edge_columns(edges))
                    self.stats["relationships_created"] += len(edges)
        self.replaced = len(old)
        self.written = len(old) - len(doomed) + sum(len(edges) for _, _, edges in new.values())
        self.stats["relationships_deleted"] += len(doomed)
        self.stats["relationships_updated"] += len(changes)

    def _edge_values(self, edge: Edge) -> Values:
        return {
            **_further_values(edge),
            "source_file": edge.path,
            "source_line": edge.lines[0] if edge.lines else 0,
            "source": edge.source,
            "confidence": edge.confidence,
            "lines": edge.lines,
            "_producer": self.producer,
        }

    def _edge_columns(self, edges: list[Edge]) -> dict[str, list[Any]]:
        """`_edge_values` of them all."""
        further = any(edge.values for edge in edges)
        return {
            **(writes.columns(list(map(_further_values, edges))) if further else {}),
            "source_file": [edge.path for edge in edges],
            "source_line": [edge.lines[0] if edge.lines else 0 for edge in edges],
            "source": [edge.source for edge in edges],
            "confidence": [edge.confidence for edge in edges],
            "lines": [edge.lines for edge in edges],
            "_producer": [self.producer] * len(edges),
        }


def _further_values(edge: Edge) -> Values:
    if EDGE_VALUES.issuperset(edge.values):
        return edge.values
    return edge.values | {"_values": "\t".join(sorted(edge.values.keys() - EDGE_VALUES))}


def _changes(held: Values, wanted: Values, always: frozenset[str]) -> Values:
    """What to set, with None for what the producer set before and has no more."""
    if held == wanted:
        return {}
    lost = {name: None for name in stored.owned(held, always) if name in held}
    return {name: value for name, value in (lost | wanted).items() if held.get(name) != value}
