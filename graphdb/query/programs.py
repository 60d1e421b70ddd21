"""Compiled plans, kept for as long as the ontology and the counts that they rest on hold."""

from __future__ import annotations

import dataclasses
import math
import time
from collections.abc import Callable, Mapping
from typing import Any, Literal

from graphdb.instances.graph import Graph
from graphdb.query import names
from graphdb.query.codegen.loops import compile_plan
from graphdb.query.codegen.source import Compiled, Source
from graphdb.query.parsed import ParsedQuery
from graphdb.query.planning import operators as op
from graphdb.query.planning.clauses import Planner
from graphdb.query.planning.scope import Scope
from graphdb.query.planning.statistics import Statistics
from graphdb.query.planning.vectorise import Vectoriser

_KEPT = 256  # For each project.
# A query is expected to run this many times as often again as it has. While more arrays might
# pay, it is planned again each time its runs have tripled.
_FUTURE = 16
# A plan that takes less than these seconds is finished and kept, even past the timeout. Otherwise a
# quick query with a short timeout could never get a plan.
_GRACE = 0.25

Tick = Callable[[], None]


@dataclasses.dataclass(frozen=True)
class Tuning:
    """Switches for tests, which compare the answers of every combination."""

    optimise: bool = True
    arrays: Literal["auto", "always", "never"] = "auto"


tuning = Tuning()


class Program:
    def __init__(
        self, graph: Graph, query: ParsedQuery, parameters: Mapping[str, Any], runs: int, tick: Tick
    ) -> None:
        tick = _after_grace(tick)
        checked = query._checked
        statistics = Statistics(graph, parameters, tick, growing=checked.writes)
        planner = Planner(statistics, checked.library, Scope(), optimise=tuning.optimise)
        plan = planner.plan(checked.query)
        self.runs = runs
        self._good_for: float = math.inf
        if _may_use_arrays(graph):
            expected = None if tuning.arrays == "always" else 1 + _FUTURE * runs
            vectoriser = Vectoriser(statistics, expected)
            plan = vectoriser.apply(plan)
            if vectoriser.could_gain:
                self._good_for = 3 * runs + 1
        self.plan: op.Plan = plan
        self.warnings = names.warnings(checked, graph.ontology)
        self.code: Compiled | None = None
        if not checked.explain:
            source = Source(
                graph.ontology,
                checked.library,
                tick,
                writes=checked.writes,
                profile=checked.profile,
            )
            self.code = compile_plan(plan, source)
        self._ontology_version = graph.ontology.version
        self._counts = statistics.relied_on
        self._checked_on: object = None

    def suits(self, graph: Graph) -> bool:
        tx = graph.tx
        if self._ontology_version is not graph.ontology.version or self.runs >= self._good_for:
            return False
        if tx.memo is not self._checked_on or tx.dirty:
            for key, then in self._counts.items():
                now = tx.count(*key)
                if max(now, then) > 2 * min(now, then) + 8:
                    return False
            self._checked_on = tx.memo
        return True


def program_for(
    graph: Graph, query: ParsedQuery, parameters: Mapping[str, Any], tick: Tick
) -> Program:
    kept, checked = graph.tx.store.programs, query._checked
    setting = checked.library, graph.tx.dirty, tuning
    if checked.explain or checked.profile:
        # Show the plan that the statement itself has come to.
        known = kept.get((query.text[checked.query.offset :], setting))
        return Program(graph, query, parameters, known.runs if known else 0, tick)
    key = query.text, setting
    program: Program | None = kept.get(key)
    if program is None or not program.suits(graph):
        if len(kept) >= _KEPT:
            kept.clear()
        runs = program.runs if program else 0
        program = kept[key] = Program(graph, query, parameters, runs, tick)
    program.runs += 1
    return program


def _after_grace(tick: Tick) -> Tick:
    end = time.monotonic() + _GRACE
    return lambda: tick() if time.monotonic() > end else None


def _may_use_arrays(graph: Graph) -> bool:
    """Arrays show a project as it was committed."""
    return tuning.arrays != "never" and graph.home.project > 0 and not graph.tx.dirty
