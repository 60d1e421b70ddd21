"""What a constraint asks for, in words."""

from __future__ import annotations

from graphdb.ontology.rules import steps
from graphdb.values.rules import Constraint, Implied, Predicate, Related, Required, Step


def expectation(constraint: Constraint[str]) -> str:
    match constraint:
        case Related(relationship, target):
            way = "from" if constraint.incoming else "to"
            end = f" {way} {article(target)}" if target else " to it" * constraint.incoming
            return f"{amount(constraint.min or 0, constraint.max)} {relationship}{end}"
        case Required(attribute):
            return f"a value for {attribute}"
        case Predicate(expression):
            return " ".join(expression.split())
        case Implied(relationship, _, min_paths):
            often = f" in {min_paths} or more ways" if min_paths > 1 else ""
            return (
                f"{article(relationship)} to each x that {path(steps(constraint))} reaches{often}"
            )


def amount(least: int, most: int | None) -> str:
    if most is None:
        return f"at least {least}" if least else "any number of"
    if least == most:
        return f"exactly {most}" if most else "no"
    return f"{least} to {most}" if least else f"at most {most}"


def path(way: list[Step[str]]) -> str:
    """As a Cypher pattern from `n` to `x`, but for quoting."""
    text = "(n)"
    for position, step in enumerate(way, 1):
        arrow = f"<-[:{step.relationship}]-" if step.incoming else f"-[:{step.relationship}]->"
        label = f":{step.target}" if step.target else ""
        text += f"{arrow}({'x' * (position == len(way))}{label})"
    return text


def article(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"
