"""The tables of SQLAlchemy, with Flask-SQLAlchemy and SQLModel."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from graphdb.code.facts import Key
from graphdb.code.sql.orm.models import Declared, Expression, Model, Registry, Relation
from graphdb.code.sql.orm.sketch import Target, last_name, qualified_name
from graphdb.code.sql.summary import Change, Name, qualified

LIBRARIES = ("sqlalchemy", "sqlmodel", "flask_sqlalchemy")
_BASES = ("DeclarativeBase", "DeclarativeBaseNoMeta", "SQLModel")
_COLUMNS = ("Column", "mapped_column")
_CONSTRAINTS = ("Index", "UniqueConstraint", "PrimaryKeyConstraint")
_NOT_TYPES = ("ForeignKey", "Sequence", "Identity", "Computed", "CheckConstraint")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])")
_OPTIONAL = re.compile(r"\b(?:Optional|None)\b")
_WRAPPER = re.compile(r"(?:\w+\.)*(?:Mapped|Optional)\[(.*)\]")


def is_library(name: str) -> bool:
    return qualified_name(name).partition(".")[0] in LIBRARIES


class AlchemyModels:
    def __init__(self, classes: Mapping[Key, Declared], registry: Registry) -> None:
        self.changes: dict[str, list[Change]] = defaultdict(list)
        self._classes = classes
        self._registry = registry
        self._relations: list[tuple[Model, str, Expression, Expression, Key]] = []
        mapped = []
        for each in sorted(classes.values(), key=lambda each: len(each.ancestors)):
            if each.key in registry.models:
                continue
            if table := self._table(each.file.path, each.declaration.line, each.value("")):
                registry.models[each.key] = table
            elif not each.value("") and self._declare(each):
                mapped.append(each)
        for each in mapped:
            registry.aliases.setdefault(f"class {each.name}", []).append(each.key)
        for relation in self._relations:
            self._relate(*relation)

    def _is_ours(self, target: Target) -> bool:
        """Whether it is the library's, or is reached through `db = SQLAlchemy()` or the like."""
        if variable := self._classes.get(target.name):
            made = variable.value("")
            return made.called != "Table" and any(
                is_library(each.name) or last_name(each.name) == "SQLAlchemy"
                for part in made.walk()
                for each in part.targets
            )
        return is_library(target.name)

    def _calls(self, call: Expression, *names: str) -> bool:
        return call.called in names and any(map(self._is_ours, call.callee.targets))

    def _table(self, path: str, line: int, call: Expression) -> Model | None:
        if not self._calls(call, "Table") or not call.argument(0, "name").text:
            return None
        table = qualified([call.keyword("schema").text, call.argument(0, "name").text])
        model = Model(False, [table])
        changes = [Change("create table", line, table)]
        for item in call.items:
            if item.called == "Column" and (name := item.argument(0, "name").text):
                changes += _column(model, item.keyword("key").text or name, item, line)
        self.changes[path] += _with_keys(changes) + _constraints(model, call, line)
        return model

    def _declare(self, cls: Declared) -> bool:
        models, line = self._registry.models, cls.declaration.line
        lineage = cls.lineage(self._classes)
        roots = [each for each in cls.ancestors if self._is_ours(each)]
        is_sqlmodel = any(last_name(each.name) == "SQLModel" for each in roots)
        is_flask = any(each.attributes == ("Model",) for each in roots)
        based = any(last_name(each.name) in _BASES or each.name in self._classes for each in roots)
        # A decorator, or a base from elsewhere, can map a class too. Its columns show that.
        columns = any(self._calls(cls.value(n), *_COLUMNS) for n in cls.declaration.attributes)
        if not (based or (columns and cls.value("__tablename__").text)):
            return False
        if cls.value("__abstract__").flag or (is_sqlmodel and not cls.declaration.is_table):
            return False
        parents = [each for each in lineage[1:] if each.key in models]
        theirs = {each.key for parent in parents for each in parent.lineage(self._classes)}
        own = [each for each in lineage if each.key not in theirs]
        given = cls.value("__table__")
        model = self._table(cls.file.path, line, given) or next(
            (models[t.name] for t in given.targets if t.name in models), None
        )
        if model:
            models[cls.key] = Model(False, model.tables, dict(model.columns))
            return True

        attributes = {name: each for each in reversed(own) for name in each.declaration.attributes}
        name = _table_name(cls, lineage, theirs)
        keyed = any(each.value(n).keyword("primary_key").flag for n, each in attributes.items())
        if not name and (is_sqlmodel or (is_flask and (keyed or not parents))):
            name = (cls.name if is_sqlmodel else _WORD_START.sub("_", cls.name)).lower()
        inherited = [table for parent in parents for table in models[parent.key].tables]
        if not name and not inherited:
            return False
        options = attributes.get("__table_args__", cls).value("__table_args__")
        schema = next(filter(None, (part.keyword("schema").text for part in options.walk())), "")
        tables = [qualified([schema, name])] if name else []
        model = models[cls.key] = Model(False, list(dict.fromkeys(tables + inherited)))
        for parent in reversed(parents):
            model.columns |= models[parent.key].columns
            model.relations = models[parent.key].relations
        changes = [Change("create table", line, model.tables[0])]
        for attribute, holder in attributes.items():
            assignment, value = holder.declaration.attributes[attribute], holder.value(attribute)
            at = assignment.line if holder.file is cls.file else line
            value = value.argument(0) if value.called == "deferred" else value
            annotation = assignment.annotation
            if value.called in ("relationship", "Relationship"):
                annotated = Expression(holder.file, assignment.annotated)
                self._relations.append((model, attribute, value, annotated, cls.key))
            elif self._calls(value, *_COLUMNS) or (not value and "Mapped[" in annotation):
                changes += _column(model, attribute, value, at, annotation)
            elif (
                is_sqlmodel and annotation and attribute[0] != "_" and "ClassVar" not in annotation
            ):
                changes += _column(
                    model, attribute, value.keyword("sa_column") or value, at, annotation
                )
        self.changes[cls.file.path] += _with_keys(changes) + _constraints(model, options, line)
        return True

    def _relate(
        self, model: Model, attribute: str, call: Expression, annotated: Expression, key: Key
    ) -> None:
        models, aliases = self._registry.models, self._registry.aliases
        for part in [call.argument(0, "argument"), *annotated.walk()]:
            found = [each.name for each in part.targets if each.name in models]
            if not found and (part.text or not part.targets):  # The registry goes by name too.
                found = aliases.get(f"class {part.term.name.rpartition('.')[2]}", [])
            if len(found) == 1:
                model.relations[attribute] = Relation(found[0])
                back = call.keyword("backref")
                if name := back.text or back.argument(0).text:
                    models[found[0]].relations.setdefault(name, Relation(key))
                return


