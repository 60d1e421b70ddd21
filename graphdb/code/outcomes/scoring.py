"""Deriving the links and the scores from the stored outcomes and the code as it is now."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from graphdb import Project
from graphdb.code import writes
from graphdb.code.facts import REPOSITORY
from graphdb.code.history.records import query
from graphdb.code.outcomes import formulas, matching, naming, store
from graphdb.code.outcomes.formulas import SCORES, Rates
from graphdb.code.outcomes.matching import Matcher, Test
from graphdb.code.outcomes.outline import Item, Outline
from graphdb.code.outcomes.store import PRODUCER, Case
from graphdb.code.outcomes.tracing import Reached, Tracer
from graphdb.code.stored import Numbers, Relationship
from graphdb.code.writes import Values

_OF_CASES = ("recent_failure_rate", "bug_frequency", "flakiness", "failure_count", "run_count")
_OF_LINKS = ("step_count", "named_as", "source_file", "source_line")
_LINKED = 1  # Links to the symbols that are more steps away would be most of the graph.
_IN_REPOSITORY = "MATCH (:Repository {_key: $key})-[:Child*]->"

_Transition = tuple[Item, Item]


class Summary(NamedTuple):
    reports: int
    tests: int
    unmatched: list[str]
    unmatched_hints: list[str]
    scored: int


class _Traced(NamedTuple):
    test: Test | None
    reached: Reached
    names: dict[str, Item]  # By which it has named screens.
    transitions: dict[_Transition, int]


def refresh(db: Project, repository: str) -> Summary:
    """In the caller's transaction. It writes only what differs."""
    reports, cases = store.reports(db, repository), store.cases(db, repository)
    held = _held_links(db, repository)
    linker = _Linker(Outline(db, repository), held)
    traced = {case.case_id: linker.trace(case) for case in cases}
    series = _series(cases, traced)
    rates = {
        first: formulas.rates(bytes(history))
        for first, history in store.histories(reports, series).items()
        if history
    }
    weights: dict[Item, dict[int, float]] = {}
    crossings: dict[_Transition, dict[int, float]] = {}
    for case_id, each in traced.items():
        if (first := series[case_id]) in rates:
            for item, distance in each.reached.items():
                is_code = item.cls not in ("Screen", "Endpoint")
                for whole in item.outwards() if is_code else (item,):
                    _weigh(weights.setdefault(whole, {}), first, distance)
            for ends, distance in each.transitions.items():
                _weigh(crossings.setdefault(ends, {}), first, distance)

    def scores(tests: dict[int, float]) -> Values:
        return formulas.scores((rates[first], weight) for first, weight in tests.items())

    _write_links(db, held, [link for c in cases for link in _links(c, traced[c.case_id])])
    _write_cases(db, repository, {c.nref: rates.get(series[c.case_id]) for c in cases})
    _write_scores(
        db,
        repository,
        {item.nref: scores(tests) for item, tests in weights.items()},
        {(a.nref, b.nref): scores(tests) for (a, b), tests in crossings.items()},
    )
    unmatched = [case.title for case in cases if not traced[case.case_id].test]
    return Summary(len(reports), len(cases), unmatched, sorted(linker.unknown), len(weights))


def clear(db: Project, repository: str) -> None:
    """Remove the scores, which `refresh` gives again."""
    _write_scores(db, repository, {}, {})


class _Linker:
    """`held` are the links so far. Renames move them, so they know what names no longer tell."""

    def __init__(self, outline: Outline, held: list[Relationship]) -> None:
        self._matcher, self._tracer = Matcher(outline), Tracer(outline)
        self._tests: dict[int, Item] = {}
        self._reached: dict[int, Reached] = {}
        hints: dict[str, list[Item]] = {}
        for each in held:
            if not (item := outline.items.get(each.end)):
                continue
            if each.type == "RUNS":
                self._tests[each.start] = item
            elif type(distance := each.values.get("step_count")) is int:
                self._reached.setdefault(each.start, {})[item] = max(0, distance)
                names = each.values.get("named_as")
                for name in names if isinstance(names, list) else ():
                    hints.setdefault(str(name), []).append(item)
        self._names = naming.ScreenNames(outline, hints)
        self._traces: dict[Hashable, Reached] = {}
        self.unknown: set[str] = set()  # The hints that fit nothing.

    def trace(self, case: Case) -> _Traced:
        test = self._matcher.match(case) or self._matcher.match_renamed(case)
        if not test and (symbol := self._tests.get(case.nref)) and symbol.cls != "Script":
            test = Test(symbol, symbol.whole if symbol.cls == "Method" else None)
        path = test.symbol.path if test else case.file_path
        routes = [naming.ends(each) for each in case.transition_hints]
        hints = {}
        for name in sorted({*case.screen_hints, *(end for route in routes for end in route)}):
            if screen := self._names.hinted(name, path):
                hints[name] = screen
            else:
                self.unknown.add(name)
        titled = list(self._names.in_title(case.classname, case.name, path))
        if test and test.owner and not case.classname.endswith(test.owner.name):
            titled += self._names.in_title(test.owner.name, test.symbol.name, path)
        screens = {screen: distance for _, screen, distance in reversed(titled)}
        screens |= dict.fromkeys(hints.values(), 0)
        names = {name: screen for name, screen, _ in titled} | hints
        if not test:  # One that is gone still speaks for what it last exercised.
            screens = self._reached.get(case.nref, {}) | screens
        if (key := (test, *screens.items())) not in self._traces:
            self._traces[key] = self._tracer.trace(test, screens)
        reached = self._traces[key]
        return _Traced(test, reached, names, dict(self._transitions(routes, hints, reached)))

    def _transitions(
        self, routes: list[list[str]], hints: dict[str, Item], reached: Reached
    ) -> Iterator[tuple[_Transition, int]]:
        for route in routes:
            for names in pairwise(route) if len(route) > 1 else [(route[0], "")]:
                start, end = map(hints.get, names)
                if start and end and end in start.screens:
                    yield (start, end), 0
                else:
                    self.unknown.add(" -> ".join(names).strip())
        for start in () if routes else reached:
            for end in start.screens if start.cls == "Screen" else ():
                if end in reached:
                    yield (start, end), max(reached[start], reached[end])


