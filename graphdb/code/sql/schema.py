"""The schema as all files leave it, and the facts that stand for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct, field

from graphdb.code.facts import Confidence, Entity, Key, Link, Source, shared_key
from graphdb.code.sql.summary import Name


class Part(Struct, array_like=True):
    """A field or an index. `path` and `line` are where it was first declared."""

    name: str
    path: str
    line: int
    values: dict[str, Any] = field(default_factory=dict)


class Relation(Struct, array_like=True):
    """A table, a view or a sequence. Its `name` always has a database."""

    name: Name
    path: str
    line: int
    declared: bool = True
    view: bool = False
    fields: dict[str, Part] = field(default_factory=dict)  # By name in lower case.
    indexes: list[Part] = field(default_factory=list)
    references: list[tuple[str, Link]] = field(default_factory=list)  # Each with its path.

    @property
    def qualified_name(self) -> str:
        name = self.name
        return f"{name.database}:{name.schema}{'.' * bool(name.schema)}{name.name}"

    @property
    def key(self) -> Key:
        return shared_key("Table", self.qualified_name)

    def key_of(self, field: Part) -> Key:
        return shared_key("Field", f"{self.qualified_name}.{field.name}")


class Namesakes(Struct, array_like=True):
    """All that goes by one name, in any case, schema or database."""

    tables: list[Relation] = field(default_factory=list)
    sequences: list[Relation] = field(default_factory=list)
    former: bool = False  # A table of this name was dropped or renamed.


Piece = tuple[str, Entity | None, Link]


def database_key(name: str) -> Key:
    return shared_key("Database", name)


def matching(namesakes: Sequence[Relation], name: Name, default: str) -> list[Relation]:
    """Those that a name may mean. `default` is the database of the files that name none."""
    found = list(namesakes)
    if database := name.database.lower():
        found = [each for each in found if each.name.database.lower() == database] or [
            each for each in found if each.name.database == default
        ]
    if schema := name.schema.lower():
        found = [each for each in found if each.name.schema.lower() == schema] or [
            each for each in found if not each.name.schema and each.name.database.lower() == schema
        ]
    if len(found) > 1:
        found = [each for each in found if not each.name.schema] or found
        spelling = name.name if name.exact else name.folded
        if len({each.name.database for each in found}) == 1:
            found = [each for each in found if each.name.name == spelling] or found
    return found


def pieces(namesakes: Namesakes) -> Iterator[Piece]:
    """Entities, each with the link from its whole, by the file that they belong to."""
    for each in namesakes.sequences:
        whole = database_key(each.name.database)
        yield _piece("Sequence", each.qualified_name, whole, _as_part(each, {}), True)
    for table in namesakes.tables:
        name, declared = table.qualified_name, table.declared
        values = {
            "database": table.name.database,
            "field_count": len(table.fields),
            "index_count": len(table.indexes),
            "declared": declared,
            "view": table.view,
        }
        whole, key = database_key(table.name.database), table.key
        yield _piece("Table", name, whole, _as_part(table, values), declared)
        for part in table.fields.values():
            yield _piece("Field", f"{name}.{part.name}", key, part, bool(part.values))
        for part in table.indexes:
            yield _piece("Index", f"{name}.{part.name}", key, part, True)
        for path, link in table.references:
            yield path, None, link


def _as_part(relation: Relation, values: dict[str, Any]) -> Part:
    return Part(relation.name.name, relation.path, relation.line, values)


def _piece(cls: str, qualified_name: str, whole: Key, part: Part, declared: bool) -> Piece:
    key = shared_key(cls, qualified_name)
    values = part.values | {"line": part.line}
    found: tuple[Source, Confidence] = ("schema", "schema") if declared else ("ast", "regex")
    link = Link(f"HAS_{cls.upper()}", whole, key, [part.line], *found)
    return part.path, Entity(key, cls, part.name, qualified_name, whole, values), link
