"""Joins a client's code and resources into screens."""

from __future__ import annotations

from collections.abc import Mapping

from graphdb.code.application.screens.android.catalogue import Catalogue
from graphdb.code.application.screens.android.compose import Composition
from graphdb.code.application.screens.android.graphs import Graphs
from graphdb.code.application.screens.android.layouts import Layouts
from graphdb.code.application.screens.android.manifests import Entrances
from graphdb.code.application.screens.android.modules import home
from graphdb.code.application.screens.android.navigation import Navigation
from graphdb.code.application.screens.android.program import Program
from graphdb.code.application.screens.android.resources import Resources
from graphdb.code.application.screens.android.state import add_state
from graphdb.code.application.screens.android.values import Values
from graphdb.code.application.screens.builder import Screens
from graphdb.code.application.view import Application
from graphdb.code.facts import Facts


def link(application: Application) -> Mapping[str, Facts]:
    program, out = Program(application), Screens("android")
    resources = Resources(application.notes("screens.android.resources"), _packages(program))
    catalogue = Catalogue(Values(program), resources, out)
    catalogue.find_classes()
    catalogue.find_composables()
    entrances = Entrances(catalogue)
    entrances.read_manifests()
    graphs = Graphs(catalogue, entrances)
    for screen in catalogue.screens:  # A layout may name one more.
        if screen.type:
            Layouts(catalogue, graphs, screen, screen.type).add_frames()
    navigation = Navigation(catalogue, entrances, graphs)
    navigation.link()
    for screen in catalogue.screens:
        Composition(catalogue, screen).add_frame(navigation.given.get(screen))
        add_state(catalogue, screen)
    return out.facts


def _packages(program: Program) -> dict[str, set[str]]:
    """Those that each module's generated classes may be in: its code's, and the ones above."""
    found: dict[str, set[str]] = {}
    for path, package in {(each.path, each.unit.package) for each in program.types}:
        parts = package.split(".")
        above = (".".join(parts[: size + 1]) for size in range(len(parts)))
        found.setdefault(home(path)[0], set()).update(above)
    return found