def _table_name(cls: Declared, lineage: list[Declared], theirs: set[Key]) -> str:
    for each in lineage:
        if "__tablename__" in each.declaration.attributes:
            value = each.value("__tablename__")
            # A `declared_attr` that returns `cls.__name__.lower()`.
            if value.called == "lower" and any(p.term.name == "__name__" for p in value.walk()):
                return cls.name.lower()
            if value.term.name == "__name__":
                return cls.name
            return "" if each.key in theirs else value.text
    return ""


def _column(
    model: Model, attribute: str, call: Expression, line: int, annotation: str = ""
) -> list[Change]:
    table, name = model.tables[0], call.argument(0, "name").text or attribute
    if call.called == "Field":
        name = attribute
    model.columns[attribute] = table, name
    primary, nullable = bool(call.keyword("primary_key").flag), call.keyword("nullable").flag
    if nullable is None:
        nullable = not annotation or call.called == "Column" or bool(_OPTIONAL.search(annotation))
    default = call.keyword("server_default") or call.keyword("default")
    values: dict[str, Any] = {
        "mandatory": primary or not nullable,
        "initial_value": (default or call).literal,
        "label": call.keyword("comment").text or None,
        "data_type": _annotated_type(annotation) or None,
        "format": call.keyword("max_length").literal,
    }
    for item in (*call.items, call.keyword("type_")):
        kind = item.called or item.last_name
        if kind and kind not in _NOT_TYPES:
            sizes = [each.literal for each in (*item.items, item.keyword("length"))]
            values |= {"data_type": kind, "format": ",".join(filter(None, sizes)) or None}
            break
    changes = [Change("add field", line, table, name, values)]
    unique, indexed = bool(call.keyword("unique").flag), call.keyword("index").flag
    if primary or unique or indexed:
        index = f"ix_{table.name}_{name}" if indexed and not primary else ""
        flags = {"unique": primary or unique, "primary": primary}
        changes.append(Change("add index", line, table, index, flags, [name]))
    for item in call.items:
        if item.called == "Sequence" and item.texts:
            changes.append(Change("create sequence", line, qualified(item.texts[:1])))
    keys = [item.argument(0).text for item in call.items if item.called == "ForeignKey"]
    for key in filter(None, (*keys, call.keyword("foreign_key").text)):
        changes.append(_foreign_key(table, line, [name], [key]))
    return changes


def _annotated_type(annotation: str) -> str:
    while match := _WRAPPER.fullmatch(annotation):
        annotation = match[1]
    return annotation.strip("'\"").removesuffix(" | None").removeprefix("None | ")


def _foreign_key(table: Name, line: int, fields: list[str], targets: list[str]) -> Change:
    other = qualified([targets[0].rpartition(".")[0]])
    theirs = [each.rpartition(".")[2] for each in targets]
    return Change("add foreign key", line, table, "", {}, fields, other, theirs)


def _with_keys(changes: list[Change]) -> list[Change]:
    """Fields first, and one primary key for all the columns that are in it."""
    keys = [change for change in changes if change.values.get("primary")]
    for later in keys[1:]:
        keys[0].fields += later.fields
    return [change for change in changes if not change.values.get("primary")] + keys[:1]


def _constraints(model: Model, given: Expression, line: int) -> list[Change]:
    changes, table = [], model.tables[0]
    for item in given.items:
        if item.called in _CONSTRAINTS:
            named = item.called == "Index"
            name = item.argument(0 if named else None, "name").text
            fields = [each.text or each.term.name for each in item.items[named:]]
            fields = [model.columns[f][1] if f in model.columns else f for f in fields if f]
            flags = {
                "unique": not named or bool(item.keyword("unique").flag),
                "primary": item.called == "PrimaryKeyConstraint",
            }
            changes += [Change("add index", line, table, name, flags, fields)] * bool(fields)
        elif item.called == "ForeignKeyConstraint" and (targets := item.argument(1).texts):
            changes.append(_foreign_key(table, line, item.argument(0).texts, targets))
    return changes
