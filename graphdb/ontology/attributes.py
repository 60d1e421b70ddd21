"""Declaring properties, relationships and relationship groups.

Repeating a declaration changes nothing, and declaring an implicit name upgrades it.
"""

from __future__ import annotations

from graphdb.errors import ConstraintError, ValidationError
from graphdb.ontology import lookup, scaffold, usage
from graphdb.ontology.editor import Editor
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.lookup import Named
from graphdb.ontology.model import Depth, Ontology
from graphdb.values.types import brief, declared_type, fitting_types, flag


def add_implicit(editor: Editor, namespace: Namespace, name: str) -> int:
    """The class, property or relationship of that name, which is added if there is none."""
    nref = editor.ontology.names[namespace].get(name)
    if nref is not None:
        return nref
    name = lookup.checked_name(name, lookup.NOUNS[namespace])
    if namespace == "class":
        return editor.create("class", name, [scaffold.CLASSES], traits={"implicit": True})
    if namespace == "property":
        traits = {"role": "property", "implicit": True}
        return editor.create("attribute", name, [scaffold.LITERALS], traits=traits)
    return editor.create(
        "attribute",
        name,
        [scaffold.RELATIONSHIPS],
        values={editor.ontology.engine_attribute(scaffold.TARGET_KIND): "instance"},
        traits={"role": "label", "implicit": True},
    )


def declare_name(editor: Editor, name: str) -> int:
    name = lookup.checked_name(name, "attribute")
    if name == "name":
        return scaffold.NAME
    return _declare_property(editor, name, scaffold.NAMES, None, "none", False)


def declare_literal(
    editor: Editor, name: str, type_: object, inherit: str | None, relationship_avp: bool
) -> int:
    name = lookup.checked_name(name, "attribute")
    relationship_avp = flag(relationship_avp, "relationship_avp")
    inherit, type_ = _checked_inherit(inherit), declared_type(type_)
    if name == "name":
        if type_ is not None or inherit not in (None, "none") or relationship_avp:
            raise ValidationError("'name' is built in: it takes any type and never inherits")
        return scaffold.NAME
    return _declare_property(editor, name, scaffold.LITERALS, type_, inherit, relationship_avp)


def declare_group(editor: Editor, name: str) -> int:
    ontology = editor.ontology
    name = _relationship_name(name)
    nref = lookup.redeclared(ontology, "relationship", name)
    if nref is None:
        return editor.create("attribute", name, [scaffold.RELATIONSHIPS], traits={"role": "group"})
    if ontology.trait(nref, "implicit"):
        usage.refuse_if_any(usage.claims(editor, nref), f"make {name!r} a group")
        editor.set_engine_value(nref, scaffold.TARGET_KIND, None)
        editor.set_traits(nref, role="group", implicit=False)
    elif ontology.trait(nref, "role") != "group":
        raise ValidationError(f"{name!r} is already declared as a relationship, not as a group")
    return nref


def declare_pair(
    editor: Editor, name: str, reciprocal: str, target_kind: str, group: Named | None
) -> tuple[int, int]:
    ontology = editor.ontology
    names = _relationship_name(name), _relationship_name(reciprocal)
    target_kind = _one_of("target_kind", target_kind, list(scaffold.KINDS))
    if name == reciprocal and target_kind != "instance":
        raise ValidationError(f"{name!r} is symmetric, so both of its ends must be instances")
    parent = None if group is None else _group(ontology, group)
    known = [lookup.redeclared(ontology, "relationship", each) for each in names]
    for nref in known:
        if nref is not None and not ontology.trait(nref, "implicit"):
            return _repeated_pair(ontology, nref, known, target_kind, parent)

    forward, backward = (add_implicit(editor, "relationship", each) for each in names)
    if target_kind != "instance":
        for nref in filter(None, known):
            usage.refuse_if_any(usage.pairs(editor, nref), f"make {name!r} lead to a {target_kind}")
    # Pairs and constraints are filed under the first name, so a name that has some stays the first.
    second = backward
    if forward != backward and known[1] and (example := next(usage.claims(editor, backward), None)):
        if other := next(usage.claims(editor, forward), None):
            raise ConstraintError(
                f"can't pair {name!r} with {reciprocal!r}, as both hold data: {other}; {example}"
            )
        second = forward
    parent = parent or ontology.group_of(forward) or ontology.group_of(backward)
    for label, other_label in (forward, backward), (backward, forward):
        is_second = label == second and forward != backward
        editor.set_traits(label, implicit=False, reciprocal=other_label, second=is_second)
        if parent is not None:
            editor.set_parents(label, [parent])
    editor.set_engine_value(forward, scaffold.TARGET_KIND, target_kind)
    return forward, backward


def set_type(editor: Editor, attribute: int, type_: object) -> None:
    """None allows any type. This declares an implicit attribute."""
    lookup.refuse_builtin(editor.ontology, attribute, "given a type")
    declared = declared_type(type_)
    _check_type(editor, attribute, declared)
    editor.set_traits(attribute, implicit=False, loaded=False, type=declared)


