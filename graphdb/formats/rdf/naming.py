"""From IRIs to the names of classes, attributes and relationships."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count

from graphdb.errors import ValidationError
from graphdb.formats.rdf.schema import Schema
from graphdb.formats.rdf.tally import printable
from graphdb.formats.rdf.triples import Triples
from graphdb.formats.rdf.vocabulary import IRI, MADE_UP, STANDARD, is_standard, split
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Ontology

KINDS: tuple[Namespace, ...] = ("class", "property", "relationship")
Known = Mapping[Namespace, dict[str, int]]


def kept_iris(ontology: Ontology) -> Known:
    """The terms that have an IRI, by it. If two have the same, the older counts."""
    attribute = ontology.names["property"].get(IRI, 0)
    return {
        kind: {
            iri: nref
            for nref in sorted(ontology.names[kind].values(), reverse=True)
            if isinstance(iri := ontology.records[nref].values.get(attribute), str)
        }
        for kind in KINDS
    }


class Naming:
    """A namespace goes on as earlier imports named it: with the same prefix, or with none."""

    def __init__(
        self, triples: Triples, schema: Schema, ontology: Ontology, known: Known, main: str | None
    ) -> None:
        import rdflib

        common = rdflib.Graph(bind_namespaces="rdflib").namespaces()
        self._prefixes = {str(namespace): prefix for prefix, namespace in common}
        self._prefixes |= triples.prefixes | STANDARD
        self._plain: set[str] = set()
        prefixed = {}
        for iri, nref in (each for terms in known.values() for each in terms.items()):
            (namespace, local), name = split(iri), ontology.name(nref)
            if name == local:
                self._plain.add(namespace)
            elif name.endswith("_" + local):
                prefixed[namespace] = name.removesuffix("_" + local)
        self._prefixes |= prefixed

        ranked = _namespaces(triples, schema)
        self.guess: str | None = None  # The main namespace, if there was a choice.
        if main is not None:
            self._plain.add(self._given(main, ranked))
        elif ranked and (best := ranked[0]) not in self._plain and best not in prefixed:
            declares = any(each.is_declared for each in schema.classes.values())
            if declares or self._plain.isdisjoint(ranked):
                self._plain.add(best)
                self.guess = best if len(ranked) > 1 else None

    def is_main(self, iri: str) -> bool:
        return split(iri)[0] in self._plain

    def candidates(self, iri: str) -> Iterator[str]:
        """Names for a term, the best first."""
        namespace, local = split(iri)
        if namespace in self._plain:
            yield local
        prefixed = re.sub(r"\W", "_", self._prefix(namespace)) + "_" + local
        yield prefixed
        yield from (f"{prefixed}_{number}" for number in count(2))

    def short(self, iri: str) -> str:
        """An IRI as messages show it."""
        namespace, local = split(iri)
        return f"{self._prefixes[namespace]}:{local}" if namespace in self._prefixes else f"<{iri}>"

    def _prefix(self, namespace: str) -> str:
        if namespace in self._prefixes:
            return self._prefixes[namespace]
        # The last word of its path, or else its host's own name.
        host, _, path = namespace.rpartition("//")[2].partition("/")
        words = re.findall(r"[^\W\d_]\w+", re.sub(r"\.\w+#?$", "", path))
        words = words or re.findall(r"[^\W\d_]\w+", host.rpartition(".")[0] or host)
        return str(words[-1]) if words else "ns"

    def _given(self, main: object, ranked: list[str]) -> str:
        if not isinstance(main, str):
            raise ValidationError(f"the namespace must be an IRI, not {main!r:.60}")
        for each in ranked:
            if main == each:
                return each
        for each in ranked:
            if main.rstrip("#/:") in (each.rstrip("#/:"), self._prefixes.get(each)):
                return each
        found = ", ".join(map(printable, ranked[:5])) or "none"
        raise ValidationError(
            f"no class or property is in the namespace {main!r:.200}; the most used are {found}"
        )


def _namespaces(triples: Triples, schema: Schema) -> list[str]:
    """Those of the terms. The likeliest to be the main one is first."""
    ontologies = [iri.rstrip("#/") for iri in schema.ontologies]
    measures = [
        Counter(split(iri)[0] for iri in terms if not (is_standard(iri) or iri.startswith(MADE_UP)))
        for terms in (
            [iri for iri, each in schema.classes.items() if each.is_declared],
            [iri for iri, each in schema.properties.items() if each.is_declared],
            schema.classes,
            [*schema.properties, *triples.predicates],
        )
    ]
    return sorted(
        sorted({namespace for measure in measures for namespace in measure}),
        key=lambda each: (each.rstrip("#/") in ontologies, *(n[each] for n in measures)),
        reverse=True,
    )
