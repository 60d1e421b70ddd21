"""The triples of an import, in a temporary SQLite file.

RDF states things in any order, so nothing can be written before all has been read. A node is its
IRI, or `_:` and a label.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Generic, TypeVar

from graphdb.errors import StorageError
from graphdb.formats.rdf.literals import Literal
from graphdb.formats.rdf.vocabulary import FIRST, NIL, REST, is_blank

T = TypeVar("T")
Term = str | Literal
Description = dict[str, list[Term]]  # By predicate, each object once, in the file's order.

_BATCH = 4096
_BATCH_CHARACTERS = 1 << 22


class _Numbering(Generic[T], dict[T, int]):
    def __init__(self) -> None:
        self.by_number: dict[int, T] = {}

    def __missing__(self, key: T) -> int:
        number = self[key] = len(self) + 1
        self.by_number[number] = key
        return number


class Triples:
    """`add` them all, and `seal` before reading. `sql` is open to other tables of the import."""

    def __init__(self, sql: sqlite3.Connection) -> None:
        self.sql = sql
        self.prefixes: dict[str, str] = {}  # By namespace.
        self.predicates = _Numbering[str]()
        self._tags = _Numbering[tuple[str, str]]()  # Datatype and language. A node's tag is 0.
        self._waiting: list[tuple[str, int, str, int]] = []
        self._characters = 0
        sql.execute("CREATE TABLE triples (s TEXT, p INTEGER, o TEXT, tag INTEGER)")

    def add(self, subject: str, predicate: str, term: Term) -> None:
        text, tag = (term, 0) if isinstance(term, str) else (term.text, self._tags[term[1:]])
        self._waiting.append((subject, self.predicates[predicate], text, tag))
        self._characters += len(text)
        if len(self._waiting) >= _BATCH or self._characters >= _BATCH_CHARACTERS:
            self._flush()

    def bind(self, prefix: str | None, namespace: str) -> None:
        if prefix:
            self.prefixes.setdefault(str(namespace), prefix)

    def seal(self) -> None:
        self._flush()
        self.sql.execute("CREATE INDEX by_subject ON triples (s)")
        self.sql.execute("CREATE INDEX by_predicate ON triples (p, o) WHERE tag = 0")

    def numbers(self, predicates: Iterable[str]) -> str:
        """The predicates, as a list for SQL's IN."""
        return f"({','.join(str(self.predicates.get(each, 0)) for each in predicates)})"

    def describe(self, subject: str) -> Description:
        found: Description = {}
        predicates, tags = self.predicates.by_number, self._tags.by_number
        rows = self.sql.execute(
            "SELECT p, o, tag FROM triples WHERE s = ? ORDER BY rowid", [subject]
        )
        for number, text, tag in dict.fromkeys(rows):
            term = Literal(text, *tags[tag]) if tag else text
            found.setdefault(predicates[number], []).append(term)
        return found

    def is_subject(self, node: str) -> bool:
        return bool(self.sql.execute("SELECT 1 FROM triples WHERE s = ?", [node]).fetchone())

    def pairs(self, *predicates: str) -> list[tuple[str, str]]:
        """The subjects and objects of predicates that lead to nodes."""
        query = f"SELECT s, o FROM triples WHERE tag = 0 AND p IN {self.numbers(predicates)}"
        return list(dict.fromkeys(self.sql.execute(query + " ORDER BY rowid")))

    def subjects(self, predicate: str, node: str) -> list[str]:
        query = "SELECT s FROM triples WHERE tag = 0 AND p = ? AND o = ? ORDER BY rowid"
        return [s for (s,) in self.sql.execute(query, [self.predicates.get(predicate), node])]

    def objects(self, predicate: str) -> list[str]:
        query = "SELECT DISTINCT o FROM triples WHERE tag = 0 AND p = ? ORDER BY o"
        return [o for (o,) in self.sql.execute(query, [self.predicates.get(predicate)])]

    def members(self, head: Term) -> list[Term] | None:
        """The members of an rdf:List, or None if this is no well-formed one."""
        if head == NIL:
            return []
        if isinstance(head, Literal) or FIRST not in self.predicates or not is_blank(head):
            return None
        cells: dict[str, Term] = {}
        while head != NIL:
            if isinstance(head, Literal) or head in cells:
                return None
            cell = self.describe(head)
            if len(cell.get(FIRST, ())) != 1 or len(cell.get(REST, ())) != 1:
                return None
            cells[head] = cell[FIRST][0]
            head = cell[REST][0]
        return list(cells.values())

    def _flush(self) -> None:
        self.sql.executemany("INSERT INTO triples VALUES (?, ?, ?, ?)", self._waiting)
        self._waiting.clear()
        self._characters = 0


@contextmanager
def temporary_triples() -> Iterator[Triples]:
    try:
        # A database without a name spills to a file that goes away, even after a crash.
        with closing(sqlite3.connect("")) as sql:
            sql.execute("PRAGMA journal_mode = OFF")
            sql.execute("PRAGMA cache_size = -16000")
            yield Triples(sql)
    except sqlite3.Error as error:
        raise StorageError(
            f"can't keep the triples in a temporary file: {error}; TMPDIR says where it goes"
        ) from None
