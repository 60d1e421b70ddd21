"""RDF/XML through rdflib's handler. Entities may abbreviate IRIs, as is the custom, and no more."""

from __future__ import annotations

import re
from types import SimpleNamespace
from typing import Any, cast
from xml.sax import SAXParseException, handler
from xml.sax.expatreader import ExpatParser
from xml.sax.xmlreader import InputSource

from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler

from graphdb.formats.rdf.document import Document
from graphdb.formats.rdf.vocabulary import OWL

_LONGEST_ENTITY = 500
_REFERENCE = re.compile(r"&([^#;][^;]*);")


class _Parser(ExpatParser):
    _parser: Any

    def reset(self) -> None:
        super().reset()
        self._lengths = dict.fromkeys(("amp", "lt", "gt", "apos", "quot"), 1)
        self._parser.StartDoctypeDeclHandler = self._doctype
        self._parser.EntityDeclHandler = self._entity
        self._parser.buffer_text = True

    def _doctype(self, name: str, system_id: str | None, *_: object) -> None:
        if system_id is not None:
            raise ValueError(f"the external DTD {system_id!r} is not read; remove it")

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            raise ValueError(f"{name!r} is an external or parameter entity, and none is read")
        inner = _REFERENCE.findall(value)
        if not self._lengths.keys() >= set(inner):
            raise ValueError(f"the entity {name!r} uses another before that is declared")
        length = len(value) + sum(self._lengths[each] for each in inner)
        if length > _LONGEST_ENTITY:
            raise ValueError(f"the entity {name!r} expands to over {_LONGEST_ENTITY} characters")
        self._lengths.setdefault(name, length)


class _Handler(RDFXMLHandler):
    def startElementNS(self, name: Any, qname: Any, attrs: Any) -> None:
        if name in ((OWL, "Prefix"), (OWL, "Declaration")):
            raise ValueError("this is OWL/XML; save the ontology as RDF/XML or Turtle")
        if name[0] is None and len(self.stack) == 2:
            raise ValueError(f"this is not RDF/XML: <{name[1]}> has no namespace")
        super().startElementNS(name, qname, attrs)

    def error(self, message: str) -> Any:
        raise ValueError(message)


def parse(document: Document) -> None:
    parser = _Parser()
    parser.setFeature(handler.feature_namespaces, True)
    parser.setContentHandler(_Handler(cast("Any", document)))
    source = InputSource()
    source.setPublicId(document.base)
    source.setByteStream(cast("Any", SimpleNamespace(read=document.read, close=lambda: None)))
    try:
        parser.parse(source)
    except SAXParseException as error:
        raise document.error(error.getLineNumber() or 1, error.getMessage()) from None
    except (ValueError, LookupError, TypeError, ParserError) as error:
        raise document.error(parser.getLineNumber() or 1, error) from None
