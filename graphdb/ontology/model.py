"""The ontology in memory, as one transaction of the environment sees it.

A committed version never changes, so threads and snapshots share it. What the model has no
attribute for is in a record's `traits`:

    role        of an attribute: "property", "label", "group", or "link" for the engine's labels;
                of an instance: one of `scaffold.INSTANCE_ROLES`, whose traits are in `rules`
    implicit    added by a write that mentioned it, and not declared since
    loaded      from the bootstrap file, which gives no types, so a declaration may add one
    dropped     a tombstone: it has no name in the vocabulary and no place in the hierarchy
    type, inherit           of a property
    reciprocal, second      of a label: the other name, and whether that one is the first
    abstract, declared      of a class: `declared` lists the parents it was declared with
    strict, token           of a project: `token` tells it from a rolled-back one of its nref
    tag                     of a language
"""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import NAMESPACES, Lexicon, Namespace
from graphdb.storage import translations
from graphdb.storage.records import Record
from graphdb.storage.transaction import Transaction
from graphdb.values.nrefs import Home, Nref

P = ParamSpec("P")
R = TypeVar("R")


class Depth(enum.IntEnum):
    """The last level that a search for a value reaches."""

    NONE = 0
    CLASS = 1
    PARENT = 2
    CONNECTED = 3


def _remembered(
    method: Callable[Concatenate[Ontology, P], R],
) -> Callable[Concatenate[Ontology, P], R]:
    """Keep a method's results until the ontology changes. Callers must not change them."""

    @functools.wraps(method)
    def recall(self: Ontology, /, *arguments: Any) -> Any:
        try:
            return self.memo[method, arguments]
        except KeyError:
            result = self.memo[method, arguments] = method(self, *arguments)  # type: ignore[call-arg]
            return result

    return recall  # type: ignore[return-value]


