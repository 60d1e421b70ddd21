"""The statements that are not queries: those on the ontology, projects, constraints and rules."""

from __future__ import annotations

from typing import Literal

from graphdb.query.syntax.tree import Command, LabelTerm, MapOf, Syntax
from graphdb.values.rules import Constraint

Subject = Literal["class", "attribute", "relationship", "project", "rule", "template"]


class _DeclarationOptions(Command, frozen=True, kw_only=True):
    if_not_exists: bool = False


class Declaration(_DeclarationOptions, frozen=True):
    """A CREATE of a name, which `IF NOT EXISTS` may precede or follow."""

    name: str


class CreateClass(Declaration, frozen=True):
    """`CREATE [ABSTRACT] CLASS Car [EXTENDS Vehicle, Asset] [HAS color, mass] [{wheels: 4}]`"""

    abstract: bool
    parents: tuple[str, ...]
    attributes: tuple[str, ...]
    values: MapOf | None


class CreateAttribute(Declaration, frozen=True):
    """`CREATE ATTRIBUTE color [STRING] [INHERIT PARENT] [FOR RELATIONSHIPS]`"""

    type: str | None  # As it was written, in lower case.
    inherit: str | None
    for_relationships: bool


class CreateNameAttribute(Declaration, frozen=True):
    """`CREATE NAME ATTRIBUTE nickname`"""


class CreateGroup(Declaration, frozen=True):
    """`CREATE RELATIONSHIP GROUP Supply`"""


class CreateRelationship(Declaration, frozen=True):
    """`CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY [TARGET CLASS] [IN Supply]`"""

    reciprocal: str
    target_kind: str
    group: str | None


class CreateProject(Declaration, frozen=True):
    """`CREATE [STRICT] PROJECT depot`"""

    strict: bool


class SetValues(Command, frozen=True):
    """`ALTER CLASS Car SET wheels = 3, ...`. `REMOVE wheels, ...` sets them to null."""

    subject: Subject
    name: str
    values: MapOf


class Rename(Command, frozen=True):
    """`ALTER CLASS x RENAME TO y`"""

    subject: Subject
    name: str
    new_name: str


class SetName(Command, frozen=True):
    """`ALTER CLASS Car SET NAME 'Auto' IN de`. `REMOVE NAME IN de` sets it to null."""

    subject: Subject
    name: str
    language: str
    values: MapOf  # It has the one key `name`.


class AlterMembers(Command, frozen=True):
    """`ALTER CLASS Car ADD | DROP SUPERCLASS | ATTRIBUTE x, ...`"""

    name: str
    add: bool
    members: Literal["superclass", "attribute"]
    names: tuple[str, ...]


class AlterAbstract(Command, frozen=True):
    """`ALTER CLASS Car [NOT] ABSTRACT`"""

    name: str
    abstract: bool


class AlterType(Command, frozen=True):
    """`ALTER ATTRIBUTE color TYPE STRING`. `TYPE ANY` gives None."""

    name: str
    type: str | None


class AlterInherit(Command, frozen=True):
    """`ALTER ATTRIBUTE color INHERIT PARENT`. `INHERIT DEFAULT` gives None."""

    name: str
    inherit: str | None


class AlterGroup(Command, frozen=True):
    """`ALTER RELATIONSHIP MAKES [NOT] IN Supply`"""

    name: str
    group: str
    inside: bool


class AlterStrict(Command, frozen=True):
    """`ALTER PROJECT depot [NOT] STRICT`"""

    name: str
    strict: bool


class Drop(Command, frozen=True):
    """`DROP CLASS x [IF EXISTS]`. `DROP RELATIONSHIP GROUP x` drops a relationship's name too."""

    subject: Subject | Literal["constraint", "index"]
    name: str
    if_exists: bool


class CreateConstraint(Command, frozen=True):
    """`CREATE CONSTRAINT [name] [IF NOT EXISTS] FOR (n:Car) REQUIRE (n.a, n.b) IS UNIQUE`

    `FOR ()-[r:MAKES]-()` puts it on a relationship. A key is both unique and not null.
    """

    name: str | None
    if_not_exists: bool
    on_relationship: bool
    label: str
    keys: tuple[str, ...]
    kind: Literal["unique", "not null", "key"]


class Requirement(Syntax, frozen=True):
    """One constraint of a rule. A predicate's `offset` is where its own text starts."""

    constraint: Constraint[str]


class CreateRule(Declaration, frozen=True):
    """`CREATE RULE name FOR (n:Car) REQUIRE ... [ENFORCED] [SUPPORT 120] [CONFIDENCE 0.98]`"""

    cls: LabelTerm
    requirements: tuple[Requirement, ...]
    enforced: bool
    support: int | None
    confidence: float | None


class AlterEnforced(Command, frozen=True):
    """`ALTER RULE name [NOT] ENFORCED`"""

    name: str
    enforced: bool


class CreateTemplate(Declaration, frozen=True):
    """`CREATE TEMPLATE billing FOR Car [HAS plate, rate]`"""

    cls: str
    attributes: tuple[str, ...]


class AlterTemplate(Command, frozen=True):
    """`ALTER TEMPLATE billing FOR Car [HAS plate, rate]`"""

    name: str
    cls: str
    attributes: tuple[str, ...]


class DropTemplate(Command, frozen=True):
    """`DROP TEMPLATE billing [FOR Car] [IF EXISTS]`"""

    name: str
    cls: str | None
    if_exists: bool


class CreateIndex(Command, frozen=True):
    """`CREATE INDEX [name] [IF NOT EXISTS] FOR (n:Car) ON (n.a, n.b)`"""

    on_relationship: bool


class CreateTextIndex(Command, frozen=True):
    """`CREATE FULLTEXT INDEX [name] [IF NOT EXISTS] FOR (n[:Car]) ON EACH [n.a, n.b]`"""

    name: str | None
    if_not_exists: bool
    label: str | None
    keys: tuple[str, ...]
    has_options: bool


class Show(Command, frozen=True):
    """`SHOW CLASSES`"""

    what: Literal[
        "classes",
        "attributes",
        "relationships",
        "rules",
        "templates",
        "constraints",
        "projects",
        "indexes",
        "languages",
        "names",
    ]


class Describe(Command, frozen=True):
    """`DESCRIBE CLASS Car`"""

    subject: Literal["class", "attribute", "relationship"]
    name: str
