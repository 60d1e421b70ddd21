"""Which rows a step through the graph may follow."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from graphdb.ontology.model import Ontology
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW

Direction = Literal["out", "in", "both"]

_ROWS = {"out": (FIRST_ROW,), "in": (SECOND_ROW,), "both": (FIRST_ROW, SECOND_ROW)}


class Lane(NamedTuple):
    """One row of the pairs under a first label."""

    label: int
    row: int
    # False where the pair's other row is followed too, which would give a self-loop twice.
    loops: bool = True


class Route(NamedTuple):
    """Some lanes; or, with `lanes` None, every connection in a direction."""

    lanes: tuple[Lane, ...] | None
    direction: Direction = "both"

    @classmethod
    def named(cls, ontology: Ontology, names: Iterable[int], direction: Direction) -> Route:
        """The route along relationships and groups, given by their nrefs."""
        rows = set()
        for label in (label for name in names for label in ontology.labels_named_by(name)):
            first = ontology.first_label(label)
            symmetric = ontology.reciprocal(label) == label
            rows |= {
                (first, row ^ (label != first)) for row in _ROWS["both" if symmetric else direction]
            }
        return cls(_lanes(rows))

    def reversed(self) -> Route:
        if self.lanes is None:
            return Route(None, {"out": "in", "in": "out"}.get(self.direction, "both"))  # type: ignore[arg-type]
        return Route(_lanes({(lane.label, lane.row ^ 1) for lane in self.lanes}))

    def labels(self) -> set[int] | None:
        return None if self.lanes is None else {lane.label for lane in self.lanes}


ANY_CONNECTION = Route(None, "both")


def lanes_along(labels: Iterable[int], direction: Direction) -> tuple[Lane, ...]:
    return _lanes({(label, row) for label in labels for row in _ROWS[direction]})


def _lanes(rows: set[tuple[int, int]]) -> tuple[Lane, ...]:
    return tuple(
        Lane(label, row, row == FIRST_ROW or (label, FIRST_ROW) not in rows)
        for label, row in sorted(rows)
    )
