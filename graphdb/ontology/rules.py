"""Rules as nodes of the environment.

A rule is an instance that `applies_to` a class. Its parts are its constraints, whose `role` says
their kind; each `refers_to` its attributes and relationships, and `leads_to` its classes. The parts
of an implied relationship are the steps of its path. Parts are in the order of their nrefs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from graphdb.errors import ValidationError
from graphdb.ontology import links
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.ontology.scaffold import APPLIES_TO, LEADS_TO, REFERS_TO
from graphdb.values.rules import Constraint, Implied, Predicate, Related, Required, Rule, Step

A = TypeVar("A")
B = TypeVar("B")

# The classes and attributes that a predicate's text names.
Mentions = Callable[[Predicate], Iterable[int]]


def all_rules(ontology: Ontology) -> list[Rule[int]]:
    return [read(ontology, nref) for nref in sorted(ontology.names["rule"].values())]


def read(ontology: Ontology, nref: int) -> Rule[int]:
    """Raises `ValidationError` for nodes that a bootstrap file or a dump has put together wrong."""
    key = read, nref
    if key not in ontology.memo:
        traits = ontology.records[nref].traits
        ontology.memo[key] = Rule(
            ontology.name(nref),
            _only(ontology, nref, APPLIES_TO),
            [_constraint(ontology, part) for part in ontology.children(nref)],
            "enforced" in traits,
            traits.get("support"),
            traits.get("confidence"),
            ontology.nref(nref),
        )
    rule: Rule[int] = ontology.memo[key]
    return rule


def write(editor: Editor, rule: Rule[int], mentions: Mentions) -> int:
    traits = {"enforced": rule.enforced, "support": rule.support, "confidence": rule.confidence}
    nref = editor.create("instance", rule.name, [], traits={"role": "rule", **traits})
    links.put(editor, nref, APPLIES_TO, [rule.cls])
    for each in rule.pattern:
        match each:
            case Related():
                bounds = {"min": each.min, "max": each.max, "create": each.create}
                named = each.relationship, each.target
                _part(editor, nref, "related", named, incoming=each.incoming, **bounds)
            case Required():
                _part(editor, nref, "required", [each.attribute])
            case Predicate():
                text = {"expression": each.expression, "variable": each.variable}
                _part(editor, nref, "predicate", mentions(each), **text)
            case Implied():
                part = _part(editor, nref, "implied", [each.relationship], min_paths=each.min_paths)
                for step in steps(each):
                    named = step.relationship, step.target
                    _part(editor, part, "step", named, incoming=step.incoming)
    return nref


def link_mentions(editor: Editor, part: int, named: Iterable[int | None]) -> None:
    nrefs, records = list(filter(None, named)), editor.ontology.records
    links.put(editor, part, REFERS_TO, (n for n in nrefs if records[n].kind == "attribute"))
    links.put(editor, part, LEADS_TO, (n for n in nrefs if records[n].kind == "class"))


def steps(implied: Implied[A]) -> list[Step[A]]:
    return [each if isinstance(each, Step) else Step(each) for each in implied.path]


def by_name(ontology: Ontology, rule: Rule[int]) -> Rule[str]:
    """The copy that the API hands out."""
    pattern = [renamed(each, ontology.name) for each in rule.pattern]
    return _changed(rule, cls=ontology.name(rule.cls), pattern=pattern)  # type: ignore[no-any-return]


def renamed(constraint: Constraint[A], name: Callable[[A], B]) -> Constraint[B]:
    def along(way: Related[A] | Step[A]) -> Any:
        target = None if way.target is None else name(way.target)
        return _changed(way, relationship=name(way.relationship), target=target)

    match constraint:
        case Related():
            return along(constraint)  # type: ignore[no-any-return]
        case Required():
            return Required(name(constraint.attribute))
        case Implied():
            path = [along(step) for step in steps(constraint)]
            return Implied(name(constraint.relationship), path, constraint.min_paths)
    return constraint


def _changed(struct: Any, **fields: Any) -> Any:
    return replace(struct, **fields)


def _part(editor: Editor, whole: int, role: str, named: Iterable[int | None], **traits: Any) -> int:
    part = editor.create("instance", role, [whole], traits={"role": role, **traits})
    link_mentions(editor, part, named)
    return part


def _constraint(ontology: Ontology, part: int) -> Constraint[int]:
    traits = ontology.records[part].traits
    match traits.get("role"):
        case "related":
            step = _step(ontology, part, "related")
            return Related(
                step.relationship,
                step.target,
                min=traits.get("min", 0 if "max" in traits else 1),
                max=traits.get("max"),
                incoming=step.incoming,
                create="create" in traits,
            )
        case "required":
            return Required(_only(ontology, part, REFERS_TO))
        case "predicate":
            return Predicate(traits.get("expression", ""), traits.get("variable", "n"))
        case "implied":
            path = [_step(ontology, each, "step") for each in ontology.children(part)]
            return Implied(_only(ontology, part, REFERS_TO), path, traits.get("min_paths", 1))
    raise ValidationError(f"its part {part} is not a constraint")


def _step(ontology: Ontology, part: int, role: str) -> Step[int]:
    if ontology.trait(part, "role") != role:
        raise ValidationError(f"its part {part} is not a {role}")
    target = _only(ontology, part, LEADS_TO) if ontology.linked(part, LEADS_TO) else None
    incoming = bool(ontology.trait(part, "incoming"))
    return Step(_only(ontology, part, REFERS_TO), target, incoming=incoming)


def _only(ontology: Ontology, nref: int, link: str) -> int:
    targets: Sequence[int] = ontology.linked(nref, link)
    if len(targets) != 1:
        raise ValidationError(f"node {nref} must have one {link}, but has {len(targets)}")
    return targets[0]
