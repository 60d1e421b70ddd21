"""Builds clauses and patterns: one function for each `-> name` in their part of the grammar.

Each takes the span of text that its rule matched, then the values of the rule's parts.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from msgspec.structs import replace

from graphdb.errors import QueryError
from graphdb.query.syntax import sugar, tree
from graphdb.query.syntax.label_actions import split_labels, split_types
from graphdb.query.syntax.lexer import integer_overflow, syntax_error
from graphdb.query.syntax.tree import Assignment, Expression, LabelTerm, Pattern

Step = tuple[tree.RelationshipPattern, tree.NodePattern]
Length = tuple[int, int | None]


class Span(NamedTuple):
    text: str
    start: int
    end: int

    def error(self, message: str, detail: str = "UnexpectedSyntax") -> QueryError:
        return syntax_error(self.text, self.start, message, detail)


# Lists and options


def begin(at: Span, *parts: Any) -> list[Any]:
    return list(parts)


def extend(at: Span, earlier: list[Any], *parts: Any) -> list[Any]:
    earlier.extend(parts)
    return earlier


def listed(at: Span, parts: list[Any] | None = None) -> tuple[Any, ...]:
    return tuple(parts or ())


def entry(at: Span, key: Any, value: Expression) -> tuple[Any, Expression]:
    return key, value


def nothing(at: Span) -> None:
    return None


def yes(at: Span) -> bool:
    return True


def no(at: Span) -> bool:
    return False


def keywords(at: Span, *words: str) -> str:
    return " ".join(words).upper()


# Queries


def statement(
    at: Span, words: tuple[str | None, ...] | None, body: tree.Query | tree.Union | tree.Command
) -> tree.Statement:
    explain, profile, slotted = (
        word in (words or ()) for word in ("EXPLAIN", "PROFILE", "slotted")
    )
    if (explain or profile) and isinstance(body, tree.Command):
        mode = "EXPLAIN" if explain else "PROFILE"
        raise at.error(f"{mode} is for queries; this statement has no plan to show")
    return tree.Statement(body, explain, profile, slotted, offset=at.start)


def version(at: Span, number: int, runtime: str | None) -> str | None:
    if number != 5:
        raise at.error(f"CYPHER {number} is not supported; the only version is 5")
    return runtime


def runtime(at: Span, name: str) -> str:
    if name.lower() not in ("slotted", "pipelined"):
        raise at.error(f"there is no runtime {name!r:.60}; there are slotted and pipelined")
    return name.lower()


def prefix(at: Span, *words: str | None) -> tuple[str | None, ...]:
    """The mode and the runtime, in either order."""
    return words


def stages(at: Span, groups: list[list[tree.Clause]]) -> tree.Query:
    return query(at, [clause for group in groups for clause in group])


def query(at: Span, clauses: list[tree.Clause]) -> tree.Query:
    return tree.Query(tuple(clauses), offset=at.start)


def union_distinct(at: Span) -> tuple[Span, bool]:
    return at, True


def union_all(at: Span) -> tuple[Span, bool]:
    return at, False


def union(at: Span, parts: list[Any]) -> tree.Union:
    _, distinct = parts[1]
    for keyword, other in parts[1::2]:
        if other != distinct:
            raise keyword.error("UNION and UNION ALL can't be mixed", "InvalidClauseComposition")
    return tree.Union(tuple(parts[::2]), distinct, offset=at.start)


# Clauses


def match(
    at: Span, optional: bool, patterns: list[Pattern], where: Expression | None
) -> tree.Match:
    return tree.Match(tuple(patterns), where, optional, offset=at.start)


def without_hint(at: Span, patterns: list[Pattern], hint: object) -> list[Pattern]:
    return patterns


def unwind(at: Span, source: Expression, name: str) -> tree.Unwind:
    return tree.Unwind(source, name, offset=at.start)


def load_csv(
    at: Span, headers: bool, source: Expression, name: str, delimiter: str
) -> tree.LoadCsv:
    return tree.LoadCsv(source, name, headers, delimiter, offset=at.start)


def terminator(at: Span, delimiter: str = ",") -> str:
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise at.error("FIELDTERMINATOR must be one character, and not a quote or a line break")
    return delimiter


def with_clause(
    at: Span, body: tree.Projection, where: Expression | None = None
) -> tree.Projection:
    return replace(body, where=where, offset=at.start)


def return_clause(at: Span, body: tree.Projection) -> tree.Projection:
    return replace(body, final=True, offset=at.start)


def projection(
    at: Span,
    distinct: bool,
    selection: tuple[bool, tuple[tree.Item, ...]],
    order: list[tree.SortKey] | None,
    skip: Expression | None,
    limit: Expression | None,
) -> tree.Projection:
    star, items = selection
    return tree.Projection(False, distinct, star, items, tuple(order or ()), skip, limit, None)


def paging(
    at: Span, order: list[tree.SortKey] | None, skip: Expression | None, limit: Expression | None
) -> tree.Projection:
    return with_clause(at, projection(at, False, star_items(at), order, skip, limit))


def skipping(at: Span, skip: Expression, limit: Expression | None) -> tree.Projection:
    return paging(at, None, skip, limit)


def limiting(at: Span, limit: Expression) -> tree.Projection:
    return paging(at, None, None, limit)


def star_items(
    at: Span, items: list[tree.Item] | None = None
) -> tuple[bool, tuple[tree.Item, ...]]:
    return True, tuple(items or ())


def listed_items(at: Span, items: list[tree.Item]) -> tuple[bool, tuple[tree.Item, ...]]:
    return False, tuple(items)


def item(at: Span, expression: Expression) -> tree.Item:
    # A variable names its column without the backticks.
    if isinstance(expression, tree.Variable) and expression.offset == at.start:
        return tree.Item(expression, expression.name, False, offset=at.start)
    return tree.Item(expression, at.text[at.start : at.end], False, offset=at.start)


def aliased_item(at: Span, expression: Expression, name: str) -> tree.Item:
    return tree.Item(expression, name, True, offset=at.start)


def ascending(at: Span, expression: Expression) -> tree.SortKey:
    return tree.SortKey(expression, False, offset=at.start)


def descending(at: Span, expression: Expression) -> tree.SortKey:
    return tree.SortKey(expression, True, offset=at.start)


def create(at: Span, patterns: list[Pattern]) -> tree.Create:
    return tree.Create(tuple(patterns), offset=at.start)


def merge(
    at: Span, pattern: Pattern, actions: list[tuple[bool, list[Assignment]]] | None
) -> tree.Merge:
    when: dict[bool, list[Assignment]] = {True: [], False: []}
    for created, assignments in actions or ():
        when[created] += assignments
    return tree.Merge(pattern, tuple(when[True]), tuple(when[False]), offset=at.start)


def on_create(at: Span, assignments: list[Assignment]) -> tuple[bool, list[Assignment]]:
    return True, assignments


def on_match(at: Span, assignments: list[Assignment]) -> tuple[bool, list[Assignment]]:
    return False, assignments


def update(at: Span, assignments: list[Assignment]) -> tree.Update:
    return tree.Update(tuple(assignments), offset=at.start)


def assign(at: Span, target: Expression, value: Expression) -> Assignment:
    if isinstance(target, tree.Property):
        return tree.SetProperty(target.subject, target.key, value, offset=at.start)
    if isinstance(target, tree.Subscript):
        return _assign_by_key(at, target, value)
    if isinstance(target, tree.Call) and target.name == "name":
        if len(target.arguments) != 2 or target.distinct:
            raise at.error("expected a node and a language, as in name(n, 'de')")
        return tree.SetName(target.arguments[0], target.arguments[1], value, offset=at.start)
    subject = _variable(at, target, "a property or a variable before =")
    return tree.SetProperties(subject, value, True, offset=at.start)


def _assign_by_key(at: Span, target: tree.Subscript, value: Expression) -> Assignment:
    key = target.index
    if isinstance(key, tree.Literal) and isinstance(key.value, str):
        return tree.SetProperty(target.subject, key.value, value, offset=at.start)
    change = tree.Call("cypher.entry", (key, value), offset=at.start)
    return tree.SetProperties(target.subject, change, False, offset=at.start)


def add_properties(at: Span, target: Expression, value: Expression) -> Assignment:
    subject = _variable(at, target, "a variable before +=")
    return tree.SetProperties(subject, value, False, offset=at.start)


def add_labels(at: Span, target: Expression, labels: LabelTerm) -> Assignment:
    subject = _variable(at, target, "a variable before the labels")
    return tree.SetLabels(subject, _label_names(at, labels), False, offset=at.start)


def remove_labels(at: Span, target: Expression, labels: LabelTerm) -> Assignment:
    subject = _variable(at, target, "a variable before the labels")
    return tree.SetLabels(subject, _label_names(at, labels), True, offset=at.start)


def _label_names(at: Span, labels: LabelTerm) -> tuple[str, ...]:
    names, rest = split_labels(labels)
    if rest:
        raise syntax_error(at.text, rest.offset, "expected labels to change, as in n:A:B")
    return names


def remove_property(at: Span, target: Expression) -> Assignment:
    is_name = isinstance(target, tree.Call) and target.name == "name"
    if not (is_name or isinstance(target, tree.Property | tree.Subscript)):
        raise at.error("expected a property or labels to remove, such as n.age or n:Person")
    return assign(at, target, tree.Literal(None, offset=at.start))


def _variable(at: Span, target: Expression, expected: str) -> tree.Variable:
    if not isinstance(target, tree.Variable):
        raise at.error(f"expected {expected}")
    return target


def delete(at: Span, detach: bool, targets: list[Expression]) -> tree.Delete:
    return tree.Delete(tuple(targets), detach, offset=at.start)


def procedure_call(
    at: Span,
    optional: bool,
    name: str,
    arguments: tuple[Expression, ...] | None,
    results: list[Any] | None,
) -> tree.ProcedureCall:
    fields, where = results or ((), None)
    yields = None if fields is None else tuple(fields)
    return tree.ProcedureCall(name.lower(), arguments, yields, where, optional, offset=at.start)


def yielded(at: Span, field: str, alias: str | None = None) -> tuple[str, str]:
    return field, field if alias is None else alias


def yield_all(at: Span) -> list[None]:
    return [None, None]


def subquery_call(at: Span, optional: bool, body: tree.Query | tree.Union) -> tree.SubqueryCall:
    return tree.SubqueryCall(body, optional, offset=at.start)


def scoped_call(
    at: Span,
    optional: bool,
    imports: tuple[tree.Variable, ...] | None,
    body: tree.Query | tree.Union,
) -> sugar.ScopedCall:
    return sugar.ScopedCall(body, optional, imports, offset=at.start)


def foreach(at: Span, name: str, source: Expression, updates: list[tree.Clause]) -> sugar.Foreach:
    return sugar.Foreach(name, source, tuple(updates), offset=at.start)


def finish(at: Span) -> sugar.Finish:
    return sugar.Finish(offset=at.start)


# Patterns


def path(at: Span, first: tree.NodePattern, steps: list[Step] | None) -> Pattern:
    nodes = (first, *(end for _, end in steps or ()))
    return Pattern(None, nodes, tuple(link for link, _ in steps or ()), offset=at.start)


def named_pattern(at: Span, name: str, pattern: Pattern) -> Pattern:
    return replace(pattern, variable=name, offset=at.start)


def shortest_path(at: Span, pattern: Pattern) -> Pattern:
    return replace(pattern, shortest="one", offset=at.start)


def all_shortest_paths(at: Span, pattern: Pattern) -> Pattern:
    return replace(pattern, shortest="all", offset=at.start)


def node(
    at: Span,
    name: str | None,
    labels: LabelTerm | None,
    properties: tree.MapOf | tree.Parameter | None,
    where: Expression | None,
) -> tree.NodePattern:
    names, test = split_labels(labels)
    return tree.NodePattern(name, names, properties, test, where, offset=at.start)


def outgoing(at: Span, detail: list[Any] | None) -> tree.RelationshipPattern:
    return _relationship(at, "out", detail)


def incoming(at: Span, detail: list[Any] | None) -> tree.RelationshipPattern:
    return _relationship(at, "in", detail)


def undirected(at: Span, detail: list[Any] | None) -> tree.RelationshipPattern:
    return _relationship(at, "both", detail)


def _relationship(
    at: Span, direction: tree.Direction, detail: list[Any] | None
) -> tree.RelationshipPattern:
    name, label, length, template, properties, where = detail or (None,) * 6
    types, test = split_types(label)
    return tree.RelationshipPattern(
        name, types, direction, properties, length, test, where, template, offset=at.start
    )


def template_name(at: Span, name: str) -> tree.Literal:
    return tree.Literal(name, offset=at.start)


def quantified(
    at: Span, relationship: tree.RelationshipPattern, length: Length
) -> tree.RelationshipPattern:
    least, most = length
    if relationship.length:
        message = "a relationship can't have both a length with * and a quantifier"
    elif most is not None and most < least:
        message = "this quantifier's upper bound is below its lower one"
    else:
        return replace(relationship, length=length)
    raise at.error(message, "InvalidRelationshipPattern")


def repetitions(at: Span, least: int | None = None, most: int | None = None) -> Length:
    return least or 0, most


def hops(at: Span, count: int) -> int:
    if count >= 2**63:
        raise integer_overflow(at.text, at.start)
    return count


def exact_hops(at: Span, count: int) -> Length:
    return count, count


def hop_range(at: Span, least: int | None = None, most: int | None = None) -> Length:
    return 1 if least is None else least, most
