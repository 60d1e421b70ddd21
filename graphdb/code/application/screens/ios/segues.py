"""The ways between screens that storyboards give."""

from __future__ import annotations

from collections.abc import Iterator

from graphdb.code.application.screens.builder import Place
from graphdb.code.application.screens.ios.catalog import Catalog, Target
from graphdb.code.application.screens.ios.declarations import nearest
from graphdb.code.application.screens.ios.moves import Move, Moves
from graphdb.code.application.screens.ios.notes import Type
from graphdb.code.application.screens.ios.storyboards import Scene, Segue, declared_at

_VIA = {"embed": "embed", "viewControllers": "tab", "unwind": "unwind"}


def segues(catalog: Catalog, moves: Moves) -> Iterator[tuple[Target, Move]]:
    """Each move with where it starts. Unwinds are left to `unwinds`."""
    for scene in catalog.scenes:
        start = catalog.own(scene)
        if start is None and scene.tag == "tabBarController":
            tabs, place = catalog.behind(scene), declared_at(scene.path, scene.line)
            yield from ((a, Move(b, "tab", place)) for a in tabs for b in tabs if a is not b)
        if start is None:
            continue
        for segue in scene.segues:
            for end in catalog.behind(catalog.scene(scene.path, segue.destination)):
                for place in _places(catalog, moves, scene, segue):
                    yield start, Move(end, _VIA.get(segue.kind, "segue"), place)


def unwinds(
    catalog: Catalog, moves: Moves, sources: dict[Target, set[Target]]
) -> Iterator[tuple[Target, Move]]:
    """An unwind goes back to the closest screens that have its action. `sources` lead to each."""
    for scene in catalog.scenes:
        start = catalog.own(scene)
        for segue in scene.segues:
            if start and segue.kind == "unwind":
                for end in _unwound(catalog, start, segue.action, sources):
                    for place in _places(catalog, moves, scene, segue):
                        yield start, Move(end, "unwind", place)


def _unwound(
    catalog: Catalog, start: Target, action: str, sources: dict[Target, set[Target]]
) -> list[Type]:
    takers = [one for one in catalog.controllers if catalog.action(one, action)]
    seen, level = {start}, {start}
    while level := {one for each in level for one in sources.get(each, ())} - seen:
        if found := [one for one in takers if one in level]:
            return found
        seen |= level
    takers = nearest(takers, start.path, lambda one: one.path)
    return takers if len(takers) == 1 else []


def _places(catalog: Catalog, moves: Moves, scene: Scene, segue: Segue) -> Iterator[Place]:
    """The segue, and each `performSegue` of it."""
    yield declared_at(scene.path, segue.line)
    owner = catalog.class_of(scene)
    for call, scope in moves.segues.get(owner, ()) if owner and segue.identifier else ():
        if catalog.program.string(call.argument("withIdentifier"), scope) == segue.identifier:
            yield Place(scope.path, call.line)
