"""Builds the statements on rules: one function for each `-> name` in their part of the grammar.

Each constraint is parsed as an expression, and its shape says which kind it is.
"""

from __future__ import annotations

from typing import NamedTuple

from graphdb.query.syntax import commands, tree
from graphdb.query.syntax.actions import Span
from graphdb.query.syntax.command_actions import NewName
from graphdb.query.syntax.lexer import tokenize
from graphdb.query.syntax.rule_shapes import counted, related, required, walk_from
from graphdb.query.syntax.tree import Command, Expression
from graphdb.values.rules import Constraint, Implied, Predicate


class Written(NamedTuple):
    at: Span
    expression: Expression


class Demand(NamedTuple):
    """A constraint, before the rule's variable is known."""

    condition: Written
    creates: bool = False
    implies: Written | None = None
    renames: tuple[str, str] | None = None


def written(at: Span, expression: Expression) -> Written:
    return Written(at, expression)


def plain_demand(at: Span, condition: Written) -> Demand:
    return Demand(condition)


def creating_demand(at: Span, condition: Written) -> Demand:
    return Demand(condition, creates=True)


def implying_demand(at: Span, condition: Written, head: Written) -> Demand:
    return Demand(condition, implies=head)


def renaming_demand(at: Span, condition: Written, old: str, new: str) -> Demand:
    return Demand(condition, renames=(old, new))


def confidence(at: Span, share: float) -> float:
    if not 0 <= share <= 1:
        raise at.error("a confidence is a number from 0 to 1")
    return float(share)


def create_rule(
    at: Span,
    new: NewName,
    subject: tree.NodePattern,
    demands: list[Demand],
    enforced: bool,
    support: int | None,
    share: float | None,
) -> Command:
    variable, labels = subject.variable, subject.labels
    if variable is None or len(labels) != 1 or subject != tree.NodePattern(variable, labels, None):
        message = "expected a variable with one class, as in (n:Car)"
        raise at._replace(start=subject.offset).error(message)
    return commands.CreateRule(
        new.name,
        tree.LabelTerm("name", name=labels[0], offset=subject.offset),
        tuple(_requirement(each, variable) for each in demands),
        enforced,
        support,
        share,
        if_not_exists=new.if_not_exists,
        offset=at.start,
    )


def alter_rule(at: Span, name: str, enforced: bool) -> Command:
    return commands.AlterEnforced(name, enforced, offset=at.start)


def drop_rule(at: Span, name: str, if_exists: bool) -> Command:
    return commands.Drop("rule", name, if_exists, offset=at.start)


def _requirement(demand: Demand, variable: str) -> commands.Requirement:
    at, expression = demand.condition
    text = at.text[at.start : at.end]
    tokens, closers = tokenize(text)
    in_parentheses = text[0] == "(" and closers[0] == len(tokens) - 2
    constraint: Constraint[str] | None = None
    if demand.implies:
        constraint = _implied(demand.condition, demand.implies, variable)
    elif demand.creates:
        constraint = related(expression, variable, create=True)
        if constraint is None:
            raise at.error(
                "CREATE PARTS follows a count of parts, as in "
                f"COUNT {{ ({variable})-[:Child]->(:Wheel) }} = 4"
            )
    elif demand.renames:
        old, new = demand.renames
        if old != variable:
            message = f"the variable {old!r} is not defined; the rule has {variable!r}"
            raise at._replace(start=at.end).error(message, "UndefinedVariable")
        variable = new
    elif not in_parentheses:
        constraint = related(expression, variable) or required(expression, variable)
    if constraint:
        return commands.Requirement(constraint, offset=at.start)
    # A last line break is only there to end a comment.
    inner = text[1:-1].removesuffix("\n") if in_parentheses else text
    return commands.Requirement(Predicate(inner, variable), offset=at.start + in_parentheses)


def _implied(body: Written, head: Written, variable: str) -> Implied[str]:
    count = counted(body.expression)
    path = count and count.most is None and count.least > 0 and walk_from(count.pattern, variable)
    if not count or not path or path.end is None:
        raise body.at.error(
            f"expected a path such as ({variable})-[:A]->(:B)-[:C]->(x), "
            "or COUNT { path } >= 2, before IMPLIES"
        )
    match head.expression:
        case tree.PatternPredicate(pattern):
            link = walk_from(pattern, variable)
            if link and link.end == path.end and len(link.steps) == 1:
                (step,) = link.steps
                if step.target is None and not step.incoming:
                    return Implied(step.relationship, path.steps, count.least)
    raise head.at.error(
        f"expected one relationship such as ({variable})-[:R]->({path.end}) after IMPLIES"
    )
