"""The tables that DESCRIBE gives: a row for the subject, then one for each thing related to it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from graphdb.api.commands.show import Rows, Table, aliases, pair_count, shown
from graphdb.instances.graph import Graph
from graphdb.ontology import rules, templates
from graphdb.ontology.model import Ontology
from graphdb.storage import constraints
from graphdb.storage.constraints import Constraint
from graphdb.storage.keys import FIRST_ROW, Count


def table(graph: Graph, subject: str, nref: int) -> Table:
    titles, rows = _TABLES[subject]
    columns = tuple(titles.split())
    return columns, [row + (None,) * (len(columns) - len(row)) for row in rows(graph, nref)]


def _class(graph: Graph, cls: int) -> Rows:
    ontology = graph.ontology
    name, lineage = ontology.name, ontology.lineage((cls,))
    yield name(cls), "abstract class" if ontology.trait(cls, "abstract") else "class"
    yield from _aliases(ontology, cls)
    yield from _related(ontology, ontology.superclasses(cls), "superclass")
    yield from _related(ontology, ontology.children(cls), "subclass")
    bound = ontology.bound_values((cls,))
    for attribute in sorted({*ontology.characteristics((cls,)), *bound}, key=name):
        sources = ontology.binders((cls,), attribute) or [
            each for each in lineage if attribute in ontology.own_characteristics(each)
        ]
        type_, inherit = ontology.trait(attribute, "type"), ontology.trait(attribute, "inherit")
        value = shown(bound.get(attribute))
        yield name(attribute), "attribute", type_, inherit, value, name(sources[0])
    for each in _constraints(graph):
        if each.subject in lineage:
            yield each.name, "constraint", each.kind, None, None, name(each.subject)
    for template in sorted(templates.all_templates(ontology), key=name):
        picks = templates.copy(ontology, template).attributes
        for holder in filter(lineage.__contains__, templates.selections(ontology, template)):
            yield name(template), "template", None, None, picks[name(holder)], name(holder)
    for rule in sorted(rules.all_rules(ontology), key=lambda each: each.name):
        if rule.cls in lineage:
            yield (
                rule.name,
                "rule",
                "enforced" if rule.enforced else None,
                None,
                None,
                name(rule.cls),
            )


def _attribute(graph: Graph, attribute: int) -> Rows:
    ontology = graph.ontology
    type_, inherit = ontology.trait(attribute, "type"), ontology.trait(attribute, "inherit")
    yield ontology.name(attribute), "attribute", type_, inherit
    yield from _aliases(ontology, attribute)
    classes = set(ontology.names["class"].values())
    declaring = (cls for cls in classes if attribute in ontology.own_characteristics(cls))
    yield from _related(ontology, declaring, "declared by")
    for cls in sorted(ontology.bindings().get(attribute, []), key=ontology.name):
        value = shown(ontology.records[cls].values[attribute])
        yield ontology.name(cls), "bound by", None, None, value
    for each in _constraints(graph):
        if attribute in each.attributes:
            yield each.name, "constraint", each.kind


def _relationship(graph: Graph, nref: int) -> Rows:
    ontology = graph.ontology

    def row(each: int, role: str) -> tuple[object, ...]:
        kind = None if ontology.trait(each, "role") == "group" else ontology.target_kind(each)
        return ontology.name(each), role, None, kind, pair_count(graph, each)

    is_group = ontology.trait(nref, "role") == "group"
    yield row(nref, "group" if is_group else "relationship")
    yield from _aliases(ontology, nref)
    if reciprocal := ontology.reciprocal(nref):
        yield row(reciprocal, "reciprocal")
    if group := ontology.group_of(nref):
        yield row(group, "in group")
    if is_group:
        for member in sorted(ontology.labels_named_by(nref), key=ontology.name):
            yield row(member, "member")
        return
    label, held = ontology.first_label(nref), Counter[int]()
    for key in graph.tx.counted(Count.EDGE_VALUES, label):
        _, _, attribute, its_row, _ = key
        if its_row == FIRST_ROW:
            held[attribute] += graph.tx.count(*key)
    for attribute in sorted(+held, key=ontology.name):
        type_ = ontology.trait(attribute, "type")
        yield ontology.name(attribute), "attribute", type_, None, held[attribute]
    for each in _constraints(graph):
        if each.subject == label:
            yield each.name, "constraint", each.kind


def _related(ontology: Ontology, nrefs: Iterable[int], role: str) -> Iterator[tuple[str, str]]:
    return ((name, role) for name in sorted(map(ontology.name, nrefs)))


def _aliases(ontology: Ontology, nref: int) -> Iterator[tuple[str, str]]:
    namespace = ontology.namespace(nref)
    assert namespace is not None
    yield from ((name, "alias") for name in aliases(ontology, namespace).get(nref, []))
    for tag, names in ontology.translations.get(nref, {}).items():
        for word in names.words:
            yield word, f"{'name' if word == names.name else 'alias'} in {tag}"


def _constraints(graph: Graph) -> list[Constraint]:
    return sorted(constraints.read(graph.tx.txn), key=lambda each: each.name)


_TABLES: dict[str, tuple[str, Callable[[Graph, int], Rows]]] = {
    "class": ("name role type inherit value source", _class),
    "attribute": ("name role type inherit value", _attribute),
    "relationship": ("name role type target_kind count", _relationship),
}
