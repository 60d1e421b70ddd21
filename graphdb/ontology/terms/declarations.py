"""`declare` terms: what a file says of a node besides its name, its place and its values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from graphdb.ontology.scaffold import (
    ENGINE_ATTRIBUTES,
    INSTANCE_RELATIONSHIPS,
    LANGUAGES,
    LINK_NAMES,
    LITERALS,
    SCAFFOLD,
)
from graphdb.ontology.terms.hierarchy import Hierarchy
from graphdb.ontology.terms.keys import KEYS, ROLES, Key
from graphdb.ontology.terms.nodes import Node, NodeTable, read_name
from graphdb.ontology.terms.statements import DeclareStatement, one_of
from graphdb.ontology.terms.term import LineError, Term
from graphdb.ontology.terms.translations import read_tag, read_translations


class Said(NamedTuple):
    """The value of one key. The nodes in it are `Node`s, and `undefined` is None."""

    value: Any
    line: int


class Declarations:
    """Reads each term by itself. Call `check` once every node's role is known."""

    def __init__(self, nodes: NodeTable, statements: Iterable[DeclareStatement]) -> None:
        self._nodes = nodes
        self._entries: dict[Node, dict[str, Said]] = {}
        self._lines: dict[Node, int] = {}
        for statement in statements:
            self._add(statement)

    def saying(self, key: str) -> dict[Node, Said]:
        """The nodes that have the key, other than as false or undefined, in the file's order."""
        found = ((node, entries.get(key)) for node, entries in self._entries.items())
        return {node: said for node, said in found if said and said.value}

    def by_nref(self) -> dict[int, dict[str, Any]]:
        return {
            node.nref: {key: _numbered(said.value) for key, said in entries.items()}
            for node, entries in self._entries.items()
        }

    def lines(self) -> dict[int, int]:
        return {node.nref: line for node, line in self._lines.items()}

    def check(self, subjects: Mapping[Node, str], hierarchy: Hierarchy) -> None:
        for node, entries in self._entries.items():
            for name, said in entries.items():
                _check_subjects(node, name, said, subjects)
        for node, said in self.saying("role").items():
            if said.value == "engine":
                self._check_engine_attribute(node, said.line, hierarchy)
        for node, said in self.saying("tag").items():
            if node not in hierarchy.descendants(self._nodes.scaffold(LANGUAGES)):
                raise LineError(said.line, f"{node} has a tag, so it must be under {LANGUAGES}")
        abstract = self.saying("abstract")
        for instance, classes in hierarchy.classes.items():
            for cls, line in classes.items():
                if cls in abstract:
                    raise LineError(
                        line,
                        f"{instance} can't be a member of {cls},"
                        f" which line {abstract[cls].line} declares abstract",
                    )

    def _add(self, statement: DeclareStatement) -> None:
        node = self._nodes.find(statement.nref, "can't declare")
        if node in self._lines:
            raise LineError(statement.line, f"{node} is declared on line {self._lines[node]} too")
        if statement.entries.type != "map":
            raise statement.entries.mismatch("a map, such as #{type => string}")
        self._lines[node] = statement.line
        entries = self._entries[node] = {}
        for key, value in statement.entries.value:
            name = one_of(key, KEYS, "key")
            if node.nref in SCAFFOLD and KEYS[name].subjects:
                raise LineError(statement.line, f"the scaffold's {node} can't be declared")
            if name in entries:
                raise LineError(key.line, f"the key {name} is repeated")
            entries[name] = Said(self._read(name, KEYS[name], value), key.line)
        stated = [name for name, said in entries.items() if said.value]
        for name in stated:
            if other := next((each for each in KEYS[name].excludes if each in stated), None):
                raise LineError(entries[other].line, f"{node} is {name}, so it can't have {other}")

    def _read(self, name: str, key: Key, term: Term) -> Any:
        if key.may_be_undefined and term.is_atom("undefined"):
            return None
        match key.form:
            case "flag":
                return one_of(term, ("true", "false"), f"value of {name}") == "true"
            case "choice":
                return one_of(term, key.among, name)
            case "node":
                return self._nodes.find(term, f"unknown {name}")
            case "nodes":
                fault = f"{name} has the unknown node"
                return _distinct(name, term, (self._nodes.find(t, fault) for t in _items(term)))
            case "names":
                return _distinct(name, term, map(read_name, _items(term)))
            case "text":
                return read_name(term)
            case "tag":
                return read_tag(term)
            case "translations":
                return read_translations(term)
            case "count":
                if type(term.value) is not int or term.value < 0:
                    raise term.mismatch("an integer that is not negative")
                return term.value
            case "share":
                if type(term.value) not in (int, float) or not 0 <= term.value <= 1:
                    raise term.mismatch("a number from 0 to 1")
                return float(term.value)

    def _check_engine_attribute(self, node: Node, line: int, hierarchy: Hierarchy) -> None:
        if node.name not in (*ENGINE_ATTRIBUTES, *LINK_NAMES):
            known = ", ".join((*ENGINE_ATTRIBUTES, *LINK_NAMES))
            raise LineError(line, f"the engine has no attribute {node.name!r}; it has {known}")
        parent = INSTANCE_RELATIONSHIPS if node.name in LINK_NAMES else LITERALS
        if self._nodes.scaffold(parent) not in hierarchy.parents[node]:
            raise LineError(line, f"the engine's {node} must have the parent {parent}")


def _check_subjects(node: Node, name: str, said: Said, subjects: Mapping[Node, str]) -> None:
    key = KEYS[name]
    if key.subjects and subjects[node] not in key.subjects:
        wanted = "an attribute or an instance" if name == "role" else _any_of(key.subjects)
        is_role = node.kind == "attribute" and key.subjects[-1] in ROLES
        hint = f"; role => {key.subjects[-1]} would make it one" if is_role else ""
        is_ = _any_of([subjects[node]])
        raise LineError(said.line, f"{name} is for {wanted}, but {node} is {is_}{hint}")
    for named in said.value if isinstance(said.value, list) else [said.value]:
        if isinstance(named, Node) and subjects[named] not in key.among:
            raise LineError(said.line, f"expected {_any_of(key.among)} in {name}, found {named}")


def _any_of(subjects: Iterable[str]) -> str:
    nouns = ("engine attribute" if each == "engine" else each for each in subjects)
    return " or ".join(f"{'an' if noun[0] in 'aei' else 'a'} {noun}" for noun in nouns)


def _items(term: Term) -> list[Term]:
    if term.type != "list":
        raise term.mismatch("a list")
    return list(term.value)


def _distinct(name: str, term: Term, items: Iterator[Node | str]) -> list[Node | str]:
    seen: dict[Node | str, None] = {}
    for item in items:
        if item in seen:
            shown = item if isinstance(item, Node) else repr(item)
            raise LineError(term.line, f"{name} has {shown} twice")
        seen[item] = None
    return list(seen)


def _numbered(value: Any) -> Any:
    if isinstance(value, list):
        return [_numbered(item) for item in value]
    return value.nref if isinstance(value, Node) else value
