"""The TCK's notation for values, and our results, brought to one comparable form."""

import math
import re
from collections import Counter

import lark

import graphdb

_GRAMMAR = r"""
?value: "null" -> null | "true" -> true | "false" -> false | NUMBER -> number | STRING -> string
      | "[" (value ("," value)*)? "]" -> items
      | map | node | relationship | path
map: "{" (entry ("," entry)*)? "}"
entry: NAME ":" value
node: "(" labels [map] ")"
labels: (":" NAME)*
relationship: "[" ":" NAME [map] "]"
path: "<" node step* ">"
step: "-" relationship "->" node -> forwards
    | "<-" relationship "-" node -> backwards
NAME: /[^\W\d]\w*|`[^`]*`/
NUMBER: /-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|NaN|-?Inf/
STRING: /'([^'\\]|\\.)*'/s
%ignore /\s+/
"""
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


@lark.v_args(inline=True)
class _Values(lark.Transformer):
    def null(self):
        return None

    def true(self):
        return True

    def false(self):
        return False

    def number(self, text):
        return int(text) if re.fullmatch(r"-?\d+", text) else float(text)

    def string(self, text):
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])

    def items(self, *items):
        return list(items)

    def map(self, *entries):
        return dict(entries)

    def entry(self, name, value):
        return name.strip("`"), value

    def labels(self, *names):
        return frozenset(name.strip("`") for name in names)

    def node(self, labels, values):
        return "node", labels, values or {}

    def relationship(self, name, values):
        return "relationship", name.strip("`"), values or {}

    def forwards(self, relationship, node):
        return "->", relationship, node

    def backwards(self, relationship, node):
        return "<-", relationship, node

    def path(self, *steps):
        return "path", *steps


parse = lark.Lark(_GRAMMAR, start="value", parser="lalr", transformer=_Values()).parse


def comparable(value, *, lists_as_bags=False):
    """A hashable form in which 1, 1.0 and true all differ."""

    def form(value):
        match value:
            case graphdb.Node():
                return form(("node", frozenset(value.labels), value.properties))
            case graphdb.Relationship():
                return form(("relationship", value.type, value.properties))
            case graphdb.Path(nodes, relationships):
                steps = (
                    ("->" if step.start == here.nref else "<-", step, there)
                    for here, step, there in zip(nodes, relationships, nodes[1:], strict=False)
                )
                return form(("path", nodes[0], *steps))
            case tuple():
                return tuple(map(form, value))
            case list() if lists_as_bags:
                return "list", frozenset(Counter(map(form, value)).items())
            case list():
                return "list", *map(form, value)
            case dict():
                return "map", frozenset((key, form(item)) for key, item in value.items())
            case float():
                return "float", "NaN" if math.isnan(value) else value
            case bool():
                return "boolean", value
            case None | int() | str() | frozenset():
                return value
        return str(value)  # The TCK writes temporal values as strings.

    return form(value)
