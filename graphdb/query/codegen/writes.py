"""The lines that change the graph. The names that they use have been added to the ontology."""

from __future__ import annotations

from graphdb.query.codegen.body import Body, row_of
from graphdb.query.codegen.expressions import ExpressionWriter
from graphdb.query.codegen.source import Form, Source
from graphdb.query.planning import operators as op
from graphdb.query.runtime import rows
from graphdb.query.syntax import tree


class UpdateWriter:
    def __init__(self, source: Source, expressions: ExpressionWriter) -> None:
        self._source = source
        self._expressions = expressions

    def write(self, operator: op.Operator, body: Body) -> None:
        source, expressions = self._source, self._expressions
        match operator:
            case op.CreateNode(node, labels, properties):
                created = f"graph.create({self._classes(labels)}, {self._values(properties)})"
                body.emit(f"{source.declare(node, Form.NODE)} = {created}")
            case op.CreateRelationship(relationship, name, start, end, properties, template):
                label = source.ontology.names["relationship"][name]
                ends = ", ".join(map(expressions.node_id, (start, end)))
                created = f"context.connect({label}, {ends}, {self._values(properties)})"
                if template:
                    created = f"context.put_under({created}, {expressions.value(template)})"
                body.emit(f"{source.declare(relationship, Form.EDGE)} = {created}")
            case op.Assign(assignment):
                body.emit(self._assignment(assignment))
            case op.RefuseUnmatchable(key, value):
                body.emit(
                    source.call(
                        rows.refuse_unmatchable, source.constant(key), expressions.value(value)
                    )
                )
            case op.Delete(targets, detach):
                doomed = source.temporary("doomed")
                body.before_pipeline(f"{doomed} = []")
                body.emit(f"{doomed}.extend({row_of(map(expressions.value, targets))})")
                held = body.materialise()
                body.emit(f"context.delete({doomed}, {detach}, {operator.offset})")
                body.end_pipeline()
                body.loop(row_of(body.live()), held)
            case _:
                raise AssertionError(operator)

    def _assignment(self, assignment: tree.Assignment) -> str:
        expressions = self._expressions
        if isinstance(assignment, tree.SetLabels):
            method = "remove_labels" if assignment.remove else "add_labels"
            node = expressions.node_id(assignment.subject)
            return f"context.{method}({node}, {self._classes(assignment.labels)})"
        if isinstance(assignment, tree.SetName):
            language, value = map(expressions.value, (assignment.language, assignment.value))
            return (
                f"context.set_name({expressions.node_id(assignment.subject)}, {language}, {value})"
            )
        subject = expressions.value(assignment.subject)
        if isinstance(assignment, tree.SetProperties):
            values = expressions.value(assignment.value)
            return f"context.set_map({subject}, {values}, {assignment.replace})"
        changes = self._values(tree.MapOf(((assignment.key, assignment.value),)))
        if expressions.form(assignment.subject) is Form.NODE:
            return f"graph.set_values({expressions.node_id(assignment.subject)}, {changes})"
        return f"context.set_values({subject}, {changes})"

    def _classes(self, labels: tuple[str, ...]) -> str:
        known = self._source.ontology.names["class"]
        return row_of(str(known[label]) for label in labels if label in known)

    def _values(self, properties: tree.Expression | None) -> str:
        known, value = self._source.ontology.names["property"], self._expressions.value
        if properties is None:
            return "{}"
        if isinstance(properties, tree.MapOf) and all(
            key in known for key, _ in properties.entries
        ):
            return (
                "{" + ", ".join(f"{known[key]}: {value(v)}" for key, v in properties.entries) + "}"
            )
        return f"context.by_attribute({value(properties)})"
