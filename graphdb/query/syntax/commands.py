"""The statements that are not queries: those on the ontology, projects and constraints."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from graphdb.query.syntax.tree import Command, MapOf

Subject = Literal["class", "attribute", "relationship", "project"]


@dataclass(frozen=True)
class Declaration(Command):
    """A CREATE of a name, which `IF NOT EXISTS` may precede or follow."""

    name: str
    if_not_exists: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class CreateClass(Declaration):
    """`CREATE [ABSTRACT] CLASS Car [EXTENDS Vehicle, Asset] [HAS color, mass] [{wheels: 4}]`"""

    abstract: bool
    parents: tuple[str, ...]
    attributes: tuple[str, ...]
    values: MapOf | None


@dataclass(frozen=True)
class CreateAttribute(Declaration):
    """`CREATE ATTRIBUTE color [STRING] [INHERIT PARENT] [FOR RELATIONSHIPS]`"""

    type: str | None  # As it was written, in lower case.
    inherit: str | None
    for_relationships: bool


@dataclass(frozen=True)
class CreateNameAttribute(Declaration):
    """`CREATE NAME ATTRIBUTE nickname`"""


@dataclass(frozen=True)
class CreateGroup(Declaration):
    """`CREATE RELATIONSHIP GROUP Supply`"""


@dataclass(frozen=True)
class CreateRelationship(Declaration):
    """`CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY [TARGET CLASS] [IN Supply]`"""

    reciprocal: str
    target_kind: str
    group: str | None


@dataclass(frozen=True)
class CreateProject(Declaration):
    """`CREATE [STRICT] PROJECT depot`"""

    strict: bool


@dataclass(frozen=True)
class SetValues(Command):
    """`ALTER CLASS Car SET wheels = 3, ...`. `REMOVE wheels, ...` sets them to null."""

    subject: Subject
    name: str
    values: MapOf


@dataclass(frozen=True)
class Rename(Command):
    """`ALTER CLASS x RENAME TO y`"""

    subject: Subject
    name: str
    new_name: str


@dataclass(frozen=True)
class AlterMembers(Command):
    """`ALTER CLASS Car ADD | DROP SUPERCLASS | ATTRIBUTE x, ...`"""

    name: str
    add: bool
    members: Literal["superclass", "attribute"]
    names: tuple[str, ...]


@dataclass(frozen=True)
class AlterAbstract(Command):
    """`ALTER CLASS Car [NOT] ABSTRACT`"""

    name: str
    abstract: bool


@dataclass(frozen=True)
class AlterType(Command):
    """`ALTER ATTRIBUTE color TYPE STRING`. `TYPE ANY` gives None."""

    name: str
    type: str | None


@dataclass(frozen=True)
class AlterInherit(Command):
    """`ALTER ATTRIBUTE color INHERIT PARENT`. `INHERIT DEFAULT` gives None."""

    name: str
    inherit: str | None


@dataclass(frozen=True)
class AlterGroup(Command):
    """`ALTER RELATIONSHIP MAKES [NOT] IN Supply`"""

    name: str
    group: str
    inside: bool


@dataclass(frozen=True)
class AlterStrict(Command):
    """`ALTER PROJECT depot [NOT] STRICT`"""

    name: str
    strict: bool


@dataclass(frozen=True)
class Drop(Command):
    """`DROP CLASS x [IF EXISTS]`. `DROP RELATIONSHIP GROUP x` drops a relationship's name too."""

    subject: Subject | Literal["constraint", "index"]
    name: str
    if_exists: bool


@dataclass(frozen=True)
class CreateConstraint(Command):
    """`CREATE CONSTRAINT [name] [IF NOT EXISTS] FOR (n:Car) REQUIRE (n.a, n.b) IS UNIQUE`

    `FOR ()-[r:MAKES]-()` puts it on a relationship. A key is both unique and not null.
    """

    name: str | None
    if_not_exists: bool
    on_relationship: bool
    label: str
    keys: tuple[str, ...]
    kind: Literal["unique", "not null", "key"]


@dataclass(frozen=True)
class CreateIndex(Command):
    """`CREATE INDEX [name] [IF NOT EXISTS] FOR (n:Car) ON (n.a, n.b)`"""

    on_relationship: bool


@dataclass(frozen=True)
class Show(Command):
    """`SHOW CLASSES`"""

    what: Literal[
        "classes", "attributes", "relationships", "rules", "constraints", "projects", "indexes"
    ]


@dataclass(frozen=True)
class Describe(Command):
    """`DESCRIBE CLASS Car`"""

    subject: Literal["class", "attribute", "relationship"]
    name: str
