"""The names of the cached arrays. Asking whether one is at hand needs no NumPy."""

from __future__ import annotations

from collections.abc import Hashable

from graphdb.storage.cache import Name


def extent(classes: frozenset[int] | None) -> Name:
    return Name("extent", classes)


def membership(classes: frozenset[int]) -> Name:
    return Name("membership", classes)


def adjacency(label: int, row: int) -> Name:
    return Name("adjacency", (label, row))


def pair_ends(label: int) -> Name:
    return Name("pair ends", label)


def local_values(attribute: int) -> Name:
    return Name("values", attribute)


def inherited_values(attribute: int, variant: Hashable) -> Name:
    return Name("inherited values", attribute, variant)


def edge_values(labels: tuple[int, ...], attribute: int) -> Name:
    return Name("edge values", (labels, attribute))
