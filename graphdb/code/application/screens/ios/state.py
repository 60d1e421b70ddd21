"""The fields that hold a screen's state."""

from __future__ import annotations

from collections.abc import Iterator

from graphdb.code.application.screens.ios import uikit
from graphdb.code.application.screens.ios.catalog import Catalog
from graphdb.code.application.screens.ios.declarations import Scope, bare
from graphdb.code.application.screens.ios.notes import Member, Type
from graphdb.code.application.screens.ios.program import Program

_NOT_STATE = {"@IBOutlet", "weak", "unowned", "class", "@Namespace"}


def state_of(catalog: Catalog, screen: Type) -> Iterator[tuple[str, Member, str]]:
    """Names, declarations and types. What its view model publishes is `model.name`."""
    program = catalog.program
    for member in _stored(program, screen):
        written, type_ = program.held(Scope(screen, member))
        kinds = program.bases(type_) if type_ else {bare(written)}
        if "->" in written or kinds & (uikit.VIEWS | uikit.CONTROLLERS):
            continue
        published = _published(program, type_) if type_ else []
        if member.kind == "var" or published:
            yield member.name, member, written
        for one in published:
            if type_:
                yield f"{member.name}.{one.name}", one, program.held(Scope(type_, one))[0]


def _stored(program: Program, type_: Type) -> list[Member]:
    found: dict[str, Member] = {}
    for member in (member for one in program.lineage(type_) for member in one.members):
        if member.is_stored and not _NOT_STATE & {*member.marks}:
            found.setdefault(member.name, member)
    return list(found.values())


def _published(program: Program, model: Type) -> list[Member]:
    members = _stored(program, model)
    if "@Observable" in model.marks:
        return [m for m in members if m.kind == "var" and "@ObservationIgnored" not in m.marks]
    return [one for one in members if "@Published" in one.marks]
