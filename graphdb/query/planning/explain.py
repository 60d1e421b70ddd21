"""A plan as the lines that EXPLAIN returns: one operator each, in the order in which they run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from graphdb.query.planning import operators as op
from graphdb.query.planning.render import show, show_all, show_name
from graphdb.query.syntax import tree

_SIGNS = {"equal": ("=",), "in": ("IN",), "range": (">=", "<="), "prefix": ("STARTS WITH",)}


def explain(plan: op.Plan, columns: tuple[str, ...]) -> list[str]:
    return [*(line for line, _ in _lines(plan, "", "")), _last_line(columns)]


def profile(
    plan: op.Plan,
    columns: tuple[str, ...],
    counts: Mapping[int, int],
    returned: int,
    seconds: float,
) -> Iterator[tuple[str, int]]:
    """The same lines, each with the rows that its operator gave."""
    for line, operator in _lines(plan, "", ""):
        yield line, counts[id(operator)]
    yield f"{_last_line(columns)}  ({1000 * seconds:,.2f} ms in all)", returned if columns else 0


def _last_line(columns: tuple[str, ...]) -> str:
    return f"Return {', '.join(columns)}" if columns else "Finish"


def _lines(plan: op.Plan, indent: str, prefix: str) -> Iterator[tuple[str, op.Operator]]:
    for operator in plan.operators:
        if isinstance(operator, op.OnArrays):
            yield from _lines(operator.plan, indent, "Array")
            continue
        name, details = _describe(operator)
        rows = f"{operator.rows:,.0f}" if operator.rows < 1e12 else f"{operator.rows:.0e}"
        heading = f"{prefix}{name} {details}".rstrip()
        yield f"{indent}{heading}  (~{rows} {'row' if rows == '1' else 'rows'})", operator
        for inner in operator.subplans():
            yield from _lines(inner, indent + "  ", prefix * isinstance(operator, op.Optional))


def _describe(operator: op.Operator) -> tuple[str, str]:
    name = type(operator).__name__
    match operator:
        case op.Scan(node, label, tests):
            return name, f"({show_name(node)}{'' if label is None else ':' + label}){_where(tests)}"
        case op.Seek(node, kind, searches):
            return "IndexSeek", ", ".join(
                f"{show_name(node)}.{key} {sign} {show(operand)}"
                for key, operands in searches
                for sign, operand in zip(_SIGNS[kind], operands, strict=True)
                if operand is not None
            )
        case op.SeekById(node, ids, many):
            return name, f"id({show_name(node)}) {'IN' if many else '='} {show(ids)}"
        case op.Walk(allow=allow):
            accept = operator.accept if isinstance(operator, op.Shortest) else None
            where = "".join(f" WHERE {show(test)}" for test in (allow and allow[1], accept) if test)
            return name, operator.pattern + where
        case op.Step():
            tests = operator.pair_tests + operator.tests if isinstance(operator, op.Expand) else ()
            return name + "Into" * operator.into, operator.pattern + _where(tests)
        case op.Narrow(value=value) | op.Filter(value) | op.RefuseUnmatchable(value=value):
            return name, show(value)
        case op.CallProcedure(procedure, arguments):
            return "Call", f"{procedure.name}({show_all(arguments)})"
        case op.LoadCsv(source, headers, _, columns):
            return name, f"{'WITH HEADERS ' * headers}FROM {_as(source, columns[0])}"
        case op.BuildPath(path):
            return name, show_name(path)
        case op.Project(variable, value):
            return name, _as(value, variable)
        case op.Aggregate(keys, aggregates):
            results = ", ".join(_as(call, variable) for variable, call in aggregates)
            return name, results + (f" BY {', '.join(map(show_name, keys))}" if keys else "")
        case op.Distinct(keys):
            return name, ", ".join(map(show_name, keys))
        case op.Sort(keys, keep):
            top = f"{' + '.join(map(show, keep))} BY " if keep else ""
            return "First" if operator.presorted else "Top" if keep else name, top + show_all(keys)
        case op.Slice(skip, limit):
            parts = (("SKIP", skip), ("LIMIT", limit))
            return name, " ".join(f"{word} {show(count)}" for word, count in parts if count)
        case op.CreateNode(node, labels, properties):
            return name, f"({':'.join((show_name(node), *labels))}{_spaced(properties)})"
        case op.CreateRelationship(_, type_, source, target, properties, template):
            detail = f"{type_}{f' UNDER {show(template)}' if template else ''}{_spaced(properties)}"
            return name, f"({show(source)})-[:{detail}]->({show(target)})"
        case op.Assign(assignment):
            removes = isinstance(assignment, tree.SetLabels) and assignment.remove
            return "Remove" if removes else "Set", show(assignment)
        case op.Delete(targets, detach):
            return "Detach" * detach + name, show_all(targets)
    return name, ""


def _where(tests: tuple[tree.Expression, ...]) -> str:
    return " WHERE " + " AND ".join(map(show, tests)) if tests else ""


def _as(value: tree.Syntax, variable: str) -> str:
    text, name = show(value), show_name(variable)
    return text if text == name else f"{text} AS {name}"


def _spaced(properties: tree.Syntax | None) -> str:
    return "" if properties is None else " " + show(properties)
