"""Builds the schema by making every file's changes in turn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from graphdb.code.facts import Link
from graphdb.code.sql.migrations import is_migration, order
from graphdb.code.sql.schema import Namesakes, Part, Relation, matching
from graphdb.code.sql.summary import PRIMARY, Change, Name

_ADDITIONS = ("add field", "add index", "add foreign key")
# Code also drops and renames to tear tests down and to undo migrations, and when is not known.
_FROM_CODE = (*_ADDITIONS, "create table", "copy fields", "create sequence")

Changes = Mapping[str, list[Change]]


class _ForeignKey(NamedTuple):
    """It holds the parts themselves, which stay the same when they are renamed."""

    path: str
    change: Change
    name: str
    table: Relation
    fields: list[Part | None]
    target: Relation | None
    target_fields: list[Part | None]


class Catalog:
    """`databases` are the spellings of those that files name, by name in lower case."""

    def __init__(self, default: str, databases: Mapping[str, str]) -> None:
        self._names: dict[str, Namesakes] = defaultdict(Namesakes)
        self._default = default
        self._databases = databases
        self._waiting: list[tuple[str, Change]] = []
        self._foreign_keys: list[_ForeignKey] = []
        self._unnamed: set[int] = set()  # Indexes, by identity.
        self._indexes: list[Part] = []  # Keeps those identities from being used again.
        self._in_code = False

    def build(self, scripts: Changes, models: Changes, strings: Changes) -> dict[str, Namesakes]:
        paths = sorted(scripts, key=order)
        for path in paths:
            if not is_migration(path):
                self._run(path, _without_teardown(scripts[path]))
        # Nothing orders those files, so `constraints.sql` may have come before `tables.sql`.
        for path, change in self._retry():
            self._apply(path, change)
        for path in filter(is_migration, paths):
            self._run(path, scripts[path])
        self._in_code = True
        for files in models, strings:
            for path in sorted(files, key=order):
                self._run(path, [each for each in files[path] if each.action in _FROM_CODE])
        for path, change in self._retry():
            if change.action in _ADDITIONS and not self._names[change.table.folded].former:
                if not self._find(change.table):
                    self._create(path, change).declared = False
                self._apply(path, change)
            elif change.action == "copy fields":
                self._apply(path, change)
        self._link_foreign_keys()
        return {name: each for name, each in self._names.items() if each != Namesakes()}

    def _run(self, path: str, changes: list[Change]) -> None:
        for change in changes:
            self._apply(path, change)

    def _retry(self) -> list[tuple[str, Change]]:
        waiting, self._waiting = self._waiting, []
        return waiting

    def _find(self, name: Name | None) -> Relation | None:
        found = name and matching(self._names[name.folded].tables, name, self._default)
        return found[0] if found else None

    def _placed(self, name: Name) -> Name:
        database = name.database.lower()
        return replace(name, database=self._databases.get(database, database or self._default))

    def _same(self, name: Name, among: list[Relation]) -> Relation | None:
        """The one that creating this name would clash with."""
        name = self._placed(name)
        for each in among:
            its = each.name
            if (its.database, its.schema.lower()) == (name.database, name.schema.lower()) and (
                its.name == name.name or self._in_code or not (its.exact or name.exact)
            ):
                return each
        return None

    def _apply(self, path: str, change: Change) -> None:
        action = change.action
        if action == "create table":
            self._create(path, change)
        elif action.endswith("sequence"):
            self._sequence(path, change)
        elif not change.table.name:
            for table in [table for each in self._names.values() for table in each.tables]:
                self._alter(table, path, change)
        elif found := self._find(change.table):
            self._alter(found, path, change)
        elif action == "rename table" and self._names[change.table.folded].sequences:
            self._sequence(path, change)
        elif action != "drop table":
            self._waiting.append((path, change))

    def _create(self, path: str, change: Change) -> Relation:
        """A table that is declared twice has the fields of both."""
        tables = self._names[change.table.folded].tables
        table = self._find(change.table) if self._in_code else self._same(change.table, tables)
        if not table:
            view = bool(change.values.get("view"))
            table = Relation(self._placed(change.table), path, change.line, view=view)
            tables.append(table)
        return table

    def _sequence(self, path: str, change: Change) -> None:
        name = change.table
        sequences = self._names[name.folded].sequences
        if change.action == "create sequence":
            if not self._same(name, sequences):
                sequences.append(Relation(self._placed(name), path, change.line))
        elif found := matching(sequences, name, self._default):
            sequences.remove(found[0])
            if change.other:
                found[0].name = replace(found[0].name, name=change.other.name)
                others = self._names[change.other.folded].sequences
                if not self._same(found[0].name, others):
                    others.append(found[0])

    def _alter(self, table: Relation, path: str, change: Change) -> None:
        action, name = change.action, change.name
        field = table.fields.get(name.lower())
        if action == "add field" and name:
            values = {key: value for key, value in change.values.items() if value is not None}
            if field:
                field.values = values | field.values
            else:
                values = {"mandatory": False} | values
                table.fields[name.lower()] = Part(name, path, change.line, values)
        elif action == "alter field" and field:
            values = field.values | change.values
            field.values = {key: value for key, value in values.items() if value is not None}
        elif action == "rename field" and field and change.fields[0]:
            _rename_field(table, field, change.fields[0])
        elif action == "drop field" and field:
            del table.fields[name.lower()]
            table.indexes = [i for i in table.indexes if field.name not in i.values["fields"]]
        elif action == "copy fields":
            if not (source := self._find(change.other)):
                self._waiting.append((path, change))
            for key, part in list(source.fields.items()) if source else ():
                table.fields.setdefault(key, Part(part.name, path, change.line, dict(part.values)))
        elif action == "add index":
            self._add_index(table, path, change)
        elif action == "rename index":
            new = change.fields[0]
            if (index := self._index(table, name)) and new and not self._index(table, new):
                index.name = new
        elif action == "add foreign key":
            name = name or "_".join([table.name.name, *change.fields, "fkey"])
            fields = [table.fields.get(each.lower()) for each in change.fields]
            foreign = _ForeignKey(path, change, name, table, fields, None, [])
            self._foreign_keys.append(self._aimed(foreign))
        elif action == "drop constraint":
            dropped = self._index(table, name)
            table.indexes = [index for index in table.indexes if index is not dropped]
            if change.table.name:
                self._foreign_keys = [
                    key
                    for key in self._foreign_keys
                    if key.table is not table or key.name.lower() != name.lower()
                ]
        elif action == "drop table":
            self._remove(table)
        elif action == "rename table" and change.other and change.other.name:
            self._rename(table, change.other, "moved" in change.values)

    def _remove(self, table: Relation) -> None:
        namesakes = self._names[table.name.folded]
        namesakes.tables = [each for each in namesakes.tables if each is not table]
        namesakes.former = True

    def _rename(self, table: Relation, new: Name, moved: bool) -> None:
        self._remove(table)
        schema = new.schema if moved or new.schema else table.name.schema
        database = self._placed(new).database if new.database else table.name.database
        table.name = Name(new.name, schema, database, new.exact)
        if displaced := self._same(table.name, self._names[new.folded].tables):
            self._remove(displaced)
            table.fields = displaced.fields | table.fields
        self._names[new.folded].tables.append(table)

    def _index(self, table: Relation, name: str) -> Part | None:
        for index in table.indexes:
            if index.name.lower() == name.lower() or (name == PRIMARY and index.values["primary"]):
                return index
        # MySQL names an index after its first field.
        unnamed = (index for index in table.indexes if id(index) in self._unnamed)
        return next((index for index in unnamed if index.values["fields"][:1] == [name]), None)

    def _add_index(self, table: Relation, path: str, change: Change) -> None:
        unique, primary = change.values["unique"], change.values["primary"]
        name, names = change.name, change.fields
        if used := self._index(table, change.values.get("using", "")):
            table.indexes.remove(used)
            name, names = name or used.name, used.values["fields"]
        parts = [table.fields.get(each.lower()) for each in names]
        names = [part.name if part else each for part, each in zip(parts, names, strict=True)]
        values = {"fields": names, "unique": unique, "primary": primary}
        for index in table.indexes:
            unnamed = not name or id(index) in self._unnamed
            if primary and index.values["primary"]:
                return
            if index.name.lower() == name.lower():
                if primary and not self._index(table, PRIMARY):  # Oracle makes the index first.
                    index.values = values
                return
            if unnamed and index.values == values:
                index.name = name or index.name
                return
        for part in parts if primary else ():
            if part:
                part.values["mandatory"] = True
        index = Part(name or _index_name(table, names, unique, primary), path, change.line, values)
        table.indexes.append(index)
        if not name:
            self._unnamed.add(id(index))
            self._indexes.append(index)

    def _aimed(self, key: _ForeignKey) -> _ForeignKey:
        if not (target := self._find(key.change.other)):
            return key
        primary = self._index(target, PRIMARY)
        names = key.change.other_fields or (primary.values["fields"] if primary else [])
        return key._replace(
            target=target, target_fields=[target.fields.get(n.lower()) for n in names]
        )

    def _holds(self, table: Relation | None, field: Part | None) -> bool:
        if not table or not field or table.fields.get(field.name.lower()) is not field:
            return False
        return any(each is table for each in self._names[table.name.folded].tables)

    def _link_foreign_keys(self) -> None:
        for key in self._foreign_keys:
            # Its target came later, or was rebuilt, as SQLite's migrations do.
            if not key.target_fields or not self._holds(key.target, key.target_fields[0]):
                key = self._aimed(key)
            for ours, theirs in zip(key.fields, key.target_fields, strict=False):
                if self._holds(key.table, ours) and self._holds(key.target, theirs):
                    assert ours and theirs and key.target
                    ends = key.table.key_of(ours), key.target.key_of(theirs)
                    link = Link("REFERENCES", *ends, [key.change.line], "schema", "schema")
                    key.table.references.append((key.path, link))


def _without_teardown(changes: list[Change]) -> list[Change]:
    """Outside migrations, a file drops tables to clean up, or to start afresh."""
    if all(change.action.startswith("drop") for change in changes):
        return []
    created = {change.table.folded for change in changes if change.action == "create table"}
    kept, seen = [], set()
    for change in changes:
        if change.action == "create table":
            seen.add(change.table.folded)
        if change.action != "drop table" or change.table.folded not in created - seen:
            kept.append(change)
    return kept


def _rename_field(table: Relation, field: Part, new: str) -> None:
    old, field.name = field.name, new
    others = {key: part for key, part in table.fields.items() if part is not field}
    table.fields = others | {new.lower(): field}
    for index in table.indexes:
        index.values["fields"] = [new if each == old else each for each in index.values["fields"]]


def _index_name(table: Relation, fields: list[str], unique: bool, primary: bool) -> str:
    """As PostgreSQL would name it."""
    named = [each if each.lower() in table.fields else "expr" for each in fields]
    ending = ["pkey"] if primary else [*named, "key" if unique else "idx"]
    name = stem = "_".join([table.name.name, *ending])
    taken, number = {index.name.lower() for index in table.indexes}, 0
    while name.lower() in taken:
        number += 1
        name = f"{stem}{number}"
    return name
