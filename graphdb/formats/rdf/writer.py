"""Exporting a project and the ontology as Turtle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice

from graphdb.formats.graphs.elements import Edge, OntologyEnd, Vertex
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_file
from graphdb.formats.rdf import labels
from graphdb.formats.rdf.glossary import Glossary
from graphdb.formats.rdf.naming import KINDS
from graphdb.formats.rdf.notation import PREFIXES, is_usable, reference, statement
from graphdb.formats.rdf.vocabulary import INSTANCES, IRI, is_blank, split
from graphdb.storage import constraints
from graphdb.storage.keys import FIRST_ROW


def write(view: View, destination: str) -> None:
    with output_file(destination, "a Turtle export") as file:
        for text in _Writer(view).document():
            file.write(text.encode())


class _Writer:
    def __init__(self, view: View) -> None:
        self._view, self._graph = view, view.graph
        self._glossary = Glossary(view)
        self._iri_attribute = view.graph.ontology.names["property"].get(IRI)
        self._kept_iri = lru_cache(1 << 14)(self._find_iri)
        self._left_out: Counter[str] = Counter()

    def document(self) -> Iterator[str]:
        view = self._view
        yield from (f"@prefix {prefix}: <{iri}> .\n" for iri, prefix in PREFIXES.items())
        yield "\n"
        yield from self._glossary.statements()
        yield "\n"
        yield from map(self._vertex, view.vertices(everything=True, names=True))
        yield "\n"
        yield from map(self._edge, view.edges(everything=True, templates=True))
        self._left_out["constraints"] = len(constraints.read(self._graph.tx.txn))
        self._count_environment()
        for what, count in (+self._left_out).items():
            view.note(f"left out {what}: {count:,}")

    def _count_environment(self) -> None:
        """What it holds besides the terms that the glossary declares."""
        ontology, left_out = self._graph.ontology, self._left_out
        for kind in KINDS:
            names = ontology.names[kind].items()
            left_out["former names"] += sum(
                ontology.is_former_name(nref, name) for name, nref in names
            )
        undeclared = ontology.translations.keys() - self._glossary.declared()
        left_out["the names in languages of nodes that are no terms"] = len(undeclared)
        named = set(ontology.names["relationship"].values())
        groups = {nref for nref in named if ontology.trait(nref, "role") == "group"}
        used = {ontology.group_of(label) for label in named - groups}
        left_out["relationship groups that are empty"] = len(groups - used)
        projects = set(ontology.names["project"].values())
        left_out["the environment's own instances"] = sum(
            record.kind == "instance" and nref not in projects and not self._is_bare_language(nref)
            for nref, record in ontology.records.items()
            if ontology.live(nref)
        )

    def _is_bare_language(self, nref: int) -> bool:
        """Whether its tag says all about it."""
        ontology = self._graph.ontology
        return ontology.trait(nref, "tag") == ontology.name(nref) and not ontology.user_values(nref)

    def _find_iri(self, node: int) -> str | None:
        """Two instances with one IRI would be one to a reader, so only the first goes by it."""
        if self._iri_attribute is None:
            return None
        iri = self._graph.local(node, self._iri_attribute)
        is_own = is_usable(iri) and min(self._graph.tx.holders_of(self._iri_attribute, iri)) == node
        return str(iri) if is_own else None

    def _instance(self, node: int) -> str:
        iri = self._kept_iri(node)
        return f"node:{node}" if iri is None else reference(iri)

    def _vertex(self, vertex: Vertex) -> str:
        node, values = int(vertex.id), dict(vertex.values)
        if (iri := self._kept_iri(node)) is not None:
            values.pop(IRI, None)
            if not is_blank(iri) and values.get("name") == split(iri)[1]:
                del values["name"]  # An import gives it back.
        classes = ", ".join(self._glossary.references["class"][each] for each in vertex.labels)
        said = [f"a {classes or 'owl:NamedIndividual'}", *self._glossary.values(values)]
        if vertex.names:
            said += labels.statements(vertex.names, iri or INSTANCES, values)
        return statement(self._instance(node), said)

    def _edge(self, edge: Edge) -> str:
        ontology, glossary = self._graph.ontology, self._glossary
        label = ontology.names["relationship"][edge.type]
        start, end, near, far = edge.start, edge.end, edge.values, edge.reciprocal_values
        if edge.template:
            self._left_out[f"the templates of {edge.type} relationships"] += 1
        if (leading := glossary.leading(label)) != label:
            start, end, near, far = end, start, far, near
        if not isinstance(start, int) or (isinstance(end, OntologyEnd) and end.kind != "class"):
            self._left_out[f"{edge.type} relationships, which lead to no instance or class"] += 1
            self._view.edge_count -= 1
            return ""
        s, p = self._instance(start), glossary.references["relationship"][ontology.name(leading)]
        if isinstance(end, OntologyEnd):
            o = glossary.references["class"][end.name]
            other = -ontology.names["class"][end.name]
        else:
            o = self._instance(other := int(end))
        text = f"{s} {p} {o} .\n"
        ends = (start, other) if leading == label else (other, start)
        if near or far or self._has_twin(label, *ends):
            said = [f"a rdf:Statement ; rdf:subject {s} ; rdf:predicate {p} ; rdf:object {o}"]
            said += glossary.values(near)
            if far:
                said.append(f"gdb:reciprocalValues [ {' ; '.join(glossary.values(far))} ]")
            text += statement("[]", said)
        return text

    def _has_twin(self, label: int, start: int, end: int) -> bool:
        """Whether a reader would take this pair and another for one."""
        tx = self._graph.tx
        rows = tx.rows_to(label, FIRST_ROW, start, end)
        if start != end and self._graph.ontology.reciprocal(label) == label:
            rows = chain(rows, tx.rows_to(label, FIRST_ROW, end, start))
        return len(list(islice(rows, 2))) > 1
