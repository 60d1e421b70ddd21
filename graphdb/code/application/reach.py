"""The code that some code may run, found over the facts, and the code that belongs to a screen."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterable, Iterator, Mapping

from graphdb.code.application.view import Graph
from graphdb.code.facts import CONFIDENCES, Confidence, Key, Link

_FUNCTIONS = frozenset({"Function", "Method"})
_CODE = _FUNCTIONS | {"Class", "Variable", "Script"}


def reach(
    graph: Graph, starts: Mapping[Key, Confidence], barred: Collection[Key] = ()
) -> dict[Key, Confidence]:
    """Each symbol that the starts may run, with the weakest confidence on the best way to it.

    It follows calls, functions that are passed or properties that are read, and the methods that
    override one that is called. It enters nothing that is `barred`.
    """
    found: dict[Key, Confidence] = {}
    waiting = sorted((CONFIDENCES.index(trust), key) for key, trust in starts.items())
    while waiting:
        rank, key = heapq.heappop(waiting)
        if key in found:
            continue
        found[key] = CONFIDENCES[rank]
        further = [(link.end, link) for link in runs(graph, key)]
        if key not in starts:
            further += [(link.start, link) for link in graph.incoming(key, "OVERRIDES")]
        for end, link in further:
            if end not in found and end not in barred:
                heapq.heappush(waiting, (max(rank, CONFIDENCES.index(link.confidence)), end))
    return found


def runs(graph: Graph, key: Key) -> Iterator[Link]:
    """The links from a symbol to the code that it may run."""
    for link in graph.outgoing(key, "CALLS", "REFERENCES"):
        end = graph.entities.get(link.end)
        if end and end.cls in _CODE and (link.type == "CALLS" or end.cls != "Class"):
            yield link


def screens_code(graph: Graph) -> dict[Key, set[Key]]:
    """By screen: the symbols that draw it, and their members, less what draws another screen."""
    screens = graph.of_class("Screen")
    drawing = {
        each.key: {link.start for link in graph.incoming(each.key, "DRAWS")} for each in screens
    }
    everyone = {key for keys in drawing.values() for key in keys}
    return {screen: set(_members(graph, keys, everyone)) for screen, keys in drawing.items()}


def handlers(graph: Graph, screen: Key) -> set[Key]:
    parts = graph.descendants(screen)
    return {link.start for part in parts for link in graph.incoming(part.key, "HANDLES")}


def _members(graph: Graph, wholes: Iterable[Key], others: Collection[Key]) -> Iterator[Key]:
    waiting, seen = list(wholes), set(wholes)
    while waiting:
        yield (key := waiting.pop())
        inner = [part.key for part in graph.parts(key) if part.cls in _CODE]
        inner += [link.end for link in graph.outgoing(key, "HAS_METHOD")]  # From extensions.
        waiting += [each for each in inner if each not in seen and each not in others]
        seen.update(inner)
