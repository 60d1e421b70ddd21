"""The writes that a run makes, each kind at once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from graphdb import Project
from graphdb.code.stored import Relationship

Values = dict[str, Any]

_EDGES = """
UNWIND $starts AS start MATCH (a)-[r]->() WHERE id(a) = start
WITH r, $changes[toString(id(r))] AS change WHERE change IS NOT NULL
"""


def update_nodes(db: Project, changes: Mapping[int, Values]) -> None:
    if changes:
        db.query(
            "UNWIND $rows AS row MATCH (n) WHERE id(n) = row[0] SET n += row[1]",
            {"rows": [[nref, values] for nref, values in changes.items()]},
        )


def delete_nodes(db: Project, nrefs: Collection[int]) -> None:
    if nrefs:
        db.query(
            "UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref DETACH DELETE n",
            {"nrefs": list(nrefs)},
        )


def update_relationships(db: Project, changes: Sequence[tuple[Relationship, Values]]) -> None:
    _on_relationships(db, "SET r += change", changes)


def delete_relationships(db: Project, doomed: Iterable[Relationship]) -> None:
    _on_relationships(db, "DELETE r", [(each, {}) for each in doomed])


def _on_relationships(
    db: Project, clause: str, changes: Sequence[tuple[Relationship, Values]]
) -> None:
    """A relationship is found from its start, as its id alone would take a scan."""
    if changes:
        starts = sorted({each.start for each, _ in changes})
        by_id = {str(each.id): values for each, values in changes}
        db.query(_EDGES + clause, {"starts": starts, "changes": by_id})


def columns(rows: list[Values]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for at, row in enumerate(rows):
        for name, value in row.items():
            try:
                found[name][at] = value
            except KeyError:
                found[name] = [None] * len(rows)
                found[name][at] = value
    return found
