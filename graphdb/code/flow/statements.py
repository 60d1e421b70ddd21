"""The facts of a Python file's statements."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from itertools import islice
from typing import Any

from graphdb.code.facts import Entity, Facts, Key, Link, Omission
from graphdb.code.flow import dependence
from graphdb.code.flow.dependence import Dependence
from graphdb.code.flow.effects import Effects
from graphdb.code.flow.graph import ENTRY, EXIT, Graph
from graphdb.code.flow.source import Excerpt, Source
from graphdb.code.python.ir import member_key
from graphdb.code.python.parsing.syntax import FunctionNode, parameters, statements

MOST_DEPENDENCES = 100_000  # In a function. They can grow as the square of its length.

_PREDICATES = frozenset({"if", "while", "for", "async_for", "case", "except", "assert"})
_TYPES = {
    "AnnAssign": "assign",
    "AsyncFor": "async_for",
    "AsyncFunctionDef": "async_def",
    "AsyncWith": "async_with",
    "AugAssign": "augmented_assign",
    "ClassDef": "class",
    "Delete": "del",
    "ExceptHandler": "except",
    "Expr": "expression",
    "FunctionDef": "def",
    "ImportFrom": "import",
    "TryStar": "try",
    "TypeAlias": "type",
    "match_case": "case",
}

_Definers = Mapping[str, list[Key]]  # The statements that define each of a function's variables.


def add_statements(facts: Facts, path: str, data: bytes, tree: ast.Module, script: Key) -> None:
    """`facts` has the file's symbols, and `script` is the one for its top-level code."""
    _File(path, Source(data), facts).scope(script, tree.body, {})


