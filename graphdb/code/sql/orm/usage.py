"""Follows models through a file's expressions, to the calls that reach the database."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from graphdb.code.facts import Key
from graphdb.code.sql.orm import verbs
from graphdb.code.sql.orm.alchemy import is_library
from graphdb.code.sql.orm.models import USER, File, Model
from graphdb.code.sql.orm.sketch import Site, Term, last_name, qualified_name
from graphdb.code.sql.summary import Access, Mention, Name, Use

_SESSION = re.compile(r"(?i)sess|^_?(?:db|s|tx|uow)$|database")
_RESULTS = ("execute", "exec", "scalars", "scalar", "stream_scalars", "paginate", "first_or_404")
_INSTANCES = ("new", "row", "instance")


class Value(NamedTuple):
    """`kind` is one of these.

    class, column, query; new (made by its class), row (fetched), instance (either);
    related (a manager, perhaps with a table between); statement (one that changes rows);
    function (any other name); object (an instance of any other class)
    """

    kind: str
    key: Key
    name: str = ""  # Of a column.
    through: Name | None = None


class Usage:
    def __init__(
        self, file: File, model: Callable[[Key], Model | None], alias: Callable[[str], list[Key]]
    ) -> None:
        self._file = file
        self._terms = file.body.terms
        self._model = model
        self._alias = alias
        self._values: list[tuple[Value, ...]] = []
        # A term's parts come before it.
        for term in self._terms:
            self._values.append(tuple(dict.fromkeys(self._evaluate(term))))

    def uses(self) -> list[Use]:
        found = []
        for site in self._file.body.sites:
            use, term = Use(site.owner, site.line, []), self._terms[site.term]
            if term.operation == "call":
                self._call(use, site, term)
            else:
                for value in self._values[site.term]:
                    if value.kind == "column":
                        self._names(use, value.key, [value.name])
            if use.accesses or use.mentions:
                found.append(use)
        return found

    def _evaluate(self, term: Term) -> Iterable[Value]:
        operation = term.operation
        if operation == "name":
            return self._named(term)
        if operation == "any":
            return [value for number in term.arguments for value in self._values[number]]
        if operation == "call":
            return self._result(term)
        values = self._values[term.of] if term.of else ()
        if operation == "attribute":
            found = [each for value in values for each in self._attribute(value, term.name)]
            return found + [value for number in term.arguments for value in self._values[number]]
        if operation == "instance":
            return [found for value in values for found in self._instance(value, term.name)]
        return [Value("row", v.key) if v.kind in ("query", "related") else v for v in values]

    def _named(self, term: Term) -> Iterator[Value]:
        for target in self._file.targets[term.of]:
            name, attributes = target.name, list(target.attributes)
            if not self._model(name):
                yield Value("function", name, ".".join(attributes))
                continue
            values = [Value("class", name)]
            for attribute in attributes:
                values = [found for value in values for found in self._attribute(value, attribute)]
            yield from values

    def _instance(self, value: Value, container: str) -> list[Value]:
        if value.kind == "class":
            return [Value("query" if container else "instance", value.key)]
        if value.kind == "function" and not value.name:  # Perhaps a manager of these models.
            return [Value("query", key) for key in self._alias(value.key)]
        return []

    def _attribute(self, value: Value, name: str) -> list[Value]:
        if not (model := self._model(value.key)):
            return []
        if value.kind == "class":
            if name in model.managers or (name == "query" and not model.is_django):
                return [Value("query", value.key)]
            if not model.is_django and name in ("c", "columns", "__table__"):
                return [value]
            if not model.is_django and name in model.columns:
                return [Value("column", value.key, name)]
        if value.kind in ("query", "related") and name == "model":
            return [Value("class", value.key)]
        if value.kind in _INSTANCES and name == "__class__":
            return [Value("class", value.key)]
        relation = model.relations.get(name)
        if not relation or not self._model(relation.target):
            return []
        if value.kind in _INSTANCES:
            return [
                Value("related" if relation.many else "row", relation.target, "", relation.through)
            ]
        return (
            [Value("column", relation.target)]
            if value.kind == "class" and not model.is_django
            else []
        )

    def _method(self, term: Term) -> tuple[str, tuple[Value, ...]]:
        """The name that is called, and what stands before its dot."""
        callee = self._terms[term.of]
        if callee.operation == "any":  # Of a field of `self`, which comes first.
            callee = self._terms[callee.arguments[0]]
        if callee.operation == "attribute":
            return callee.name, self._values[callee.of]
        for value in self._values[term.of]:
            if value.kind == "function" and not value.name:
                return last_name(value.key), ()
        return callee.name, ()

    def _given(self, term: Term, *kinds: str, first: bool = False) -> list[Value]:
        numbers = term.arguments[:1] if first else term.arguments
        return [v for number in numbers for v in self._values[number] if v.kind in kinds]

    def _mapped(self, term: Term, *kinds: str, first: bool = False) -> list[Value]:
        """Those of the arguments that are SQLAlchemy's."""
        given = self._given(term, *kinds, first=first)
        return [v for v in given if (model := self._model(v.key)) and not model.is_django]

    def _is_statement(self, term: Term) -> bool:
        """Whether it calls the library's own `select`, or that of Flask's `db`."""
        callee = self._terms[term.of]
        base = callee.of if callee.operation == "attribute" else term.of
        if self._terms[base].name == "session":
            return False
        functions = [value for value in self._values[base] if value.kind == "function"]
        return any(is_library(v.key) or last_name(v.key) == "db" for v in functions)

    def _result(self, term: Term) -> list[Value]:
        if made := [Value("new", v.key) for v in self._values[term.of] if v.kind == "class"]:
            return made
        name, receivers = self._method(term)
        found = []
        for value in receivers:
            if value.kind in ("query", "related"):
                fetched = name in verbs.FETCHING or name.startswith("create_")
                if fetched or name in verbs.LAZY or name not in verbs.QUERY:
                    found.append(Value("row" if fetched else "query", value.key))
            elif value.kind == "statement" or (
                value.kind == "row" and name in (*_RESULTS, *verbs.FETCHING, "all", "unique")
            ):
                found.append(value)
            elif value.kind == "class" and name in verbs.STATEMENTS:  # `table.select()`.
                found.append(Value("query" if name == "select" else "statement", value.key))
        if found or not term.arguments:
            return found or self._looked_up(name, term)
        if name == "query" or (name in verbs.STATEMENTS and self._is_statement(term)):
            kind = "query" if name in ("query", "select") else "statement"
            return [Value(kind, v.key) for v in self._mapped(term, "class", "column", first=True)]
        if name in _RESULTS or name in verbs.SHORTCUTS or name in ("get", "get_one", "get_or_404"):
            return [Value("row", v.key) for v in self._given(term, "class", "query", first=True)]
        if name in ("list", "sorted", "tuple", "set", "reversed", "next", "iter", "merge"):
            return [
                Value("row", v.key) for v in self._given(term, "query", *_INSTANCES, first=True)
            ]
        if name == "aliased":
            return self._mapped(term, "class", first=True)
        if name == "type":
            return [Value("class", value.key) for value in self._given(term, *_INSTANCES)]
        if name in ("count", "sum", "min", "max", "avg", "distinct"):
            return self._mapped(term, "column")
        return self._looked_up(name, term)

    def _looked_up(self, name: str, term: Term) -> list[Value]:
        label = USER if name == "get_user_model" else ""
        if name == "get_model":
            label = ".".join(self._terms[number].name for number in term.arguments[:2]).lower()
        return [Value("class", key) for key in self._alias(label)] if label else []

    def _call(self, use: Use, site: Site, term: Term) -> None:
        name, receivers = self._method(term)
        for value in receivers:
            if model := self._model(value.key):
                self._on_model(use, site, name, value, model)
        if any(value.kind in ("query", "statement") for value in receivers):
            if name in ("join", "outerjoin", "select_from", "with_entities"):
                for value in self._mapped(term, "class", "column", first=name != "with_entities"):
                    self._access(use, value.key, ("READS",))
        elif name == "query" or (name in verbs.STATEMENTS and self._is_statement(term)):
            for value in self._mapped(term, "class", "column"):
                quiet = site.refined and name == "query"
                self._access(
                    use, value.key, () if quiet else (verbs.STATEMENTS.get(name, "READS"),)
                )
        elif name in verbs.SHORTCUTS:
            if any(qualified_name(v.key).startswith("django.") for v in self._callee(term)):
                for value in self._given(term, "class", "query", "related", first=True):
                    self._access(use, value.key, ("READS",))
                    self._names(use, value.key, site.names)
        elif name in verbs.SESSION and self._is_session(site, term):
            for value in self._mapped(term, "class", *_INSTANCES, first=True):
                kinds = verbs.SESSION[name]
                self._access(use, value.key, kinds if name == "merge" else _saved(kinds, value))

    def _callee(self, term: Term) -> tuple[Value, ...]:
        callee = self._terms[term.of]
        return (
            self._values[term.of]
            or self._values[callee.of if callee.operation == "attribute" else 0]
        )

    def _is_session(self, site: Site, term: Term) -> bool:
        """Its type is seldom known, and a set has an `add` too."""
        names, waiting = [site.receiver], [self._terms[term.of].of]
        while waiting and len(names) < 20:
            each = self._terms[waiting.pop()]
            names.append(each.name)
            waiting += each.arguments if each.operation == "any" else ()
            waiting += [each.of] if each.of and each.operation != "name" else ()
        return any(map(_SESSION.search, names))

    def _on_model(self, use: Use, site: Site, name: str, value: Value, model: Model) -> None:
        kinds: tuple[Access, ...] = ()
        if value.kind in _INSTANCES and model.is_django and name in verbs.INSTANCE:
            kinds = _saved(
                verbs.INSTANCE[name], value._replace(kind="row") if site.names else value
            )
        elif value.kind == "class" and not model.is_django and name in verbs.STATEMENTS:
            kinds = (verbs.STATEMENTS[name],)
        elif value.kind == "statement":
            kinds = ("WRITES",) if name in verbs.UPSERTS else ()
        elif value.kind in ("query", "related"):
            kinds = () if site.refined and name in verbs.LAZY else verbs.QUERY.get(name, ())
            if value.through:
                between = verbs.RELATED.get(name) or (("READS",) if "READS" in kinds else ())
                use.accesses += [(kind, value.through) for kind in between]
            elif value.kind == "related" and name in verbs.RELATED and not kinds:
                kinds = ("WRITES",)  # It sets their foreign key.
        else:
            return
        self._access(use, value.key, kinds)
        self._names(use, value.key, site.names)

    def _access(self, use: Use, key: Key, kinds: tuple[Access, ...]) -> None:
        if model := self._model(key):
            use.accesses += [(kind, table) for kind in kinds for table in model.tables]

    def _names(self, use: Use, key: Key, names: list[str]) -> None:
        """`author__name__startswith` reads the authors too."""
        for name in names:
            model = self._model(key)
            parts = name.lstrip("-").split("__") if model and model.is_django else [name]
            for part, after in zip(parts, [*parts[1:], ""], strict=True):
                if not model:
                    break
                if column := model.columns.get(part):
                    use.mentions.append(Mention(column[1], ((column[0],),)))
                if not (relation := model.lookups.get(part)):
                    break
                model = self._model(relation.target)
                further = model and (after in model.columns or after in model.lookups)
                if relation.through:
                    use.accesses.append(("READS", relation.through))
                if (further and after not in ("pk", "id")) or not (column or relation.through):
                    self._access(use, relation.target, ("READS",))


def _saved(kinds: tuple[Access, ...], value: Value) -> tuple[Access, ...]:
    """Saving inserts what was just made, and updates what was fetched."""
    if kinds != ("CREATES", "WRITES") or value.kind == "instance":
        return kinds
    return ("CREATES",) if value.kind == "new" else ("WRITES",)
