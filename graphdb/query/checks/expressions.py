"""Checks an expression, renames its variables and works out its type."""

from __future__ import annotations

import math

from msgspec import Struct
from msgspec.structs import replace

from graphdb.errors import did_you_mean
from graphdb.query.checks import inference
from graphdb.query.checks.inference import ENTITY, KEYED, NULL, Static, describe, list_of, of
from graphdb.query.checks.labels import label_condition
from graphdb.query.checks.scope import Scope
from graphdb.query.runtime.library import AGGREGATES
from graphdb.query.runtime.signatures import Type
from graphdb.query.runtime.string_functions import NORMAL_FORMS
from graphdb.query.syntax import sugar, tree
from graphdb.query.syntax.tree import Expression

Typed = tuple[Expression, Static]

_BOOLEAN = of(Type.BOOLEAN)
_ANY = of(Type.ANY)
_LITERALS = {
    bool: _BOOLEAN,
    int: of(Type.INTEGER),
    float: of(Type.FLOAT),
    str: of(Type.STRING),
    type(None): of(NULL),
}
_HAS_PROPERTIES = KEYED | Type.TEMPORAL
_FLOATS = {"NAN": math.nan, "INF": math.inf, "INFINITY": math.inf}

# What an error calls the functions that the parser writes in place of operators.
_TITLES = {"cypher.concat": "||", "cypher.entry": "a property's key"}