def set_inherit(editor: Editor, attribute: int, inherit: str | None) -> None:
    """None restores the default. This declares an implicit attribute."""
    ontology = editor.ontology
    lookup.refuse_builtin(ontology, attribute, "made to inherit")
    inherit = _checked_inherit(inherit)
    if ontology.is_name_attribute(attribute) and inherit != "none":
        raise ValidationError(f"{ontology.describe(attribute)} is a name, and names never inherit")
    editor.set_traits(attribute, implicit=False, loaded=False, inherit=inherit)
    _check_inherit(editor, attribute)


def set_group(editor: Editor, label: int, group: Named, *, inside: bool) -> None:
    """Move both names of a relationship into a group, and so out of any other; or out of it."""
    ontology = editor.ontology
    label, parent = lookup.label(ontology, label), _group(ontology, group)
    lookup.refuse_builtin(ontology, label, "put in a group")
    if inside or ontology.group_of(label) == parent:
        for each in {label, ontology.reciprocal(label) or label}:
            editor.set_parents(each, [parent if inside else scaffold.RELATIONSHIPS])


def _check_type(editor: Editor, attribute: int, type_: str | None) -> None:
    ontology = editor.ontology
    if type_ is not None and type_ != ontology.trait(attribute, "type"):
        misfits = usage.values(editor, attribute, except_types=fitting_types(type_))
        usage.refuse_if_any(misfits, f"give {ontology.describe(attribute)} the type {type_}")


def _check_inherit(editor: Editor, attribute: int) -> None:
    ontology = editor.ontology
    depth = ontology.declared_depth(attribute)
    change = f"give {ontology.describe(attribute)} inherit={ontology.trait(attribute, 'inherit')!r}"
    if depth is Depth.NONE and attribute in ontology.bindings():
        usage.refuse_if_any(usage.lacking(editor, (attribute,)), change)
    elif depth is not None and depth > Depth.CLASS:
        unique = usage.constraints_naming(editor, attribute, only_unique=True)
        usage.refuse_if_any(unique, f"{change}, as it must be unique")


def _checked_inherit(inherit: str | None) -> str | None:
    choices = [depth.name.lower() for depth in Depth]
    return None if inherit is None else _one_of("inherit", inherit, choices)


def _declare_property(
    editor: Editor,
    name: str,
    parent: int,
    type_: str | None,
    inherit: str | None,
    relationship_avp: bool,
) -> int:
    ontology = editor.ontology
    nref = lookup.redeclared(ontology, "property", name)
    is_new = nref is None
    if nref is None:
        nref = add_implicit(editor, "property", name)
    elif not (ontology.trait(nref, "implicit") or ontology.trait(nref, "loaded")):
        for what, declared, given in (
            ("type", ontology.trait(nref, "type"), type_),
            ("inherit", ontology.trait(nref, "inherit"), inherit),
            (
                "relationship_avp",
                bool(ontology.engine_value(nref, scaffold.RELATIONSHIP_AVP)),
                relationship_avp,
            ),
        ):
            if declared != given:
                raise _conflict(ontology, nref, what, declared, given)
        return nref
    else:
        _check_type(editor, nref, type_)
    editor.set_traits(nref, implicit=False, loaded=False, type=type_, inherit=inherit)
    if not is_new:
        _check_inherit(editor, nref)
    if parent != scaffold.LITERALS:
        editor.set_parents(nref, [parent])
    if relationship_avp:
        editor.set_engine_value(nref, scaffold.RELATIONSHIP_AVP, True)
    return nref


def _repeated_pair(
    ontology: Ontology, declared: int, known: list[int | None], target_kind: str, group: int | None
) -> tuple[int, int]:
    partner = ontology.reciprocal(declared)
    if partner is None:
        raise ValidationError(f"{ontology.name(declared)!r} is already declared as a group")
    forward, backward = known
    if forward is None or backward is None or ontology.reciprocal(forward) != backward:
        raise ValidationError(
            f"{ontology.describe(declared)} already has the reciprocal {ontology.name(partner)!r}"
        )
    if ontology.target_kind(forward) != target_kind:
        raise _conflict(
            ontology, forward, "target_kind", ontology.target_kind(forward), target_kind
        )
    parent = ontology.group_of(forward)
    if group is not None and group != parent:
        in_group = None if parent is None else ontology.name(parent)
        raise _conflict(ontology, forward, "group", in_group, ontology.name(group))
    return forward, backward


def _conflict(
    ontology: Ontology, nref: int, what: str, declared: object, given: object
) -> ValidationError:
    return ValidationError(
        f"{ontology.describe(nref)} is already declared with {what}={declared!r}, not {given!r}"
    )


def _group(ontology: Ontology, given: Named) -> int:
    nref = lookup.named(ontology, "relationship", given)
    if ontology.trait(nref, "role") != "group":
        raise ValidationError(f"expected a group, got the {ontology.describe(nref)}")
    return nref


def _relationship_name(name: str) -> str:
    name = lookup.checked_name(name, "relationship")
    if name in ("Parent", "Child"):
        raise ValidationError(f"the relationship name {name!r} is reserved for the part-of tree")
    return name


def _one_of(argument: str, given: object, choices: list[str]) -> str:
    if not isinstance(given, str) or given.lower() not in choices:
        raise ValidationError(f"{argument} must be one of {', '.join(choices)}, not {brief(given)}")
    return given.lower()
