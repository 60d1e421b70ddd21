"""Turtle, TriG and N3 through rdflib's parser, a statement at a time.

rdflib would read the whole file first. Here it gets a chunk, and a statement that runs past the
end is parsed again with more text.
"""

from __future__ import annotations

from decimal import Decimal
from typing import Any

import rdflib
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser
from rdflib.plugins.parsers.trig import TrigSinkParser

from graphdb.formats.rdf.document import Document
from graphdb.formats.rdf.literals import Literal
from graphdb.formats.rdf.triples import Term
from graphdb.formats.rdf.vocabulary import XSD

_OUT_OF_TEXT = ("unterminated", "EOF", "found end")


class _Sink(RDFSink):
    """Makes plain strings in place of rdflib's terms, and holds one statement's triples."""

    def __init__(self, document: Document) -> None:
        super().__init__(rdflib.Graph(bind_namespaces="none"))
        self.document = document
        self.statement: list[tuple[Any, Any, Any, Any]] = []

    def newSymbol(self, *args: str) -> Any:
        return self.document.iri(args[0])

    def newBlankNode(self, arg: Any = None, uri: Any = None, why: Any = None) -> Any:
        self.counter += 1
        return self.document.anonymous(self.counter)

    def newLiteral(self, s: str, dt: Any = None, lang: str | None = None) -> Any:
        return self.document.literal(s, dt, lang)

    def newGraph(self, identifier: Any) -> Any:
        if identifier is not self.graph.identifier:
            self.document.saw_named_graph()

    def makeStatement(self, quadruple: Any, why: Any = None) -> None:
        self.statement.append(quadruple)

    def deliver(self) -> None:
        for formula, predicate, subject, term in self.statement:
            s, p, o = _term(subject), _term(predicate), _term(term)
            if formula is not self.rootFormula or s is None or p is None or o is None:
                self.document.tally.add("left out statements of N3 rules")
            else:
                self.document.emit(s, p, o)
        self.statement.clear()


def _term(given: Any) -> Term | None:
    kind = type(given)
    if kind is str or kind is Literal:
        return given  # type: ignore[no-any-return]
    if kind is tuple:  # A keyword, such as `a`.
        return str(given[1])
    if kind is bool:
        return Literal(str(given).lower(), XSD + "boolean")
    if kind is int:
        return Literal(str(given), XSD + "integer")
    if kind is Decimal:
        return Literal(f"{given:f}", XSD + "decimal")
    if isinstance(given, rdflib.term.Node | set):  # A formula, a variable or a set.
        return None
    return Literal(str(given), XSD + "double")


def parse(document: Document, syntax: str) -> None:
    sink = _Sink(document)
    kind = TrigSinkParser if syntax == "trig" else SinkParser
    parser: Any = kind(sink, baseURI=document.base, turtle=syntax != "n3")
    parser.anonymousNode = document.blank  # rdflib's own remembers every label.
    parser.startDoc()
    text, line, failure = "", 1, None
    chunks = document.chunks()
    while True:
        # Doubling keeps the cost of a very long statement linear.
        had = len(text)
        while len(text) <= 2 * had and (more := next(chunks, None)) is not None:
            text += more
        if len(text) == had:
            break
        before, (done, failure) = failure, _statements(parser, sink, text)
        line, text = line + text.count("\n", 0, done), text[done:]
        if failure and failure == before and not done and not _may_need_more(failure[1]):
            break
    if failure:
        offset, cause = failure
        offset = min(offset, len(text.rstrip()))
        near = text[offset:].lstrip().partition("\n")[0][:40]
        offset += len(text[offset:]) - len(text[offset:].lstrip()) if near else 0
        cause += f", at {near!r}" if near else ""
        raise document.error(line + text.count("\n", 0, offset), cause)
    for prefix, namespace in parser._bindings.items():
        document.bind(prefix, namespace)


def _may_need_more(cause: str) -> bool:
    return any(sign in cause for sign in _OUT_OF_TEXT)


def _statements(parser: Any, sink: _Sink, text: str) -> tuple[int, tuple[int, str] | None]:
    """How much of the text was whole statements; and how far past that it failed, and why."""
    end = 0
    while (start := parser.skipSpace(text, end)) >= 0:
        try:
            end = parser.directiveOrStatement(text, start)
            if end >= 0:
                sink.deliver()
                continue
            failure = 0, "expected a directive or a statement"
        except BadSyntax as error:
            failure = (error._i if error._i >= 0 else len(text)) - start, str(error._why)
        except RecursionError:
            failure = 0, "the statement is nested too deeply"
        except ValueError as error:
            failure = 0, str(error)
        except Exception:  # Text that ends early trips the parser up in many ways.
            failure = 0, "the statement is unterminated or malformed"
        sink.statement.clear()
        parser._context, parser._parentContext = sink.rootFormula, None
        return start, (max(failure[0], 0), failure[1])
    return len(text), None
