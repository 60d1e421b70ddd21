"""The order in which a MATCH finds its nodes and follows its relationships.

From each promising start the search greedily takes the move that leaves the fewest rows, and the
order that touches the fewest rows in all wins. A condition is tested as soon as it can be.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from itertools import islice

from msgspec import Struct, field
from msgspec.structs import replace

from graphdb.query.planning import operators as op
from graphdb.query.planning.patterns import Link, PatternGraph
from graphdb.query.planning.predicates import Predicate, Search, conjunction, step_test
from graphdb.query.planning.render import show_step
from graphdb.query.planning.scope import Scope
from graphdb.query.planning.statistics import SELECTIVITY, Statistics
from graphdb.query.syntax import tree

_STARTS_TRIED = 6
_LARGEST_SEARCHED = 24  # Nodes. A larger pattern tries one start.
_LINKS_TRIED = 24  # For each step. Trying all would take cubic time on a star.
_HOPS_EXPECTED = 3  # Beyond its least, of a walk that has no most.
_FEW_TARGETS = 10  # Up to here a search from both ends for each beats one search for all.
_MOST_ROWS = 1e18


class _Order(Struct):
    """A plan for part of the pattern."""

    rows: float
    unbound: set[str]
    links: list[Link]
    predicates: list[Predicate]
    paths: list[op.BuildPath]
    followed: list[Link] = field(default_factory=list)
    operators: list[op.Operator] = field(default_factory=list)
    cost: float = 0.0

    def copy(self) -> _Order:
        return _Order(
            self.rows,
            set(self.unbound),
            list(self.links),
            list(self.predicates),
            list(self.paths),
            list(self.followed),
            list(self.operators),
            self.cost,
        )

    def add(self, operator: op.Operator, factor: float) -> None:
        self.rows = min(self.rows * factor, _MOST_ROWS)
        self.operators.append(replace(operator, rows=self.rows))
        self.unbound.difference_update(operator.binds())


class JoinPlanner:
    def __init__(
        self,
        graph: PatternGraph,
        statistics: Statistics,
        scope: Scope,
        wanted: Collection[str],
        *,
        optimise: bool,
    ) -> None:
        """`wanted` are the variables read later. Without `optimise`, the order is as written."""
        self._graph = graph
        self._statistics = statistics
        self._scope = scope
        self._wanted = wanted
        self._optimise = optimise
        self._estimates: dict[Search, float] = {}
        self._labels = {node: self._rarest_label(node) for node in graph.nodes}
        self._sizes = {
            node: max(1.0, statistics.instances(label)) for node, label in self._labels.items()
        }

    def plan(self, rows: float) -> list[op.Operator]:
        graph = self._graph
        links = [link for link in graph.links if not link.chain.shortest]
        shortest = [link for link in graph.links if link.chain.shortest]
        last = {end for link in shortest for end in (link.left, link.right)}
        last -= {end for link in links for end in (link.left, link.right)}

        start = _Order(rows, set(graph.new), links, list(graph.predicates), list(graph.paths))
        for operator in graph.prelude:
            start.add(operator, 1)
        self._settle(start)
        tried = _STARTS_TRIED if self._optimise and len(graph.nodes) <= _LARGEST_SEARCHED else 1
        orders = [
            self._completed(first, last, jumps)
            for first in self._moves(start, last, jumps=self._optimise)[:tried] or [start]
            for jumps in (False, True)[: 1 + (tried > 1 and bool(links))]
        ]
        best = min(orders, key=lambda order: order.cost)
        for link in shortest:
            best = self._shortest(best, link)
        self._settle(best, finished=True)
        return best.operators

    def _completed(self, order: _Order, excluded: set[str], jumps: bool) -> _Order:
        while moves := self._moves(order, excluded, jumps=jumps):
            order = moves[0]
        return order

    def _moves(self, order: _Order, excluded: set[str], *, jumps: bool) -> list[_Order]:
        """The orders that are one step longer, the most promising first.

        With `jumps`, a node may be found by itself though a link leads on. That can look cheap and
        cost dearly later, so orders are tried both with and without.
        """
        reached = (
            link
            for link in order.links
            if link.bound or not order.unbound.issuperset((link.left, link.right))
        )
        moves = [
            self._follow(order, link, source)
            for link in islice(reached, _LINKS_TRIED)
            for source in [
                link.right if link.left in order.unbound and not link.bound else link.left
            ]
        ]
        if jumps or not moves:
            nodes = [n for n in self._graph.nodes if n in order.unbound and n not in excluded]
            if len(self._graph.nodes) > _LARGEST_SEARCHED and order.operators:
                nodes = [] if moves else nodes[:1]
            moves += [self._find(order, node) for node in nodes]
        return sorted(moves, key=lambda each: each.rows + each.cost) if self._optimise else moves

    # Finding a node

    def _find(self, order: _Order, node: str) -> _Order:
        order, label = order.copy(), self._labels[node]
        # Even a class that is empty now should lose to the index.
        scan = op.Scan(node, label), self._sizes[node] + (1000 if self._statistics.growing else 2)
        operator, found = min([*self._seeks(order, node), scan], key=lambda each: each[1])
        operator.with_ontology = label is None and node in self._graph.in_ontology
        order.cost += order.rows * found
        expected = order.rows * self._sizes[node]
        if isinstance(operator, op.Scan):
            order.add(operator, self._sizes[node])
            if label is not None:
                order.predicates = [p for p in order.predicates if p.label_of(node) != label]
            self._settle(order)
        else:
            order.add(operator, found)
            self._settle(order, expected)
        return order

    def _seeks(self, order: _Order, node: str) -> Iterator[tuple[op.Find, float]]:
        usable = [
            (search, predicate.condition.offset)
            for predicate in (order.predicates if self._optimise else ())
            for search in predicate.searches
            if search.node == node and order.unbound.isdisjoint(op.variables(*search.operands))
        ]
        equalities = tuple(
            (s.key, s.operands) for s, _ in usable if s.kind == "equal" and s.key is not None
        )
        for search, offset in usable:
            self._statistics.tick()
            if search.key is None:
                (ids,) = filter(None, search.operands)
                yield (
                    op.SeekById(node, ids, search.kind == "in", offset=offset),
                    self._found(search),
                )
                continue
            if search.kind == "range":
                bounds = [s.operands for s, _ in usable if (s.kind, s.key) == ("range", search.key)]
                low, high = (next(filter(None, side), None) for side in zip(*bounds, strict=True))
                search = replace(search, operands=(low, high))
            searches = (
                equalities if search.kind == "equal" else ((str(search.key), search.operands),)
            )
            yield (
                op.Seek(node, search.kind, searches, self._labels[node], offset=offset),
                self._found(search),
            )

    def _found(self, search: Search) -> float:
        if search not in self._estimates:
            self._estimates[search] = (
                self._statistics.holders(search.key, search.kind, search.operands)
                if search.key is not None
                else (0.9 if search.kind == "equal" else 2)
            )
        return self._estimates[search]

    def _rarest_label(self, node: str) -> str | None:
        self._statistics.tick()
        labels = (predicate.label_of(node) for predicate in self._graph.predicates)
        known = [label for label in labels if label is not None] if self._optimise else []
        return min(known, key=self._statistics.instances, default=None)

    # Following a link

    def _follow(self, order: _Order, link: Link, source: str) -> _Order:
        order, target = order.copy(), link.other_end(source)
        order.links.remove(link)
        earlier = tuple(e.relationship for e in order.followed if link.may_share_pairs(e))
        order.followed.append(link)
        if link.bound:
            self._bind_ends(order, link, earlier)
            self._settle(order)
            return order
        fan, into = self._fan(link, source), target not in order.unbound
        common = (
            source,
            link.relationship,
            target,
            link.route_from(source),
            show_step(link, source),
        )
        step: op.Step
        if link.syntax.length is None:
            step = op.Expand(*common)
            work = 1.0 if into else fan
        else:
            allow = self._step_test(order, link)
            step = op.Trails(
                *common, link.syntax.length, source != link.left, allow, self._caps(link)
            )
            work = fan
        # Rows that nothing reads can be counted without being listed.
        order.cost += order.rows * (1 + work * (1.0 if target in self._wanted else 0.9))
        step = replace(step, into=into, distinct_from=earlier, offset=link.syntax.offset)
        order.add(step, fan / self._sizes[target] if into else fan)
        self._settle(order)
        return order

    def _bind_ends(self, order: _Order, link: Link, earlier: tuple[str, ...]) -> None:
        ends, tests = [], []
        for end in link.left, link.right:
            if end in order.unbound and end not in ends:
                ends.append(end)
            else:
                ends.append(self._scope.fresh(end))
                tests.append(tree.Comparison("=", tree.Variable(ends[-1]), tree.Variable(end)))
        shown = show_step(link, link.left)
        step = op.Ends(
            ends[0], link.relationship, ends[1], link.route, shown, distinct_from=earlier
        )
        order.add(replace(step, offset=link.syntax.offset), 1)
        for test in tests:
            order.add(op.Filter(test), 1)

    def _fan(self, link: Link, source: str) -> float:
        """How many rows one becomes. Pairs are taken to join the labels that the pattern names."""
        fan = self._statistics.pairs(link.route) / self._sizes[source]
        fan = max(fan, 2.0 if self._statistics.growing else 0.01)
        if link.syntax.length is None:
            return fan
        least, most = link.syntax.length
        most = least + _HOPS_EXPECTED if most is None else min(most, least + 2 * _HOPS_EXPECTED)
        exponents = (min(hops * math.log(fan), 40) for hops in range(least, most + 1))
        return sum(map(math.exp, exponents))

    def _step_test(self, order: _Order, link: Link) -> tuple[str, tree.Expression] | None:
        """Gather the conditions that can prune a walk as it goes."""
        pair, tests = self._scope.fresh(), []
        whole_path = len(link.chain.relationships) == 1
        for predicate in list(order.predicates) if self._optimise or link.chain.shortest else ():
            found = step_test(predicate.condition, link.relationship, link.chain.variable, pair)
            if found and order.unbound.isdisjoint(op.variables(found[0])):
                tests.append(found[0])
                source = getattr(predicate.condition, "source", None)
                if found[1] or (whole_path and getattr(source, "name", "") == "relationships"):
                    order.predicates.remove(predicate)
        return (pair, conjunction(tests)) if tests else None

    def _caps(self, link: Link) -> tuple[tuple[str, tree.Expression], ...]:
        bounds = (link.length_bound(predicate) for predicate in self._graph.predicates)
        return tuple(filter(None, bounds)) if self._optimise else ()

    def _shortest(self, order: _Order, link: Link) -> _Order:
        own = {link.relationship, link.chain.variable or link.relationship}

        def steers(predicate: Predicate) -> bool:
            """Whether a longer path could pass where the shortest fails."""
            bound = link.length_bound(predicate)
            return bool(predicate.needs & own) and (bound is None or bound[0] == "=")

        ends = [end for end in dict.fromkeys((link.left, link.right)) if end in order.unbound]
        ends.sort(key=lambda end: self._find(order, end).rows)
        if len(ends) == len({link.left, link.right}):
            order = self._find(order, ends.pop(0))
        if ends:
            found = self._find(order, ends[0])
            # What is settled step by step needs no search of its own for each far end.
            self._step_test(pruned := order.copy(), link)
            tested = any(map(steers, pruned.predicates))
            if tested or not self._optimise or found.rows <= order.rows * _FEW_TARGETS:
                order, ends = found, []
        source = link.other_end(ends[0]) if ends else link.left
        allow = self._step_test(order, link)
        whole = [p for p in order.predicates if steers(p) and not (p.needs - own) & order.unbound]
        order.predicates = [p for p in order.predicates if p not in whole]
        step = op.Shortest(
            source,
            link.relationship,
            link.other_end(source),
            link.route_from(source),
            show_step(link, source),
            link.syntax.length or (1, 1),
            source != link.left,
            allow,
            self._caps(link),
            link.chain.shortest == "all",
            link.chain.variable,
            conjunction([p.condition for p in whole]) if whole else None,
            into=not ends,
            offset=link.chain.offset,
        )
        order.add(step, self._sizes[ends[0]] if ends else 1)
        self._settle(order)
        return order

    # Conditions

    def _settle(self, order: _Order, expected: float | None = None, finished: bool = False) -> None:
        """Add the paths and tests whose variables are now bound.

        After a seek, estimates start over from `expected`, the rows that a scan would have given.
        """
        self._statistics.tick()
        if self._optimise:
            self._test(order, expected)
        paths = [path for path in order.paths if order.unbound.isdisjoint(path.reads())]
        for path in paths:
            order.paths.remove(path)
            order.add(path, 1)
        if finished or (paths and self._optimise):
            self._test(order, None)

    def _test(self, order: _Order, expected: float | None) -> None:
        ready = [p for p in order.predicates if order.unbound.isdisjoint(p.needs)]
        order.predicates = [p for p in order.predicates if p not in ready]
        expected = order.rows if expected is None else expected
        for predicate in ready:
            expected *= self._selectivity(predicate)
            condition = predicate.condition
            order.rows = min(order.rows, expected)
            order.add(op.Filter(condition, offset=condition.offset), 1)

    def _selectivity(self, predicate: Predicate) -> float:
        shares = []
        for node in predicate.needs & self._sizes.keys():
            if label := predicate.label_of(node):
                return 1.0 if label == self._labels[node] else SELECTIVITY["other"]
        for search in predicate.searches:
            if search.node in self._sizes and self._optimise:
                shares.append(min(1.0, self._found(search) / self._sizes[search.node]))
            else:
                shares.append(SELECTIVITY[search.kind])
        return min(shares, default=SELECTIVITY["other"])
