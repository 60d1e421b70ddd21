"""A project's snapshot as elements, for a format to write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from graphdb.formats.graphs.elements import Edge, OntologyEnd, Vertex, unused_name
from graphdb.formats.job import Progress
from graphdb.instances.graph import Graph
from graphdb.storage import translations
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW, Count
from graphdb.values.special import UNKNOWN

_PER_REPORT = 4096


class View:
    """Elements may be listed many times, as by a format that must know its columns first.

    `resolved` adds superclasses to the labels, and what `n.x` would inherit to the values. What
    only this engine has is left out and noted, unless the format asks for `everything`.
    """

    def __init__(self, graph: Graph, progress: Progress, *, resolved: bool) -> None:
        self.graph = graph
        self.resolved = resolved
        self.vertex_count = graph.tx.count(Count.INSTANCES)
        self.edge_count = 0  # Of those that were listed.
        self._progress = progress
        self._labels = sorted(label for _, label in graph.tx.counted(Count.PAIRS))
        self._total = self.vertex_count + sum(graph.tx.count(Count.PAIRS, n) for n in self._labels)
        self._name = cache(graph.ontology.name)
        self._left_out: dict[str, Counter[str]] = {}
        self._notes: dict[str, None] = {}

    def note(self, message: str) -> None:
        """Tell the user of something that the format changed or can't hold."""
        self._notes[message] = None

    def notes(self) -> list[str]:
        counts = sum(self._left_out.values(), Counter[str]())
        return [*(f"left out {what}: {count:,}" for what, count in counts.items()), *self._notes]

    def vertices(self, *, everything: bool = False, names: bool = False) -> Iterator[Vertex]:
        """By nref. Their names in languages are left out unless `names` asks for them."""
        graph, name = self.graph, self._name
        left_out = self._left_out["vertices"] = Counter()
        translated = translations.count(graph.tx)
        if translated and not names:
            left_out["the names in languages of instances"] = translated
        for done, (node, record) in enumerate(graph.tx.records()):
            if not done % _PER_REPORT:
                self._progress(done, self._total)
            classes, held = list(record.classes), record.values
            if self.resolved:
                classes = list(dict.fromkeys(classes + graph.ontology.lineage(record.classes)))
                held = held | graph.inheritance.resolved(node)
            values = {name(a): v for a, v in held.items() if everything or v is not UNKNOWN}
            if len(values) < len(held) and not self.resolved:
                left_out["UNKNOWN values"] += len(held) - len(values)
            vertex = Vertex(node, [name(cls) for cls in classes], values)
            if translated and names:
                vertex.names = translations.read(graph.tx, node)
            yield vertex

    def edge_types(self) -> list[str]:
        return [self._name(label) for label in self._labels]

    def edges(self, *, everything: bool = False, templates: bool = False) -> Iterator[Edge]:
        """Those of one type together. A template is a value, unless the format has `templates`."""
        graph, tx = self.graph, self.graph.tx
        left_out = self._left_out["edges"] = Counter()
        self.edge_count = 0
        template_key = unused_name("template", graph.ontology.names["property"])
        for label in self._labels:
            type_ = self._name(label)
            if not (everything or graph.ontology.joins_instances(label)):
                what = f"{type_} relationships, which lead into the ontology"
                left_out[what] += tx.count(Count.PAIRS, label)
                continue
            forth_of, back_of = (self._reader(label, row) for row in (FIRST_ROW, SECOND_ROW))
            for edge in tx.edges(label):
                if not self.edge_count % _PER_REPORT:
                    self._progress(self.vertex_count + self.edge_count, self._total)
                self.edge_count += 1
                back = back_of(edge.id)
                if back and not everything:
                    left_out[f"values on the reciprocal side of {type_}"] += len(back)
                    back = {}
                values = forth_of(edge.id)
                if (template := graph.edge_template(edge)) and not templates:
                    values[template_key] = template
                    self.note(f"a relationship's template is written as its value {template_key!r}")
                ends = self._end(edge.start), self._end(edge.end)
                yield Edge(type_, *ends, values, back, edge.id, template=template)
        self._progress(self._total, self._total)

    def _reader(self, label: int, row: int) -> Callable[[int], dict[str, Any]]:
        """A function from a pair's id to the values of one of its rows."""
        tx = self.graph.tx
        columns = tx.counted(Count.EDGE_VALUES, label)
        names = {key[2]: self._name(key[2]) for key in columns if key[3] == row}
        return lambda pair: {
            name: value
            for attribute, name in names.items()
            if (value := tx.edge_value(label, pair, attribute, row)) is not None
        }

    def _end(self, node: int) -> int | OntologyEnd:
        if node > 0:
            return node
        return OntologyEnd(self.graph.ontology.records[-node].kind, self._name(-node))