class ExpressionChecker(Struct):
    scope: Scope
    aggregating: Scope | None = None  # What aggregates' arguments see, where they are allowed.
    in_aggregate: bool = False
    found_aggregate: bool = False
    case_subject: Typed | None = None

    def check(self, node: Expression) -> Typed:
        analysis = self.scope.analysis
        match node:
            case tree.Literal():
                return node, _LITERALS[type(node.value)]
            case tree.Variable():
                if (word := self._bare_word(node)) in _FLOATS:
                    return self.check(tree.Literal(_FLOATS[word], offset=node.offset))
                name = self.scope.resolve(node, node.name)
                return tree.Variable(name, offset=node.offset), analysis.types[name]
            case tree.Property():
                return self._property(node)
            case tree.Parameter():
                first = analysis.parameters.get(node.name, node.offset)
                analysis.parameters[node.name] = min(first, node.offset)
                return node, _ANY
            case tree.Comparison():
                return self._comparison(node)
            case tree.Call():
                return self._call(node)
            case tree.CountRows():
                self._enter_aggregate(node, "count")
                return node, of(Type.INTEGER)
            case tree.Logical():
                operands = [self.condition(each, node.operator) for each in node.operands]
                return replace(node, operands=tuple(operands)), _BOOLEAN
            case tree.Arithmetic():
                return self._arithmetic(node)
            case tree.Unary():
                return self._unary(node)
            case tree.ListOf():
                items = [self.check(each) for each in node.items]
                element = inference.either(known for _, known in items).type
                return replace(node, items=tuple(each for each, _ in items)), list_of(element)
            case tree.MapOf():
                return replace(node, entries=self._entries(node.entries)), of(Type.MAP)
            case tree.MapProjection():
                subject, _ = self.expect(node.subject, _HAS_PROPERTIES, "a map projection")
                entries = self._entries(node.entries)
                return replace(node, subject=subject, entries=entries), of(Type.MAP)
            case tree.HasLabels():
                subject, _ = self.expect(node.subject, ENTITY, "a label test")
                return replace(node, subject=subject), _BOOLEAN
            case sugar.LabelTest():
                subject, known = self.expect(node.subject, ENTITY, "a label test")
                return label_condition(subject, known, node.term, analysis), _BOOLEAN
            case tree.Subscript():
                return self._subscript(node)
            case tree.Slice():
                return self._slice(node)
            case tree.Case():
                return self._case(node)
            case sugar.ExtendedCase():
                return self._extended_case(node)
            case sugar.CaseSubject():
                assert self.case_subject is not None
                return self.case_subject
            case tree.Comprehension():
                return self._comprehension(node)
            case tree.Quantifier():
                source, variable, body = self._iterate(node, f"{node.quantifier}()")
                where = body.condition(node.where, "WHERE")
                return replace(node, variable=variable, source=source, where=where), _BOOLEAN
            case tree.Reduce():
                return self._reduce(node)
            case tree.Subquery():
                return self._subquery(node)
        assert isinstance(node, tree.PatternPredicate)
        return self._pattern_value(node)

    def expect(self, node: Expression, wanted: Type, user: str, kind: str = "SyntaxError") -> Typed:
        checked, known = self.check(node)
        self.scope.analysis.require(node, known, wanted, user, kind)
        return checked, known

    def condition(self, node: Expression, user: str) -> Expression:
        """Check an expression that has to be a boolean, as a bare pattern may be."""
        if isinstance(node, tree.PatternPredicate) and not node.pattern.shortest:
            return self._pattern_exists(node.pattern)
        return self.expect(node, Type.BOOLEAN, user)[0]

    def where(self, node: Expression | None) -> Expression | None:
        return None if node is None else self.condition(node, "WHERE")

    def _bare_word(self, node: Expression) -> str:
        """A name in upper case, if it is free to be a constant because no variable has it."""
        if isinstance(node, tree.Variable) and self.scope.find(node.name) is None:
            return node.name.upper()
        return ""

    def _entries(
        self, entries: tuple[tuple[str, Expression], ...]
    ) -> tuple[tuple[str, Expression], ...]:
        return tuple((key, self.check(value)[0]) for key, value in entries)

    # Operators

    def _property(self, node: tree.Property) -> Typed:
        subject, known = self.check(node.subject)
        kind = "SyntaxError" if known.type is Type.PATH else "TypeError"  # As openCypher has it.
        self.scope.analysis.require(node, known, _HAS_PROPERTIES, f".{node.key}", kind)
        return tree.Property(subject, node.key, offset=node.offset), _ANY

    def _subscript(self, node: tree.Subscript) -> Typed:
        subject, known = self.expect(node.subject, Type.LIST | _HAS_PROPERTIES, "[]", "TypeError")
        if known.type is not Type.LIST:
            return replace(node, subject=subject, index=self.check(node.index)[0]), _ANY
        index, _ = self.expect(node.index, Type.INTEGER, "a list's index", "TypeError")
        return replace(node, subject=subject, index=index), of(known.element)

    def _slice(self, node: tree.Slice) -> Typed:
        subject, known = self.expect(node.subject, Type.LIST, "[..]", "TypeError")
        start, stop = (
            bound and self.expect(bound, Type.INTEGER, "a list's index", "TypeError")[0]
            for bound in (node.start, node.stop)
        )
        return replace(node, subject=subject, start=start, stop=stop), list_of(known.element)

    def _unary(self, node: tree.Unary) -> Typed:
        if node.operator == "NOT":
            return replace(node, operand=self.condition(node.operand, "NOT")), _BOOLEAN
        if node.operator in ("-", "+"):
            signed = Type.NUMBER | Type.TEMPORAL
            operand, known = self.expect(node.operand, signed, f"the sign {node.operator}")
            return replace(node, operand=operand), of(known.type & signed)
        return replace(node, operand=self.check(node.operand)[0]), _BOOLEAN

    def _comparison(self, node: tree.Comparison) -> Typed:
        left, _ = self.check(node.left)
        right, known = self.check(node.right)
        if node.operator == "IN":
            self.scope.analysis.require(node.right, known, Type.LIST, "IN")
        return tree.Comparison(node.operator, left, right, offset=node.offset), _BOOLEAN

    def _arithmetic(self, node: tree.Arithmetic) -> Typed:
        first, left = self.check(node.first)
        rest = []
        for operator, operand in node.rest:
            checked, right = self.check(operand)
            result = inference.arithmetic(operator, left, right)
            if result is None:
                a, b = (
                    "a value" if side.type is Type.ANY else describe(side.type)
                    for side in (left, right)
                )
                message = f"{operator} can't be applied to {a} and {b}"
                raise self.scope.analysis.error(node, message, "InvalidArgumentType")
            rest.append((operator, checked))
            left = result
        return replace(node, first=first, rest=tuple(rest)), left

    def _case(self, node: tree.Case) -> Typed:
        subject = node.subject and self.check(node.subject)[0]
        branches, results = [], []
        for when, then in node.branches:
            test = self.check(when)[0] if subject else self.condition(when, "WHEN")
            value, known = self.check(then)
            branches.append((test, value))
            results.append(known)
        default, known = self.check(node.default) if node.default else (None, of(NULL))
        checked = replace(node, subject=subject, branches=tuple(branches), default=default)
        return checked, inference.either([*results, known])

    def _extended_case(self, node: sugar.ExtendedCase) -> Typed:
        subject, known = self.check(node.subject)
        at, outer = node.offset, self.case_subject
        root = subject.subject if isinstance(subject, tree.Property) else subject
        # A subject that is only a look-up is repeated, which keeps the CASE plain for the planner.
        is_simple = isinstance(root, tree.Variable | tree.Literal | tree.Parameter)
        name = None if is_simple else self.scope.analysis.fresh(None, known)
        self.case_subject = subject if name is None else tree.Variable(name, offset=at), known
        choice, result = self._case(node.choice)
        self.case_subject = outer
        if name is None:
            return choice, result
        once = tree.Comprehension(name, tree.ListOf((subject,), offset=at), None, choice, offset=at)
        return tree.Call("head", (once,), offset=at), result

    # Functions

    def _call(self, node: tree.Call) -> Typed:
        if node.name == "exists":
            return self._exists(node), _BOOLEAN
        if node.name == "normalize" and len(node.arguments) == 2:
            text, form = node.arguments
            if (word := self._bare_word(form)) in NORMAL_FORMS:
                node = replace(node, arguments=(text, tree.Literal(word, offset=form.offset)))
        analysis = self.scope.analysis
        function = AGGREGATES.get(node.name) or analysis.function(node.name)
        if function is None:
            tables = (analysis.library.functions, AGGREGATES)
            names = [each.name for table in tables for each in table.values()]
            message = f"unknown function {node.name!r}{did_you_mean(node.name[:100], names)}"
            raise analysis.error(node, message, "UnknownFunction")
        title = _TITLES.get(node.name, f"{function.name}()")

        checker = self
        if node.name in AGGREGATES:
            checker = self._enter_aggregate(node, function.name)
        elif node.distinct:
            message = f"DISTINCT is for aggregates, and {title} is not one"
            raise analysis.error(node, message, "InvalidAggregation")
        elif self.in_aggregate and not function.deterministic:
            message = f"{title} can't be used inside an aggregate; compute it in a WITH first"
            raise analysis.error(node, message, "NonConstantExpression")

        wanted = function.parameters
        self.check_arity(node, title, len(wanted), function.optional, function.variadic)
        if variable := self.scope.csv_place.get(node.name):
            return tree.Variable(variable, offset=node.offset), analysis.types[variable]
        arguments, types = [], []
        for position, argument in enumerate(node.arguments):
            checked, known = checker.check(argument)
            analysis.require(argument, known, wanted[min(position, len(wanted) - 1)], title)
            arguments.append(checked)
            types.append(known)
        result = inference.call(node.name, function.returns, types)
        return replace(node, arguments=tuple(arguments)), result

    def check_arity(
        self,
        node: tree.Call | tree.ProcedureCall,
        title: str,
        most: int,
        optional: int = 0,
        variadic: bool = False,
    ) -> None:
        given, least = len(node.arguments or ()), most - optional
        if given >= least and (variadic or given <= most):
            return
        count = f"at least {least}" if variadic else f"{least} to {most}" if optional else str(most)
        noun = "argument" if count in ("1", "at least 1") else "arguments"
        message = f"{title} takes {count} {noun}, not {given}"
        raise self.scope.analysis.error(node, message, "InvalidNumberOfArguments")

    def _enter_aggregate(self, node: Expression, name: str) -> ExpressionChecker:
        """The checker for an aggregate's arguments."""
        if self.in_aggregate:
            message = f"{name}() is inside another aggregate; compute it in a WITH first"
            raise self.scope.analysis.error(node, message, "NestedAggregation")
        if self.aggregating is None:
            message = f"the aggregate {name}() can't be used here; compute it in a WITH first"
            raise self.scope.analysis.error(node, message, "InvalidAggregation")
        self.found_aggregate = True
        return ExpressionChecker(self.aggregating, in_aggregate=True)

    def _exists(self, node: tree.Call) -> Expression:
        self.check_arity(node, "exists()", 1)
        (argument,) = node.arguments
        if isinstance(argument, tree.PatternPredicate) and not node.distinct:
            return self._pattern_exists(argument.pattern)
        if isinstance(argument, tree.Property | tree.Subscript) and not node.distinct:
            return tree.Unary("IS NOT NULL", self.check(argument)[0], offset=node.offset)
        message = "exists() needs a property or a pattern; test other values with IS NOT NULL"
        raise self.scope.analysis.error(argument, message, "InvalidArgumentExpression")

    # Loops over a list

    def _iterate(
        self, node: tree.Comprehension | tree.Quantifier | tree.Reduce, user: str
    ) -> tuple[Expression, str, ExpressionChecker]:
        """The list, the variable for its elements, and the checker for the loop's body."""
        source, known = self.expect(node.source, Type.LIST, user)
        body = ExpressionChecker(self.scope.nested(), in_aggregate=self.in_aggregate)
        return source, body.scope.declare(node.variable, of(known.element)), body

    def _comprehension(self, node: tree.Comprehension) -> Typed:
        source, variable, body = self._iterate(node, "a list comprehension")
        where = body.where(node.where)
        result, known = None, self.scope.analysis.types[variable]
        if node.result:
            result, known = body.check(node.result)
        checked = tree.Comprehension(variable, source, where, result, offset=node.offset)
        return checked, list_of(known.type)

    def _reduce(self, node: tree.Reduce) -> Typed:
        initial, start = self.check(node.initial)
        source, variable, body = self._iterate(node, "reduce()")
        if node.accumulator == node.variable:
            raise self.scope.already_bound(node, node.variable, " to the accumulator")
        # Each step may change the accumulator's type.
        accumulator = body.scope.declare(node.accumulator, _ANY)
        step, known = body.check(node.step)
        checked = tree.Reduce(accumulator, initial, variable, source, step, offset=node.offset)
        return checked, inference.either([start, known])

    # Subqueries

    def _subquery(self, node: tree.Subquery) -> Typed:
        analysis = self.scope.analysis
        query = analysis.check_query(node.query, self.scope, node.mode)
        checked = replace(node, query=query)
        if node.mode != "collect":
            return checked, _BOOLEAN if node.mode == "exists" else of(Type.INTEGER)
        element = NULL
        for branch in query.queries if isinstance(query, tree.Union) else (query,):
            final = branch.clauses[-1]
            assert isinstance(final, tree.Projection)
            if len(final.items) != 1:
                message = "COLLECT { } has to return exactly one column"
                raise analysis.error(final, message, "InvalidClauseComposition")
            element |= analysis.types[final.items[0].variable].type
        return checked, list_of(element)

    def _pattern_exists(self, pattern: tree.Pattern) -> Expression:
        # Unlike EXISTS { }, a bare pattern may not bring in variables.
        for element in tree.children(pattern):
            assert isinstance(element, tree.NodePattern | tree.RelationshipPattern)
            if element.variable is not None:
                self.scope.resolve(element, element.variable)
        at = pattern.offset
        query = tree.Query((tree.Match((pattern,), None, offset=at),), offset=at)
        return self._subquery(tree.Subquery("exists", query, offset=at))[0]

    def _pattern_value(self, node: tree.PatternPredicate) -> Typed:
        """`shortestPath(...)` as a value: the paths that a MATCH of it would find."""
        if not node.pattern.shortest:
            message = "a pattern is only a condition; for a value use EXISTS { } or COUNT { }"
            raise self.scope.analysis.error(node, message, "UnexpectedSyntax")
        taken = {getattr(each, "variable", None) for each in tree.walk(node)}
        name = "path"
        while name in taken or self.scope.find(name):
            name += "_"
        at = node.offset
        match = tree.Match((replace(node.pattern, variable=name),), None, offset=at)
        item = tree.Item(tree.Variable(name, offset=at), name, False, offset=at)
        final = tree.Projection(True, False, False, (item,), (), None, None, None, offset=at)
        query = tree.Query((match, final), offset=at)
        paths, known = self._subquery(tree.Subquery("collect", query, offset=at))
        if node.pattern.shortest == "all":
            return paths, known
        return tree.Call("head", (paths,), offset=at), of(Type.PATH)
