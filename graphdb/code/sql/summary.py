"""What one file says about tables, whether in SQL or through an ORM."""

from __future__ import annotations

from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from graphdb.code.facts import Key

Access = Literal["READS", "WRITES", "CREATES", "DELETES"]
Action = Literal[
    "create table",  # `values` are the table's.
    "copy fields",  # Those of `other`.
    "rename table",  # To `other`.
    "drop table",
    "add field",
    "alter field",  # A value of None removes it.
    "rename field",  # To `fields[0]`.
    "drop field",
    "add index",
    "rename index",  # To `fields[0]`.
    "add foreign key",  # From `fields` to `other_fields` of `other`, or else to its primary key.
    "drop constraint",  # An index or a foreign key. `table` may be nameless.
    "create sequence",
    "rename sequence",
    "drop sequence",
]
PRIMARY = "PRIMARY"  # MySQL's name for every primary key.
_DEFAULT_SCHEMAS = ("public", "dbo", "main")


class Name(Struct, array_like=True, frozen=True):
    """Of a table or a sequence. `exact` is for one whose case matters, being quoted."""

    name: str
    schema: str = ""
    database: str = ""
    exact: bool = False

    @property
    def folded(self) -> str:
        return self.name.lower()


def qualified(parts: list[str], exact: bool = False) -> Name:
    """From `[[database.]schema.]name`."""
    database, schema, name = ["", "", *".".join(parts).split(".")][-3:]
    return Name(name, "" if schema.lower() in _DEFAULT_SCHEMAS else schema, database, exact)


class Change(Struct, array_like=True):
    """One step in building the schema. `name` is that of a field, an index or a constraint."""

    action: Action
    line: int
    table: Name
    name: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    fields: list[str] = field(default_factory=list)
    other: Name | None = None
    other_fields: list[str] = field(default_factory=list)


class Mention(Struct, array_like=True, frozen=True):
    """A field, of the first of the groups of `tables` in which one has it.

    It is `certain` if it can only be a field of the one table, whatever the schema says.
    """

    name: str
    tables: tuple[tuple[Name, ...], ...]
    certain: bool = False


class Use(Struct, array_like=True):
    """A statement. One that is `doubtful` reads as English too, and needs the schema to agree."""

    owner: Key
    line: int
    accesses: list[tuple[Access, Name]]
    mentions: list[Mention] = field(default_factory=list)
    doubtful: bool = False


class Summary(Struct, array_like=True):
    changes: list[Change] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    databases: list[str] = field(default_factory=list)  # Those that it creates or connects to.

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self) if self.changes or self.uses or self.databases else b""


_DECODER = msgspec.msgpack.Decoder(Summary)


def decode(data: bytes) -> Summary:
    return _DECODER.decode(data) if data else Summary()
