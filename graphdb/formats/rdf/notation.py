"""Names, IRIs and values as Turtle text."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote

from graphdb.formats.rdf import vocabulary
from graphdb.formats.rdf.literals import encode
from graphdb.formats.rdf.vocabulary import KEPT_BLANK, MADE_UP, NIL, TERMS, XSD
from graphdb.ontology.lexicon import Namespace

PREFIXES = {
    vocabulary.RDF: "rdf",
    vocabulary.RDFS: "rdfs",
    vocabulary.OWL: "owl",
    XSD: "xsd",
    vocabulary.SKOS: "skos",
    vocabulary.GDB: "gdb",
    TERMS["class"]: "class",
    TERMS["property"]: "attr",
    TERMS["relationship"]: "rel",
    vocabulary.INSTANCES: "node",
}

_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7f-\x9f<>\"{}|^`\\]*")
_PLAIN = re.compile(r"\w+", re.ASCII)
_SPECIAL = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def is_usable(iri: object) -> bool:
    """Whether a kept IRI can name a node, and would be read back as it is."""
    return (
        isinstance(iri, str)
        and bool(_ABSOLUTE.fullmatch(iri) or KEPT_BLANK.fullmatch(iri))
        and not iri.startswith(MADE_UP)
        and iri != NIL
    )


def made_up(kind: Namespace, name: str) -> str:
    return TERMS[kind] + quote(name, safe="")


def reference(iri: str) -> str:
    if vocabulary.is_blank(iri):
        return iri
    for namespace, prefix in PREFIXES.items():
        if iri.startswith(namespace) and _PLAIN.fullmatch(iri, len(namespace)):
            return f"{prefix}:{iri[len(namespace) :]}"
    return f"<{iri}>"


def term(value: Any) -> str:
    if type(value) is list:
        return " ".join(["(", *map(term, value), ")"])
    text, datatype, _ = encode(value)
    if type(value) in (int, bool):
        return text
    if type(value) is float and text[-1].isdigit():
        return text if "e" in text else text + "e0"
    quoted = '"' + _SPECIAL.sub(_escape, text) + '"'
    return f"{quoted}^^{reference(datatype)}" if datatype else quoted


def statement(subject: str, predicates: list[str]) -> str:
    return f"{subject} " + " ;\n    ".join(predicates) + " .\n"


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or f"\\u{ord(match[0]):04X}"
