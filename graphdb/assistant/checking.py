"""Checking a model's query against the schema, in words from which the model can repair it.

The engine would run most of these mistakes, and give no rows or nulls, which look like an answer.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from graphdb.assistant.outline import Outline, quoted, relationship_entry
from graphdb.errors import did_you_mean
from graphdb.query.checks import Checked, check
from graphdb.query.runtime.signatures import Type
from graphdb.query.syntax import tree
from graphdb.query.syntax.parser import parse

_MOST_LISTED = 12
_MOST_PROBLEMS = 4


class Problem(NamedTuple):
    """It is not `certain` if the names are right, and only nothing in the data fits them."""

    text: str
    certain: bool = True


def problems(outline: Outline, text: str) -> list[Problem]:
    """Raises `QueryError` if the text is not valid Cypher."""
    checked = check(parse(text), text)
    nodes = list(tree.walk(checked.query))
    if checked.writes:
        return [Problem("the query must only read, and this one writes")]
    if any(isinstance(node, tree.LoadCsv) for node in nodes):
        return [Problem("the query can't read files")]
    if checked.parameters:
        return [Problem(f"write the value itself in place of ${next(iter(checked.parameters))}")]
    if not checked.command and not any(
        isinstance(node, tree.Pattern | tree.ProcedureCall) for node in nodes
    ):
        return [Problem("the query reads nothing from the graph; it needs a MATCH")]
    checker = _Checker(outline, checked, nodes)
    found = list(checker.names()) or [*checker.steps(), *checker.properties()]
    return sorted(dict.fromkeys(found), key=lambda each: not each.certain)[:_MOST_PROBLEMS]


class _Checker:
    def __init__(self, outline: Outline, checked: Checked, nodes: list[tree.Syntax]) -> None:
        self._outline, self._types, self._nodes = outline, checked.types, nodes
        # The checks have given each variable a name of its own, so scopes need no care.
        self._labels: dict[str | None, tuple[str, ...]] = defaultdict(tuple)
        self._steps: dict[str | None, tuple[str, ...]] = defaultdict(tuple)
        for node in nodes:
            match node:
                case tree.NodePattern(str(variable), labels):
                    self._labels[variable] = self._labels[variable] or labels
                case tree.RelationshipPattern(str(variable), types):
                    self._steps[variable] = self._steps[variable] or types
                case tree.Item(tree.Variable(source), variable=variable):
                    self._labels[variable] = self._labels[source]
                    self._steps[variable] = self._steps[source]

    def names(self) -> Iterator[Problem]:
        for node in self._nodes:
            match node:
                case tree.RelationshipPattern(types=types):
                    yield from self._unknown_types(types)
                case tree.HasLabels(tree.Variable(name), types) if self._is_step(name):
                    yield from self._unknown_types(types)
                case tree.NodePattern(labels=labels) | tree.HasLabels(labels=labels):
                    for label in labels:
                        if label not in self._outline.class_names:
                            yield _unknown("label", label, self._outline.classes)

    def steps(self) -> Iterator[Problem]:
        for node in self._nodes:
            if isinstance(node, tree.Pattern):
                for at, step in enumerate(node.relationships):
                    ends = [self._of_node(each) for each in node.nodes[at : at + 2]]
                    yield from self._step(step, *(ends[::-1] if step.direction == "in" else ends))

    def properties(self) -> Iterator[Problem]:
        outline = self._outline
        for is_node, names, key in dict.fromkeys(self._keys()):
            shown, match = _nodes(_both(names)) if is_node else _relationships(names)
            holders = outline.classes.values() if is_node else outline.relationships.values()
            chosen = [each for each in holders if each.name in names] or holders
            there = dict.fromkeys(held.name for each in chosen for held in each.properties)
            known = key in outline.property_names
            if key in there or (known and key == "stale"):
                continue
            if not known or outline.has(f"{match} WHERE x.{quoted(key)} IS NOT NULL") is False:
                yield Problem(f"{shown} has no property {key!r:.80}{_hint(key, there)}", not known)

    def _unknown_types(self, types: tuple[str, ...]) -> Iterator[Problem]:
        for name in types:
            if name not in self._outline.relationship_names:
                yield _unknown("relationship", name, self._outline.relationships)

    def _step(self, step: tree.RelationshipPattern, start: str, end: str) -> Iterator[Problem]:
        if not step.types or (step.length and step.length[0] == 0):
            return
        link = f"-[{_either(step.types)}]-{'>' * (step.direction != 'both')}"

        def fits(start: str, end: str) -> bool | None:
            # Of a longer path, only the first and the last step are known.
            pairs = [(start, ""), ("", end)] if step.length else [(start, end)]
            found = [self._outline.has(f"MATCH ({a}){link}({b})") for a, b in pairs]
            return False if False in found else None if None in found else True

        if fits(start, end) is not False:
            return
        if fits(end, start):
            yield Problem(f"the arrow points the wrong way: the graph has ({end}){link}({start})")
            return
        pairs = self._outline.relationships.values()
        used = [each for each in pairs if {each.name, each.reciprocal} & {*step.types}]
        real = f"; it has {relationship_entry(used[0]).text}" if used else ""
        yield Problem(f"the graph has no ({start}){link}({end}){real}", certain=False)

    def _keys(self) -> Iterator[tuple[bool, tuple[str, ...], str]]:
        """Whether a node holds each property, the holder's labels or types, and the key."""
        for node in self._nodes:
            match node:
                case tree.NodePattern(variable, labels, tree.MapOf(entries)):
                    yield from ((True, labels or self._labels[variable], k) for k, _ in entries)
                case tree.RelationshipPattern(types=types, properties=tree.MapOf(entries)):
                    yield from ((False, types, key) for key, _ in entries)
                case tree.Property(tree.Variable(name), key):
                    if self._is_step(name):
                        yield False, self._steps[name], key
                    elif self._types.get(name) == Type.NODE:
                        yield True, self._labels[name], key

    def _is_step(self, variable: str) -> bool:
        return self._types.get(variable) == Type.RELATIONSHIP

    def _of_node(self, node: tree.NodePattern) -> str:
        return _both(node.labels or self._labels[node.variable])


def _both(labels: tuple[str, ...]) -> str:
    return "".join(f":{quoted(label)}" for label in labels)


def _either(types: tuple[str, ...]) -> str:
    return ":" + "|".join(map(quoted, types)) if types else ""


def _nodes(labels: str) -> tuple[str, str]:
    return f"({labels})" if labels else "a node", f"MATCH (x{labels})"


def _relationships(types: tuple[str, ...]) -> tuple[str, str]:
    shown = f"[{_either(types)}]" if types else "a relationship"
    return shown, f"MATCH ()-[x{_either(types)}]->()"


def _unknown(kind: str, name: str, known: Collection[str]) -> Problem:
    return Problem(f"there is no {kind} {name!r:.80}{_hint(name, known)}")


def _hint(name: str, known: Collection[str]) -> str:
    listed = ", ".join(list(known)[:_MOST_LISTED]) + ", ..." * (len(known) > _MOST_LISTED)
    return did_you_mean(name, known) or (listed and f"; use one of {listed}")
