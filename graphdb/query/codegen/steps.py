"""The loops that find nodes and follow relationships."""

from __future__ import annotations

from itertools import chain, islice

from graphdb.instances.paths import pair_finder
from graphdb.query.codegen.body import Body
from graphdb.query.codegen.expressions import ExpressionWriter
from graphdb.query.codegen.source import Form, Source
from graphdb.query.planning import operators as op
from graphdb.query.planning.array_plans import joins_instances
from graphdb.query.runtime import rows
from graphdb.storage.keys import FIRST_ROW
from graphdb.values.refs import EdgeRef


class StepWriter:
    def __init__(self, source: Source, expressions: ExpressionWriter, read: set[str]) -> None:
        """`read` are the variables whose values the statement uses anywhere."""
        self._source = source
        self._expressions = expressions
        self._read = read
        self._lists: set[str] = set()

    def write(self, operator: op.Operator, body: Body) -> None:
        source = self._source
        self._note_instances(operator)
        match operator:
            case op.Narrow(node, value):
                found = self._expressions.node_id(value)
                body.require(f"(({source.declare(node, Form.NODE)} := {found}) is not None)")
            case op.Find(node):
                found = self._candidates(operator)
                if operator.with_ontology:
                    found = source.call(chain, found, "graph.connected_ontology()")
                body.loop(source.declare(node, Form.NODE), found)
            case op.Expand():
                self._expand(operator, body)
            case op.Ends():
                edge, route = (
                    source.variable(operator.relationship),
                    source.constant(operator.route),
                )
                ends = (source.declare(end, Form.NODE) for end in operator.binds())
                body.loop(", ".join(ends), f"context.ends({route}, {edge})")
                self._keep_distinct(operator, f"{edge}.id", body)
            case op.Walk():
                self._walk(operator, body)
            case op.BuildPath(path, start, steps):
                parts = map(source.variable, (start, *steps))
                body.emit(f"{source.declare(path)} = {source.call(rows.build_path, *parts)}")

    def _note_instances(self, operator: op.Operator) -> None:
        source = self._source
        if isinstance(operator, op.Scan | op.Seek | op.SeekById) and not operator.with_ontology:
            source.instances.add(operator.node)
        elif (
            isinstance(operator, op.Expand | op.Walk)
            and not operator.into
            and operator.source in source.instances
            and not source.in_environment
            and joins_instances(operator.route, source.ontology)
        ):
            source.instances.add(operator.target)

    def _candidates(self, find: op.Find) -> str:
        source = self._source
        if isinstance(find, op.Seek | op.SeekById):
            return self._expressions.candidates(find)
        assert isinstance(find, op.Scan)
        if find.label is None:
            return "graph.tx.instances()"
        cls = source.ontology.names["class"].get(find.label)
        return (
            "()"
            if cls is None
            else f"graph.members({source.constant(source.ontology.family(cls))})"
        )

    def _expand(self, step: op.Expand, body: Body) -> None:
        source, lanes = self._source, step.route.lanes
        here, route = source.variable(step.source), source.constant(step.route)
        there = (
            source.variable(step.target) if step.into else source.declare(step.target, Form.NODE)
        )
        edge = source.declare(step.relationship, Form.EDGE)
        pair = f"{edge}.id"
        if step.into and body.depth > 1 and not source.writes:
            # The end that was bound first changes least often.
            turned = body.is_older(step.source, step.target)
            pairs = source.temporary("pairs")
            body.before_pipeline(
                f"{pairs} = {source.call(pair_finder, 'graph', route, str(turned))}"
            )
            body.loop(edge, f"{pairs}({there}, {here})" if turned else f"{pairs}({here}, {there})")
        elif step.into:
            body.loop(edge, f"{source.bound('graph.hops_to')}({route}, {here}, {there})")
        elif (lanes is None or len(lanes) != 1) and step.relationship not in self._read:
            body.loop(f"{there}, {edge}", f"{source.bound('graph.rows')}({route}, {here})")
            source.forms[step.relationship], pair = Form.EDGE_ID, edge
        elif lanes is None or len(lanes) != 1:
            body.loop(f"{there}, {edge}", f"{source.bound('graph.hops')}({route}, {here})")
        else:
            (label, row, _), pair = lanes[0], edge
            body.loop(
                f"{there}, {pair}", f"{source.bound('graph.tx.rows')}({label}, {row}, {here})"
            )
            source.forms[step.relationship], source.labels[step.relationship] = Form.EDGE_ID, label
        self._keep_distinct(step, pair, body)
        if source.forms[step.relationship] is Form.EDGE_ID and step.relationship in self._read:
            ends = (here, there) if row == FIRST_ROW else (there, here)
            body.emit(f"{edge} = {source.call(EdgeRef, pair, str(label), *ends)}")
            source.forms[step.relationship] = Form.EDGE

    def _keep_distinct(self, step: op.Step, pair: str, body: Body) -> None:
        source = self._source
        for earlier in step.distinct_from:
            other = source.variable(earlier)
            if earlier in self._lists:
                body.require(f"({pair} not in {source.call(rows.pair_ids, other)})")
            else:
                other += "" if source.forms[earlier] is Form.EDGE_ID else ".id"
                body.require(f"({pair} != {other})")

    def _walk(self, step: op.Walk, body: Body) -> None:
        source, expressions = self._source, self._expressions
        allow = expressions.function([step.allow[0]], step.allow[1]) if step.allow else "None"
        route, length = source.constant(step.route), source.constant(step.length)
        caps = "".join(f", ({sign!r}, {expressions.value(bound)})" for sign, bound in step.caps)
        search = f"context.search({route}, {length}, {allow}{caps})"
        here = source.variable(step.source)
        there = (
            source.variable(step.target) if step.into else source.declare(step.target, Form.NODE)
        )
        trail = source.temporary("trail")
        in_order = f"{trail}[::-1]" if step.backwards else f"{trail}[:]"
        if isinstance(step, op.Reach):
            if step.into:
                body.require(f"{search}.joins({here}, {there})")
            else:
                body.loop(there, f"{search}.reachable({here})")
            return
        if isinstance(step, op.Shortest):
            if not step.into:
                found = source.temporary("trails")
                body.loop(f"{there}, {found}", f"{search}.shortest_to_all({here})")
            elif step.accept is None:
                found = f"{search}.shortest({here}, {there})"
            else:
                # A walk between bound ends runs the way its pattern does.
                steps = source.declare(step.relationship)
                path = source.declare(step.path) if step.path else "_"
                test = f"lambda {steps}, {path}: {expressions.condition(step.accept)}"
                built = source.call(rows.build_path, here, trail)
                accept = f"lambda {trail}: ({test})({trail}, {built})"
                found = f"{search}.shortest_where({here}, {there}, {accept})"
            body.loop(trail, found if step.every else source.call(islice, found, "1"))
        else:
            taken = source.call(rows.pair_ids, *map(source.variable, step.distinct_from))
            if step.into:
                body.loop(trail, f"{search}.trails_between({here}, {there}, {taken})")
            elif isinstance(step, op.Trails) and step.unread:
                body.loop(there, f"{search}.ends({here}, {taken})")
                return
            else:
                body.loop(f"{there}, {trail}", f"{search}.trails({here}, {taken})")
        self._lists.add(step.relationship)
        # Copying each trail of a chain would take quadratic time, so filters go first.
        body.defer(step.relationship, f"{source.declare(step.relationship)} = {in_order}")
