"""Entities that a run no longer finds: marking, reporting and pruning them."""

from __future__ import annotations

from collections.abc import Iterable

from graphdb import Project
from graphdb.code import stored, writes
from graphdb.code.facts import Problem
from graphdb.code.reports import Stale
from graphdb.code.stored import Node, Relationship
from graphdb.code.writes import Values
from graphdb.errors import NotFoundError

_STALE = "MATCH (n {stale: true, _producer: $producer})"


def mark(
    db: Project,
    gone: list[Node],
    relationships: Iterable[Relationship],
    callers: dict[int, tuple[Node, Values]],
) -> None:
    """`relationships` are as they were. `callers` has live nodes by nref, with their new values.

    Each entity remembers who called it, and by what name, as "_key name" in `_callers`.
    """
    by_nref = {node.nref: node for node in gone}
    found: dict[int, set[str]] = {nref: set() for nref in by_nref}
    for each in relationships:
        if each.type == "CALLS" and each.end in by_nref and each.start in callers:
            before, after = callers[each.start]
            sites = zip(
                after.get("unresolved_calls", ()), after.get("unresolved_lines", ()), strict=True
            )
            # It may have called it by another name, which has only now become unresolved.
            names = {name for name, line in sites if line in _list(each.values.get("lines"))}
            names -= set(map(str, _list(before.values.get("unresolved_calls"))))
            names.add(by_nref[each.end].values.get("name"))
            found[each.end].update(f"{after['_key']} {name}" for name in names)
    changes: dict[int, Values] = {
        nref: {"stale": True, "_callers": sorted(its) or None} for nref, its in found.items()
    }
    # An external that another producer's relationship leads to becomes that producer's.
    for nref, producer in db.query(
        "UNWIND $nrefs AS nref MATCH (n)<-[r]-() WHERE id(n) = nref AND r._producer <> n._producer "
        "RETURN nref, min(r._producer)",
        {"nrefs": [node.nref for node in gone if "External" in node.labels]},
    ):
        changes[nref] = {"_producer": producer}
    writes.update_nodes(db, changes)


def refuse_if_only_unread(db: Project, lost: list[Node], problems: Iterable[Problem]) -> None:
    """What a missing library hides has not gone, and pruning it would take users' values along."""
    causes = sorted({p.message for p in problems if not p.path and "graphdb-engine[" in p.message})
    if not causes or not lost:
        return
    path = db.query(
        "UNWIND $nrefs AS nref MATCH (n)-[:Parent*]->(f:SourceFile {_unparsed: true}) "
        "WHERE id(n) = nref AND f.stale IS NULL AND f.language <> 'python' RETURN min(f.path)",
        {"nrefs": [node.nref for node in lost]},
    ).scalar()
    if path is not None:
        raise NotFoundError(
            f"nothing was changed, as {path} was indexed before and can't be read now:\n  "
            + "\n  ".join(causes)
        )


def report(db: Project, producer: int) -> list[Stale]:
    """Externals are left out, and so are the parameters and statements of what is stale itself."""
    given = {"producer": producer}
    rows = db.query(
        f"{_STALE} WHERE NOT n:External AND NOT (n:Parameter|Statement "
        "AND (n)-[:Parent]->({stale: true, _producer: $producer})) "
        "RETURN id(n), labels(n), n.qualified_name, n.path, n._callers",
        given,
    )
    if not rows:
        return []
    former = {
        nref: [(int(key), name) for key, _, name in (each.partition(" ") for each in _texts(its))]
        for nref, *_, its in rows
    }
    calls = _open_calls(db, {key for pairs in former.values() for key, _ in pairs})
    callers = {
        nref: {calls[pair] for pair in pairs if pair in calls} for nref, pairs in former.items()
    }
    for nref, name in db.query(
        f"{_STALE}<-[:CALLS]-(caller) WHERE caller.stale IS NULL AND NOT caller:SourceFile "
        "RETURN id(n), coalesce(caller.qualified_name, caller.name)",
        given,
    ):
        callers.get(nref, set()).add(str(name))
    found = [
        Stale(labels[0] if labels else "", str(name), path, sorted(callers[nref]))
        for nref, labels, name, path, _ in rows
    ]
    return sorted(found, key=lambda each: (str(each.path), each.qualified_name, each.cls))


def prune(db: Project, producer: int) -> int:
    """Delete the stale entities, except the wholes of other producers' entities."""
    stale = {node.nref: node for node in stored.stale_nodes_of(db, producer).values()}
    query = f"{_STALE}-[:Child]->(part) WHERE part._producer <> $producer RETURN DISTINCT id(n)"
    for (nref,) in db.query(query, {"producer": producer}) if stale else ():
        while nref in stale:
            nref = stale.pop(nref).parent
    writes.delete_nodes(db, stale)
    return len(stale)


def _open_calls(db: Project, keys: set[int]) -> dict[tuple[int, str], str]:
    """The callers' qualified names, by `_key` and each name that leads to no indexed code."""
    rows = db.query(
        "UNWIND $keys AS key MATCH (n {_key: key}) WHERE n.stale IS NULL "
        "RETURN key, n.qualified_name, n.unresolved_calls, [(n)-[:CALLS]->(e:External) | e.name]",
        {"keys": sorted(keys)},
    )
    return {
        (key, str(name)): str(caller)
        for key, caller, unresolved, externals in rows
        for name in (*_list(unresolved), *externals)
    }


def _texts(callers: object) -> list[str]:
    """Users may have written anything there."""
    texts = map(str, _list(callers))
    return [text for text in texts if text.partition(" ")[0].removeprefix("-").isdecimal()]


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []
