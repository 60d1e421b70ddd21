"""Individuals as instances. One whose IRI the project has is updated.

This leaves two tables beside the triples:

    instances (node, nref, is_old)
    links (s, p, o, label, is_reversed, is_symmetric, term)    `term` is a target in the ontology
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats.rdf import labels
from graphdb.formats.rdf.naming import Naming
from graphdb.formats.rdf.schema import AXIOMS, TOP, Schema, nodes
from graphdb.formats.rdf.tally import Tally, printable
from graphdb.formats.rdf.terms import Terms
from graphdb.formats.rdf.triples import Description, Triples
from graphdb.formats.rdf.values import Values
from graphdb.formats.rdf.vocabulary import (
    GDB,
    HAS_PART,
    INDIVIDUAL,
    INSTANCES,
    IRI,
    OWN_ATTRIBUTES,
    TYPE,
    is_blank,
    is_standard,
    split,
)
from graphdb.instances.bulk import BulkWriter, RowError
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import scaffold
from graphdb.values.languages import Translations, words_of

BATCH = 2048
# Each batch of instances rewrites its classes' lists of members, so few large ones are best.
_BATCH_BYTES = 1 << 25


class Individuals:
    def __init__(
        self,
        writer: GraphWriter,
        triples: Triples,
        schema: Schema,
        terms: Terms,
        naming: Naming,
        tally: Tally,
    ) -> None:
        self._writer, self._triples, self._schema, self._terms = writer, triples, schema, terms
        self._naming, self._tally = naming, tally
        self._values = Values(triples, tally)
        self.bulk = BulkWriter(writer)
        self._may_be_old = writer.tx.last_nref() > 0
        self._new: list[tuple[str, list[int], dict[int, Any], Translations]] = []
        self._attributes: set[int] = set()  # Each is a column of the batch.
        self._bytes = 0

    def load(self, progress: Callable[[float], None]) -> None:
        sql = self._triples.sql
        sql.execute("CREATE TABLE instances (node TEXT PRIMARY KEY, nref, is_old) WITHOUT ROWID")
        sql.execute(
            "CREATE TABLE links (s TEXT, p TEXT, o TEXT, label, is_reversed, is_symmetric, term)"
        )
        (last,) = sql.execute("SELECT max(rowid) FROM triples").fetchone()
        described = "SELECT s, min(rowid) FROM triples GROUP BY s HAVING s NOT IN aside ORDER BY 2"
        for done, (node, position) in enumerate(sql.execute(described)):
            if not done % BATCH:
                progress(position / last)
            self._add(node, self._triples.describe(node))
        self._flush()
        # What is only pointed to is an instance too. Sorting ends the query before it is added to.
        for node, is_aside in sql.execute(
            """SELECT o, o IN aside FROM links WHERE term IS NULL
            AND o NOT IN (SELECT node FROM instances) GROUP BY o ORDER BY min(rowid)"""
        ):
            if is_aside and is_blank(node):
                self._tally.add("left out links to OWL expressions, statements or broken lists")
            else:
                self._add(node, {})
        self._flush()

    def _add(self, node: str, about: Description) -> None:
        try:
            classes, values = self._classes(about), self._read(node, about)
            old, names = None, labels.read(about)
            if node.startswith(INSTANCES):
                self._tally.add("added instances without an IRI, which a second import adds again")
            else:
                values[iri := self._terms.own(IRI)] = node
                if self._may_be_old:
                    old = min(self._writer.tx.holders_of(iri, node), default=None)
                if old is None and not is_blank(node):
                    values.setdefault(scaffold.NAME, split(node)[1])
            if self._writer.strict:
                self._allow_own(
                    classes or self._writer.record(old).classes if old else classes, values
                )
            if old is not None:
                self._update(old, classes, values, names)
                self._triples.sql.execute("INSERT INTO instances VALUES (?, ?, 1)", [node, old])
                return
        except ValidationError as error:
            raise about_node(node, error) from None
        self._new.append((node, classes, values, names))
        self._attributes.update(values)
        self._bytes += 500 + sum(map(sys.getsizeof, values.values()))
        if names:
            self._bytes += sum(200 + sys.getsizeof(word) for word in words_of(names))
        if self._bytes + 8 * len(self._new) * len(self._attributes) >= _BATCH_BYTES:
            self._flush()

    def _classes(self, about: Description) -> list[int]:
        for term in about.get(TYPE, ()):
            if term not in self._schema.classes and term != INDIVIDUAL and term not in TOP:
                kind = "unnamed" if not isinstance(term, str) or is_blank(term) else split(term)[1]
                if not kind.endswith(("Class", "Property")):
                    self._tally.add("left out types that are no classes here", kind)
        types = (each for each in nodes(about, TYPE) if each in self._schema.classes)
        return [self._terms.get("class", each) for each in types]

    def _read(self, node: str, about: Description) -> dict[int, Any]:
        """The node's values. Its links are put by until all instances exist."""
        values, terms = {}, self._terms
        is_term = node in self._schema.classes or node in self._schema.properties
        for predicate, objects in about.items():
            if predicate == TYPE or (predicate.startswith(GDB) and predicate != HAS_PART):
                continue
            if predicate in AXIOMS:
                if not is_term:
                    short = self._naming.short(predicate)
                    self._tally.add("left out axioms about individuals", short, len(objects))
                continue
            value, targets = self._values.read(labels.as_values(node, predicate, objects))
            if value is not None:
                attribute = terms.get("property", predicate)
                values[attribute] = terms.fitted(attribute, value)
            if targets:
                self._link(node, predicate, targets)
        return values

    def _link(self, node: str, predicate: str, targets: list[str]) -> None:
        label = self._terms.get("relationship", predicate)
        ontology = self._writer.ontology
        first, is_symmetric = ontology.first_label(label), ontology.reciprocal(label) == label
        to_class = ontology.target_kind(label) == "class"
        rows = [
            (
                node,
                predicate,
                each,
                first,
                first != label,
                is_symmetric,
                self._class(each, to_class),
            )
            for each in targets
        ]
        self._triples.sql.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def _class(self, target: str, is_wanted: bool) -> int | None:
        if not is_wanted or is_blank(target) or is_standard(target):
            return None
        return -self._terms.get("class", target)

    def _allow_own(self, classes: Sequence[int], held: Iterable[int]) -> None:
        """A strict project takes an IRI or a label only from a class that declares it."""
        ontology = self._writer.ontology
        for attribute in held:
            is_own = ontology.name(attribute) in OWN_ATTRIBUTES
            if is_own and classes and attribute not in ontology.characteristics(tuple(classes)):
                self._terms.qualify(classes[0], attribute)

    def _update(
        self, nref: int, classes: list[int], values: dict[int, Any], names: Translations
    ) -> None:
        writer = self._writer
        old = writer.record(nref)
        changes = {a: v for a, v in values.items() if not is_same(old.values.get(a), v)}
        gained = [cls for cls in classes if cls not in old.classes]
        if writer.strict:
            for cls in gained:
                writer.mention("class", cls)
        if gained:
            writer.set_classes(nref, [*old.classes, *gained])
        if changes:
            writer.set_values(nref, changes)
        for attribute in changes.keys() & old.values.keys():
            self._tally.add("replaced values", writer.ontology.name(attribute))
        is_renamed = bool(names) and labels.name_instance(writer, nref, names, self._tally)
        writer.stats["nodes_updated"] += bool(gained or changes or is_renamed)
        writer.check_constraints()

    def _flush(self) -> None:
        batch, self._new, self._attributes, self._bytes = self._new, [], set(), 0
        if not batch:
            return
        name = self._writer.ontology.name
        classes = [tuple(map(name, row[1])) for row in batch]
        try:
            nrefs = self.bulk.add_instances(classes, columns([row[2] for row in batch], name))
        except RowError as error:
            raise about_node(batch[error.row][0], error) from None
        for (*_, names), nref in zip(batch, nrefs, strict=True):
            if names:
                labels.name_instance(self._writer, nref, names, self._tally)
        rows = zip((row[0] for row in batch), nrefs, strict=True)
        self._triples.sql.executemany("INSERT INTO instances VALUES (?, ?, 0)", rows)


def columns(rows: list[dict[int, Any]], name: Callable[[int], str]) -> dict[str, list[Any]]:
    attributes = {attribute: None for row in rows for attribute in row}
    return {name(attribute): [row.get(attribute) for row in rows] for attribute in attributes}


def is_same(stored: Any, value: Any) -> bool:
    """Unlike `==`, this tells 1 from true, and takes NaN for itself."""
    return repr(stored) == repr(value)


def about_node(node: str, error: ValidationError) -> ValidationError:
    """The error with its place. Triples have no line once they are sorted."""
    subject = "a blank node" if is_blank(node) else f"<{printable(node)}>"
    kind = ValidationError if isinstance(error, RowError) else type(error)
    return kind(f"{subject}: {error}")
