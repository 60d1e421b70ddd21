"""Telling a file's syntax, and running its parser without rdflib's warnings."""

from __future__ import annotations

import logging
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import rdflib
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers import ntriples

from graphdb.formats.rdf import jsonld, rdfxml, turtle
from graphdb.formats.rdf.document import Document
from graphdb.formats.sources import suffix_of

_BY_SUFFIX = {
    "ttl": "turtle",
    "nt": "ntriples",
    "nq": "nquads",
    "n3": "n3",
    "trig": "trig",
    "jsonld": "jsonld",
}
_XML = re.compile(r"\s*<([?!]|[\w.:-]+\s)")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_QUAD = re.compile(r'^(<\S*>|_:\S+) <\S*> (<\S*>|_:\S+|".*"\S*) (<\S*>|_:\S+) ?\.$', re.MULTILINE)
_OTHER_OWL = re.compile(r"^(Prefix|Ontology) ?[(:]", re.MULTILINE)
_SETTINGS = threading.RLock()


def parse(document: Document, syntax: str | None) -> None:
    syntax = syntax or _syntax_of(document)
    if syntax in ("turtle", "trig", "n3"):
        turtle.parse(document, syntax)
        return
    with _verbatim():
        if syntax == "rdfxml":
            rdfxml.parse(document)
        elif syntax == "jsonld":
            jsonld.parse(document)
        else:
            _parse_lines(document)


def _syntax_of(document: Document) -> str:
    """Files named .owl and .rdf come in every syntax."""
    suffix = suffix_of(document.source.name)
    opening = document.opening()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if _XML.match(opening):
        return "rdfxml"
    if _JSON.match(opening):
        return "jsonld"
    if other := _OTHER_OWL.search(opening):
        raise document.error(
            opening.count("\n", 0, other.start()) + 1,
            "this is OWL's functional or Manchester syntax; save it as RDF/XML or Turtle",
        )
    return "nquads" if _QUAD.search(opening) else "turtle"


@contextmanager
def _verbatim() -> Iterator[None]:
    """While rdflib makes literals, keep it from rewriting them and from complaining of them."""
    logger, thread = logging.getLogger("rdflib.term"), threading.get_ident()

    def is_anothers(record: logging.LogRecord) -> bool:
        return threading.get_ident() != thread

    with _SETTINGS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="rdflib")
        logger.addFilter(is_anothers)
        before, rdflib.NORMALIZE_LITERALS = rdflib.NORMALIZE_LITERALS, False
        try:
            yield
        finally:
            rdflib.NORMALIZE_LITERALS = before
            logger.removeFilter(is_anothers)


class _LineParser(ntriples.W3CNTriplesParser):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document

    def nodeid(self, bnode_context: Any = None) -> Any:
        return self.peek("_") and self._document.blank(self.eat(ntriples.r_nodeid)[1])

    def read(self, line: str) -> None:
        self.line, terms = line, []
        for term in self.subject, self.predicate, self.object:
            terms.append(term())
            self.eat(ntriples.r_wspace)
        if self.uriref() or self.nodeid():
            self._document.saw_named_graph()
        self.eat(ntriples.r_tail)
        if self.line:
            raise ParserError("text follows the full stop")
        self._document.add((terms[0], terms[1], terms[2]))


def _parse_lines(document: Document) -> None:
    """N-Quads, of which N-Triples is a part."""
    parser = _LineParser(document)
    lines = (line.strip(" \t") for chunk in document.chunks() for line in chunk.split("\n")[:-1])
    for number, line in enumerate(lines, 1):
        try:
            if line and not line.startswith("#"):
                parser.read(line)
        except ParserError:
            rest = f"at {parser.line!r:.40}" if parser.line else "but the line ends"
            cause = f"expected a subject, a predicate, an object and a full stop, {rest}"
            raise document.error(number, cause) from None
        except (ValueError, OverflowError) as error:
            raise document.error(number, error) from None
