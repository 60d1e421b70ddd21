"""Changes to a finished plan that keep its rows and make it cheaper."""

from __future__ import annotations

from msgspec.structs import replace

from graphdb.ontology.model import Depth, Ontology
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import repeats
from graphdb.query.runtime.library import FUNCTIONS
from graphdb.query.syntax import tree

# These treat each row by itself, so a repeated row only gives repeated rows.
_ROW_BY_ROW = (op.Find, op.Step, op.BuildPath, op.Filter, op.Project, op.Optional)


def apply(plan: op.Plan, ontology: Ontology, *, as_set: bool) -> op.Plan:
    plan = reach_instead_of_trails(drop_unread(plan), as_set=as_set)
    return use_index_order(drop_needless_barriers(plan), ontology)


def drop_unread(plan: op.Plan) -> op.Plan:
    """Build no path or trail that nothing reads, and carry none out of an OPTIONAL MATCH."""
    needed, kept = set(plan.outputs), []
    for operator in reversed(plan.operators):
        if isinstance(operator, op.BuildPath) and operator.path not in needed:
            continue
        if isinstance(operator, op.Optional):
            outputs = tuple(name for name in operator.plan.outputs if name in needed)
            operator = replace(
                operator, plan=drop_unread(op.Plan(operator.plan.operators, outputs))
            )
        if isinstance(operator, op.Trails) and operator.relationship not in needed:
            operator = replace(operator, unread=True)
        needed.update(operator.reads(), operator.compares())
        kept.append(operator)
    return op.Plan(kept[::-1], plan.outputs)


def reach_instead_of_trails(plan: op.Plan, *, as_set: bool) -> op.Plan:
    """Search breadth-first where only the ends of trails matter, and not how often each comes.

    This is wrong for a least length above 1, or if another relationship of the same MATCH could
    repeat one of the trail's: then it matters which pairs a trail has used.
    """
    needed, rewritten = set(plan.outputs), []
    for operator in reversed(plan.operators):
        match operator:
            case op.Trails(length=(0 | 1, _), distinct_from=()) if as_set:
                if operator.relationship not in needed:
                    operator = operator.recast(op.Reach)
            case op.Optional():
                operator = replace(
                    operator, plan=reach_instead_of_trails(operator.plan, as_set=as_set)
                )
        if isinstance(operator, op.Distinct | op.Aggregate):
            as_set = _ignores_repeats(operator)
        else:
            as_set = as_set and isinstance(operator, _ROW_BY_ROW) and repeats(operator)
        needed.update(operator.reads(), operator.compares())
        rewritten.append(operator)
    return op.Plan(rewritten[::-1], plan.outputs)


def drop_needless_barriers(plan: op.Plan) -> op.Plan:
    """Let rows stream into a write when nothing before it reads the graph, and out of the last."""
    kept: list[op.Operator] = []
    unread, from_file = True, set[str]()
    for operator in plan.operators:
        if not (isinstance(operator, op.Eager) and unread):
            kept.append(operator)
        if _works_on_file(operator, from_file):
            from_file.update(operator.binds())
        elif not (isinstance(operator, op.Eager) or _reads_no_graph(operator)):
            unread = False
    if kept and isinstance(kept[-1], op.Eager) and not plan.outputs:
        kept.pop()
    return op.Plan(kept, plan.outputs)


def use_index_order(plan: op.Plan, ontology: Ontology) -> op.Plan:
    """Stop a top-k early where a range of the index gives its rows in order already.

    This is wrong for an inherited value, whose heirs come after its holders.
    """
    match plan.operators:
        case [op.Seek(node, "range" | "prefix", ((key, _),), with_ontology=False), *rest]:
            attribute = ontology.names["property"].get(key)
        case _:
            return plan
    if attribute is None or ontology.read_depth(attribute) is not Depth.NONE:
        return plan
    in_order: list[tree.Expression] = [tree.Property(tree.Variable(node), key)]
    for position, operator in enumerate(rest, 1):
        if isinstance(operator, op.Sort) and operator.keep:
            if operator.keys[0].descending or operator.keys[0].expression not in in_order:
                break
            operators = list(plan.operators)
            operators[position] = replace(operator, presorted=True)
            return op.Plan(operators, plan.outputs)
        if not isinstance(operator, _ROW_BY_ROW):
            break
        if type(operator) is op.Project and operator.value in in_order:
            in_order.append(tree.Variable(operator.variable))
    return plan


def _ignores_repeats(operator: op.Distinct | op.Aggregate) -> bool:
    calls = [call for _, call in operator.aggregates] if isinstance(operator, op.Aggregate) else []
    return repeats(operator) and all(
        isinstance(call, tree.Call) and (call.distinct or call.name in ("min", "max"))
        for call in calls
    )


def _reads_no_graph(operator: op.Operator) -> bool:
    plain = tree.Literal | tree.Parameter | tree.ListOf | tree.MapOf | tree.Arithmetic
    return isinstance(operator, op.Project) and all(
        isinstance(each, plain) or (isinstance(each, tree.Call) and each.name == "range")
        for each in operator.expressions
    )


def _works_on_file(operator: op.Operator, from_file: set[str]) -> bool:
    """Whether it reads a file, or only computes with the variables that came from one."""
    if isinstance(operator, op.LoadCsv):
        return not operator.subplans() and not any(
            isinstance(each, tree.Property | tree.Subscript | tree.Call)
            for each in operator.expressions
        )
    if not (from_file and isinstance(operator, op.Project | op.Filter)):
        return False
    # A parameter may be a node, and a function that takes the context may read anything.
    return operator.reads() <= from_file and not any(
        isinstance(each, tree.Parameter | op.PlannedSubquery)
        or (
            isinstance(each, tree.Call)
            and (each.name not in FUNCTIONS or FUNCTIONS[each.name].contextual)
        )
        for each in operator.expressions
    )
