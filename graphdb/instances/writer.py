"""Changes to a project's instances, checked against the ontology.

A method may fail halfway. Its caller runs it in a transaction or savepoint, and rolls that back.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from graphdb.errors import ConstraintError, ValidationError
from graphdb.instances import constraints
from graphdb.instances.graph import Graph
from graphdb.instances.lenders import Lenders
from graphdb.ontology import attributes, lookup, nodes, scaffold
from graphdb.ontology.editor import Editor
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.lookup import Named
from graphdb.ontology.model import Ontology
from graphdb.ontology.usage import connection_labels
from graphdb.ontology.violations import Holder
from graphdb.storage import translations
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, TEMPLATE_ROW
from graphdb.storage.records import Record
from graphdb.storage.writing import WriteTransaction
from graphdb.values.nrefs import Home
from graphdb.values.refs import EdgeRef
from graphdb.values.special import UNKNOWN
from graphdb.values.types import INT64_MAX, INT64_MIN

STATS = (
    "nodes_created",
    "nodes_deleted",
    "relationships_created",
    "relationships_deleted",
    "properties_set",
    "labels_added",
    "labels_removed",
)
_SCALARS = frozenset({bool, int, float, str})

MANY = 1024  # Instances that are worth deleting at once.


class GraphWriter(Graph):
    tx: WriteTransaction
    # Most writers never read an inherited value, and have nothing to keep in step.
    _lenders: Lenders | None = None
    # Set where the ontology has rules, which are a layer above this one.
    apply_rules: Callable[[GraphWriter], None] | None = None

    def __init__(
        self,
        tx: WriteTransaction,
        ontology: Ontology,
        home: Home,
        edit: Callable[[], Editor],
        incomplete: constraints.Incomplete | None = None,
    ) -> None:
        """`edit` opens the environment for the rest of the statement, once a name must be added.

        Given `incomplete`, what lacks a required value is noted there, and is no error yet.
        """
        super().__init__(tx, ontology, home)
        self.strict = bool(ontology.trait(home.project, "strict"))
        self.stats = dict.fromkeys(STATS, 0)
        self.incomplete = incomplete
        self._edit = edit
        self._touched: dict[Holder, None] = {}
        # What has passed the checks that rest on the ontology alone, and needs them no more.
        self._concrete: dict[tuple[int, ...], tuple[int, ...]] = {}
        self._fitting: set[tuple[int, type]] = set()
        self._first_labels: dict[int, int] = {}  # Of the connections between two instances.
        self._deletions = tx.deletions

    # Names

    def mention(self, namespace: Namespace, given: Named) -> int:
        """The class, property or relationship that a write names. An open project adds it."""
        if isinstance(given, str) and given not in self.ontology.names[namespace]:
            if self.strict:
                notice = lookup.unknown_notice(self.ontology, namespace, given)
                raise ValidationError(f"the project is strict, and {notice}")
            attributes.add_implicit(self.editor(), namespace, given)
        if namespace == "relationship":
            nref = lookup.label(self.ontology, given)
        else:
            nref = lookup.named(self.ontology, namespace, given)
        if self.strict and self.ontology.trait(nref, "implicit"):
            raise ValidationError(
                f"the project is strict, and {self.ontology.describe(nref)} is not declared"
            )
        return nref

    def mention_values(self, values: Mapping[Any, Any]) -> dict[int, Any]:
        """Values by attribute. A name is not added just to have its value removed."""
        found = {}
        for given, value in values.items():
            if value is not None:
                found[self.mention("property", given)] = value
            elif not isinstance(given, str) or given in self.ontology.names["property"]:
                found[lookup.named(self.ontology, "property", given)] = None
        return found

    def editor(self) -> Editor:
        editor = self._edit()
        self.ontology = editor.ontology
        self._concrete, self._fitting, self._first_labels = {}, set(), {}
        return editor

    # Instances

    def create(
        self, classes: Iterable[int], values: Mapping[int, Any], parent: int | None = None
    ) -> int:
        given = tuple(classes)
        if (classes := self._concrete.get(given, ())) != given:
            classes = tuple(dict.fromkeys(given))
            self.check_classes(classes)
            self._concrete[given] = classes
        checked = {a: self.checked(a, value) for a, value in values.items() if value is not None}
        if self.strict:
            self.check_declared(classes, checked)
        node = self.tx.new_instance_id()
        self._put(node, None, Record(checked, classes, (parent,) if parent else ()))
        if parent:
            self._link(scaffold.CHILD, parent, node)
        self._touch(node)
        self.stats["nodes_created"] += 1
        self.stats["labels_added"] += len(classes)
        self.stats["properties_set"] += len(checked)
        return node

    def set_values(self, node: int, changes: Mapping[int, Any]) -> None:
        """None removes a value."""
        old = (node > 0 and self.tx.record(node)) or self.own_record(node)
        values = old.values.copy()
        for attribute, value in changes.items():
            if value is not None:
                values[attribute] = self.checked(attribute, value)
                if self.strict:
                    self.check_declared(old.classes, (attribute,))
            elif values.pop(attribute, None) is None:
                continue
            self.stats["properties_set"] += 1
        self._put(node, old, replace(old, values=values))
        self._touch(node)

    def set_classes(self, node: int, classes: Iterable[int]) -> None:
        old, classes = self.own_record(node), tuple(dict.fromkeys(classes))
        added, removed = set(classes) - set(old.classes), set(old.classes) - set(classes)
        self.check_classes(added)
        if removed:
            self.check_declared(classes, old.values)
        self._put(node, old, replace(old, classes=classes))
        self._touch(node)
        self.stats["labels_added"] += len(added)
        self.stats["labels_removed"] += len(removed)

    def set_parent(self, node: int, parent: int | None) -> None:
        current = self.parent(node)
        if current != parent:
            if current is not None:
                self.disconnect(self._pair_of(scaffold.CHILD, current, node))
            if parent is not None:
                self.connect(scaffold.CHILD, parent, node)

    def delete(self, doomed: Collection[int], *, detach: bool) -> None:
        """Delete instances together. `detach` takes their connections, and frees other parts."""
        if not detach:
            for node in doomed:
                if reason := self.why_attached(node, doomed):
                    raise ConstraintError(f"can't delete {self.describe(node)}: {reason}")
        for node in doomed:
            self.own_record(node)
            for edge in self.connections(node):
                self.disconnect(edge)
            for edge in self.tx.edges_at(node, (scaffold.CHILD,)):
                self.disconnect(edge)
            self._put(node, self.record(node), None)
            if translations.count(self.tx):
                translations.put(self.tx, node, {})
            self.stats["nodes_deleted"] += 1

    def delete_many(self, doomed: Collection[int], tick: Callable[[], None]) -> bool:
        """Detach and delete those that are still there, if it pays to do so at once. Says if so."""
        tx = self.tx
        if len(doomed) < MANY or min(doomed) < 0 or self._lenders or translations.count(tx):
            return False
        from graphdb.storage import removal

        if not removal.is_possible(tx):
            return False
        nodes = {node for node in doomed if tx.record(node)}
        pairs = removal.remove_instances(tx, nodes, connection_labels(tx), scaffold.CHILD, tick)
        self.stats["nodes_deleted"] += len(nodes)
        self.stats["relationships_deleted"] += pairs
        return True

    def why_attached(self, node: int, doomed: Collection[int] = ()) -> str | None:
        """What keeps a node from being deleted with only the doomed, if anything."""
        self.own_record(node)
        if edges := self.connections(node):
            return f"it has a {self.ontology.name(edges[0].label)} connection; detach it"
        kept = next((part for part in self.parts(node) if part not in doomed), None)
        return None if kept is None else f"{self.describe(kept)} is a part of it"

    # Relationships

    def connect(self, label: int, source: int, target: int) -> EdgeRef:
        """Add the pair that has a row with this label from source to target.

        The ends existed when the caller found them, so only a deletion calls for a second look.
        """
        ontology, first = self.ontology, self._first_labels.get(label)
        if first is None or source < 0 or target < 0 or self._deletions != self.tx.deletions:
            self._check_ends(label, source, target)
            first = ontology.first_label(label)
            if source > 0 and target > 0:
                self._first_labels[label] = first
        start, end = (source, target) if first == label else (target, source)
        self.stats["relationships_created"] += 1
        if first == scaffold.INSTANCE:
            self.set_classes(end, (*self.record(end).classes, -start))
            return self._pair_of(first, start, end)
        if first == scaffold.CHILD:
            self._adopt(start, end)
        edge = self._link(first, start, end)
        self._touch(edge)
        return edge

    def _check_ends(self, label: int, source: int, target: int) -> None:
        ontology = self.ontology
        for node, its_label in (target, label), (source, ontology.reciprocal(label)):
            kind = ontology.target_kind(its_label)
            if self.record(node).kind != kind:
                side = "target" if its_label == label else "source"
                raise ValidationError(
                    f"the {side} of {ontology.describe(label)} must be of kind {kind}, "
                    f"not {self.describe(node)}"
                )
        if source < 0 and target < 0:
            raise ValidationError(f"{ontology.describe(label)} joins no instance of a project")

    def disconnect(self, edge: EdgeRef) -> None:
        """Remove a pair, if it is still there."""
        if edge.label == scaffold.INSTANCE:
            self.set_classes(
                edge.end, (c for c in self.record(edge.end).classes if c != -edge.start)
            )
        elif self._unlink(edge):
            self.stats["relationships_deleted"] += 1
            if edge.label == scaffold.CHILD:
                part = self.record(edge.end)
                self._put(edge.end, part, replace(part, parents=()))

    def disconnect_all(self, edges: Iterable[EdgeRef]) -> None:
        def connections() -> Iterable[EdgeRef]:
            for edge in edges:
                if edge.label in (scaffold.INSTANCE, scaffold.CHILD):
                    self.disconnect(edge)
                else:
                    yield edge

        # Lenders and constraints must follow each step.
        if self._lenders or self.tx.constraints:
            for edge in edges:
                self.disconnect(edge)
        else:
            removed = self.tx.unlink_all(connections())
            self.stats["relationships_deleted"] += removed

    def set_edge_values(self, edge: EdgeRef, row: int, changes: Mapping[int, Any]) -> None:
        if lenders := self._lenders:
            lenders.catch_up()
        for attribute, value in changes.items():
            stored = None if value is None else self.checked_edge_value(attribute, value)
            self.stats["properties_set"] += self.tx.set_edge_value(edge, attribute, row, stored)
        if lenders:
            lenders.follow_other_write()
        self._touch(edge)

    def set_edge_template(self, edge: EdgeRef, template: int) -> None:
        if lenders := self._lenders:
            lenders.catch_up()
        self.tx.set_edge_value(edge, template, TEMPLATE_ROW, True)
        if lenders:
            lenders.follow_other_write()

    # Checks

    def finish(self) -> None:
        """End a statement: make the parts that rules call for, and check what can't wait."""
        self.check_constraints()
        if apply_rules := self.apply_rules:
            self.apply_rules = None
            apply_rules(self)

    def check_constraints(self, paced: Callable[[Iterable[Any]], Iterable[Any]] = iter) -> None:
        """Raise `ViolationError` if what was written since the last check breaks a constraint."""
        if self._touched:
            touched = constraints.surviving(self, paced(self._touched))
            constraints.enforce(self, touched, self.incomplete)
            self._touched.clear()

    def checked(self, attribute: int, value: Any) -> Any:
        kind = type(value)
        if (attribute, kind) in self._fitting and (
            INT64_MIN <= value <= INT64_MAX if kind is int else kind is not str or value.isascii()
        ):
            return value
        stored = nodes.checked_value(self.ontology, attribute, value)
        if kind in _SCALARS and type(stored) is kind:
            self._fitting.add((attribute, kind))
        return stored

    def checked_edge_value(self, attribute: int, value: Any) -> Any:
        if value is UNKNOWN:
            raise ValidationError("a relationship inherits nothing, so it can't hold UNKNOWN")
        return self.checked(attribute, value)

    def check_classes(self, classes: Iterable[int]) -> None:
        for cls in classes:
            if self.ontology.trait(cls, "abstract"):
                raise ValidationError(
                    f"{self.ontology.describe(cls)} is abstract, so it has no direct instances"
                )

    def check_declared(self, classes: tuple[int, ...], held: Iterable[int]) -> None:
        if not self.strict:
            return
        ontology = self.ontology
        for attribute in held:
            if attribute != scaffold.NAME and attribute not in ontology.characteristics(classes):
                names = ", ".join(map(ontology.name, classes)) or "it has none"
                raise ValidationError(
                    f"the project is strict, and none of the instance's classes ({names}) "
                    f"declares {ontology.describe(attribute)}"
                )

    @cached_property
    def lenders(self) -> Lenders:
        self._lenders = Lenders(self)
        return self._lenders

    def _put(self, node: int, old: Record | None, new: Record | None) -> None:
        if lenders := self._lenders:
            lenders.catch_up()
        self.tx.put_record(node, old, new)
        if lenders:
            lenders.follow_record(node, old, new)

    def _link(self, label: int, start: int, end: int) -> EdgeRef:
        if lenders := self._lenders:
            lenders.catch_up()
        edge = self.tx.link(label, start, end)
        if lenders:
            lenders.follow_pair(edge, added=True)
        return edge

    def _unlink(self, edge: EdgeRef) -> bool:
        if lenders := self._lenders:
            lenders.catch_up()
        removed = self.tx.unlink(edge)
        if lenders:
            lenders.follow_pair(edge, added=False)
        return removed

    def _touch(self, holder: Holder) -> None:
        if self.tx.constraints:
            self._touched[holder] = None

    def own_record(self, node: int) -> Record:
        if node < 0:
            nodes.refuse_category(self.ontology, -node)
            raise ValidationError(f"{self.describe(node)} can only be changed in the environment")
        return self.record(node)

    def _pair_of(self, label: int, start: int, end: int) -> EdgeRef:
        """The one pair of hierarchy or membership between two nodes."""
        row, node, other = (SECOND_ROW, end, start) if start > 0 else (FIRST_ROW, start, end)
        ((_, pair),) = self.tx.rows_to(label, row, node, other)
        return EdgeRef(pair, label, start, end)

    def _adopt(self, whole: int, part: int) -> None:
        record = self.record(part)
        if record.parents:
            raise ValidationError(
                f"{self.describe(part)} is already a part of {self.describe(record.parents[0])}, "
                "and can have only one parent"
            )
        if self.contains(part, whole):
            raise ValidationError(
                f"{self.describe(part)} can't be a part of {self.describe(whole)}: "
                "that would make a cycle"
            )
        self._put(part, record, replace(record, parents=(whole,)))
