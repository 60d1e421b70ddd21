"""The ontology's node for each class and property of an import, found or added."""

from __future__ import annotations

from typing import Any

from graphdb.errors import ConstraintError, ValidationError
from graphdb.formats.rdf import labels
from graphdb.formats.rdf.literals import TYPE_OF_RANGE
from graphdb.formats.rdf.naming import KINDS, Known, Naming
from graphdb.formats.rdf.schema import Property, Schema, setting
from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.values import Values
from graphdb.formats.rdf.vocabulary import (
    ANNOTATIONS,
    DATATYPE,
    GDB,
    HAS_PART,
    IRI,
    NAMED,
    OWN_ATTRIBUTES,
    TERMS,
    split,
)
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import attributes, classes, lookup, nodes, scaffold
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Depth
from graphdb.values.types import WrongValueError, conform, declared_type

_RESERVED = {"class": (), "property": OWN_ATTRIBUTES, "relationship": ("Parent", "Child")}


class Terms:
    def __init__(
        self,
        writer: GraphWriter,
        schema: Schema,
        naming: Naming,
        known: Known,
        values: Values,
        tally: Tally,
    ) -> None:
        self._writer, self._schema, self._naming, self._known = writer, schema, naming, known
        self._values, self._tally = values, tally
        self._met: dict[Namespace, dict[str, int]] = {kind: {} for kind in KINDS}
        self._met["relationship"][HAS_PART] = scaffold.CHILD
        self._own: dict[str, int] = {}

    def is_met(self, iri: str) -> bool:
        return iri in self._met["property"] or iri in self._met["relationship"]

    def kinds_known(self, iri: str) -> list[Namespace]:
        return [kind for kind in KINDS[1:] if iri in self._known[kind]]

    def get(self, kind: Namespace, iri: str) -> int:
        """What the file doesn't declare is added as implicit, as by any write."""
        if (nref := self._met[kind].get(iri)) is not None:
            return nref
        if kind == "property" and iri in ANNOTATIONS:
            return self.own(ANNOTATIONS[iri])
        term = (
            self._schema.classes.get(iri) if kind == "class" else self._schema.properties.get(iri)
        )
        about = term.about if term else {}
        nref = self._known[kind].get(iri)
        name = self._name(kind, iri, setting(about, NAMED[kind])) if nref is None else ""
        is_new = nref is None and name not in self._writer.ontology.names[kind]
        if nref is None:
            nref = attributes.add_implicit(self._writer.editor(), kind, name)
        self._met[kind][iri] = nref
        if not iri.startswith(TERMS[kind]):
            self.set(nref, self.own(IRI), iri)
        for predicate, attribute in ANNOTATIONS.items():
            objects = labels.as_values(iri, predicate, about.get(predicate, []))
            if (value := self._values.read(objects)[0]) is not None:
                self.set(nref, self.own(attribute), value)
        if kind == "property" and isinstance(term, Property):
            for domain in term.domains:
                self.qualify(self.get("class", domain), nref)
            if term.is_declared and self._writer.ontology.trait(nref, "implicit"):
                self._declare(nref, term, is_new)
        return nref

    def add_labels(self) -> None:
        """This comes last, so that no label takes a word that a term needs for its own name."""
        for kind, met in self._met.items():
            described = self._schema.classes if kind == "class" else self._schema.properties
            for iri, nref in met.items():
                if iri in described:
                    given = labels.read(described[iri].about)
                    labels.name_term(self._writer, nref, given, self._tally)

    def own(self, name: str) -> int:
        """One of the attributes that keep IRIs, labels and comments."""
        if name not in self._own:
            ontology = self._writer.ontology
            nref = ontology.names["property"].get(name)
            if nref is None:
                nref = attributes.declare_literal(self._writer.editor(), name, None, "none", False)
            elif ontology.declared_depth(nref) is not Depth.NONE:
                if ontology.declared_depth(nref) or nref in ontology.bindings():
                    raise ValidationError(
                        f"an RDF import keeps its own values in {ontology.describe(nref)}, so that "
                        f"must not inherit; run ALTER ATTRIBUTE {name} INHERIT NONE"
                    )
                attributes.set_inherit(self._writer.editor(), nref, "none")
            self._own[name] = nref
        return self._own[name]

    def set(self, nref: int, attribute: int, value: Any) -> None:
        value = self.fitted(attribute, value)
        if repr(self._writer.ontology.records[nref].values.get(attribute)) == repr(value):
            return
        editor = self._writer.editor()
        if attribute in self._own.values():
            # No member gets it, so the check of all that classes bind, at each class, is spared.
            editor.set_value(
                nref, attribute, nodes.checked_value(editor.ontology, attribute, value)
            )
        else:
            nodes.set_value(editor, nref, attribute, value)

    def fitted(self, attribute: int, value: Any) -> Any:
        """In RDF a range refuses nothing, so a type that came from one gives way to the data."""
        ontology = self._writer.ontology
        record = ontology.records[attribute]
        if (declared := record.traits.get("type")) is None:
            return value
        try:
            return conform(value, declared)
        except WrongValueError:
            marker = ontology.names["property"].get(DATATYPE, 0)
            if TYPE_OF_RANGE.get(str(record.values.get(marker))) != declared:
                return value  # The writer will refuse it.
        editor = self._writer.editor()
        attributes.set_type(editor, attribute, None)
        editor.set_value(attribute, marker, None)
        self._untyped(attribute)
        return value

    def qualify(self, cls: int, attribute: int) -> None:
        if attribute not in self._writer.ontology.own_characteristics(cls):
            classes.add_characteristic(self._writer.editor(), cls, attribute)

    def _name(self, kind: Namespace, iri: str, given: str | None) -> str:
        """A name that is free, or whose holder has no IRI and so becomes this term."""
        if iri.startswith(TERMS[kind]):
            return split(iri)[1]
        ontology = self._writer.ontology
        candidates = self._naming.candidates(iri)
        name = wanted = given or next(candidates)
        while not self._is_free(kind, name):
            name = next(candidates)
        if name != wanted:
            self._tally.add("changed names that were taken", f"{wanted} to {name}")
        if ontology.names[kind].get(name, scaffold.NAME) != scaffold.NAME:
            self._tally.add("merged with what already had the name", name)
        return lookup.checked_name(name, lookup.NOUNS[kind])

    def _is_free(self, kind: Namespace, name: str) -> bool:
        ontology = self._writer.ontology
        if name in _RESERVED[kind]:
            return False
        if (nref := ontology.names[kind].get(name)) is None:
            return True
        return (
            ontology.name(nref) == name  # No alias.
            and ontology.trait(nref, "role") != "group"
            and ontology.names["property"].get(IRI) not in ontology.records[nref].values
        )

    def _declare(self, nref: int, term: Property, is_new: bool) -> None:
        about = term.about
        if setting(about, GDB + "implicit"):
            return
        editor = self._writer.editor()
        if inherit := setting(about, GDB + "inherit"):
            attributes.set_inherit(editor, nref, inherit)
        if setting(about, GDB + "forRelationships"):
            editor.set_engine_value(nref, scaffold.RELATIONSHIP_AVP, True)
        stated = setting(about, GDB + "type")
        type_ = stated or TYPE_OF_RANGE.get(term.datatype or "")
        if is_new:  # No data can stand against it, so no project is searched.
            editor.set_traits(nref, type=declared_type(type_))
        try:
            attributes.set_type(editor, nref, type_)
        except ConstraintError:
            attributes.set_type(editor, nref, None)
            self._untyped(nref)
        else:
            if type_ and not stated:
                self.set(nref, self.own(DATATYPE), term.datatype)

    def _untyped(self, attribute: int) -> None:
        name = self._writer.ontology.name(attribute)
        self._tally.add("left attributes untyped, as values don't fit their range", name)
