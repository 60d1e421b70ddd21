"""Checks the CALL of a procedure."""

from __future__ import annotations

from msgspec.structs import replace

from graphdb.errors import did_you_mean
from graphdb.query.checks.expressions import ExpressionChecker
from graphdb.query.checks.inference import of
from graphdb.query.checks.scope import Analysis, Scope
from graphdb.query.runtime.signatures import Procedure, Type
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import ProcedureCall, Query, Union


def spell_out_standalone(query: Query | Union, analysis: Analysis) -> Query | Union:
    """A statement that is only a CALL, with the arguments, YIELD and RETURN that it implies."""
    if isinstance(query, Union) or len(query.clauses) > 1:
        return query
    (call,) = query.clauses
    if not isinstance(call, ProcedureCall):
        return query
    procedure, at = find_procedure(call, analysis), call.offset
    if call.arguments is None:
        required = procedure.inputs[: len(procedure.inputs) - procedure.optional]
        implied = tuple(tree.Parameter(each.name, offset=at) for each in required)
        call = replace(call, arguments=implied)
    yields = call.yields or tuple((each.name, each.name) for each in procedure.outputs)
    call = replace(call, yields=yields)
    items = tuple(
        tree.Item(tree.Variable(name, offset=at), name, False, offset=at) for _, name in yields
    )
    final = tree.Projection(True, False, False, items, (), None, None, None, offset=at)
    return replace(query, clauses=(call, final) if items else (call,))


def find_procedure(call: ProcedureCall, analysis: Analysis) -> Procedure:
    procedure = analysis.procedure(call.name)
    if procedure is None:
        names = [each.name for each in analysis.library.procedures.values()]
        message = f"unknown procedure {call.name!r}{did_you_mean(call.name[:100], names)}"
        raise analysis.error(call, message, "ProcedureNotFound", "ProcedureError")
    return procedure


def check_procedure_call(call: ProcedureCall, scope: Scope) -> ProcedureCall:
    analysis, checker = scope.analysis, ExpressionChecker(scope)
    procedure = find_procedure(call, analysis)
    title = f"{procedure.name}()"
    if call.arguments is None and procedure.inputs:
        message = f"{title} needs its arguments in parentheses, unless CALL is the whole query"
        raise analysis.error(call, message, "InvalidArgumentPassingMode")
    if call.yields is None:
        message = "YIELD * is only for a CALL that is the whole query; name the columns"
        raise analysis.error(call, message, "UnexpectedSyntax")

    checker.check_arity(call, title, len(procedure.inputs), procedure.optional)
    arguments = []
    for argument, (name, wanted) in zip(call.arguments or (), procedure.inputs, strict=False):
        if wanted & Type.FLOAT:
            wanted |= Type.INTEGER
        arguments.append(checker.expect(argument, wanted, f"the argument {name!r} of {title}")[0])

    outputs = dict(procedure.outputs)
    yields = []
    for field, name in call.yields:
        if field not in outputs:
            message = f"{title} has no column {field!r}; it yields {', '.join(outputs) or 'none'}"
            raise analysis.error(call, message, "UndefinedVariable")
        yields.append((field, scope.declare_new(call, name, of(outputs[field]))))
    where = checker.where(call.where)
    return replace(call, arguments=tuple(arguments), yields=tuple(yields), where=where)
