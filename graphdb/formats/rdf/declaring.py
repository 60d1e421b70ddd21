"""Arranging an import's terms: the hierarchy of classes, pairs of inverses, and bound values."""

from __future__ import annotations

from collections.abc import Callable

from graphdb.errors import ValidationError
from graphdb.formats.rdf.naming import Naming
from graphdb.formats.rdf.schema import Schema, setting
from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.terms import Terms
from graphdb.formats.rdf.values import Values
from graphdb.formats.rdf.vocabulary import GDB
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import attributes, classes, scaffold

_CYCLES = "left out superclasses that would make a cycle"


def declare_classes(
    writer: GraphWriter, schema: Schema, terms: Terms, naming: Naming, tally: Tally
) -> None:
    older = set(writer.ontology.names["class"].values())
    # The main namespace has the first choice of names.
    ordered = sorted(schema.classes, key=lambda iri: not naming.is_main(iri))
    nrefs = {iri: terms.get("class", iri) for iri in ordered}
    hierarchy = _Hierarchy(writer.ontology.superclasses)
    for iri, cls in schema.classes.items():
        for parent in cls.parents:
            if parent != iri and not hierarchy.add(nrefs[iri], nrefs[parent]):
                tally.add(_CYCLES, f"{naming.short(iri)} under {naming.short(parent)}")
    for kept, other in schema.equivalents:
        if naming.is_main(other) and not naming.is_main(kept):
            kept, other = other, kept
        if kept != other and hierarchy.add(nrefs[other], nrefs[kept]):
            tally.add("made one of two equivalent classes a subclass of the other")

    # A new class has no members yet. An older one may have, and their constraints must hold.
    for nref, parents in hierarchy.added.items():
        if nref not in older:
            writer.editor().set_parents(nref, parents)
    for nref, parents in hierarchy.added.items():
        for superclass in parents if nref in older else ():
            classes.add_superclass(writer.editor(), nref, superclass)

    for iri, cls in schema.classes.items():
        nref, is_abstract = nrefs[iri], bool(setting(cls.about, GDB + "abstract"))
        is_declared = cls.is_declared and not setting(cls.about, GDB + "implicit")
        if is_declared and writer.ontology.trait(nref, "implicit"):
            parents = writer.ontology.superclasses(nref)
            classes.set_abstract(editor := writer.editor(), nref, is_abstract)
            editor.set_traits(nref, declared=sorted(parents))


class _Hierarchy:
    """The links between classes that are to be added, none of which closes a cycle."""

    def __init__(self, existing: Callable[[int], list[int]]) -> None:
        self.added: dict[int, list[int]] = {}
        self._existing = existing

    def add(self, cls: int, parent: int) -> bool:
        if parent in self._parents(cls):
            return True
        above, pending = {parent}, [parent]
        while pending and cls not in above:
            new = set(self._parents(pending.pop())) - above
            above |= new
            pending += new
        if cls not in above:
            self.added.setdefault(cls, []).append(parent)
        return cls not in above

    def _parents(self, cls: int) -> list[int]:
        return self._existing(cls) + self.added.get(cls, [])


def declare_properties(
    writer: GraphWriter, schema: Schema, terms: Terms, values: Values, tally: Tally
) -> None:
    for iri, each in schema.properties.items():
        for kind in sorted({*each.becomes, *terms.kinds_known(iri)}):
            terms.get(kind, iri)
    for pair in schema.inverses:
        first, second = (terms.get("relationship", iri) for iri in pair)
        if writer.ontology.reciprocal(first) != second:
            target = setting(schema.properties[pair[0]].about, GDB + "targetKind") or "instance"
            names = writer.ontology.name(first), writer.ontology.name(second)
            try:
                attributes.declare_pair(writer.editor(), *names, target, None)
            except ValidationError:
                what = "left out inverses, where a name has another or both hold data"
                tally.add(what, " of ".join(names))
    for iri, each in schema.properties.items():
        if group := setting(each.about, GDB + "group"):
            label = terms.get("relationship", iri)
            if label > scaffold.LAST and writer.ontology.group_of(label) is None:
                editor = writer.editor()
                parent = attributes.declare_group(editor, group)
                attributes.set_group(editor, label, parent, inside=True)
    for iri, cls in schema.classes.items():
        for predicate in dict(cls.bound):
            value, _ = values.read([term for each, term in cls.bound if each == predicate])
            if value is None or (attribute := terms.get("property", predicate)) == scaffold.NAME:
                tally.add("left out OWL class expressions", "restriction")
            else:
                terms.set(terms.get("class", iri), attribute, value)


def finish(schema: Schema, terms: Terms) -> None:
    """A property that neither its declaration nor its use tells the kind of is an attribute."""
    for iri, each in schema.properties.items():
        if each.is_declared and not terms.is_met(iri):
            terms.get("property", iri)
