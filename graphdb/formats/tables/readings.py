"""Settling the type of each column, from the options, the ontology, the data and the files."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from graphdb.errors import ValidationError, did_you_mean
from graphdb.formats.tables.inference import Inference, Reading
from graphdb.formats.tables.options import SKIP, Dialect, Plan
from graphdb.formats.tables.shapes import NUMBERS
from graphdb.formats.tables.survey import Survey
from graphdb.formats.tables.table import Strings
from graphdb.instances.graph import Graph
from graphdb.storage.keys import Count
from graphdb.values.types import TYPE_NAMES, brief

_SAMPLE = 200  # Instances.


def settle(
    graph: Graph, surveys: list[Survey], plan: Plan, dialect: Dialect
) -> list[dict[str, Reading]]:
    known = {name for survey in surveys for name in survey.profiles}
    for name in plan.types:
        if known and not any(_is_within(each, name) for each in known):
            hint = did_you_mean(name, known)
            raise ValidationError(f"--type names {brief(name)}, but no column is called so{hint}")
    inferences = [Inference(survey, dialect) for survey in surveys]
    settled = [_settle(graph, plan, *pair) for pair in zip(surveys, inferences, strict=True)]
    for name in known:
        _harmonize(name, surveys, settled)
    for inference, readings in zip(inferences, settled, strict=True):
        for name, reading in readings.items():
            if name not in plan.pointing_columns:
                inference.explain(name, reading)
    return settled


def _settle(graph: Graph, plan: Plan, survey: Survey, inference: Inference) -> dict[str, Reading]:
    table, ontology, readings = survey.table, graph.ontology, {}
    properties = ontology.names["property"]
    by_folded = {name.casefold(): name for name in properties}
    targets = {
        column: (each.cls, attribute)
        for each in plan.references
        for attribute, column in zip(each.attributes, each.columns, strict=True)
    }
    for name, profile in survey.profiles.items():
        if any(type_ == SKIP and _is_within(name, each) for each, type_ in plan.types.items()):
            continue
        if profile.unreadable:
            line, cause = profile.unreadable
            raise table.error(line, f"{cause}; --type {name}=skip leaves the column out", name)
        cls, attribute_name = targets.get(name, (plan.cls, name))
        attribute = properties.get(attribute_name)
        declared = plan.types.get(name) or (attribute and ontology.trait(attribute, "type"))
        identifies = name in plan.needed_columns
        if name == plan.class_column or (plan.as_classes and (identifies or name == "name")):
            reading = inference.as_type(name, "string")
        elif declared:
            reading = inference.as_type(name, declared)
        else:
            reading = inference.infer(name, identifies=identifies)
            is_edge = plan.relationship and name not in targets
            held = _held(graph, attribute, *((None, plan.relationship) if is_edge else (cls, None)))
            reading = _like_held(survey, name, reading, held, identifies)
            if attribute is None and not identifies and name.casefold() in by_folded:
                other = by_folded[name.casefold()]
                table.note(f"{brief(name)} is another attribute than {other!r}: case matters")
        readings[name] = reading
    return readings


def _like_held(
    survey: Survey, name: str, reading: Reading, held: set[str], identifies: bool
) -> Reading:
    """A later file may by chance lack the `02134` that made a column text, and must agree."""
    profile, kind = survey.profiles[name], reading.kind
    is_guess = survey.table.strings is Strings.ANYTHING or bool(kind and profile.shapes)
    if not held or not profile.types:
        return reading
    if held == {"float"}:
        is_number = profile.shapes and set(profile.shapes) <= NUMBERS and not profile.misfit
        if (kind == "integer" or (identifies and is_number)) and not profile.has_wide_integers:
            return replace(reading, kind="float")
    elif identifies:
        if "string" in held and (len(held) == 1 or kind != "integer"):
            return replace(reading, kind="string", is_inferred=kind == "string")
        if len(held) == 1 and held != {"integer"}:
            return replace(reading, kind=next(iter(held)))
    elif held == {"string"} and kind != "string" and is_guess:
        survey.table.note(
            f"column {brief(name)} was read as text, like the values that are stored already; "
            f"--type {name}=TYPE reads it as another type"
        )
        return replace(reading, kind="string", is_inferred=False)
    if kind == reading.kind == "string" and "string" not in held and not identifies:
        survey.table.note(
            f"column {brief(name)} was stored as text, though its values so far are of type "
            f"{' and '.join(sorted(held))}; --type {name}=TYPE refuses a cell that doesn't fit"
        )
    return reading


def _is_within(column: str, name: str) -> bool:
    """Whether it is that column, or a part of that nested object."""
    return column == name or column.startswith(f"{name}.")


def _held(graph: Graph, attribute: int | None, cls: str | None, label: str | None) -> set[str]:
    """The types that an attribute has in a class or relationship so far."""
    names, tx = graph.ontology.names, graph.tx
    if attribute is not None and label in names["relationship"]:
        first = graph.ontology.first_label(names["relationship"][label])
        keys = tx.counted(Count.EDGE_VALUES, first, attribute)
        return {list(TYPE_NAMES.values())[key[-1]] for key in keys if tx.count(*key)}
    if attribute is None or cls not in names["class"]:
        return set()
    members = islice(graph.members(graph.ontology.family(names["class"][cls])), _SAMPLE)
    values = (graph.local(node, attribute) for node in members)
    return {TYPE_NAMES[type(value)] for value in values if value is not None}


def _harmonize(name: str, surveys: list[Survey], settled: list[dict[str, Reading]]) -> None:
    """Files of one import agree: what is text in one is text in all, and likewise a float."""
    sharing = [
        readings
        for survey, readings in zip(surveys, settled, strict=True)
        if name in readings and readings[name].is_inferred and survey.profiles[name].types
    ]
    kinds = {readings[name].kind for readings in sharing}
    if "string" in kinds or kinds == {"integer", "float"}:
        for readings in sharing:
            readings[name] = replace(
                readings[name], kind="string" if "string" in kinds else "float"
            )
