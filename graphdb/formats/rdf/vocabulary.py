"""The IRIs that mean something to the reader and the writer."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import unquote

from graphdb.ontology.lexicon import Namespace

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SWRL = "http://www.w3.org/2003/11/swrl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
STANDARD = {RDF: "rdf", RDFS: "rdfs", OWL: "owl", XSD: "xsd", SWRL: "swrl"}

# An export makes these up for what has no IRI, and so an import doesn't keep them.
MADE_UP = "urn:graphdb:"
INSTANCES = MADE_UP + "instance:"
TERMS: Mapping[Namespace, str] = {
    "class": MADE_UP + "class:",
    "property": MADE_UP + "attribute:",
    "relationship": MADE_UP + "relationship:",
}
# What the model has and OWL lacks.
GDB = MADE_UP + "vocabulary:"
NAMED: Mapping[Namespace, str] = {
    "class": GDB + "className",
    "property": GDB + "attributeName",
    "relationship": GDB + "relationshipName",
}
HAS_PART = GDB + "hasPart"
RECIPROCAL_VALUES = GDB + "reciprocalValues"

TYPE, FIRST, REST, NIL = (RDF + name for name in ("type", "first", "rest", "nil"))
SUBCLASS_OF, RANGE = RDFS + "subClassOf", RDFS + "range"
INDIVIDUAL = OWL + "NamedIndividual"
LABELS = LABEL, PREF_LABEL, ALT_LABEL = RDFS + "label", SKOS + "prefLabel", SKOS + "altLabel"

# Attributes that describe the node that holds them, and so never inherit.
IRI = "iri"
DATATYPE = "rdfs_range"  # Marks a type that came from a range, which later data may lift.
ANNOTATIONS = {RDFS + "label": "rdfs_label", RDFS + "comment": "rdfs_comment"}
OWN_ATTRIBUTES = (IRI, DATATYPE, *ANNOTATIONS.values())

# A blank node's label, made unique by its file's digest.
KEPT_BLANK = re.compile(r"_:b[0-9a-f]{16}-[\w-]+", re.ASCII)


def schema_org(*names: str) -> tuple[str, ...]:
    return tuple(f"{scheme}://schema.org/{name}" for name in names for scheme in ("https", "http"))


def is_blank(node: str) -> bool:
    return node.startswith("_:")


def is_standard(iri: str) -> bool:
    return iri.startswith((*STANDARD, GDB))


def split(iri: str) -> tuple[str, str]:
    """The namespace, and the local name with its percent escapes undone."""
    stem = iri.rstrip("/#")
    cut = stem.rfind("#") + 1 or stem.rfind("/") + 1 or stem.rfind(":") + 1
    try:
        return iri[:cut], unquote(stem[cut:], errors="strict") or iri
    except UnicodeError:
        return iri[:cut], stem[cut:]
