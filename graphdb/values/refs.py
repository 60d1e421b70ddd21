"""How the engine refers to nodes, relationships and paths while a transaction is open.

A node id is signed: an instance is its nref, and a category, attribute or class is minus its
nref. So one integer says which database holds the node.
"""

from __future__ import annotations

from msgspec import Struct


class NodeRef(Struct, frozen=True, gc=False):
    """A node id that can't be taken for a number."""

    id: int


class EdgeRef(Struct, frozen=True, gc=False):
    """A relationship pair, seen from its first row."""

    id: int
    label: int
    start: int
    end: int


class PathRef(Struct, frozen=True, gc=False):
    """Node ids, and the relationship between each two. A step may run against its edge."""

    nodes: tuple[int, ...]
    edges: tuple[EdgeRef, ...]
