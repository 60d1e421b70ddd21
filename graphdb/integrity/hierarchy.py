"""The parents that records name: they exist, and lead to no cycle."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from graphdb.integrity.audit import Audit, node_name
from graphdb.integrity.census import Census
from graphdb.ontology import scaffold

_NAMED = 6  # Nodes of a cycle.


def check_hierarchy(audit: Audit, census: Census) -> None:
    for kind, label in scaffold.CHILD_LABELS.items():
        links = census.structure[label]
        if not len(links):
            continue
        lost = links[~census.has(links[:, 0])]
        audit.damage.add_each(
            "parents",
            lost,
            lambda link: f"{node_name(link[1])} has the parent {abs(link[0])}, which is missing",
        )
        for parent in np.unique(lost[:, 0]).tolist():
            audit.note_number("nref", parent, dangling=True)
        if kind != "class":
            lower = links[:, 1]
            audit.damage.add_each(
                "parents",
                np.unique(lower[1:][lower[1:] == lower[:-1]]),
                lambda node: f"{node_name(node)} has several parents, as only a class may",
            )
    for cycle in cycles(_suspects(audit, census)):
        noun = "part-of" if cycle[0] > 0 else "is-a"
        shown = [str(abs(node)) for node in cycle[:_NAMED]] + ["..."] * (len(cycle) > _NAMED)
        path = " -> ".join([*shown, shown[0]])
        audit.damage.add("cycles", f"the {noun} hierarchy has a cycle of {len(cycle):,}: {path}")


def cycles(parents: Mapping[int, Sequence[int]]) -> Iterator[list[int]]:
    """A depth-first search, with a stack of its own. It gives one cycle for each way back."""
    done: set[int] = set()
    for root in parents:
        if root in done:
            continue
        path, depths, pending = [root], {root: 0}, [iter(parents[root])]
        while path:
            parent = next(pending[-1], None)
            if parent is None:
                done.add(path[-1])
                del depths[path.pop()], pending[-1]
            elif parent in depths:
                yield path[depths[parent] :]
            elif parent in parents and parent not in done:
                depths[parent] = len(path)
                path.append(parent)
                pending.append(iter(parents[parent]))


def _suspects(audit: Audit, census: Census) -> dict[int, tuple[int, ...]]:
    """The nodes that may be on a cycle, with their parents."""
    if audit.is_environment:
        return {node: record.parents for node, record in census.records.items()}
    if not len(census.structure[scaffold.CHILD]):
        return {}
    # Each round doubles the climb. One that is longer than any chain ends only on a cycle.
    nodes, reached = census.nodes, (wholes := census.parent_places())
    for _ in range(len(nodes).bit_length()):
        reached = reached[reached]
    places = np.unique(reached)[:-1]
    return dict(zip(nodes[places].tolist(), zip(nodes[wholes[places]].tolist()), strict=True))
