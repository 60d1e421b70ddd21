"""What a test exercises, and at what distance."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator, Mapping

from graphdb.code.conventions import is_test_path
from graphdb.code.outcomes.matching import Test
from graphdb.code.outcomes.outline import Item, Outline, Use

FARTHEST = 3
_MOST = 100  # Once this much is reached, the search goes no farther.
_SET_UP = re.compile(
    r"(async_?)?(set_?up|tear_?down)(_?(class|method|function|module|with_?error|test_?data))?"
    r"|init|<init>|__init__",
    re.IGNORECASE,
)
_HOOK = re.compile(r"@(\w+:)?(Before|After|Rule|ClassRule|RegisterExtension)")
_FIXTURE = re.compile(r"@(\w+\.)*fixture\b")

Reached = dict[Item, int]


class Tracer:
    def __init__(self, outline: Outline) -> None:
        self._files = {each.path: each for each in outline.of_class("SourceFile")}
        self._fixtures: dict[Item, dict[str, Item]] = {}
        self._hooks: dict[Item, list[Item]] = {}

    def trace(self, test: Test | None, given: Mapping[Item, int]) -> Reached:
        """`given` is what it is known to exercise. Tests' code is passed through, and left out."""
        search = _Search(test.symbol.path if test else "")
        for item, distance in given.items():
            search.reach(item, distance)
        if test and test.block:
            for use in test.symbol.uses:
                if any(line in test.block.lines for line in use.lines):
                    search.follow(use, 0, is_from_test=True)
                elif any(line in hook for hook in test.block.set_up for line in use.lines):
                    search.follow(use, 1, is_from_test=True)
        elif test:
            search.reach(test.symbol, 0)
            for each in self._set_up(test):
                search.reach(each, 1)
        return search.run()

    def _set_up(self, test: Test) -> Iterator[Item]:
        wholes = [
            base for each in (test.owner or test.symbol).outwards() for base in each.lineage()
        ]
        for whole in wholes:
            if whole not in self._hooks:
                self._hooks[whole] = [
                    each
                    for each in whole.parts
                    if each.cls in ("Function", "Method", "Variable")
                    and (_SET_UP.fullmatch(each.name) or _HOOK.search(each.header))
                ]
            yield from self._hooks[whole]
        folder = test.symbol.path
        while folder:
            folder = folder.rpartition("/")[0]
            if conftest := self._files.get(f"{folder}/conftest.py".lstrip("/")):
                wholes.append(conftest)
        users = [test.symbol]
        for user in users:
            for name in (each.name for each in user.parts if each.cls == "Parameter"):
                found = (self._fixtures_of(whole).get(name) for whole in wholes)
                # One that asks for its own name gets the one that it overrides.
                fixture = next((each for each in found if each and each is not user), None)
                if fixture and fixture not in users:
                    users.append(fixture)
                    yield fixture

    def _fixtures_of(self, whole: Item) -> dict[str, Item]:
        if whole not in self._fixtures:
            self._fixtures[whole] = {p.name: p for p in whole.parts if _FIXTURE.search(p.header)}
        return self._fixtures[whole]


class _Search:
    """Dijkstra's, from one test."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._distances: Reached = {}
        self._waiting: list[tuple[int, int, Item]] = []

    def reach(self, item: Item, distance: int) -> None:
        if distance < self._distances.get(item, FARTHEST + 1):
            self._distances[item] = distance
            heapq.heappush(self._waiting, (distance, item.nref, item))

    def follow(self, use: Use, distance: int, *, is_from_test: bool) -> None:
        target = use.target
        screens = [target] if target.cls == "Screen" else _screens_of(target)
        if is_from_test:
            for screen in screens:  # The one that a set-up launches is the one under test.
                self.reach(screen, int(use.is_guess))
        elif screens and not any(each in self._distances for each in screens):
            return  # Code that can open a screen doesn't show that the test went there.
        self.reach(target, distance + (use.is_guess and target.cls != "Endpoint"))

    def run(self) -> Reached:
        found: Reached = {}
        settled, level = set[Item](), 0
        # The test's own code comes first, as it may name a screen from any distance.
        while own := [each for _, _, each in self._waiting if self._is_new_test(each, settled)]:
            item = min(own, key=self._distances.__getitem__)
            settled.add(item)
            self._expand(item, self._distances[item], is_test=True)
        while self._waiting:
            distance, _, item = heapq.heappop(self._waiting)
            if distance > level and len(found) >= _MOST:
                break
            if item not in found and not self._is_test(item):
                found[item], level = distance, distance
                self._expand(item, distance, is_test=False)
        return found

    def _expand(self, item: Item, distance: int, *, is_test: bool) -> None:
        for symbol in item.code:
            self.reach(symbol, distance)
        if distance < FARTHEST or is_test:
            for use in item.uses:
                self.follow(use, distance + (not is_test), is_from_test=is_test)
            if item.cls == "Class" and item.screens:  # The platform calls these, and not the test.
                for part in item.parts:
                    self.reach(part, distance + 1)

    def _is_new_test(self, item: Item, settled: set[Item]) -> bool:
        return item not in settled and self._is_test(item)

    def _is_test(self, item: Item) -> bool:
        is_code = item.cls not in ("Screen", "Endpoint")
        return is_code and (item.path == self._path or is_test_path(item.path))


def _screens_of(symbol: Item) -> list[Item]:
    return next((each.screens for each in symbol.outwards() if each.screens), [])
