"""One file as it is parsed: its bytes or text on the way in, and its triples on the way out."""

from __future__ import annotations

import codecs
import hashlib
import io
import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, BinaryIO, cast
from urllib.parse import quote

import rdflib

from graphdb.errors import ValidationError
from graphdb.formats.rdf.literals import Literal
from graphdb.formats.rdf.tally import Tally, printable
from graphdb.formats.rdf.triples import Term, Triples
from graphdb.formats.rdf.vocabulary import KEPT_BLANK, XSD
from graphdb.formats.sources import Source

CHUNK = 1 << 18
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_IN_A_LABEL = re.compile(r"[^A-Za-z0-9_]")


class Document:
    def __init__(
        self,
        source: Source,
        file: BinaryIO,
        triples: Triples,
        tally: Tally,
        progress: Callable[[int], None],
    ) -> None:
        self.source, self.triples, self.tally = source, triples, tally
        # A relative IRI must mean the same wherever the file lies, packed or not.
        name = os.path.basename(source.name).removesuffix(".gz")
        self.base = "file:///" + quote(os.fsencode(name))
        self.count = 0
        self._file, self._progress = file, progress
        self._blanks: dict[str, str] = {}
        self._has_graphs = False
        self._start = self.read(4096)
        file.seek(0)

    # Reading

    def read(self, size: int) -> bytes:
        data = self.source.read(self._file, size)
        self._progress(self._file.tell())
        return data

    def opening(self) -> str:
        return self._start.decode(self._encoding(), "replace")

    def chunks(self) -> Iterator[str]:
        """The text in runs of whole lines."""
        decoder = codecs.getincrementaldecoder(self._encoding())()
        lines = io.IncrementalNewlineDecoder(decoder, translate=True)
        line, unfinished = 1, list[str]()
        while True:
            data = self.read(CHUNK)
            try:
                text = lines.decode(data, final=not data)
            except UnicodeDecodeError as error:
                line += error.object.count(b"\n", 0, error.start)
                raise self.error(line, "this is not UTF-8 text; save the file as UTF-8") from None
            line += text.count("\n")
            if not data:
                yield "".join([*unfinished, text, "\n"])
                return
            if cut := text.rfind("\n") + 1:
                yield "".join([*unfinished, text[:cut]])
                unfinished.clear()
            unfinished.append(text[cut:])

    def error(self, line: int, cause: object) -> ValidationError:
        return self.source.error(line, printable(str(cause)))

    def _encoding(self) -> str:
        is_wide = self._start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return "utf-16" if is_wide else "utf-8-sig"

    # Writing

    def blank(self, label: str) -> str:
        """The same node each time that this file is imported, and no other file's."""
        if KEPT_BLANK.fullmatch(node := "_:" + label):  # From an export.
            return node
        return self._scope + _NOT_IN_A_LABEL.sub(lambda match: f"-{ord(match[0])}-", label)

    def anonymous(self, number: int) -> str:
        return f"{self._scope}-{number}"

    def emit(self, subject: Term, predicate: Term, term: Term) -> None:
        """Raises `ValueError` for what RDF doesn't allow."""
        if isinstance(subject, Literal) or isinstance(predicate, Literal):
            raise ValueError("a literal can be neither a subject nor a predicate")
        self.count += 1
        self.triples.add(subject, predicate, term)

    def iri(self, text: str) -> str:
        if "\n" in text or "<" in text:
            raise ValueError(f"the IRI <{text.split()[0] if text.strip() else ''} lacks its '>'")
        return _whole(text)

    def literal(self, text: str, datatype: str | None, language: str | None) -> Literal:
        datatype = str(datatype or "")
        if datatype == XSD + "string":  # The same literal as one without a datatype.
            datatype = ""
        return Literal(_whole(text), datatype, (language or "").lower())

    def saw_named_graph(self) -> None:
        if not self._has_graphs:
            self._has_graphs = True
            self.tally.add("merged the named graphs of files", self.source.name)

    # What rdflib's parsers ask of a graph

    def add(self, triple: tuple[Any, Any, Any]) -> None:
        self.emit(*map(self._term, triple))

    def bind(self, prefix: str | None, namespace: str, override: bool = False) -> None:
        self.triples.bind(prefix, namespace)

    def _term(self, term: Any) -> Term:
        if isinstance(term, rdflib.Literal):
            return self.literal(str(term), term.datatype, term.language)
        if isinstance(term, rdflib.BNode):  # Its label is random.
            return self._blanks.setdefault(str(term), self.anonymous(len(self._blanks)))
        return self.iri(str(term)) if isinstance(term, rdflib.URIRef) else cast("str", term)

    @cached_property
    def _scope(self) -> str:
        digest = hashlib.sha256()
        position = self._file.tell()
        self._file.seek(0)
        while data := self.source.read(self._file, CHUNK):
            digest.update(data)
        self._file.seek(position)
        return f"_:b{digest.hexdigest()[:16]}-"


def _whole(text: str) -> str:
    """Some writers escape a character as two UTF-16 units."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise ValueError("an escape gives half of a surrogate pair") from None
