"""Resolves the names in a draft, which makes it a sketch."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec import msgpack

from graphdb.code.facts import Key
from graphdb.code.python import ir
from graphdb.code.python.linking.hierarchy import UNKNOWN_BASE, is_ours
from graphdb.code.python.linking.values import CLASS, EXTERNAL, FUNCTION
from graphdb.code.python.orm.terms import Draft
from graphdb.code.sql.orm.sketch import Sketch, Target

if TYPE_CHECKING:
    from graphdb.code.python.linking.frame import World

_draft = msgpack.Decoder(Draft).decode
_ROOTS = re.compile(
    r"(?:symbol:)?django\.(?:contrib\.gis\.)?db\.models\.(?:\w+\.)?(?:Model|Manager|QuerySet)(?:\0|$)"
    r"|(?:symbol:)?(?:sqlalchemy|sqlmodel)\..*\b(?:DeclarativeBase\w*|SQLModel)\b"
    r"|django\.contrib\.\w+\.(?:models|base_user)\.|(?!symbol:|pydantic|django\.).*Model\w*$"
)
_FOREIGN = re.compile(r"(?!(?:django|rest_framework|builtins|typing|abc)\.)\w")
_ENTRIES = re.compile(
    r"(?:symbol:)?(?:sqlalchemy|sqlmodel|flask_sqlalchemy)\b|django\.contrib\.\w+\.models\."
    r"|.*\.get_user_model\b"
)


def sketch(world: World, path: str, data: bytes) -> bytes:
    """Empty for a file that has nothing to do with models."""
    if not data:
        return b""
    draft = _draft(data)
    targets = [_targets(world, path, reference) for reference in draft.references]
    matters = {key for key in draft.classes if world.program.remember(_may_be_model, world, key)}
    ancestors = {key: _ancestors(world, key) for key in sorted(matters.union(draft.certain))}
    if (
        ancestors
        or b"get_model" in data
        or any(
            world.program.remember(_is_lead, world, each.name)
            for found in targets
            for each in found
        )
    ):
        return msgpack.encode(Sketch(draft.body, targets, ancestors))
    return b""


def _targets(world: World, path: str, reference: ir.Reference) -> list[Target]:
    if isinstance(reference, ir.Dotted) and (owners := _targets(world, path, reference.base)):
        return [
            Target(each.name, (*each.attributes, reference.name))
            if is_ours(each.name)
            else Target(f"{each.name}.{reference.name}")
            for each in owners
        ]
    defined = world.names.definitions(path, reference)
    if found := [Target(v.name) for v in defined if v.kind in (CLASS, EXTERNAL, FUNCTION)]:
        return found
    if defined:
        return []
    variables = world.names.resolve(path, reference)
    return [Target(each.key) for each in variables if isinstance(each, ir.Variable)]


def _ancestors(world: World, key: Key) -> list[Target]:
    """With what `declarative_base()` and `db.Model` are, which are no classes to the resolver."""
    order = world.hierarchy.order(key)
    found = [Target(name) for name in order[1:] if name != UNKNOWN_BASE]
    for cls in filter(is_ours, order) if UNKNOWN_BASE in order else ():
        for base in world.program.cls(cls).bases:
            found += [t for t in _targets(world, ir.path_of(cls), base) if t not in found]
    return found


def _may_be_model(world: World, key: Key) -> bool:
    order = world.hierarchy.order(key)
    # Another library's base may be a model by any name, and what extends it usually has a `Meta`.
    if any(_FOREIGN.match(name) for name in order if not is_ours(name)) and any(
        "Meta" in world.program.cls(name, "Meta").members for name in filter(is_ours, order)
    ):
        return True
    return any(
        _ROOTS.match(each.name)
        or each.attributes == ("Model",)
        or (is_ours(each.name) and not each.attributes and not world.program.is_class(each.name))
        for each in _ancestors(world, key)
    )


def _is_lead(world: World, name: str) -> bool:
    """Whether a file that uses this name may reach a table through it."""
    if _ENTRIES.match(name):
        return True
    if not is_ours(name):
        return False
    if not world.program.is_class(name):
        return world.program.function(name) is None  # A variable may hold a `Table`.
    members = world.program.cls(name, "__tablename__").members
    return "__tablename__" in members or _may_be_model(world, name)