class Ontology(Lexicon):
    def __init__(
        self, home: Home, records: dict[int, Record], names: dict[Namespace, dict[str, int]]
    ) -> None:
        super().__init__(records, names)
        self.home = home
        self.links: dict[tuple[int, str], tuple[int, ...]] = {}  # By source and link.
        self.changed()

    @classmethod
    def load(cls, tx: Transaction) -> Ontology:
        records = {abs(node): record for node, record in tx.records()}
        names: dict[Namespace, dict[str, Any]] = {
            namespace: dict(tx.vocabulary(namespace).all()) for namespace in NAMESPACES
        }
        ontology = cls(Home(tx.store.identity, 0), records, names)
        ontology.load_links(tx)
        for nref, its_own in translations.every(tx):
            if ontology.live(nref):
                ontology.set_translations(nref, its_own)
        return ontology

    def load_links(self, tx: Transaction) -> None:
        for link in scaffold.LINKS.keys() & self.names["engine"].keys():
            for edge in sorted(tx.edges(self.engine_attribute(link)), key=lambda edge: edge.id):
                self.links[edge.start, link] = (*self.linked(edge.start, link), -edge.end)

    def reload(self, tx: Transaction) -> None:
        """Bring a draft back in step after a rollback."""
        loaded = Ontology.load(tx)
        self.records, self.names, self.links = loaded.records, loaded.names, loaded.links
        self.translations, self.translated = loaded.translations, loaded.translated
        self.known_languages = None
        self.changed()

    def copy(self) -> Ontology:
        names = {namespace: dict(terms) for namespace, terms in self.names.items()}
        draft = Ontology(self.home, dict(self.records), names)
        draft.version, draft.links = self.version, dict(self.links)
        draft.translations, draft.translated = dict(self.translations), dict(self.translated)
        return draft

    def changed(self) -> None:
        # Plans are made for one version. It stays when only a class's value is replaced.
        self.version = object()
        self.memo: dict[Any, Any] = {}

    # Nodes

    def live(self, nref: int) -> Record | None:
        record = self.records.get(nref)
        return None if record is None or "dropped" in record.traits else record

    def nref(self, number: int) -> Nref:
        return Nref(number, self.home)

    def node_id(self, nref: int) -> int:
        return nref if self.records[nref].kind == "instance" else -nref

    def trait(self, nref: int, name: str) -> Any:
        return self.records[nref].traits.get(name)

    def linked(self, nref: int, link: str) -> tuple[int, ...]:
        """What one of the engine's own relationships leads to from an instance, in order."""
        return self.links.get((nref, link), ())

    def engine_attribute(self, name: str) -> int:
        return self.names["engine"][name]

    def engine_value(self, nref: int, name: str) -> Any:
        return self.records[nref].values.get(self.engine_attribute(name))

    def is_builtin(self, nref: int) -> bool:
        return nref <= scaffold.LAST or nref in self.names["engine"].values()

    @_remembered
    def user_values(self, nref: int) -> dict[int, Any]:
        """A node's values without its name and the engine's attributes."""
        values = self.records[nref].values
        return {key: value for key, value in values.items() if not self.is_builtin(key)}

    def children(self, nref: int) -> list[int]:
        return self._children().get(nref, [])

    @_remembered
    def _children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for nref in sorted(self.records):
            for parent in self.records[nref].parents:
                children.setdefault(abs(parent), []).append(nref)
        return children

    # Classes

    def superclasses(self, cls: int) -> list[int]:
        parents = [-parent for parent in self.records[cls].parents]
        return [parent for parent in parents if self.records[parent].kind == "class"]

    @_remembered
    def lineage(self, classes: tuple[int, ...]) -> list[int]:
        """The classes and all their ancestors: nearest first, and by nref at one distance."""
        found = dict.fromkeys(level := sorted(classes))
        while level:
            level = sorted({p for cls in level for p in self.superclasses(cls)}.difference(found))
            found.update(dict.fromkeys(level))
        return list(found)

    @_remembered
    def family(self, cls: int) -> frozenset[int]:
        """The class and all its descendants."""
        found, pending = {cls}, [cls]
        while pending:
            new = [child for child in self.children(pending.pop()) if child not in found]
            found.update(new)
            pending += new
        return frozenset(found)

    def own_characteristics(self, cls: int) -> list[int]:
        return self.engine_value(cls, scaffold.QUALIFYING_CHARACTERISTIC) or []

    @_remembered
    def characteristics(self, classes: tuple[int, ...]) -> dict[int, None]:
        """The attributes that the classes declare or inherit, nearest first."""
        return {a: None for cls in self.lineage(classes) for a in self.own_characteristics(cls)}

    @_remembered
    def binders(self, classes: tuple[int, ...], attribute: int) -> list[int]:
        """The classes that bind a value for members of `classes`, the winner first."""
        left = [cls for cls in self.lineage(classes) if attribute in self.user_values(cls)]
        ranked = []
        while left:
            overridden = {ancestor for cls in left for ancestor in self.lineage((cls,))[1:]}
            ranked.append(next(cls for cls in left if cls not in overridden))
            left.remove(ranked[-1])
        return ranked

    @_remembered
    def bound_values(self, classes: tuple[int, ...]) -> dict[int, Any]:
        """What members of `classes` get from them, by attribute."""
        attributes = {a: None for cls in self.lineage(classes) for a in self.user_values(cls)}
        return {a: self.records[self.binders(classes, a)[0]].values[a] for a in attributes}

    # Properties

    @_remembered
    def bindings(self) -> dict[int, list[int]]:
        """For each attribute that any class binds, those classes."""
        bindings: dict[int, list[int]] = {}
        for nref, record in self.records.items():
            if record.kind == "class":
                for attribute in record.values:
                    bindings.setdefault(attribute, []).append(nref)
        return {key: classes for key, classes in bindings.items() if not self.is_builtin(key)}

    def is_name_attribute(self, attribute: int) -> bool:
        while parents := self.records[attribute].parents:
            if (attribute := -parents[0]) == scaffold.NAMES:
                return True
        return False

    def declared_depth(self, attribute: int) -> Depth | None:
        inherit = "none" if attribute == scaffold.NAME else self.trait(attribute, "inherit")
        return None if inherit is None else Depth[inherit.upper()]

    @_remembered
    def read_depth(self, attribute: int) -> Depth:
        """How far a plain `n.x` must look. A level that has nothing to pass on is left out."""
        declared = self.declared_depth(attribute)
        depth = Depth.CLASS if declared is None else declared
        return Depth.NONE if depth is Depth.CLASS and attribute not in self.bindings() else depth

    @_remembered
    def borrowed_attributes(self) -> list[int]:
        """Those that a plain read takes from other instances."""
        properties = sorted(set(self.names["property"].values()))
        return [a for a in properties if (self.declared_depth(a) or 0) > Depth.CLASS]

    # Relationships

    def reciprocal(self, label: int) -> int | None:
        other: int | None = self.trait(label, "reciprocal")
        return other

    def group_of(self, label: int) -> int | None:
        parents = (-node for node in self.records[label].parents)
        return next((each for each in parents if self.trait(each, "role") == "group"), None)

    def first_label(self, label: int) -> int:
        """The label under which the pair is filed."""
        traits = self.records[label].traits
        return int(traits["reciprocal"]) if "second" in traits else label

    def target_kind(self, label: int | None) -> str:
        kind = None if label is None else self.engine_value(label, scaffold.TARGET_KIND)
        return kind or "instance"

    def joins_instances(self, label: int) -> bool:
        return self.target_kind(label) == self.target_kind(self.reciprocal(label)) == "instance"

    @_remembered
    def labels_named_by(self, nref: int) -> list[int]:
        """A label itself, or the first names of all relationships in a group."""
        if self.trait(nref, "role") != "group":
            return [nref]
        members = (label for child in self.children(nref) for label in self.labels_named_by(child))
        return sorted({self.first_label(label) for label in members})

    @_remembered
    def reaches_ontology(self) -> bool:
        """Whether any relationship has a class, attribute or category at one end."""
        return not all(map(self.joins_instances, self.names["relationship"].values()))