def _series(cases: list[Case], traced: dict[int, _Traced]) -> dict[int, int]:
    """The first case of each one's series: a renamed test goes on with its old name's history."""
    firsts: dict[Hashable, int] = {}
    series = {}
    for case in cases:
        test = traced[case.case_id].test
        key = (test, matching.arguments(case)) if test and not test.block else case.case_id
        series[case.case_id] = firsts.setdefault(key, case.case_id)
    return series


def _weigh(tests: dict[int, float], series: int, distance: int) -> None:
    tests[series] = max(tests.get(series, 0), 0.5**distance)


def _links(case: Case, traced: _Traced) -> Iterator[tuple[tuple[str, int, int], Values]]:
    test = traced.test
    place: Values = {"source_file": case.file_path, "source_line": 0}
    if test:
        line = test.block.lines.start if test.block else test.symbol.line
        yield (
            ("RUNS", case.nref, test.symbol.nref),
            {
                "source_file": test.symbol.path,
                "source_line": line,
            },
        )
        # With no line, an edit above a test doesn't rewrite all of these.
        place["source_file"] = test.symbol.path
    for item, distance in traced.reached.items():
        if distance > _LINKED and item.cls not in ("Screen", "Endpoint"):
            continue
        values = place | {"step_count": distance}
        if names := [name for name, screen in traced.names.items() if screen is item]:
            values["named_as"] = names
        yield ("EXERCISES", case.nref, item.nref), values


def _held_links(db: Project, repository: str) -> list[Relationship]:
    rows = query(
        db,
        "MATCH (t:TestCase {repository: $repository})-[r:RUNS|EXERCISES]->(n) "
        "WHERE r._producer = $producer "
        f"RETURN id(r), type(r), id(t), id(n), {_map('r', _OF_LINKS)}",
        repository=repository,
        producer=PRODUCER,
    )
    return [Relationship(id_, type_, int(a), int(b), values) for id_, type_, a, b, values in rows]


def _write_links(
    db: Project, held: list[Relationship], links: list[tuple[tuple[str, int, int], Values]]
) -> None:
    wanted, doomed, changes = dict(links), [], []
    for each in held:
        if (values := wanted.pop((each.type, each.start, each.end), None)) is None:
            doomed.append(each)
        elif change := _change(each.values, values, _OF_LINKS):
            changes.append((each, change))
    writes.delete_relationships(db, doomed)
    writes.update_relationships(db, changes)
    provenance = {"source": "derived", "confidence": "derived", "_producer": PRODUCER}
    for type_ in sorted({key[0] for key in wanted}):
        keys = [key for key in wanted if key[0] == type_]
        columns = writes.columns([wanted[key] | provenance for key in keys])
        with db.bulk() as bulk:
            bulk.add_relationships(type_, [k[1] for k in keys], [k[2] for k in keys], columns)


def _write_cases(db: Project, repository: str, rates: dict[int, Rates | None]) -> None:
    changes = {}
    text = f"MATCH (n:TestCase {{repository: $repository}}) RETURN id(n), {_map('n', _OF_CASES)}"
    for nref, held in query(db, text, repository=repository):
        values: Values = {}
        if own := rates[nref]:
            values = formulas.scores([(own, 1.0)]) | {"run_count": own.runs}
            # Under its own name, so that a ranking by risk has only what is tested.
            values["recent_failure_rate"] = values.pop("risk_score")
        if change := _change(held, values, _OF_CASES):
            changes[int(nref)] = change
    writes.update_nodes(db, changes)


def _write_scores(
    db: Project, repository: str, nodes: dict[int, Values], edges: dict[tuple[int, int], Values]
) -> None:
    key = Numbers(repository)[REPOSITORY]
    text = f"{_IN_REPOSITORY}(n) WHERE n.test_count IS NOT NULL RETURN id(n), {_map('n', SCORES)}"
    held = {int(nref): values for nref, values in query(db, text, key=key)}
    changes = {n: _change(held.get(n, {}), nodes.get(n, {}), SCORES) for n in held | nodes}
    writes.update_nodes(db, {nref: change for nref, change in changes.items() if change})
    transitions = []
    for id_, start, end, values in query(
        db,
        f"{_IN_REPOSITORY}(a:Screen)-[r:NAVIGATES_TO]->(b) "
        f"RETURN id(r), id(a), id(b), {_map('r', SCORES)}",
        key=key,
    ):
        is_ours = (start, end) in edges or values["test_count"] is not None
        if is_ours and (change := _change(values, edges.get((start, end), {}), SCORES)):
            transitions.append(
                (Relationship(id_, "NAVIGATES_TO", int(start), int(end), {}), change)
            )
    writes.update_relationships(db, transitions)


def _map(variable: str, names: tuple[str, ...]) -> str:
    return f"{variable} {{{', '.join(f'.{name}' for name in names)}}}"


def _change(held: Values, wanted: Values, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: wanted.get(name) for name in names if held.get(name) != wanted.get(name)}
