"""Keeping enforced rules true, as projects and the ontology change.

Every committed state of every project fits every enforced rule. So a commit need only check the
instances that its journal leads to, unless what the rule means has changed meanwhile.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from graphdb.errors import ConstraintError, ValidationError, ViolationError
from graphdb.instances.graph import Graph
from graphdb.instances.routes import Route
from graphdb.ontology import links, rules, scaffold, usage
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.rules import defining, dependencies, predicate_reads
from graphdb.rules.checking import Inspector
from graphdb.rules.dependencies import ANY, Place, Reads
from graphdb.rules.parts import PartRules
from graphdb.storage.journal import Journal, Key
from graphdb.storage.keys import SECOND_ROW
from graphdb.storage.records import encode_value
from graphdb.storage.writing import WriteTransaction
from graphdb.values.nrefs import Home
from graphdb.values.rules import Predicate, Violation


class Enforcement:
    """What writes must heed of the rules, under one version of the ontology."""

    def __init__(self, ontology: Ontology) -> None:
        self.parts = PartRules(ontology)
        self.reads: dict[Inspector, Reads] = {}
        self._ontology = ontology
        self._triggers: dict[Key, list[tuple[Inspector, Place]]] = {}
        for nref in sorted(ontology.names["rule"].values()):
            if ontology.trait(nref, "enforced"):
                self._watch(Inspector(ontology, rules.read(ontology, nref)))

    @classmethod
    def of(cls, ontology: Ontology) -> Enforcement:
        found: Enforcement | None = ontology.memo.get(cls)
        if found is None:
            found = ontology.memo[cls] = cls(ontology)
        return found

    def check(self, graph: Graph, journal: Journal | None, since: Ontology) -> None:
        """Raise `ViolationError` if a transaction that began under `since` has broken a rule."""
        due = self.affected(graph, journal) if journal else {}
        if since is not self._ontology:
            due |= dict.fromkeys(self.changed_since(since))
        for inspector, nodes in due.items():
            found = inspector.everywhere(graph) if nodes is None else inspector.among(graph, nodes)
            for first in found:
                raise ViolationError(_examples(chain([first], found)))

    def affected(self, graph: Graph, journal: Journal) -> dict[Inspector, set[int] | None]:
        """The instances to check for each rule, and perhaps other nodes. None stands for all."""
        due: dict[Inspector, set[int] | None] = {}
        for key, nodes in journal.changes.items():
            for inspector, place in self._watchers(key):
                if nodes is None or place is None:
                    due[inspector] = None
                elif (known := due.setdefault(inspector, set())) is not None:
                    known |= dependencies.back(graph, nodes, place) if place else nodes
        return due

    def changed_since(self, old: Ontology) -> list[Inspector]:
        """The rules that are newly enforced, or may judge the same data otherwise."""
        return [
            inspector
            for inspector, reads in self.reads.items()
            if not _was_enforced(old, inspector)
            or _meaning(old, reads, old) != _meaning(self._ontology, reads, old)
        ]

    def _watch(self, inspector: Inspector) -> None:
        reads = self.reads[inspector] = Reads(self._ontology)
        reads.members((), inspector.rule.cls)
        for constraint in inspector.rule.pattern:
            if isinstance(constraint, Predicate):
                predicate_reads.add(reads, constraint)
            else:
                reads.constraint(constraint)
        for key, place in reads.triggers:
            self._triggers.setdefault(key, []).append((inspector, place))

    def _watchers(self, key: Key) -> list[tuple[Inspector, Place]]:
        kind, nref = key
        own = self._triggers.get(key, [])
        wild = self._triggers.get((kind, ANY))
        is_part_of = kind <= SECOND_ROW and nref <= scaffold.LAST  # Which is no connection.
        return own + wild if wild and not is_part_of else own


def check_change(editor: Editor, old: Ontology) -> None:
    """Refuse a change to the ontology that makes a rule unsound, or committed data break one."""
    ontology = editor.ontology
    for nref in _fragile(ontology):
        if flaw := defining.flaw(ontology, nref):
            raise ValidationError(f"the change would spoil {ontology.describe(nref)}: {flaw}")
    enforcement = Enforcement.of(ontology)
    enforcement.parts.refuse_endless()
    for inspector in enforcement.changed_since(old):
        for project, tx in editor.projects():
            if isinstance(tx, WriteTransaction):
                continue  # It is checked as it commits.
            home = Home(ontology.home.database, ontology.names["project"][project])
            if examples := _examples(inspector.everywhere(Graph(tx, ontology, home))):
                change = "change the ontology" if _was_enforced(old, inspector) else "enforce it"
                raise ConstraintError(f"can't {change}: in project {project!r}, {examples}")


def _examples(violations: Iterator[Violation]) -> str:
    some = [*map(str, islice(violations, usage.EXAMPLES + 1))]
    return "; ".join(some[: usage.EXAMPLES] + ["and more"] * (len(some) > usage.EXAMPLES))


def _fragile(ontology: Ontology) -> list[int]:
    """The rules that rest on more than the existence of the nodes that they are linked to."""
    parts = (
        nref
        for nref, record in ontology.records.items()
        if "create" in record.traits or "expression" in record.traits
    )
    return sorted({links.owner(ontology, part) for part in parts})


def _was_enforced(old: Ontology, inspector: Inspector) -> bool:
    record = old.records.get(inspector.rule.nref or 0)
    return record is not None and "enforced" in record.traits


def _meaning(ontology: Ontology, reads: Reads, old: Ontology) -> list[Any]:
    """All that a rule's verdicts take from an ontology, for data that was written under `old`."""
    known = [nref for nref in old.records if nref in ontology.records]
    bound: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    for nref in known if reads.attributes else ():
        if (record := ontology.records[nref]).kind != "instance":
            for attribute in reads.attributes.intersection(record.values):
                bound[attribute][nref] = encode_value(record.values[attribute])
    classes, labels, attributes = (
        [nref for nref in sorted(each) if nref in old.records]
        for each in (reads.classes, reads.relationships, reads.attributes)
    )
    lanes = (Route.named(ontology, [label], "out").lanes or () for label in labels)
    is_named = [nref for nref in known if ontology.records[nref].kind != "instance"]
    return [
        [ontology.family(cls).intersection(known) for cls in classes],
        [[lane for lane in each if lane.label in old.records] for each in lanes],
        [ontology.declared_depth(attribute) for attribute in attributes],
        bound,
        # A class that is new may bind a value for the members of an old one.
        [(nref, ontology.records[nref].parents) for nref in is_named if _is_class(ontology, nref)]
        if any(attribute in reads.ontology.bindings() for attribute in reads.attributes)
        else None,
        {(space, name): ontology.names[space].get(name) for space, name in reads.names},
        [*map(ontology.name, is_named), ontology.names["template"]] if reads.reads_names else None,
    ]


def _is_class(ontology: Ontology, nref: int) -> bool:
    return ontology.records[nref].kind == "class"
