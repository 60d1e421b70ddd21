"""The ontology as Turtle: an IRI for each term, and the statements that declare it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphdb.formats.graphs.view import View
from graphdb.formats.rdf import labels
from graphdb.formats.rdf.literals import TYPE_OF_RANGE
from graphdb.formats.rdf.naming import KINDS, kept_iris
from graphdb.formats.rdf.notation import is_usable, made_up, reference, statement, term
from graphdb.formats.rdf.roles import REIFYING
from graphdb.formats.rdf.vocabulary import (
    ANNOTATIONS,
    DATATYPE,
    FIRST,
    HAS_PART,
    IRI,
    MADE_UP,
    NAMED,
    OWN_ATTRIBUTES,
    REST,
    TYPE,
    XSD,
    is_blank,
    is_standard,
)
from graphdb.ontology import scaffold
from graphdb.ontology.lexicon import Namespace

_RANGES = {
    **{name: name for name in ("string", "integer", "boolean", "date")},
    "float": "double",
    "bytes": "base64Binary",
    "localtime": "time",
    "localdatetime": "dateTime",
}
_SYNTAX = {TYPE, FIRST, REST, *REIFYING, *ANNOTATIONS}


class Glossary:
    def __init__(self, view: View) -> None:
        self._view, self._ontology = view, view.graph.ontology
        ontology = self._ontology
        self._iris: dict[Namespace, dict[str, str]] = {}  # By name.
        for kind, kept in kept_iris(ontology).items():
            names = map(ontology.name, sorted(set(ontology.names[kind].values())))
            self._iris[kind] = {name: made_up(kind, name) for name in names}
            for iri, nref in kept.items():
                is_reserved = is_standard(iri) if kind == "class" else iri in _SYNTAX
                if is_usable(iri) and not is_blank(iri) and not is_reserved:
                    self._iris[kind][ontology.name(nref)] = iri
        self._iris["property"] |= {name: iri for iri, name in ANNOTATIONS.items()}
        self._iris["relationship"]["Child"] = HAS_PART
        self._shared = {*self._iris["property"].values()} & {*self._iris["relationship"].values()}
        self.references = {
            kind: {name: reference(iri) for name, iri in iris.items()}
            for kind, iris in self._iris.items()
        }

    def values(self, values: dict[str, Any]) -> list[str]:
        references = self.references["property"]
        return [f"{references[name]} {self._objects(name, each)}" for name, each in values.items()]

    def statements(self) -> Iterator[str]:
        ontology = self._ontology
        domains: dict[int, list[str]] = {}
        for cls in self._terms("class"):
            for attribute in ontology.own_characteristics(cls):
                domains.setdefault(attribute, []).append(self._reference("class", cls))
        for kind in KINDS:
            for nref in self._terms(kind):
                if kind == "class":
                    said = self._class(nref)
                elif kind == "property":
                    said = self._attribute(nref, domains.get(nref, []))
                else:
                    said = self._relationship(nref)
                yield statement(self._reference(kind, nref), said + self._annotations(kind, nref))

    def declared(self) -> set[int]:
        return {nref for kind in KINDS for nref in self._terms(kind)}

    def _terms(self, kind: Namespace) -> list[int]:
        ontology = self._ontology
        return [
            nref
            for nref in sorted(set(ontology.names[kind].values()))
            if ontology.trait(nref, "role") != "group"
            and nref not in (scaffold.PARENT, scaffold.CHILD)
            and not (kind == "property" and ontology.name(nref) in OWN_ATTRIBUTES)
        ]

    def _class(self, cls: int) -> list[str]:
        ontology = self._ontology
        said = ["a owl:Class"]
        parents = [self._reference("class", each) for each in ontology.superclasses(cls)]
        for attribute, value in ontology.user_values(cls).items():
            if ontology.name(attribute) not in OWN_ATTRIBUTES:
                on = self._reference("property", attribute)
                parents.append(
                    f"[ a owl:Restriction ; owl:onProperty {on} ; owl:hasValue {term(value)} ]"
                )
        said += [f"rdfs:subClassOf {each}" for each in parents]
        if ontology.trait(cls, "abstract"):
            if self._view.resolved:
                self._view.note("left out that classes are abstract, as members now name them")
            else:
                said.append("gdb:abstract true")
        return said

    def _attribute(self, nref: int, domains: list[str]) -> list[str]:
        ontology = self._ontology
        said = ["a " + self._type_of("property", nref, "owl:DatatypeProperty")]
        if len(domains) > 1:  # Several rdfs:domain would mean all of them at once.
            said.append(f"rdfs:domain [ a owl:Class ; owl:unionOf ( {' '.join(domains)} ) ]")
        elif domains:
            said.append(f"rdfs:domain {domains[0]}")
        if type_ := ontology.trait(nref, "type"):
            datatype = self._named(nref).get(DATATYPE)
            if TYPE_OF_RANGE.get(str(datatype)) == type_:
                said.append(f"rdfs:range {reference(str(datatype))}")
            else:
                if type_ in _RANGES:
                    said.append(f"rdfs:range {reference(XSD + _RANGES[type_])}")
                said.append(f"gdb:type {term(type_)}")
        if nref != scaffold.NAME and (inherit := ontology.trait(nref, "inherit")):
            said.append(f"gdb:inherit {term(inherit)}")
        if ontology.engine_value(nref, scaffold.RELATIONSHIP_AVP):
            said.append("gdb:forRelationships true")
        return said

    def _relationship(self, label: int) -> list[str]:
        ontology = self._ontology
        said = ["a " + self._type_of("relationship", label, "owl:ObjectProperty")]
        reciprocal = ontology.reciprocal(label)
        if reciprocal == label:
            said.append("a owl:SymmetricProperty")
        elif reciprocal and self.leading(label) == label:
            said.append(f"owl:inverseOf {self._reference('relationship', reciprocal)}")
        if (kind := ontology.target_kind(label)) != "instance":
            said.append(f"gdb:targetKind {term(kind)}")
        if group := ontology.group_of(label):
            said.append(f"gdb:group {term(ontology.name(group))}")
        return said

    def leading(self, label: int) -> int:
        """Of a pair's names, the one that leads from an instance. Most often that is the first."""
        first = self._ontology.first_label(label)
        second = self._ontology.reciprocal(first)
        return second if second and self._ontology.target_kind(second) != "instance" else first

    def _annotations(self, kind: Namespace, nref: int) -> list[str]:
        ontology, held = self._ontology, self._named(nref)
        name = ontology.name(nref)
        translations = ontology.translations.get(nref, {})
        own = {key: held[key] for key in ANNOTATIONS.values() if key in held}
        said = self.values(own) + labels.statements(translations, self._iris[kind][name], own)
        if not self._iris[kind][name].startswith(MADE_UP):
            said.append(f"{reference(NAMED[kind])} {term(name)}")
        elif IRI in held:
            self._view.note("left out IRIs of terms that are not valid, or that another term has")
        if ontology.trait(nref, "implicit") and kind != "relationship":
            said.append("gdb:implicit true")
        if kind != "class" and held.keys() - set(OWN_ATTRIBUTES):
            self._view.note("left out values that attributes and relationship names hold")
        return said

    def _type_of(self, kind: Namespace, nref: int, usual: str) -> str:
        """OWL has no property that takes both literals and things."""
        iri = self._iris[kind][self._ontology.name(nref)]
        return "rdf:Property" if iri in self._shared else usual

    def _objects(self, name: str, value: Any) -> str:
        """A list of a property that came from RDF goes back as several values, if it can."""
        if type(value) is list and not self._iris["property"][name].startswith(MADE_UP):
            terms = [term(each) for each in value if type(each) is not list]
            if len(set(terms)) == len(value) > 1:
                return ", ".join(terms)
        return term(value)

    def _named(self, nref: int) -> dict[str, Any]:
        ontology = self._ontology
        return {ontology.name(key): value for key, value in ontology.user_values(nref).items()}

    def _reference(self, kind: Namespace, nref: int) -> str:
        return self.references[kind][self._ontology.name(nref)]
