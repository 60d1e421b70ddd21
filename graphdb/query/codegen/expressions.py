"""Cypher expressions as Python expressions."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

from graphdb.instances.array_access import column_name
from graphdb.ontology.model import Depth
from graphdb.query.codegen.source import Form, Source
from graphdb.query.planning import operators as op
from graphdb.query.planning.predicates import exact_search
from graphdb.query.runtime import operators, rows, seeks
from graphdb.query.syntax import tree
from graphdb.query.syntax.tree import Expression
from graphdb.storage import array_names
from graphdb.values.refs import EdgeRef, NodeRef
from graphdb.values.special import UNKNOWN

BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "+": operators.add,
    "-": operators.subtract,
    "*": operators.multiply,
    "/": operators.divide,
    "%": operators.modulo,
    "^": operators.power,
    "=": operators.equal,
    "<>": operators.not_equal,
    "<": operators.less,
    "<=": operators.less_equal,
    ">": operators.greater,
    ">=": operators.greater_equal,
    "IN": operators.is_in,
    "STARTS WITH": operators.starts_with,
    "ENDS WITH": operators.ends_with,
    "CONTAINS": operators.contains,
}
_PYTHON_SIGNS = {"=": "==", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_PLAIN = frozenset({int, float, str})
_UNARY: dict[str, Callable[[Any], Any]] = {
    "-": operators.negate,
    "+": operators.plus,
    "NOT": operators.logical_not,
}
_LOGICAL = {"AND": operators.logical_and, "OR": operators.logical_or, "XOR": operators.logical_xor}
_QUANTIFIERS = {
    "all": operators.all_of,
    "any": operators.any_of,
    "none": operators.none_of,
    "single": operators.single_of,
}
_ALWAYS_BOOLEAN = (tree.Comparison, tree.Logical, tree.HasLabels, tree.Quantifier)
# Their time or memory grows with their operands.
_COSTLY = (tree.Call, tree.Slice, tree.Arithmetic, tree.Comparison, tree.MapProjection)
_LONGEST_NESTED = 8  # Python's compiler recurses, so longer chains are written flat.


class ExpressionWriter:
    def __init__(self, source: Source, function_for: Callable[[op.Plan, list[str]], str]) -> None:
        """`function_for` writes the generator of a subquery's plan, given its arguments."""
        self._source = source
        self._function_for = function_for

    def condition(self, node: Expression) -> str:
        """Python that is truthy exactly where the expression is true."""
        if isinstance(node, tree.Logical) and node.operator != "XOR":
            return "(" + f" {node.operator.lower()} ".join(map(self.condition, node.operands)) + ")"
        value = self.value(node)
        return value if _is_boolean(node) else self._source.call(operators.truth, value)

    def node_id(self, node: Expression) -> str:
        if self.form(node) in (Form.NODE, Form.NODE_OR_NULL):
            return self._name(node)
        return self._source.call(rows.node_id, self.value(node))

    def form(self, node: Expression) -> Form:
        return self._source.forms[node.name] if isinstance(node, tree.Variable) else Form.VALUE

    def function(self, parameters: Iterable[str], body: Expression | None) -> str:
        """A lambda whose parameters are variables of the query that hold values."""
        names = ", ".join(map(self._source.declare, parameters))
        return "None" if body is None else f"lambda {names}: {self.value(body)}"

    def candidates(self, find: op.Seek | op.SeekById) -> str:
        source = self._source
        if isinstance(find, op.SeekById):
            ids = self.value(find.ids)
            return f"{source.bound('context.seeker.by_id')}({ids if find.many else f'[{ids}]'})"
        searches = [
            (
                self._attribute(key),
                ", ".join("None" if o is None else self.value(o) for o in operands),
            )
            for key, operands in find.searches
        ]
        if len(searches) > 1:
            pairs = ", ".join(f"({attribute}, {operand})" for attribute, operand in searches)
            return f"{source.bound('context.seeker.rarest')}({pairs})"
        ((attribute, operands),) = searches
        if exact_search(find, source.ontology):
            seek = seeks.holding if find.kind == "equal" else seeks.holding_any
            return source.call(seek, "graph", attribute, operands)
        return f"{source.bound('context.seeker.seek')}({attribute}, {find.kind!r}, {operands})"

    def value(self, node: Expression) -> str:
        code = self._value(node)
        if self._source.watched and isinstance(node, _COSTLY):
            return f"{self._source.bound('context.watched')}({code})"
        return code

    def _value(self, node: Expression) -> str:
        source, call, value = self._source, self._source.call, self.value
        match node:
            case tree.Literal(constant):
                return source.constant(constant)
            case tree.Parameter(name):
                return source.bound(f"context.parameters[{source.constant(sys.intern(name))}]")
            case tree.Variable():
                wrappers = {Form.NODE: NodeRef, Form.NODE_OR_NULL: rows.node_ref}
                wrap: Any = wrappers.get(self.form(node))
                return call(wrap, self._name(node)) if wrap else self._name(node)
            case tree.ListOf(items):
                literals = [item.value for item in items if isinstance(item, tree.Literal)]
                if len(literals) == len(items):
                    return source.constant(literals)
                return f"[{', '.join(map(value, items))}]"
            case tree.MapOf(entries):
                return (
                    "{" + ", ".join(f"{source.constant(k)}: {value(v)}" for k, v in entries) + "}"
                )
            case tree.MapProjection(subject, everything, entries):
                named = value(tree.MapOf(entries))
                return f"context.project_map({value(subject)}, {everything}, {named})"
            case tree.Property(subject, key):
                return self._property(subject, key)
            case tree.Subscript(tree.Call("labels", (subject,)), tree.Literal(0 as first)) if (
                type(first) is int and self.form(subject) is Form.NODE
            ):
                return f"{source.bound('graph.first_label')}({self._name(subject)})"
            case tree.Subscript(subject, index):
                return f"{source.bound('context.subscript')}({value(subject)}, {value(index)})"
            case tree.Slice(subject, start, stop):
                bounds = start or tree.Literal(0), stop or tree.Literal(sys.maxsize)
                return call(operators.slice_of, value(subject), *map(value, bounds))
            case tree.HasLabels(subject, labels):
                return self._has_labels(subject, labels)
            case tree.Unary("IS NULL", operand):
                return f"({value(operand)} is None)"
            case tree.Unary("IS NOT NULL", operand):
                return f"({value(operand)} is not None)"
            case tree.Unary(operator, operand):
                return call(_UNARY[operator], value(operand))
            case tree.Logical():
                return self._logical(node)
            case tree.Arithmetic():
                return self._arithmetic(node)
            case tree.Comparison(sign, left, right):
                if sign in ("=", "<>") and self.form(left) is self.form(right) is Form.NODE:
                    return (
                        f"({self._name(left)} {'==' if sign == '=' else '!='} {self._name(right)})"
                    )
                if sign == "=~":
                    return call(operators.matches, value(left), value(right), "context")
                return self._compared(sign, value(left), value(right))
            case tree.Case():
                return self._case(node)
            case tree.Call("id", (subject,)) if self.form(subject) is Form.NODE:
                return call(abs, self._name(subject))
            case tree.Call("type", (subject,)) if self.form(subject) is Form.EDGE:
                return f"graph.ontology.name({self._name(subject)}.label)"
            case tree.Call(name, arguments):
                function = source.library.functions[name]
                return call(
                    function.call, *["context"][: function.contextual], *map(value, arguments)
                )
            case tree.Comprehension(variable, items, where, result):
                steps = (self.function([variable], step) for step in (where, result))
                return call(rows.comprehend, self._paced, value(items), *steps)
            case tree.Quantifier("all", variable, tree.ListOf((item,)), where) if _is_boolean(
                where
            ):
                # So a search tests each of its steps.
                return f"({self.function([variable], where)})({value(item)})"
            case tree.Quantifier(quantifier, variable, items, where):
                combine, test = (
                    source.constant(_QUANTIFIERS[quantifier]),
                    self.function([variable], where),
                )
                return call(rows.quantify, self._paced, combine, value(items), test)
            case tree.Reduce(total, initial, variable, items, step):
                folding = self.function([total, variable], step)
                return call(rows.reduce_list, self._paced, value(initial), value(items), folding)
            case op.PlannedSubquery():
                return self._subquery(node)
        raise AssertionError(node)

    @property
    def _paced(self) -> str:
        return self._source.bound("context.paced")

    def _compared(self, sign: str, left: str, right: str) -> str:
        """Two plain values of one type compare as in Python, which saves a call."""
        source = self._source
        if sign not in _PYTHON_SIGNS or source.rows <= 1:
            return source.call(BINARY[sign], left, right)
        one, other, type_of = source.temporary(), source.temporary(), source.constant(type)
        alike = f"{type_of}({one} := {left}) is {type_of}({other} := {right})"
        return (
            f"({one} {_PYTHON_SIGNS[sign]} {other} if {alike} in {source.constant(_PLAIN)} "
            f"else {source.call(BINARY[sign], one, other)})"
        )

    def _name(self, node: Expression) -> str:
        assert isinstance(node, tree.Variable)
        return self._source.variable(node.name)

    def _attribute(self, key: str) -> str:
        """A statement that writes may add the name after it has been compiled."""
        attribute = self._source.ontology.names["property"].get(key)
        return str(attribute or f"context.attribute({self._source.constant(key)})")

    def _property(self, subject: Expression, key: str) -> str:
        source, form = self._source, self.form(subject)
        attribute = source.ontology.names["property"].get(key)
        if attribute is not None and form in (Form.NODE, Form.NODE_OR_NULL):
            node, depth = self._name(subject), source.ontology.read_depth(attribute)
            read = self._node_value(subject, attribute, depth)
            return read if form is Form.NODE else f"(None if {node} is None else {read})"
        if attribute is not None and form is Form.EDGE and not source.writes:
            assert isinstance(subject, tree.Variable)
            edge, label = self._name(subject), source.labels.get(subject.name)
            if label and source.is_hot and source.has_lookups(subject.name):
                name = source.name(array_names.edge_values((label,), attribute))
                codes, values, read = source.lookup(name, f"edge_values({label}, {attribute})", 3)
                return f"({values}[{codes}[{edge}.id]] if {codes} else {read}({edge}.id))"
            return f"{source.bound('graph.tx.edge_value')}({edge}.label, {edge}.id, {attribute})"
        holder, read = self.value(subject), source.bound("context.read")
        if attribute is None or source.writes or not isinstance(subject, tree.Variable | tree.Call):
            return f"{read}({holder}, {source.constant(key)})"
        # The parts of a path, say, are known to be nodes or relationships only as it runs.
        it, kind = source.temporary(), source.temporary()
        of_edge = f"{source.bound('graph.tx.edge_value')}({it}.label, {it}.id, {attribute})"
        kind_of = source.call(type, f"{it} := {holder}")
        is_edge = f"({kind} := {kind_of}) is {source.constant(EdgeRef)}"
        other = f"{read}({it}, {source.constant(key)})"
        if source.ontology.read_depth(attribute) is Depth.NONE:
            of_node = f"{source.bound('graph.local')}({it}.id, {attribute})"
            other = f"{of_node} if {kind} is {source.constant(NodeRef)} else {other}"
        return f"({of_edge} if {is_edge} else {other})"

    def _node_value(self, subject: Expression, attribute: int, depth: Depth) -> str:
        assert isinstance(subject, tree.Variable)
        source, node = self._source, self._name(subject)
        if depth is not Depth.NONE:
            # The name changes with a class's value, and the plan need not.
            name = source.call(column_name, "graph.ontology", str(attribute))
        elif source.writes or subject.name not in source.instances:
            return f"{source.bound('graph.local')}({node}, {attribute})"
        else:
            name = source.name(array_names.local_values(attribute))
        if source.has_lookups(subject.name) and (depth is not Depth.NONE or source.is_hot):
            codes, values, stand_in = source.lookup(name, f"values({attribute})", 3)
            return f"({values}[{codes}[{node}]] if {codes} else {stand_in}({node}))"
        if depth is not Depth.NONE:
            return f"graph.inheritance.read({node}, {attribute}, {source.constant(depth)})"
        value = source.temporary()
        stored = f"{source.bound('graph.tx.record')}({node}).values.get({attribute})"
        return f"(None if ({value} := {stored}) is {source.constant(UNKNOWN)} else {value})"

    def _has_labels(self, subject: Expression, labels: tuple[str, ...]) -> str:
        source = self._source
        cls = source.ontology.names["class"].get(labels[0])
        if self.form(subject) is Form.NODE and len(labels) == 1 and cls is not None:
            assert isinstance(subject, tree.Variable)
            classes, node = source.ontology.family(cls), self._name(subject)
            family, name = source.constant(classes), source.name(array_names.membership(classes))
            test = f"graph.is_a({node}, {family})"
            if not source.has_lookups(subject.name):
                return test
            if source.is_hot:
                flags, stand_in = source.lookup(name, f"members({family})", 2)
                return f"({flags}[{node}] if {flags} else {stand_in}({node}))"
            mask = source.temporary()  # It saves reading a record, if it happens to be at hand.
            return (
                f"({mask}.lookup[0][{node}] if ({mask} := graph.tx.memo.get({name})) else {test})"
            )
        return f"context.has_labels({self.value(subject)}, {source.constant(labels)})"

    def _logical(self, node: tree.Logical) -> str:
        source, combine = self._source, _LOGICAL[node.operator]
        operands = list(map(self.value, node.operands))
        if node.operator == "XOR":
            return source.call(combine, *operands)
        # An operand that settles the answer keeps the later ones from running, and from failing.
        settling, names = node.operator == "OR", [source.temporary() for _ in operands]
        tests = (
            f"({name} := {each}) is {settling}" for name, each in zip(names, operands, strict=True)
        )
        return f"({settling} if {' or '.join(tests)} else {source.call(combine, *names)})"

    def _arithmetic(self, node: tree.Arithmetic) -> str:
        source, result = self._source, self.value(node.first)
        steps = [(BINARY[sign], self.value(operand)) for sign, operand in node.rest]
        if len(steps) > _LONGEST_NESTED:
            return source.call(
                rows.fold, result, *(f"({source.constant(f)}, {x})" for f, x in steps)
            )
        for function, operand in steps:
            result = source.call(function, result, operand)
        return result

    def _case(self, node: tree.Case) -> str:
        source, subject = self._source, self._source.temporary()
        default = self.value(node.default or tree.Literal(None))
        branches = [
            (
                self.condition(test)
                if node.subject is None
                else source.call(operators.equal, subject, self.value(test)),
                self.value(result),
            )
            for test, result in node.branches
        ]
        if len(branches) > _LONGEST_NESTED:
            lazy = (f"(lambda: {test}, lambda: {result})" for test, result in branches)
            choice = source.call(rows.first_true, f"lambda: {default}", *lazy)
        else:
            choice = (
                "("
                + "".join(f"{result} if {test} else " for test, result in branches)
                + f"{default})"
            )
        if node.subject is None:
            return choice
        return f"(lambda {subject}: {choice})({self.value(node.subject)})"

    def _subquery(self, node: op.PlannedSubquery) -> str:
        arguments = [each.name for each in node.arguments]
        function = self._function_for(node.plan, arguments)
        finish = {"exists": rows.any_row, "count": rows.count_rows, "collect": rows.first_column}
        if not arguments and self._source.is_constant(node.plan):
            return f"context.once({function}, {self._source.constant(finish[node.mode])})"
        call = f"{function}({', '.join(map(self._source.variable, arguments))})"
        return self._source.call(finish[node.mode], call)


def _is_boolean(node: Expression) -> bool:
    """Whether it can give only true, false or null."""
    is_null_test = isinstance(node, tree.Unary) and node.operator in ("IS NULL", "IS NOT NULL")
    return is_null_test or isinstance(node, _ALWAYS_BOOLEAN)
