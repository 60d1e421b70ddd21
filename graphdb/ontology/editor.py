"""A write transaction on the environment, with a draft of the ontology kept in step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from graphdb.errors import ValidationError
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Ontology
from graphdb.storage import translations
from graphdb.storage.keys import SECOND_ROW, Count
from graphdb.storage.records import Record
from graphdb.storage.transaction import Transaction
from graphdb.storage.writing import WriteTransaction
from graphdb.values.languages import Translations
from graphdb.values.refs import EdgeRef

# Stops all writers to projects, then gives each project's name and data in turn.
Survey = Callable[[Ontology], Iterator[tuple[str, Transaction]]]


class Editor:
    """Makes the changes that it is told to. `attributes`, `classes` and `nodes` have the rules."""

    def __init__(self, tx: WriteTransaction, ontology: Ontology, survey: Survey) -> None:
        self.tx = tx
        self.ontology = ontology
        self._survey = survey

    def databases(self) -> Iterator[tuple[str, Transaction]]:
        """All data that a change could break. None of it changes until this transaction ends."""
        yield "the environment", self.tx
        for name, tx in self.projects():
            yield f"project {name!r}", tx

    def projects(self) -> Iterator[tuple[str, Transaction]]:
        """The same without the environment, by each project's bare name."""
        return self._survey(self.ontology)

    def create(
        self,
        kind: str,
        name: str,
        parents: Iterable[int],
        *,
        values: Mapping[int, Any] | None = None,
        traits: Mapping[str, Any] | None = None,
    ) -> int:
        nref = self.tx.nrefs().get_nref()
        record = Record(
            {scaffold.NAME_ATTRIBUTES[kind]: name, **(values or {})},
            parents=tuple(map(self.ontology.node_id, parents)),
            kind=kind,
            traits=_without_blanks(traits or {}),
        )
        self.put(nref, record)
        if namespace := self.ontology.namespace(nref):
            self.add_name(namespace, name, nref)
        return nref

    def put(self, nref: int, record: Record) -> None:
        """Store a record, and the pairs that join it to its parents."""
        old = self.ontology.records.get(nref)
        node = nref if record.kind == "instance" else -nref
        self.tx.put_record(node, old, record)
        label, before = scaffold.CHILD_LABELS[record.kind], old.parents if old else ()
        for parent, pair in list(self.tx.rows(label, SECOND_ROW, node)):
            if parent not in record.parents:
                self.tx.unlink(EdgeRef(pair, label, parent, node))
        for parent in record.parents:
            if parent not in before:
                self.tx.link(label, parent, node)
        self.ontology.records[nref] = record
        if "tag" in record.traits:
            self.ontology.known_languages = None
        self.ontology.changed()

    def set_traits(self, nref: int, **traits: Any) -> None:
        """None and False remove a trait."""
        record = self.ontology.records[nref]
        self.put(nref, replace(record, traits=_without_blanks(record.traits | traits)))

    def set_value(self, nref: int, attribute: int, value: Any) -> None:
        record = self.ontology.records[nref]
        values = {k: v for k, v in (record.values | {attribute: value}).items() if v is not None}
        version = self.ontology.version
        self.put(nref, replace(record, values=values))
        if values.keys() == record.values.keys() and not self.ontology.is_builtin(attribute):
            self.ontology.version = version

    def set_engine_value(self, nref: int, name: str, value: Any) -> None:
        self.set_value(nref, self.ontology.engine_attribute(name), value)

    def set_parents(self, nref: int, parents: Iterable[int]) -> None:
        ids = tuple(map(self.ontology.node_id, parents))
        self.put(nref, replace(self.ontology.records[nref], parents=ids))

    def add_name(self, namespace: Namespace, name: str, nref: int) -> None:
        if (holder := self.ontology.translated.get((namespace, name), nref)) != nref:
            raise ValidationError(self.ontology.why_taken(holder, name))
        self.tx.wrote()
        self.ontology.translated.pop((namespace, name), None)
        self.tx.vocabulary(namespace).create(name, nref)
        self.ontology.names[namespace][name] = nref
        self.ontology.changed()

    def remove_names(self, nref: int) -> None:
        """Its default and former names. Its translations stay."""
        if namespace := self.ontology.namespace(nref):
            terms = self.ontology.names[namespace]
            for name in [name for name, holder in terms.items() if holder == nref]:
                if (namespace, name) not in self.ontology.translated:
                    self.tx.vocabulary(namespace).delete(name)
                    del terms[name]
            # One of them may be a translation too.
            self.ontology.set_translations(nref, self.ontology.translations.get(nref, {}))

    def set_translations(self, nref: int, new: Translations) -> None:
        translations.put(self.tx, nref, new)
        self.ontology.set_translations(nref, new)
        self.ontology.changed()

    def disconnect(self, nref: int) -> None:
        """Remove a node's connections in the environment."""
        labels = [label for _, label in self.tx.counted(Count.PAIRS) if label > scaffold.LAST]
        for edge in self.tx.edges_at(self.ontology.node_id(nref), labels):
            self.tx.unlink(edge)

    def remove(self, nref: int) -> None:
        """Delete an instance. Any other node leaves a tombstone for older snapshots to read."""
        self.set_translations(nref, {})
        self.remove_names(nref)
        record = self.ontology.records[nref]
        name_attribute = scaffold.NAME_ATTRIBUTES[record.kind]
        name = {name_attribute: record.values[name_attribute]}
        tombstone = Record(name, kind=record.kind, traits=record.traits | {"dropped": True})
        self.put(nref, tombstone)
        if record.kind == "instance":
            self.tx.put_record(nref, self.ontology.records.pop(nref), None)


def _without_blanks(traits: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in traits.items() if value is not None and value is not False
    }
