"""Rows as classes, whose cells are bound values. The ontology is in memory, and so are they."""

from __future__ import annotations

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from graphdb.errors import NotFoundError, ValidationError
from graphdb.formats.job import Job
from graphdb.formats.tables.options import Plan
from graphdb.formats.tables.rows import Rows
from graphdb.formats.tables.table import Table
from graphdb.formats.tables.updates import Changes
from graphdb.instances.writer import GraphWriter
from graphdb.ontology import classes, lookup, nodes, scaffold
from graphdb.values.special import UNKNOWN
from graphdb.values.types import brief


class _Row(NamedTuple):
    table: Table
    line: int
    parents: list[str]
    changes: Changes
    place: int  # In its chunk.


def name_column(plan: Plan) -> str:
    return plan.class_column or next(iter(plan.key), "name")


def load(job: Job, plan: Plan, tables: list[Rows]) -> None:
    writer = job.writer
    if plan.parent and plan.parent.attributes[0] not in ("name", name_column(plan)):
        raise ValidationError("a superclass is found by its name: give --parent COLUMN")
    rows: dict[str, _Row] = {}
    for name, row in (each for table in tables for each in _rows(writer, plan, table)):
        if other := rows.get(name):
            place = f"{other.table.unit} {other.line}"
            place += "" if other.table is row.table else f" of {other.table.name}"
            raise row.table.error(row.line, f"the class {brief(name)} is on {place} too")
        rows[name] = row
    base = writer.mention("class", plan.cls) if plan.cls else None
    try:
        order = list(TopologicalSorter({n: row.parents for n, row in rows.items()}).static_order())
    except CycleError as error:
        cycle = error.args[1]
        row, names = rows[cycle[0]], " > ".join(map(brief, cycle[:8]))
        raise row.table.error(row.line, f"the superclasses make a cycle: {names}") from None
    # Only where a class binds UNKNOWN can a new value take one away from an instance.
    records = writer.ontology.records.values()
    has_unknown = any(value is UNKNOWN for each in records for value in each.values.values())
    for name in filter(rows.__contains__, order):
        row = rows[name]
        try:
            _write(writer, plan, base, name, row, has_unknown)
        except (ValidationError, NotFoundError) as error:
            raise row.table.error(row.line, error) from None


def _rows(writer: GraphWriter, plan: Plan, rows: Rows) -> Iterator[tuple[str, _Row]]:
    table, column = rows.table, name_column(plan)
    names = [name for name in rows.readings if name not in (*plan.pointing_columns, "name")]
    if column != "name" and "name" in rows.readings and "name" not in plan.pointing_columns:
        table.note(f"the column 'name' was left out, as the classes are named by {brief(column)}")
    for chunk in rows.chunks():
        changes = Changes(writer, names, chunk.columns, plan.clears)
        parents = chunk.column(plan.parent.columns[0]) if plan.parent else None
        for place, (line, name) in enumerate(zip(chunk.lines, chunk.column(column), strict=True)):
            if not (name and name.strip()):
                raise table.error(line, "the name of the class is empty", column)
            above = map(str.strip, ((parents and parents[place]) or "").split(";"))
            yield name, _Row(table, line, list(dict.fromkeys(filter(None, above))), changes, place)


def _write(
    writer: GraphWriter, plan: Plan, base: int | None, name: str, row: _Row, has_unknown: bool
) -> None:
    editor = writer.editor()
    ontology = editor.ontology
    cls = lookup.find(ontology, "class", name)
    parents = [lookup.named(ontology, "class", each) for each in row.parents]
    current = ontology.superclasses(cls) if cls else []
    if cls and not (parents or (plan.parent and plan.clears)):
        parents = list(current)
    elif base:  # Superclasses outside the base's family are not the table's business.
        parents += [c for c in current if c not in parents and base not in ontology.lineage((c,))]
    if base not in (None, cls) and base not in ontology.lineage(tuple(parents)):
        parents.append(base)

    changes = row.changes.of(row.place, (ontology.user_values(cls) if cls else {}).get)
    writer.stats["properties_set"] += len(changes)
    if cls is None:  # It has no members yet, so there is no data to check its values against.
        values = {each: writer.checked(each, value) for each, value in changes.items()}
        name, traits = lookup.checked_name(name, "class"), {"declared": sorted(parents)}
        editor.create("class", name, parents or [scaffold.CLASSES], values=values, traits=traits)
        return
    # Values come before parents, as they may be what satisfies a constraint of a parent's.
    for attribute, value in changes.items():
        if value is None or has_unknown:
            nodes.set_value(editor, cls, attribute, value)
        else:
            editor.set_value(cls, attribute, writer.checked(attribute, value))
    for parent in parents:
        if parent not in current:
            classes.add_superclass(editor, cls, parent)
    for parent in current:
        if parent not in parents:
            classes.remove_superclass(editor, cls, parent)
    if ontology.trait(cls, "implicit"):
        editor.set_traits(cls, implicit=False, declared=sorted(parents))
    writer.stats["nodes_updated"] += bool(changes) or set(parents) != set(current)
