"""Control dependence from post-dominators, and data dependence from reaching definitions."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from graphdb.code.flow.effects import BINDING, WHOLE, Effects
from graphdb.code.flow.graph import ENTRY, EXCEPTION, EXIT, TRUE, Edge, Graph, is_endless

Dependence = tuple[int, int, str]  # A node, one that depends on it, and the branch or variable.


def control(graph: Graph) -> Iterator[Dependence]:
    """As Ferrante, Ottenstein and Warren define it.

    An implicit exception counts only on its way to an `except`. Otherwise each statement under
    `with` or before `finally` would depend on the one before it, and on nothing else.
    """
    into = [
        edges if isinstance(statement, ast.ExceptHandler) else [e for e in edges if not e.implicit]
        for statement, edges in zip(graph.statements, graph.into, strict=True)
    ]
    dominator = _post_dominators(graph, into)
    for target, edges in enumerate(into):
        for source, branch, _ in edges:
            node = target
            while node not in (dominator[source], EXIT):
                if node != source:
                    yield source, node, branch
                node = dominator[node]


def _post_dominators(graph: Graph, into: list[list[Edge]]) -> list[int]:
    """Each node's immediate one, by the iteration of Cooper, Harvey and Kennedy."""
    successors: list[list[int]] = [[] for _ in into]
    for target, edges in enumerate(into):
        for edge in edges:
            successors[edge.source].append(target)
    order: list[int] = []  # The postorder of a search backwards from the exit.
    seen = {EXIT}

    def search(start: int) -> None:
        seen.add(start)
        stack = [(start, iter(into[start]))]
        while stack:
            for source, _, _ in stack[-1][1]:
                if source not in seen:
                    seen.add(source)
                    stack.append((source, iter(into[source])))
                    break
            else:
                order.append(stack.pop()[0])

    search(EXIT)
    order.pop()
    # What never ends gets an edge to the exit. So does the entry, which thus governs the body.
    nodes = range(len(into))
    for node in [*(n for n in reversed(nodes) if is_endless(graph.statements[n])), *nodes[::-1]]:
        if node not in seen:
            successors[node].append(EXIT)
            search(node)
    successors[ENTRY].append(EXIT)
    rank = {node: at for at, node in enumerate([*order, EXIT])}
    dominator = [-1] * len(into)
    dominator[EXIT], changed = EXIT, True
    while changed:
        changed = False
        for node in reversed(order):
            common, *others = (each for each in successors[node] if dominator[each] >= 0)
            for other in others:
                while common != other:
                    if rank[common] < rank[other]:
                        common = dominator[common]
                    else:
                        other = dominator[other]
            if dominator[node] != common:
                dominator[node], changed = common, True
    return dominator


def data(graph: Graph, effects: Sequence[Effects]) -> Iterator[Dependence]:
    """Each definition with each use that it reaches. A set of definitions is an integer's bits."""
    definers: list[int] = []
    of_name: defaultdict[str, int] = defaultdict(int)
    of_part: defaultdict[tuple[str, str], int] = defaultdict(int)
    made, made_if_true = [0] * len(effects), [0] * len(effects)
    for node, own in enumerate(effects):
        for access in own.definitions():
            bit = 1 << len(definers)
            definers.append(node)
            of_name[access[0]] |= bit
            of_part[access] |= bit
            made_if_true[node] |= bit
            if access in own.updates or access[0] in own.binds:
                made[node] |= bit
    # No two names share a bit, so their sum is their union.
    kept = [~sum(of_name[name] for name in own.binds) for own in effects]
    kept_if_true = [~sum(of_name[name] for name in e.binds | e.binds_if_true) for e in effects]

    reaching, changed = [0] * len(effects), True
    while changed:
        changed = False
        for node, edges in enumerate(graph.into):
            found = 0
            for source, branch, _ in edges:
                if branch == EXCEPTION:  # It may have failed before or after it bound anything.
                    found |= reaching[source] | made_if_true[source]
                elif branch == TRUE:
                    found |= reaching[source] & kept_if_true[source] | made_if_true[source]
                else:
                    found |= reaching[source] & kept[source] | made[source]
            if found != reaching[node]:
                reaching[node], changed = found, True

    for node, own in enumerate(effects):
        for name, part in own.reads:
            seen = of_name[name] if part == WHOLE else of_part[name, BINDING]
            if part not in (WHOLE, BINDING):
                seen |= of_part[name, part] | of_part[name, WHOLE]
            seen &= reaching[node]
            while seen:
                at = seen.bit_length() - 1
                seen ^= 1 << at
                yield definers[at], node, name
