"""The code that a type runs: its own, and what it calls in base classes, routers and the like."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from graphdb.code.application.screens.ios.catalog import Catalog
from graphdb.code.application.screens.ios.declarations import Scope, Value
from graphdb.code.application.screens.ios.notes import Expr, Member, Type

_FARTHEST = 4  # Calls.
_MOST_CALLS = 500  # That are followed from one type.
_CALLED_BY_SYSTEM = {"override", "@IBAction"}


class Reach:
    """Only functions that may lead to one of the `verbs` are followed."""

    def __init__(self, catalog: Catalog, verbs: Collection[str]) -> None:
        self._catalog, self._program = catalog, catalog.program
        users: dict[str, set[str]] = {}
        for type_ in self._program.all:
            for expr, scope in self._program.code(type_):
                if expr.kind in ("call", "member", "name"):
                    users.setdefault(expr.text, set()).add(scope.member.name)
        self._leading = set[str]()
        for _ in range(_FARTHEST):
            verbs = {user for verb in verbs for user in users.get(verb, ())} - self._leading
            self._leading |= verbs

    def of(self, type_: Type) -> Iterator[Value]:
        members = list(type_.members)
        for base in self._program.lineage(type_)[1:] if type_.kind == "class" else ():
            if base.kind == "class":
                members += [one for one in base.members if _CALLED_BY_SYSTEM & {*one.marks}]
        starts = [Value(e, Scope(type_, m)) for m in members for e in m.body + m.observers]
        return self._walk(starts, type_, self._leading)

    def within(self, body: list[Expr], scope: Scope) -> Iterator[Value]:
        """It follows every call."""
        return self._walk([Value(one, scope) for one in body], scope.owner, None)

    def _walk(
        self, starts: Iterable[Value], origin: Type, names: Collection[str] | None
    ) -> Iterator[Value]:
        program, seen = self._program, set[tuple[Member, int]]()
        waiting = [(value, 0) for value in starts][::-1]
        while waiting:
            value, calls = waiting.pop()
            yield value
            expr, scope = value
            parts = program.branches(expr, scope) if expr.kind == "choice" else expr.parts
            if parts and self._catalog.callbacks(expr, scope):
                parts = [one for one in parts if one.kind != "closure"]
            waiting += [(Value(one, scope), calls) for one in parts[::-1]]
            if expr.base:
                waiting.append((Value(expr.base, scope), calls))
            if calls == _FARTHEST or len(seen) > _MOST_CALLS:
                continue
            target = program.target(expr, scope) if names is None or expr.text in names else None
            if target and target.member.kind in ("func", "computed"):
                visit = target.member, id(expr) if target.given else 0
                if visit not in seen and not self._is_anothers(target, origin):
                    seen.add(visit)
                    waiting += [(Value(one, target), calls + 1) for one in target.member.body[::-1]]

    def _is_anothers(self, target: Scope, origin: Type) -> bool:
        """Where another screen goes is that screen's affair."""
        owner, catalog = target.owner, self._catalog
        is_screen = owner in catalog.controllers or owner in catalog.views
        return is_screen and owner is not origin and "static" not in target.member.marks
