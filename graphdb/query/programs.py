"""Compiled plans, kept for as long as the ontology and the counts that they rest on hold."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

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
from graphdb.query.results import row_type
from graphdb.query.runtime.context import Context
from graphdb.storage.mapping import has_room_for_numpy

_KEPT = 256  # For each project.
# A query is expected to run this many times as often again as it has. While arrays might pay for
# the import of NumPy, it is planned again each time its runs have tripled.
_FUTURE = 128
# The rows of so many runs are counted, where more of them would put the plan on arrays.
_SAMPLES = 8
# A plan that takes less than these seconds is finished and kept, even past the timeout. Otherwise a
# quick query with a short timeout could never get a plan.
_GRACE = 0.25

Tick = Callable[[], None]


class Tuning(Struct, frozen=True):
    """Switches for tests, which compare the answers of every combination."""

    optimise: bool = True
    arrays: Literal["auto", "always", "never"] = "auto"
    vectorise: bool = True  # Without it, only loops read the arrays.


tuning = Tuning()


class Program:
    def __init__(self, query: ParsedQuery, context: Context, before: Program | None) -> None:
        graph, checked, tick = context.graph, query._checked, _after_grace(context.tick)
        statistics = Statistics(graph, context.parameters, tick, growing=checked.writes)
        planner = Planner(statistics, checked.library, Scope(), optimise=tuning.optimise)
        plan = planner.plan(checked.query)
        self.runs: int = before.runs if before else 0
        self.turns: list[int] = before.turns if before else []  # Of its loops, in some runs.
        self._expected_turns: float = before._expected_turns if before else _turns(plan)
        self.is_sampled = False
        self._good_for: float = math.inf
        arrays = tuning.arrays if not checked.slotted and _may_use_arrays(graph) else "never"
        if arrays != "never" and tuning.vectorise:
            expected = None if arrays == "always" else 1 + _FUTURE * self.runs
            scale = sum(self.turns) / (len(self.turns) or 1) / self._expected_turns
            vectoriser = Vectoriser(statistics, expected, max(1, scale))
            plan = vectoriser.apply(plan)
            if vectoriser.gains_with_runs:
                self._good_for = 3 * self.runs + 1
            on_arrays = any(isinstance(each, op.OnArrays) for each in plan.operators)
            if vectoriser.gains_with_rows and len(self.turns) < _SAMPLES and not on_arrays:
                self.is_sampled = self.runs < 4 * _SAMPLES  # Streams and failures count nothing.
            if self.is_sampled:
                self._good_for = min(self._good_for, self.runs + _SAMPLES - len(self.turns))
        self.plan: op.Plan = plan
        self.warnings = list(dict.fromkeys(names.warnings(checked, graph.ontology)))
        self.row_type = row_type(query.columns)
        self.code: Compiled | None = None
        if not checked.explain:
            source = Source(
                graph.ontology,
                checked.library,
                tick,
                writes=checked.writes,
                profile=checked.profile,
                in_environment=not graph.home.project,
                arrays=arrays,
                watched=bool(context.budget),
            )
            self.code = compile_plan(plan, source)
        self._tuning = tuning
        self._ontology_version = graph.ontology.version
        self._counts = statistics.relied_on
        self._checked_on: object = None

    def suits(self, graph: Graph) -> bool:
        tx = graph.tx
        if self._ontology_version is not graph.ontology.version or self.runs >= self._good_for:
            return False
        if tx.token is not self._checked_on or tx.dirty:
            for key, then in self._counts.items():
                now = tx.count(*key)
                if max(now, then) > 2 * min(now, then) + 8:
                    return False
            self._checked_on = tx.token
        return self._tuning is tuning


def program_for(query: ParsedQuery, context: Context) -> Program:
    graph, checked = context.graph, query._checked
    kept, dirty = graph.tx.store.programs, graph.tx.dirty
    watched = context.budget is not None
    if checked.explain or checked.profile:
        # Show the plan that the statement itself has come to.
        known = kept.get((query.text[checked.query.offset :], checked.library, dirty, watched))
        return Program(query, context, known)
    key = query.text, checked.library, dirty, watched
    program: Program | None = kept.get(key)
    if program is None or not program.suits(graph):
        if len(kept) >= _KEPT:
            kept.clear()
        program = kept[key] = Program(query, context, program)
    program.runs += 1
    if program.is_sampled:
        context.count_turns()
    return program


def _turns(plan: op.Plan) -> float:
    return max(1, sum(o.rows for o in plan.operators if isinstance(o, op.Find | op.Step)))


def _after_grace(tick: Tick) -> Tick:
    end = time.monotonic() + _GRACE
    return lambda: tick() if time.monotonic() > end else None


def _may_use_arrays(graph: Graph) -> bool:
    """Arrays show a project as it was committed."""
    tx = graph.tx
    return graph.home.project > 0 and not tx.dirty and tx.fits_arrays() and has_room_for_numpy()
