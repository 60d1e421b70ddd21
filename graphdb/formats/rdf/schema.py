"""The classes and properties that triples declare or imply, before any has a name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.triples import Description, Term, Triples
from graphdb.formats.rdf.vocabulary import (
    GDB,
    INDIVIDUAL,
    NAMED,
    OWL,
    RANGE,
    RDF,
    RDFS,
    SUBCLASS_OF,
    TYPE,
    XSD,
    is_blank,
    is_standard,
    schema_org,
    split,
)
from graphdb.ontology.lexicon import Namespace

_DOMAINS = (RDFS + "domain", *schema_org("domainIncludes"))
_RANGES = (RANGE, *schema_org("rangeIncludes"))
_INVERSES = (OWL + "inverseOf", *schema_org("inverseOf"))
_EQUIVALENT = OWL + "equivalentClass"
_SUBPROPERTY_OF = RDFS + "subPropertyOf"
_UNION, _INTERSECTION = OWL + "unionOf", OWL + "intersectionOf"
# The predicates that are read here. They say nothing of an individual.
AXIOMS = frozenset({SUBCLASS_OF, _EQUIVALENT, *_DOMAINS, *_RANGES, *_INVERSES})

TOP = (OWL + "Thing", RDFS + "Resource")
_CLASS_TYPES = (RDFS + "Class", OWL + "Class", OWL + "DeprecatedClass")
_TRAITS = ("Transitive", "Asymmetric", "Reflexive", "Irreflexive")
_OBJECT_TYPES = tuple(f"{OWL}{each}Property" for each in ("Object", "Symmetric", *_TRAITS))
_PROPERTY_TYPES = (
    RDF + "Property",
    *_OBJECT_TYPES,
    *(f"{OWL}{each}Property" for each in ("Datatype", "Annotation", "Deprecated")),
    *(f"{OWL}{each}Property" for each in ("Functional", "InverseFunctional")),
)
_UNKEPT_TYPES = {f"{OWL}{each}Property" for each in (*_TRAITS, "Functional", "InverseFunctional")}
_DATATYPES = (
    RDFS + "Literal",
    *(RDF + name for name in ("langString", "PlainLiteral", "XMLLiteral", "HTML", "JSON")),
    *(OWL + name for name in ("real", "rational")),
    *schema_org("Text", "URL", "Number", "Integer", "Float", "Boolean", "Date", "DateTime", "Time"),
)


@dataclass(slots=True)
class Class:
    about: Description
    is_declared: bool
    parents: list[str] = field(default_factory=list)
    bound: list[tuple[str, Term]] = field(default_factory=list)  # From owl:hasValue.


@dataclass(slots=True)
class Property:
    about: Description
    is_declared: bool
    becomes: set[Namespace] = field(default_factory=set)  # Its use may call for more.
    domains: list[str] = field(default_factory=list)
    datatype: str | None = None


class Schema:
    """`known` has the IRIs that the ontology has kept, so that one file can go on from another."""

    def __init__(
        self, triples: Triples, known: Mapping[Namespace, Iterable[str]], tally: Tally
    ) -> None:
        self._triples, self._tally = triples, tally
        self.classes: dict[str, Class] = {}
        self.properties: dict[str, Property] = {}
        self.equivalents: list[tuple[str, str]] = []
        self.inverses: dict[tuple[str, str], None] = {}  # A symmetric property is its own.
        self.ontologies = self._typed([OWL + "Ontology"])

        self._subclassing = triples.pairs(SUBCLASS_OF)
        self._metaclasses = self._below([*_CLASS_TYPES, *_PROPERTY_TYPES])
        self.datatypes = self._typed([RDFS + "Datatype"])
        self._literal = self._below([*_DATATYPES, *self._typed(schema_org("DataType"))])
        self._literal.update(dict.fromkeys(self.datatypes))
        self._typed_properties = self._typed(self._below(_PROPERTY_TYPES))
        self._known_classes = set(known["class"])
        self._read_classes(known["class"])
        self._read_properties([*known["property"], *known["relationship"]])

    def is_individual(self, about: Description) -> bool:
        """Whether a class or a property is also said to be a member of an ordinary class."""
        return any(
            each == INDIVIDUAL or (each in self.classes and each not in self._metaclasses)
            for each in nodes(about, TYPE)
        )

    # Classes

    def _read_classes(self, known: Iterable[str]) -> None:
        triples = self._triples
        for iri in self._typed(self._below(_CLASS_TYPES)):
            self._class(iri, declared=True)
        for iri in [
            *triples.objects(TYPE),
            *(parent for _, parent in self._subclassing),
            *filter(triples.is_subject, known),
        ]:
            self._class(iri)
        for iri, parent in self._subclassing:
            # schema.org puts some members of its enumerations under classes. They stay members.
            if iri in self.classes or not self.is_individual(triples.describe(iri)):
                self._place(iri, parent)
        for iri, other in triples.pairs(_EQUIVALENT):
            if iri in self._typed_properties and iri not in self.classes:
                self._tally.add("left out equivalent classes of properties", split(iri)[1])
            elif is_blank(other):
                self._place(iri, other)
                self._gather(iri, triples.describe(other))
            elif self._class(iri, declared=True) and self._class(other):
                self.equivalents.append((iri, other))
        for iri, cls in list(self.classes.items()):
            self._gather(iri, cls.about)
            for member in self._listed(cls.about, _INTERSECTION):
                self._place(iri, member)

    def _class(self, iri: str, *, declared: bool = False) -> Class | None:
        if is_blank(iri) or is_standard(iri) or iri in self.datatypes:
            return None
        if iri not in self.classes:
            self.classes[iri] = Class(self._triples.describe(iri), declared)
        self.classes[iri].is_declared |= declared
        return self.classes[iri]

    def _place(self, iri: str, superclass: str) -> None:
        """Take what an expression says of all its members: named classes, and fixed values."""
        if not (cls := self._class(iri, declared=True)):
            return
        pending = [superclass]
        for each in pending:
            about = self._triples.describe(each) if is_blank(each) else {}
            on, values = nodes(about, OWL + "onProperty"), about.get(OWL + "hasValue", [])
            if self._class(each):
                cls.parents.append(each)
            elif members := self._listed(about, _INTERSECTION):
                pending += [member for member in members if member not in pending]
            elif on and values and not is_blank(on[0]) and self._is_value(values[0]):
                cls.bound.append((on[0], values[0]))
            elif is_blank(each):
                kind = "restriction" if on else "union" if _UNION in about else "other"
                self._tally.add("left out OWL class expressions", kind)
            elif each not in TOP:
                self._tally.add("left out superclasses from RDF and OWL", split(each)[1])

    def _gather(self, iri: str, about: Description) -> None:
        """The members of a union are subclasses of the class that it defines."""
        for member in self._listed(about, _UNION):
            if not is_blank(member):
                self._place(member, iri)

    def _is_value(self, term: Term) -> bool:
        return not isinstance(term, str) or self._triples.members(term) is not None

    # Properties

    def _read_properties(self, known: Iterable[str]) -> None:
        triples = self._triples
        described = triples.pairs(*_DOMAINS, *_RANGES, _SUBPROPERTY_OF)
        declared = self._typed_properties | {iri: None for iri, _ in described}
        symmetric = [(iri, iri) for iri in self._typed([OWL + "SymmetricProperty"])]
        for pair in symmetric + triples.pairs(*_INVERSES):
            if any(map(is_blank, pair)) or any(map(is_standard, pair)):
                self._tally.add("left out inverses of unnamed or built-in properties")
            elif pair[::-1] not in self.inverses:
                self.inverses[pair] = None
                declared |= dict.fromkeys(pair)
        for iri in [*declared, *filter(triples.is_subject, [*triples.predicates, *known])]:
            if not (iri in self.properties or is_blank(iri) or is_standard(iri)):
                self.properties[iri] = self._property(triples.describe(iri), iri in declared)
        for pair in self.inverses:
            for iri in pair:
                self.properties[iri].becomes.add("relationship")
        for each in self.properties.values():
            for parent in nodes(each.about, _SUBPROPERTY_OF):
                if not each.becomes and parent in self.properties:
                    each.becomes |= self.properties[parent].becomes

    def _property(self, about: Description, is_declared: bool) -> Property:
        found, types = Property(about, is_declared), nodes(about, TYPE)
        ranges = self._alternatives(nodes(about, *_RANGES))
        for each in ranges:
            if self._is_datatype(each):
                found.becomes.add("property")
            elif each not in (RDFS + "Resource", RDF + "List"):
                found.becomes.add("relationship")
                if RANGE in about:
                    self._class(each)
        to_things = "relationship" in found.becomes
        if OWL + "DatatypeProperty" in types:
            found.becomes.add("property")
        if any(each in _OBJECT_TYPES for each in types):
            found.becomes.add("relationship")
        found.becomes.update(kind for kind in NAMED if kind != "class" and NAMED[kind] in about)
        if len(ranges) == 1 and RANGE in about:
            found.datatype = ranges[0]
        domains = self._alternatives(nodes(about, *_DOMAINS))
        for each in domains:
            # schema.org's domains are only hints, and don't make a class of what they name.
            is_class = _DOMAINS[0] in about or each in self.classes or each in self._known_classes
            if is_class and self._class(each):
                found.domains.append(each)
            elif each not in TOP:
                self._tally.add("left out domains that are no classes here")
        if to_things or (domains and found.becomes == {"relationship"}):
            self._tally.add("left out the domains and ranges of relationships")
        for each in types:
            if each in _UNKEPT_TYPES:
                self._tally.add("left out traits of properties", split(each)[1])
        return found

    def _is_datatype(self, node: str) -> bool:
        return node in self._literal or node.startswith((XSD, GDB))

    def _alternatives(self, expressions: list[str]) -> list[str]:
        found = list(expressions)
        unions = set()
        for each in found:
            if is_blank(each) and (members := self._listed(self._triples.describe(each), _UNION)):
                unions.add(each)
                found += [member for member in members if member not in found]
        return [each for each in found if each not in unions]

    # Triples

    def _typed(self, types: Iterable[str]) -> dict[str, None]:
        return {node: None for each in types for node in self._triples.subjects(TYPE, each)}

    def _below(self, tops: Iterable[str]) -> dict[str, None]:
        """Classes with all their subclasses."""
        children = defaultdict(list)
        for child, parent in self._subclassing:
            children[parent].append(child)
        pending = list(tops)
        for each in pending:
            pending += children.pop(each, ())
        return dict.fromkeys(pending)

    def _listed(self, about: Description, predicate: str) -> list[str]:
        lists = (self._triples.members(head) or [] for head in about.get(predicate, ()))
        return [member for members in lists for member in members if isinstance(member, str)]


def nodes(about: Description, *predicates: str) -> list[str]:
    return [term for each in predicates for term in about.get(each, ()) if isinstance(term, str)]


def setting(about: Description, predicate: str) -> str | None:
    """The text of a predicate that has one literal."""
    return next((term.text for term in about.get(predicate, ()) if not isinstance(term, str)), None)