class _File:
    def __init__(self, path: str, source: Source, facts: Facts) -> None:
        self._path, self._source, self._facts = path, source, facts
        self._symbols = {entity.key: entity for entity in facts.entities}
        self._names: Counter[tuple[Key, str]] = Counter()

    def scope(self, owner: Key, body: list[ast.stmt], around: _Definers) -> None:
        nested = [
            each for each in statements(body) if isinstance(each, FunctionNode | ast.ClassDef)
        ]
        for node in sorted(nested, key=lambda each: each.lineno):
            key = member_key(owner, node.name)
            if isinstance(node, ast.ClassDef):
                self.scope(key, node.body, around)
            elif key in self._symbols:
                self.scope(key, node.body, self._function(key, node, around))

    def _function(self, key: Key, function: FunctionNode, around: _Definers) -> _Definers:
        try:
            graph = Graph(function)
            effects, captured = _effects(function, graph, around)
        except RecursionError:
            return self._leave_out(function, "are nested too deeply")
        uses = list(islice(dependence.data(graph, effects), MOST_DEPENDENCES + 1))
        decisions = list(islice(dependence.control(graph), MOST_DEPENDENCES + 1))
        for kind, found in ("data", uses), ("control", decisions):
            if len(found) > MOST_DEPENDENCES:
                cause = f"have over {MOST_DEPENDENCES:,} {kind} dependences"
                return self._leave_out(function, cause)
        nodes = self._entities(key, graph, effects)
        flow = ((e.source, node, e.branch) for node, edges in enumerate(graph.into) for e in edges)
        self._link("CONTROL_FLOW", "branches", nodes, flow)
        self._link("CONTROL_DEP", "branches", nodes, decisions)
        self._link("DATA_DEP", "variables", nodes, [*uses, *((*e, "") for e in graph.subjects)])
        entry = nodes[ENTRY]
        ends = ((start, entry.key, name) for name in captured for start in around[name])
        self._add("DATA_DEP", "variables", ends, {entry.key: entry})

        definers = defaultdict(list)
        for entity in {each.key: each for each in nodes}.values():
            for name in entity.values["variables_defined"]:
                definers[name].append(entity.key)
        own = effects[ENTRY].binds.union(*(each.locals for each in effects))
        own.difference_update(*(each.globals for each in effects))
        return {name: definers[name] for name in own}

    def _leave_out(self, function: FunctionNode, cause: str) -> _Definers:
        message = f"the statements of {function.name} are left out, as they {cause}"
        self._facts.problems.append(Omission(self._path, function.lineno, message))
        return {}

    def _entities(self, function: Key, graph: Graph, effects: list[Effects]) -> list[Entity]:
        """Each node's. The copies of a statement share one."""
        head, last = self._source.excerpt(graph.statements[ENTRY]), graph.statements[EXIT]
        end: int = getattr(last, "end_lineno", 0)
        entry = self._entity(function, "entry", head, effects[ENTRY])
        exit_ = self._entity(function, "exit", Excerpt(end, end, ""), effects[EXIT])
        made: dict[ast.AST, Entity] = {}
        for statement, own in zip(graph.statements[2:], effects[2:], strict=True):
            if statement not in made:
                kind = type(statement).__name__
                excerpt = self._source.excerpt(statement)
                if isinstance(statement, ast.ClassDef):
                    excerpt = excerpt._replace(end_line=statement.end_lineno or excerpt.end_line)
                made[statement] = self._entity(
                    function, _TYPES.get(kind, kind.lower()), excerpt, own
                )
        return [entry, exit_, *(made[statement] for statement in graph.statements[2:])]

    def _entity(self, function: Key, kind: str, excerpt: Excerpt, effects: Effects) -> Entity:
        """It is named by its text, so it stays the same entity when lines move."""
        name = f"{kind}#{blake2b(excerpt.text.encode(), digest_size=4).hexdigest()}"
        self._names[function, name] += 1
        if (count := self._names[function, name]) > 1:
            name += f"-{count}"
        values: dict[str, Any] = {
            "statement_type": kind,
            **excerpt._asdict(),
            "variables_defined": sorted({name for name, _ in effects.definitions()}),
            "variables_used": sorted({name for name, _ in effects.reads}),
        }
        cls = "Predicate" if kind in _PREDICATES else "Statement"
        qualified_name = f"{self._symbols[function].qualified_name}.{name}"
        entity = Entity(
            f"statement:{name}\0{function}", cls, name, qualified_name, function, values
        )
        self._facts.entities.append(entity)
        return entity

    def _link(
        self, type_: str, value: str, nodes: list[Entity], pairs: Iterable[Dependence]
    ) -> None:
        ends = ((nodes[start].key, nodes[end].key, label) for start, end, label in pairs)
        self._add(type_, value, ends, {each.key: each for each in nodes})

    def _add(
        self,
        type_: str,
        value: str,
        ends: Iterator[tuple[Key, Key, str]],
        targets: Mapping[Key, Entity],
    ) -> None:
        labels: defaultdict[tuple[Key, Key], set[str]] = defaultdict(set)
        for start, end, label in ends:
            labels[start, end].add(label)
        for (start, end), found in sorted(labels.items()):
            if type_ == "CONTROL_FLOW" and len(found) > 1 and "" in found:
                found.add("next")  # Or it would seem to be taken only on the other branch.
            values = {value: sorted(found - {""})} if found != {""} else {}
            line = targets[end].values["line"]
            self._facts.links.append(Link(type_, start, end, [line], values=values))


def _effects(
    function: FunctionNode, graph: Graph, around: _Definers
) -> tuple[list[Effects], set[str]]:
    """Each node's, and the variables that the function takes from the one around it."""
    own = {each: Effects.of(each) for each in dict.fromkeys(graph.statements[2:])}
    _follow_closures(list(own.values()))
    entry = Effects()
    entry.binds = {each.arg for each in parameters(function.args)}
    mentioned: set[str] = set()
    shared: set[str] = set()
    hidden = set(entry.binds)
    for each in own.values():
        mentioned.update(name for name, _ in each.reads | each.updates)
        hidden |= each.locals | each.globals
        shared |= each.nonlocals
    captured = ((mentioned - hidden) | shared) & around.keys()
    entry.binds |= captured
    return [entry, Effects(), *(own[each] for each in graph.statements[2:])], captured


def _follow_closures(effects: list[Effects]) -> None:
    """A closure reads and writes when it is called, so each mention of its name does so too."""
    closures = defaultdict(list)
    for each in effects:
        if each.deferred:
            for name in each.binds:
                closures[name].append(each.deferred)
    for each in effects if closures else ():
        followed: set[str] = set()
        while names := {name for name, _ in each.reads if name in closures} - followed:
            followed |= names
            for deferred in (deferred for name in names for deferred in closures[name]):
                each.reads |= deferred.reads
                each.updates |= deferred.updates
