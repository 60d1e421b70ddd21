"""Gives the facts of an iOS client's screens."""

from __future__ import annotations

from collections import Counter
from pathlib import PurePosixPath

from graphdb.code.application.screens.builder import Place, Screens
from graphdb.code.application.screens.ios.catalog import Catalog, Target
from graphdb.code.application.screens.ios.deep_links import deep_links
from graphdb.code.application.screens.ios.moves import Move, Moves
from graphdb.code.application.screens.ios.notes import Type
from graphdb.code.application.screens.ios.outline import Outline
from graphdb.code.application.screens.ios.state import state_of
from graphdb.code.application.screens.ios.swiftui_frames import Bodies
from graphdb.code.application.screens.ios.uikit_frames import Layouts
from graphdb.code.application.view import Application
from graphdb.code.facts import Entity, Facts


def link(application: Application) -> dict[str, Facts]:
    catalog = Catalog(application)
    moves = Moves(catalog)
    outline = Outline(catalog, moves)
    layouts, bodies = Layouts(catalog), Bodies(catalog, outline.screens)
    builder = Screens("ios")
    screens: dict[Target, Entity] = {}
    ways = outline.ways()
    for target, qualified_name in _qualified_names(list(outline.screens)).items():
        is_type = isinstance(target, Type)
        screen = screens[target] = builder.screen(
            _name(target).rpartition(".")[2] if is_type else _name(target),
            qualified_name,
            Place(target.path, target.line),
            type="swiftui_view" if target in catalog.views else "view_controller",
            scr_id=next((s.identifier for s in layouts.scenes.get(target, ()) if s.identifier), ""),
            end_line=target.end_line if isinstance(target, Type) else None,
            is_entry=target in outline.entries or None,
        )
        if isinstance(target, Type):
            _code(builder, catalog, target, screen)
        if not isinstance(target, Type) or target in catalog.controllers:
            for name, place, widgets in layouts.frames(target):
                builder.frame(screen, name, place, widgets)
        elif frame := bodies.frame(target):
            builder.frame(screen, "body", *frame)
            led = {move.target for move in ways.get(target, ())} | {target}
            held = [Move(one, "embed", at) for one, at in bodies.embedded.items() if one not in led]
            ways.setdefault(target, []).extend(held)
    for start, onward in ways.items():
        for move in onward:
            builder.navigates(screens[start], screens[move.target], move.via, move.place)
    links = {(target, uri): place for target, uri, place in deep_links(catalog, moves)}
    for (target, uri), place in links.items():
        if target in screens:
            builder.deep_link(screens[target], uri, place)
    return builder.facts


def _code(builder: Screens, catalog: Catalog, type_: Type, screen: Entity) -> None:
    for one in type_, *catalog.program.extensions.get(type_, ()):
        if symbol := catalog.program.symbol(one):
            builder.drawn_by(screen, symbol, Place(one.path, one.line))
    for name, member, written in state_of(catalog, type_):
        place = Place(member.path, member.line)
        path = "" if member.path == type_.path else member.path
        builder.state(
            screen, name, place, data_type=written, initial_value=member.initial, path=path
        )


def _name(target: Target) -> str:
    if isinstance(target, Type):
        return target.name
    fallback = f"{PurePosixPath(target.path).stem}#{target.id}"
    return target.custom_class or target.identifier or target.title or fallback


def _qualified_names(targets: list[Target]) -> dict[Target, str]:
    """A name that several have gets its file, and a scene's its id too."""
    counts = Counter(map(_name, targets))
    found = {}
    for one in targets:
        name = _name(one)
        if counts[name] > 1:
            name = f"{one.path}:{name}" + ("" if isinstance(one, Type) else f"#{one.id}")
        found[one] = name
    return found
