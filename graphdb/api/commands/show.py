"""The tables that SHOW gives. Their rows are sorted by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from graphdb.instances.copies import detached
from graphdb.instances.graph import Graph
from graphdb.ontology import rules, scaffold, templates
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.model import Ontology
from graphdb.rules import spelling
from graphdb.storage import constraints, text_indexes
from graphdb.storage.keys import Count
from graphdb.values.special import UNKNOWN

Rows = Iterator[tuple[Any, ...]]
Table = tuple[tuple[str, ...], list[tuple[Any, ...]]]


def table(graph: Graph, what: str) -> Table:
    columns, rows = _TABLES[what]
    return tuple(columns.split()), sorted(rows(graph), key=lambda row: row[0])


def shown(value: Any) -> Any:
    return None if value is UNKNOWN else detached(value)


def aliases(ontology: Ontology, namespace: Namespace) -> dict[int, list[str]]:
    """The former names of each node in the namespace, other than the engine's own."""
    found: dict[int, list[str]] = {}
    for name, nref in sorted(ontology.names[namespace].items()):
        if not ontology.is_builtin(nref):
            former = found.setdefault(nref, [])
            if ontology.is_former_name(nref, name):
                former.append(name)
    return found


def pair_count(graph: Graph, nref: int) -> int | None:
    """The project's pairs under a name or in a group. The environment gives None."""
    ontology = graph.ontology
    labels = map(ontology.first_label, ontology.labels_named_by(nref))
    return sum(graph.tx.count(Count.PAIRS, each) for each in labels) if graph.home.project else None


def _classes(graph: Graph) -> Rows:
    ontology = graph.ontology
    for cls, former in aliases(ontology, "class").items():
        yield (
            ontology.name(cls),
            _names(ontology, ontology.superclasses(cls)),
            bool(ontology.trait(cls, "abstract")),
            bool(ontology.trait(cls, "implicit")),
            _names(ontology, ontology.own_characteristics(cls)),
            _values(ontology, cls),
            former,
            _member_count(graph, cls) if graph.home.project else None,
        )


def _attributes(graph: Graph) -> Rows:
    ontology = graph.ontology
    for attribute, former in aliases(ontology, "property").items():
        yield (
            ontology.name(attribute),
            "name" if ontology.is_name_attribute(attribute) else "literal",
            ontology.trait(attribute, "type"),
            ontology.trait(attribute, "inherit"),
            bool(ontology.engine_value(attribute, scaffold.RELATIONSHIP_AVP)),
            bool(ontology.trait(attribute, "implicit")),
            _values(ontology, attribute),
            former,
        )


def _relationships(graph: Graph) -> Rows:
    ontology = graph.ontology
    for nref, former in aliases(ontology, "relationship").items():
        is_group = ontology.trait(nref, "role") == "group"
        reciprocal, group = ontology.reciprocal(nref), ontology.group_of(nref)
        yield (
            ontology.name(nref),
            "group" if is_group else "relationship",
            reciprocal and ontology.name(reciprocal),
            None if is_group else ontology.first_label(nref) == nref,
            None if is_group else ontology.target_kind(nref),
            group and ontology.name(group),
            bool(ontology.trait(nref, "implicit")),
            _values(ontology, nref),
            former,
            pair_count(graph, nref),
        )


def _constraints(graph: Graph) -> Rows:
    ontology = graph.ontology
    for each in constraints.read(graph.tx.txn):
        yield (
            each.name,
            each.kind,
            "relationship" if each.on_relationship else "class",
            ontology.name(each.subject),
            _names(ontology, each.attributes),
        )


def _projects(graph: Graph) -> Rows:
    ontology = graph.ontology
    for nref in ontology.names["project"].values():
        yield ontology.name(nref), bool(ontology.trait(nref, "strict")), _values(ontology, nref)


def _rules(graph: Graph) -> Rows:
    for each in rules.all_rules(graph.ontology):
        rule = rules.by_name(graph.ontology, each)
        pattern = spelling.pattern(rule)
        yield rule.name, rule.cls, pattern, rule.enforced, rule.support, rule.confidence


def _templates(graph: Graph) -> Rows:
    for nref in templates.all_templates(graph.ontology):
        template = templates.copy(graph.ontology, nref)
        yield from ((template.name, *each) for each in sorted(template.attributes.items()))


def _languages(graph: Graph) -> Rows:
    ontology = graph.ontology
    for tag, nref in ontology.languages().items():
        yield tag, ontology.name(nref), sum(tag in each for each in ontology.translations.values())


def _translations(graph: Graph) -> Rows:
    ontology = graph.ontology
    for nref, its_own in sorted(ontology.translations.items()):
        default = "name" if nref == scaffold.NAME else ontology.stored_name(nref)
        for tag, names in its_own.items():
            yield default, ontology.noun(nref), tag, names.name, list(names.aliases)


def _indexes(graph: Graph) -> Rows:
    ontology = graph.ontology
    for each in text_indexes.read(graph.tx.txn):
        label = None if each.cls is None else ontology.name(each.cls)
        yield each.name, "class", label, _names(ontology, each.attributes)


def _names(ontology: Ontology, nrefs: Iterable[int]) -> list[str]:
    return list(map(ontology.name, nrefs))


def _values(ontology: Ontology, nref: int) -> dict[str, Any]:
    return {ontology.name(a): shown(value) for a, value in ontology.user_values(nref).items()}


def _member_count(graph: Graph, cls: int) -> int:
    populated = graph.populated(graph.ontology.family(cls))
    if len(populated) == 1:
        return graph.tx.count(Count.MEMBERS, populated[0])
    # An instance may be in several of them.
    return sum(1 for _ in graph.members(populated))


_TABLES: dict[str, tuple[str, Callable[[Graph], Rows]]] = {
    "classes": ("name parents abstract implicit attributes values aliases instances", _classes),
    "attributes": ("name kind type inherit for_relationships implicit values aliases", _attributes),
    "relationships": (
        "name kind reciprocal first target_kind group implicit values aliases count",
        _relationships,
    ),
    "constraints": ("name kind on label properties", _constraints),
    "projects": ("name strict values", _projects),
    "rules": ("name class pattern enforced support confidence", _rules),
    "templates": ("name class attributes", _templates),
    "languages": ("tag name translated", _languages),
    "names": ("node kind language name aliases", _translations),
    "indexes": ("name on label properties", _indexes),
}
