"""Parts that are created with their whole."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from graphdb.errors import ValidationError
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import links, rules
from graphdb.ontology.model import Ontology
from graphdb.rules.checking import Way
from graphdb.storage.keys import Count
from graphdb.values.rules import Related, Rule

MOST_PARTS = 100_000  # Of one whole, at all depths.


class PartRules:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        creating = (n for n, record in ontology.records.items() if "create" in record.traits)
        owners = sorted({links.owner(ontology, part) for part in creating})
        wanted = [
            (rule, each.target, each)
            for rule in [rules.read(ontology, nref) for nref in owners]
            for each in rule.pattern
            if isinstance(each, Related) and each.create and each.target
        ]
        # A spare wheel is a wheel too, so it is made first, and counted among those.
        wanted.sort(key=lambda each: -len(ontology.lineage((each[1],))))
        self._wanted: list[tuple[Rule[int], int, int, Way]] = [
            (rule, part, related.min or 0, Way.of(ontology, related))
            for rule, part, related in wanted
        ]
        self.wholes = frozenset(c for rule, *_ in wanted for c in ontology.family(rule.cls))

    def complete(self, writer: GraphWriter, first: int) -> None:
        """Give the instances from that nref on the parts that they lack, and those theirs."""
        writer.tx.begin_batching()
        while first <= (last := writer.tx.last_nref()):
            for whole in self._wholes_among(writer, range(first, last + 1)):
                for _, part, count, way in self._of(writer.record(whole).classes):
                    for _ in range(count - len(list(islice(way.ends(writer, whole), count)))):
                        writer.create([part], {}, whole)
            first = last + 1
        writer.tx.end_batching()

    def refuse_endless(self) -> None:
        """Raise `ValidationError` if an instance would need itself, or too many parts."""
        sizes: dict[int, int] = {}
        for start in sorted(self.wholes):
            trail = [start]
            while trail:
                wanted = self._of((trail[-1],))
                rule, part = next(((r, p) for r, p, *_ in wanted if p not in sizes), (None, 0))
                if rule is None:
                    size = sum(count * (1 + sizes[part]) for _, part, count, _ in wanted)
                    sizes[whole := trail.pop()] = size
                    if size > MOST_PARTS:
                        name = self._ontology.name(whole)
                        raise ValidationError(f"one {name} would get over {MOST_PARTS:,} parts")
                elif part in trail:
                    cycle = map(self._ontology.name, [*trail[trail.index(part) :], part])
                    raise ValidationError(
                        f"parts would be created without end: {' gets '.join(cycle)}, "
                        f"the last by rule {rule.name!r}"
                    )
                else:
                    trail.append(part)

    def _of(self, classes: tuple[int, ...]) -> list[tuple[Rule[int], int, int, Way]]:
        lineage = self._ontology.lineage(classes)
        return [each for each in self._wanted if each[0].cls in lineage]

    def _wholes_among(self, writer: GraphWriter, new: range) -> list[int]:
        tx = writer.tx
        nodes: Iterable[int] = new
        if len(new) > len(self.wholes) and len(new) > sum(
            tx.count(Count.MEMBERS, cls) for cls in self.wholes
        ):
            nodes = sorted(node for node in writer.members(self.wholes) if node in new)
        records = ((node, tx.record(node)) for node in nodes)
        return [node for node, it in records if it and not self.wholes.isdisjoint(it.classes)]
