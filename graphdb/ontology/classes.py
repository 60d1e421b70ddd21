"""Declaring classes and arranging the is-a hierarchy."""

from __future__ import annotations

from collections.abc import Sequence

from graphdb.errors import NotFoundError, ValidationError
from graphdb.ontology import lookup, scaffold, usage
from graphdb.ontology.editor import Editor
from graphdb.ontology.lookup import Named
from graphdb.ontology.model import Ontology
from graphdb.values.types import flag


def declare(editor: Editor, name: str, parents: Sequence[Named], abstract: bool) -> int:
    ontology = editor.ontology
    wanted = list(dict.fromkeys(parent_of_class(ontology, each) for each in parents))
    wanted = [each for each in wanted if each != scaffold.CLASSES]
    name, abstract = lookup.checked_name(name, "class"), flag(abstract, "abstract")
    cls = lookup.redeclared(ontology, "class", name)
    traits = {"abstract": abstract, "declared": sorted(wanted)}
    if cls is None:
        return editor.create("class", name, wanted or [scaffold.CLASSES], traits=traits)
    if ontology.trait(cls, "implicit"):
        if abstract:
            usage.refuse_if_any(usage.members(editor, cls), f"make class {name!r} abstract")
        for parent in wanted:
            add_superclass(editor, cls, parent)
        editor.set_traits(cls, implicit=False, **traits)
        return cls
    # Start-up code may go on to change the parents, and must still be able to run twice.
    current = ontology.superclasses(cls)
    as_declared = sorted(wanted) == ontology.trait(cls, "declared")
    if not (as_declared or (set(wanted) <= set(current) if wanted else not current)):
        under = ", ".join(repr(ontology.name(each)) for each in current) or "no other class"
        raise ValidationError(f"class {name!r} is already declared, under {under}")
    if bool(ontology.trait(cls, "abstract")) != abstract:
        raise ValidationError(f"class {name!r} is already declared with abstract={not abstract}")
    return cls


def parent_of_class(ontology: Ontology, given: Named) -> int:
    """A class, or the category that holds the top classes."""
    if not isinstance(given, str) and lookup.existing(ontology, given) == scaffold.CLASSES:
        return scaffold.CLASSES
    return lookup.named(ontology, "class", given)


def add_superclass(editor: Editor, cls: int, parent: int) -> None:
    ontology = editor.ontology
    if cls in ontology.lineage((parent,)):
        raise ValidationError(
            f"{ontology.describe(parent)} can't be a superclass of {ontology.name(cls)!r}: "
            "that would make a cycle"
        )
    parents = [-node for node in ontology.records[cls].parents if node != -scaffold.CLASSES]
    if parent not in parents:
        before = set(ontology.lineage((cls,)))
        editor.set_parents(cls, [*parents, parent])
        gained = set(ontology.lineage((parent,))) - before
        # The new parent's values may also win over those that satisfied a constraint.
        bound = ontology.bound_values((parent,))
        broken = usage.violations(
            editor, lambda each: each.subject in gained or any(a in bound for a in each.attributes)
        )
        usage.refuse_if_any(
            broken, f"make {ontology.name(parent)!r} a superclass of {ontology.name(cls)!r}"
        )


def remove_superclass(editor: Editor, cls: int, parent: int) -> None:
    ontology = editor.ontology
    parents = [-node for node in ontology.records[cls].parents]
    if parent not in parents:
        raise NotFoundError(
            f"{ontology.describe(parent)} is not a direct superclass of {ontology.name(cls)!r}"
        )
    parents.remove(parent)
    editor.set_parents(cls, parents or [scaffold.CLASSES])
    if bound := ontology.bound_values((parent,)):
        change = f"take the superclass {ontology.name(parent)!r} from {ontology.name(cls)!r}"
        usage.refuse_if_any(usage.lacking(editor, bound), change)


def set_abstract(editor: Editor, cls: int, abstract: bool) -> None:
    """This declares an implicit class."""
    ontology = editor.ontology
    if abstract and not ontology.trait(cls, "abstract"):
        usage.refuse_if_any(usage.members(editor, cls), f"make {ontology.describe(cls)} abstract")
    editor.set_traits(cls, abstract=abstract, implicit=False)


def add_characteristic(editor: Editor, cls: int, attribute: int) -> None:
    declared = editor.ontology.own_characteristics(cls)
    if attribute not in declared:
        editor.set_engine_value(cls, scaffold.QUALIFYING_CHARACTERISTIC, [*declared, attribute])


def remove_characteristic(editor: Editor, cls: int, attribute: int) -> None:
    ontology = editor.ontology
    declared = ontology.own_characteristics(cls)
    if attribute not in declared:
        raise NotFoundError(
            f"{ontology.describe(cls)} does not itself declare {ontology.describe(attribute)}"
        )
    kept = [each for each in declared if each != attribute]
    editor.set_engine_value(cls, scaffold.QUALIFYING_CHARACTERISTIC, kept or None)
    if attribute != scaffold.NAME:
        change = f"take {ontology.describe(attribute)} from {ontology.describe(cls)}"
        usage.refuse_if_any(usage.undeclared(editor, cls, attribute), change)
