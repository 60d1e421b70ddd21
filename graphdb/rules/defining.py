"""From a caller's rule to a sound one in the environment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from graphdb.errors import GraphDBError, ValidationError
from graphdb.ontology import lookup, rules, scaffold
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.rules import predicates, wording
from graphdb.rules.parts import PartRules
from graphdb.values.rules import Constraint, Implied, Predicate, Related, Required, Rule, Step
from graphdb.values.types import INT64_MAX, brief, check_text, flag, native

LONGEST_PATH = 8


def declare(editor: Editor, given: Rule[Any]) -> int:
    """Store a rule. Repeating that may turn enforcement on and update its figures."""
    ontology = editor.ontology
    rule = resolved(ontology, given)
    nref = ontology.names["rule"].get(rule.name)
    if nref is None:
        nref = rules.write(editor, rule, partial(predicates.mentions, ontology))
        if any(isinstance(each, Related) and each.create for each in rule.pattern):
            PartRules(ontology).refuse_endless()
        return nref
    stored = rules.read(ontology, nref)
    if (stored.cls, stored.pattern) != (rule.cls, rule.pattern):
        named = rules.by_name(ontology, stored)
        expected = " and ".join(map(wording.expectation, named.pattern))
        raise ValidationError(
            f"rule {rule.name!r} is already declared, and expects of {named.cls} {expected}"
        )
    if rule.enforced:
        set_enforced(editor, nref, True)
    figures = rule.support, rule.confidence
    if figures not in ((None, None), (stored.support, stored.confidence)):
        editor.set_traits(nref, support=rule.support, confidence=rule.confidence)
    return nref


def set_enforced(editor: Editor, nref: int, enforced: bool) -> None:
    """The data is checked as the environment's transaction commits."""
    if rules.read(editor.ontology, nref).enforced != enforced:
        editor.set_traits(nref, enforced=enforced)
        resolved(editor.ontology, rules.read(editor.ontology, nref))


def flaws(ontology: Ontology) -> Iterator[tuple[int, str]]:
    """What is wrong with rules that were not declared here, but loaded from a file."""
    is_sound = True
    for nref in sorted(ontology.records):
        role, cause = ontology.trait(nref, "role"), None
        if role == "rule":
            cause = flaw(ontology, nref)
        elif role in scaffold.RULE_PARTS:
            whole = [ontology.trait(abs(each), "role") for each in ontology.records[nref].parents]
            if whole != [wanted := "implied" if role == "step" else "rule"]:
                cause = f"its parent must have the role {wanted}"
        if cause:
            is_sound = False
            yield nref, f"{ontology.describe(nref)} is not sound: {cause}"
    if is_sound and ontology.names["rule"]:
        try:
            PartRules(ontology).refuse_endless()
        except ValidationError as error:
            yield max(n for n in ontology.records if ontology.trait(n, "create")), str(error)


def flaw(ontology: Ontology, nref: int) -> str | None:
    """Why a stored rule is not sound, if it isn't."""
    try:
        resolved(ontology, rules.read(ontology, nref))
    except GraphDBError as error:
        return str(error)
    return None


def resolved(ontology: Ontology, rule: Rule[Any]) -> Rule[int]:
    """The rule by nrefs, with both of each relationship's bounds spelled out."""
    name, enforced = lookup.checked_name(rule.name, "rule"), flag(rule.enforced, "enforce")
    cls = lookup.declared(ontology, "class", rule.cls)
    given = rule.pattern if isinstance(rule.pattern, list | tuple) else [rule.pattern]
    if not given:
        raise ValidationError("a rule's pattern needs at least one constraint")
    pattern = [_constraint(ontology, each, enforced) for each in given]
    support = None if rule.support is None else checked_count(rule.support, "support", 0)
    confidence = None if rule.confidence is None else checked_share(rule.confidence, "confidence")
    return Rule(name, cls, pattern, enforced, support, confidence)


def _constraint(ontology: Ontology, given: object, enforced: bool) -> Constraint[int]:
    match given:
        case Related():
            return _related(ontology, given)
        case Required():
            return Required(lookup.declared(ontology, "property", given.attribute))
        case Predicate():
            return _predicate(ontology, given, enforced)
        case Implied():
            path: Sequence[Any] = given.path
            if not isinstance(path, list | tuple) or not 1 <= len(path) <= LONGEST_PATH:
                raise ValidationError(
                    f"a path is a list of 1 to {LONGEST_PATH} steps, not {brief(path)}"
                )
            return Implied(
                _step(ontology, Step(given.relationship)).relationship,
                [_step(ontology, step) for step in rules.steps(given)],
                checked_count(given.min_paths, "min_paths", 1),
            )
    raise ValidationError(f"expected a Related, Required, Predicate or Implied, got {brief(given)}")


def _related(ontology: Ontology, given: Related[Any]) -> Related[int]:
    step, create = _step(ontology, given), flag(given.create, "create")
    most = None if given.max is None else checked_count(given.max, "max", 0)
    least = int(most is None) if given.min is None else checked_count(given.min, "min", 0)
    if most is not None and least > most:
        raise ValidationError(f"min ({least}) is above max ({most})")
    if create:
        if step.relationship != scaffold.CHILD or step.incoming or not step.target or not least:
            raise ValidationError("to create parts, give 'Child', their class and a min above 0")
        if ontology.trait(step.target, "abstract"):
            raise ValidationError(
                f"can't create parts of the abstract {ontology.describe(step.target)}"
            )
    return Related(
        step.relationship, step.target, min=least, max=most, incoming=step.incoming, create=create
    )


def _step(ontology: Ontology, given: Step[Any] | Related[Any]) -> Step[int]:
    target = None if given.target is None else lookup.declared(ontology, "class", given.target)
    relationship = lookup.declared(ontology, "relationship", given.relationship)
    return Step(relationship, target, incoming=flag(given.incoming, "incoming"))


def _predicate(ontology: Ontology, given: Predicate, enforced: bool) -> Predicate:
    if not isinstance(given.expression, str) or not given.expression.strip():
        raise ValidationError(f"a predicate is Cypher text, not {brief(given.expression)}")
    check_text(given.expression)
    predicate = Predicate(given.expression, lookup.checked_name(given.variable, "variable"))
    predicates.mentions(ontology, predicate)
    if enforced and (part := predicates.unsteady_part(predicate)):
        raise ValidationError(
            f"a predicate that uses {part} can't be enforced: no commit could tell when its "
            "answer changes"
        )
    return predicate


def checked_count(given: object, argument: str, least: int) -> int:
    number = native(given)
    if type(number) is not int or not least <= number < INT64_MAX:
        raise ValidationError(f"{argument} must be an integer from {least} up, not {brief(given)}")
    return number


def checked_share(given: object, argument: str) -> float:
    number = native(given)
    if type(number) not in (int, float) or not 0 <= number <= 1:
        raise ValidationError(f"{argument} must be from 0 to 1, not {brief(given)}")
    return float(number)
