"""Decides what is a screen, where each way starts, and where the application does."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from graphdb.code.application.screens.builder import Place
from graphdb.code.application.screens.ios.catalog import Catalog, Target, is_wrapper
from graphdb.code.application.screens.ios.declarations import Scope, nearest
from graphdb.code.application.screens.ios.moves import Move, Moves
from graphdb.code.application.screens.ios.notes import Type, unchained
from graphdb.code.application.screens.ios.segues import segues, unwinds

_LAUNCHERS = {"App", "UIApplicationDelegate", "UIWindowSceneDelegate", "UISceneDelegate"}
_LAUNCHING = {"didFinishLaunchingWithOptions", "willFinishLaunchingWithOptions", "willConnectTo"}
_PIECES = {"ViewModifier", "ToolbarContent"}


class Outline:
    def __init__(self, catalog: Catalog, moves: Moves) -> None:
        self._catalog, self._program, self._moves = catalog, catalog.program, moves
        self._makes = {one: self._made_by(one) for one in self._program.all}
        self.entries = list(self._entries())
        self._chosen = {one: self._choices(one) for one in self.entries if isinstance(one, Type)}
        self.screens = dict.fromkeys(self._screens())

    def _made_by(self, type_: Type) -> list[Type]:
        program = self._program
        calls = (
            v for v in program.code(type_) if v.expr.kind == "call" and v.expr.text[:1].isupper()
        )
        made = dict.fromkeys(program.type_of(*value)[1] for value in calls)
        return [one for one in made if one and one is not type_]

    def _entries(self) -> Iterator[Target]:
        catalog = self._catalog
        for type_ in self._program.types:
            if self._program.bases(type_) & _LAUNCHERS:
                yield from self._launched(type_)
        paths = [
            catalog.document(f"{name}.storyboard", path)
            for path, info in catalog.infos.items()
            for name in info.storyboards
        ]
        for path in catalog.documents:  # Xcode may keep the name in the project's settings.
            if f"/{path}".endswith("/Main.storyboard"):
                infos = nearest(catalog.infos.items(), path, lambda one: one[0])
                paths += [] if any(info.storyboards for _, info in infos) else [path]
        for path in paths:
            yield from catalog.behind(catalog.initial(path))[:1]

    def _launched(self, launcher: Type) -> list[Target]:
        """Its window's roots. If the root is a plain container, the first that is put in it."""
        moves = [
            move
            for one in launcher.members
            if one.name == "body" or _LAUNCHING & {each.label for each in one.parameters}
            for value in self._moves.reach.within(one.body, Scope(launcher, one))
            for move in self._moves.at(launcher, *value)
        ]
        roots = [move.target for move in moves if move.via == "root"]
        return roots or [move.target for move in moves if move.via in ("tab", "push")][:1]

    def _choices(self, root: Type) -> list[Move]:
        """A root view that only chooses among others, such as signing in or home, leads to each."""
        for body in self._program.members(root, "body")[:1]:
            views = [one for one in body.body if one.kind != "bind"]
            while len(views) == 1 and views[0].kind == "call":
                core = unchained(views[0])[0]
                is_wrapper = core.text in ("Group", "ZStack", "NavigationStack", "NavigationView")
                views = [v for one in core.closures("") for v in one.parts] if is_wrapper else []
            if len(views) == 1 and views[0].kind == "choice":
                place = Place(body.path, views[0].line)
                shown = self._catalog.shown(views[0], Scope(root, body))
                return [Move(one, "embed", place) for one in shown]
        return []

    def _screens(self) -> Iterator[Target]:
        catalog = self._catalog
        placed = [target for scene in catalog.scenes if (target := catalog.own(scene))]
        moves = [*self._moves.found.values(), *self._chosen.values()]
        shown = {move.target for each in moves for move in each} | self._moves.hosted | {*placed}
        made = {one for each in self._makes.values() for one in each}
        for one in catalog.controllers:
            if one in shown or one in made or one not in self._program.heirs:
                yield one
        yield from (
            one for one in catalog.views if one in shown or not (one in made or _is_part(one))
        )
        yield from placed

    def ways(self) -> dict[Target, list[Move]]:
        """By where they start."""
        found = list(segues(self._catalog, self._moves))
        for screen in self.screens:
            if isinstance(screen, Type):
                found += [(screen, move) for move in self._chosen.get(screen, ())]
                found += [
                    (screen, m) for one in self._parts(screen) for m in self._moves.found[one]
                ]
        found += self._loose_tabs()
        sources: dict[Target, set[Target]] = {}
        for start, move in found:
            sources.setdefault(move.target, set()).add(start)
        found += unwinds(self._catalog, self._moves, sources)
        ways: dict[Target, list[Move]] = {}
        for start, move in dict.fromkeys(found):
            if move.target in self.screens:
                ways.setdefault(start, []).append(move)
        return ways

    def _loose_tabs(self) -> Iterator[tuple[Target, Move]]:
        """Tabs that no screen holds lead to each other."""
        for origin, moves in self._moves.found.items():
            if origin not in self._catalog.controllers and origin not in self._catalog.views:
                tabs = [move for move in moves if move.via == "tab"]
                for one, other in permutations(tabs, 2):
                    if one.place == other.place and one.target is not other.target:
                        yield one.target, other

    def _parts(self, screen: Type) -> list[Type]:
        """It, and the views and modifiers in it that are not screens."""
        found, seen = [screen], {screen}
        for whole in found:
            for one in self._makes[whole]:
                is_part = one in self._catalog.views or _PIECES.intersection(one.bases)
                if is_part and one not in seen and one not in self.screens:
                    found.append(one)
                    seen.add(one)
        return found


def _is_part(view: Type) -> bool:
    """Though nothing uses it, it would not stand alone."""
    return is_wrapper(view) or view.name.endswith(("Preview", "PreviewContainer"))
