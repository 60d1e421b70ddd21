"""Schedules, as they are in the graph.

A `Schedule` names its repository by value and has no producer, so no run's wipe or prune touches
it. The directory is the repository's own `root`, which follows a checkout that has moved.
"""

from __future__ import annotations

import os
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from graphdb import DateTime, Environment, Project
from graphdb.code import ontology
from graphdb.code.discovery import storable
from graphdb.code.facts import REPOSITORY
from graphdb.code.history.reading import viewing
from graphdb.code.history.records import query
from graphdb.code.runs import project_of
from graphdb.code.scheduling.intervals import LONGEST, seconds_in
from graphdb.code.stored import Numbers
from graphdb.errors import NotFoundError, StorageError, ValidationError, did_you_mean

# One with no interval is another tool's.
_ALL = "MATCH (s:Schedule) WHERE s.interval_seconds IS NOT NULL"


class Schedule(Struct, frozen=True):
    """How often `watch` indexes a repository.

    `root` is its directory, or None if the repository has been deleted. `keep_count` is how many
    complete syncs are kept, or None for all. `last_run_at` is when `watch` last tried, and
    `failure` why that failed.
    """

    repository: str
    root: str | None
    interval_seconds: Annotated[int, Meta(ge=1, le=LONGEST)]
    next_run_at: Annotated[datetime, Meta(tz=True)]
    last_run_at: Annotated[datetime, Meta(tz=True)] | None = None
    failure: str | None = None
    keep_count: Annotated[int, Meta(ge=1)] | None = None
    prunes: bool = False


def schedules(db: Project | Environment) -> list[Schedule]:
    """The project's schedules, in the order of their repositories' names."""
    with viewing(db) as view:
        found, faults = read(view)
    if faults:
        raise StorageError(faults[0])
    return found


def schedule(
    db: Project | Environment,
    repository: str | os.PathLike[str],
    every: str | timedelta | None = None,
    *,
    keep: int | Literal["all"] | None = None,
    prune: bool | None = None,
) -> Schedule:
    """Have `watch` index a repository this often, as in "15m". What is None stays as it was.

    `repository` is the name or the directory of one that is indexed. After each run, `keep` drops
    the syncs before its last so many, and `prune` deletes its stale entities.
    """
    changes: dict[str, Any] = {}
    if every is not None:
        changes["interval_seconds"] = seconds_in(every)
    if keep is not None:
        if keep != "all" and (type(keep) is not int or not 1 <= keep < 2**63):
            raise ValidationError(
                f"keep must be a whole number above zero or all, not {keep!r:.60}"
            )
        changes["keep_count"] = None if keep == "all" else keep
    if prune is not None:
        if type(prune) is not bool:
            raise ValidationError("prune must be True, False or None")
        changes["prunes"] = prune or None
    db = project_of(db)
    name = _named(repository, _roots(db), "indexed repository", "`graphdb code index` adds one")
    ontology.declare(db)
    with db.transaction() as tx:
        if (nref := nref_of(tx, name)) is None:
            if every is None:
                raise ValidationError(f"{name!r} has no schedule yet; say how often with --every")
            nref = tx.create_instance(None, "Schedule", values={"repository": name})
        tx.update_node_avps(nref, changes)
        values = tx.get_node(nref).properties | {"next_run_at": datetime.now(UTC)}
        made = _checked(nref, values, _roots(tx))
        if made.last_run_at is not None:
            due = made.last_run_at + timedelta(seconds=made.interval_seconds)
            made = msgspec.structs.replace(made, next_run_at=due)
        tx.set_value(nref, "next_run_at", made.next_run_at)
    return made


def drop_schedule(db: Project | Environment, repository: str | os.PathLike[str]) -> str:
    """Remove the schedule of a repository, given its name or directory. Returns its name."""
    with project_of(db).transaction() as tx:
        roots = _roots(tx)
        scheduled = {
            str(name): roots.get(str(name)) for (name,) in query(tx, f"{_ALL} RETURN s.repository")
        }
        name = scheduled_name(repository, scheduled)
        query(tx, f"{_ALL} AND s.repository = $name DETACH DELETE s", name=name)
    return name


def read(db: Project) -> tuple[list[Schedule], list[str]]:
    """The schedules that are sound, and what is wrong with the others."""
    found: dict[str, Schedule] = {}
    roots, faults = _roots(db), []
    for nref, values in query(db, f"{_ALL} RETURN id(s), properties(s) ORDER BY id(s)"):
        try:
            each = _checked(nref, values, roots)
            found.setdefault(each.repository, each)
        except StorageError as error:
            faults.append(str(error))
    return [found[name] for name in sorted(found)], faults


def scheduled_name(given: object, roots: dict[str, str | None]) -> str:
    return _named(given, roots, "schedule for", "the project has none")


def nref_of(db: Project, repository: str) -> int | None:
    rows = query(db, f"{_ALL} AND s.repository = $name RETURN min(id(s))", name=repository)
    return None if (nref := rows.scalar()) is None else int(nref)


def _checked(nref: int, values: dict[str, Any], roots: dict[str, str | None]) -> Schedule:
    try:
        values = {n: v.to_python() if isinstance(v, DateTime) else v for n, v in values.items()}
        values["root"] = roots.get(str(values.get("repository")))
        return msgspec.convert(values, Schedule)
    except (msgspec.ValidationError, ValidationError) as error:
        raise StorageError(
            f"the schedule that is node {int(nref)} has been altered ({error}); mend or delete it"
        ) from None


def _roots(db: Project) -> dict[str, str | None]:
    """By name. A repository that has only loaded facts has no directory, and is left out."""
    rows = query(db, "MATCH (r:Repository) WHERE r.root IS NOT NULL RETURN r.name, r.root, r._key")
    return {
        name: str(root)
        for name, root, key in rows
        if isinstance(name, str) and key == Numbers(name)[REPOSITORY]
    }


def _named(given: object, roots: dict[str, str | None], what: str, if_none: str) -> str:
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    try:
        if not isinstance(text, str) or not text:
            raise ValueError
        place = storable(os.path.realpath(text))
    except ValueError:
        raise ValidationError(
            f"expected the name or the directory of a repository, got {given!r:.60}"
        ) from None
    if isinstance(given, str) and given in roots:
        return text
    names = sorted(name for name in roots if roots[name] == place)
    if len(names) > 1:
        raise ValidationError(f"{place} is indexed as {' and '.join(names)}; give one of the names")
    if not names:
        known = f"there is {', '.join(map(repr, sorted(roots)))}" if roots else if_none
        hint = did_you_mean(text, roots) or f"; {known}"
        raise NotFoundError(f"there is no {what} {text!r:.200}{hint}")
    return names[0]
