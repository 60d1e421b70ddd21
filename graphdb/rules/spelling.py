"""Rules as the query language writes them. Parsing the text gives the same rule back."""

from __future__ import annotations

from collections.abc import Sequence

from graphdb.errors import QueryError
from graphdb.ontology.rules import steps
from graphdb.query.syntax import commands, tables
from graphdb.query.syntax.parser import parse
from graphdb.values.rules import Constraint, Implied, Predicate, Related, Required, Rule, Step
from graphdb.values.spelling import as_name

PROPOSAL_COLUMNS = "name", "class", "pattern", "support", "confidence", "statement"


def proposal_row(rule: Rule[str]) -> tuple[object, ...]:
    return rule.name, rule.cls, pattern(rule), rule.support, rule.confidence, statement(rule)


def statement(rule: Rule[str]) -> str:
    words = ["CREATE RULE", as_name(rule.name), pattern(rule)]
    if rule.enforced:
        words.append("ENFORCED")
    if rule.support is not None:
        words.append(f"SUPPORT {rule.support}")
    if rule.confidence is not None:
        words.append(f"CONFIDENCE {rule.confidence!r}")
    return " ".join(words)


def pattern(rule: Rule[str]) -> str:
    """`FOR (n:Car) REQUIRE ...`, with the variable that its first predicate has."""
    variable = next((each.variable for each in rule.pattern if isinstance(each, Predicate)), "n")
    required = ", ".join(_constraint(each, variable) for each in rule.pattern)
    return f"FOR ({_variable(variable)}:{as_name(rule.cls)}) REQUIRE {required}"


def _constraint(constraint: Constraint[str], variable: str) -> str:
    n = _variable(variable)
    match constraint:
        case Related():
            counted = _counted(_path(n, [constraint], ""), constraint.min, constraint.max)
            return counted + " CREATE PARTS" * constraint.create
        case Required(attribute):
            return f"{n}.{as_name(attribute)} IS NOT NULL"
        case Predicate():
            renamed = f" WITH {n} AS {_variable(constraint.variable)}"
            return _predicate(constraint) + renamed * (constraint.variable != variable)
        case Implied(relationship, _, min_paths):
            end = "y" if variable == "x" else "x"
            body = _counted(_path(n, steps(constraint), end), min_paths, None)
            return f"{body} IMPLIES {_path(n, [Step(relationship)], end)}"


def _path(start: str, way: Sequence[Step[str] | Related[str]], end: str) -> str:
    text = f"({start})"
    for position, step in enumerate(way, 1):
        link = f"-[:{as_name(step.relationship)}]-"
        label = "" if step.target is None else f":{as_name(step.target)}"
        text += f"<{link}" if step.incoming else f"{link}>"
        text += f"({end * (position == len(way))}{label})"
    return text


def _counted(path: str, least: int | None, most: int | None) -> str:
    count = f"COUNT {{ {path} }}"
    if most is None:
        return path if least in (1, None) else f"{count} >= {least}"
    if not most:
        return f"NOT {path}"
    if least == most:
        return f"{count} = {most}"
    return f"{least} <= {count} <= {most}" if least else f"{count} <= {most}"


def _predicate(predicate: Predicate) -> str:
    """In parentheses, if it would otherwise be read as another kind, or lose some of its text."""
    text = predicate.expression
    may_need_break = text.endswith("\n") or "//" in text.rpartition("\n")[2]
    head = f"CREATE RULE r FOR ({_variable(predicate.variable)}:C) REQUIRE"
    for spelled in (text, f"({text})") if may_need_break else (text,):
        try:
            command = parse(f"{head} {spelled} ENFORCED").query
        except QueryError:
            continue
        assert isinstance(command, commands.CreateRule)
        if command.requirements == (commands.Requirement(predicate),):
            return spelled
    return f"({text}\n)" if may_need_break else f"({text})"


def _variable(name: str) -> str:
    """Only a variable can be mistaken for a keyword, such as `null` or `not`."""
    return f"`{name}`" if name.upper() in tables.keywords() else as_name(name)
