"""Templates as nodes of the environment.

A template is an instance that names a context. Each of its parts is a selection: it `applies_to`
one class, and `refers_to` the attributes that matter for that class's members in the context.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphdb.errors import NotFoundError, ValidationError
from graphdb.ontology import links, lookup, usage
from graphdb.ontology.editor import Editor
from graphdb.ontology.lookup import Named
from graphdb.ontology.model import Ontology
from graphdb.ontology.scaffold import APPLIES_TO, REFERS_TO
from graphdb.values.entities import Template

TemplateArgument = Named | Template


def named(ontology: Ontology, given: TemplateArgument) -> int:
    return lookup.named(ontology, "template", given.nref if isinstance(given, Template) else given)


def all_templates(ontology: Ontology) -> list[int]:
    """By nref. One with translations is in the vocabulary under each."""
    return sorted(set(ontology.names["template"].values()))


def selections(ontology: Ontology, template: int) -> dict[int, int]:
    """The template's parts, by their classes."""
    parts = ontology.children(template)
    return {cls: part for part in parts for cls in ontology.linked(part, APPLIES_TO)}


def picked(ontology: Ontology, template: int, classes: tuple[int, ...]) -> list[int] | None:
    """What it picks for a member of the classes, the farthest ancestor's first.

    None if neither they nor their ancestors have the template.
    """
    key = picked, template, classes
    if key not in ontology.memo:
        by_class = selections(ontology, template)
        parts = [by_class[cls] for cls in reversed(ontology.lineage(classes)) if cls in by_class]
        found = (attribute for part in parts for attribute in ontology.linked(part, REFERS_TO))
        ontology.memo[key] = list(dict.fromkeys(found)) if parts else None
    attributes: list[int] | None = ontology.memo[key]
    return attributes


def classes_of(ontology: Ontology, template: int) -> str:
    """For a message."""
    return ", ".join(map(ontology.name, selections(ontology, template))) or "no class"


def copy(ontology: Ontology, template: int) -> Template:
    attributes = {
        ontology.name(cls): list(map(ontology.name, ontology.linked(part, REFERS_TO)))
        for cls, part in selections(ontology, template).items()
    }
    return Template(ontology.nref(template), ontology.name(template), attributes)


def declare(editor: Editor, name: str, given: Named, wanted: Sequence[Named], replace: bool) -> int:
    ontology = editor.ontology
    name, cls = lookup.checked_name(name, "template"), lookup.declared(ontology, "class", given)
    attributes = tuple(
        dict.fromkeys(lookup.declared(ontology, "property", each) for each in wanted)
    )
    template = lookup.redeclared(ontology, "template", name)
    if template is None:
        template = editor.create("instance", name, [], traits={"role": "template"})
    part = selections(ontology, template).get(cls)
    if part is None:
        part = editor.create("instance", "selection", [template], traits={"role": "selection"})
        links.put(editor, part, APPLIES_TO, [cls])
    elif not replace:
        if set(known := ontology.linked(part, REFERS_TO)) == set(attributes):
            return template
        listed = ", ".join(map(ontology.name, known)) or "nothing"
        raise ValidationError(
            f"{ontology.describe(template)} is already declared for {ontology.name(cls)}, and "
            f"picks {listed}; replace it to change that"
        )
    links.put(editor, part, REFERS_TO, attributes)
    return template


def drop(editor: Editor, template: int, given: Named | None = None) -> None:
    """Take it from one class or from all. It goes with its last class."""
    ontology = editor.ontology
    parts = selections(ontology, template)
    cls = None if given is None else lookup.named(ontology, "class", given)
    if cls is not None and cls not in parts:
        raise NotFoundError(
            f"{ontology.describe(template)} is declared for {classes_of(ontology, template)}, "
            f"not for {ontology.name(cls)}"
        )
    if cls is not None and len(parts) > 1:
        links.remove_node(editor, parts[cls])
        return
    usage.refuse_if_any(usage.pairs_under(editor, template), f"drop {ontology.describe(template)}")
    links.remove_node(editor, template)


def flaws(ontology: Ontology) -> Iterator[tuple[int, str]]:
    """What is wrong with templates that were not declared here, but loaded from a file."""
    for nref in sorted(ontology.records):
        if ontology.trait(nref, "role") == "selection" and (cause := _flaw(ontology, nref)):
            yield nref, f"{ontology.describe(nref)} is not sound: {cause}"


def _flaw(ontology: Ontology, part: int) -> str | None:
    wholes = [abs(each) for each in ontology.records[part].parents]
    if [ontology.trait(each, "role") for each in wholes] != ["template"]:
        return "its parent must have the role template"
    classes = ontology.linked(part, APPLIES_TO)
    if len(classes) != 1:
        return f"it must have one {APPLIES_TO}, but has {len(classes)}"
    if selections(ontology, wholes[0])[classes[0]] != part:
        return f"its template has another selection for {ontology.describe(classes[0])}"
    for each in ontology.linked(part, REFERS_TO):
        if ontology.namespace(each) != "property":
            return f"it can pick only literal attributes, not {ontology.describe(each)}"
    return None
