"""Finding the code of a test by the names that a report gives it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from graphdb.code.conventions import is_test_path
from graphdb.code.outcomes import titles
from graphdb.code.outcomes.outline import Item, Outline
from graphdb.code.outcomes.store import Case

_SEPARATOR = re.compile(r"[./\\$+:]+")
_ARGUMENTS = re.compile(r"\(\)$|\s*[\[(/{].*")
_DISPLAY_NAME = re.compile(r'@(?:DisplayName|Test)\(\s*"([^"]*)"')
_OF_THE_CLASS = ("", "initializationError", "classMethod", "executionError")
_JVM = (".java", ".kt")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")


class Test(NamedTuple):
    """`owner` is the class that ran it, which may have inherited it."""

    symbol: Item
    owner: Item | None = None
    block: titles.Block | None = None  # Where a test has no symbol but its file's script.


class _Holder(NamedTuple):
    """A class or a file, under one of the names that a report may have for it."""

    words: list[str]
    item: Item


def arguments(case: Case) -> str:
    """What tells the cases of one parametrised test apart."""
    found = _ARGUMENTS.search(case.name)
    return found[0].removeprefix("()") if found else ""


class Matcher:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._holders = _by_last_word(
            (item.qualified_name, item.path, item)
            for item in outline.of_class("Class", "SourceFile")
        )
        self._members: dict[Item, dict[str, Item]] = {}

    def match(self, case: Case) -> Test | None:
        return self._symbol(case, self._holders) or self._block(case)

    def match_renamed(self, case: Case) -> Test | None:
        """By the names that the test, its class or its file once had."""
        holders, members = self._former
        return self._symbol(case, self._holders, members) or self._symbol(case, holders, members)

    def _symbol(
        self,
        case: Case,
        holders: dict[str, list[_Holder]],
        former: dict[tuple[Item | None, str], Item] | None = None,
    ) -> Test | None:
        # pytest names a module that it could not import, and gives it no class.
        words, name = (case.classname, case.name) if case.classname else (case.name, "")
        given, ranked = _words(words), dict[Test, tuple[bool, int]]()
        for own, holder in holders.get(given[-1], ()) if given else ():
            if (shared := _shared(given, own, holder.path)) and (
                symbol := self._member(holder, name, former or {})
            ):
                test = Test(symbol, holder if holder.cls == "Class" else None)
                rank = _is_file(case.file_path, holder.path), shared
                ranked[test] = max(rank, ranked.get(test, rank))
        return _best(ranked)

    def _member(
        self, holder: Item, name: str, former: dict[tuple[Item | None, str], Item]
    ) -> Item | None:
        if name in _OF_THE_CLASS:
            scripts = (each for each in holder.parts if each.cls == "Script")
            return holder if holder.cls == "Class" else next(scripts, None)
        for each in holder.lineage():
            members = self._members_of(each)
            for key in name, name.removesuffix("()"), _ARGUMENTS.sub("", name):
                if found := members.get(key) or former.get((each, key)):
                    return found
        if name.startswith("["):  # Gradle gives only the arguments of a parametrised test.
            tests = [each for each in holder.parts if "@ParameterizedTest" in each.header]
            return tests[0] if len(tests) == 1 else None
        return None

    def _members_of(self, holder: Item) -> dict[str, Item]:
        if holder not in self._members:
            members = self._members[holder] = {}
            for each in holder.parts:
                if each.cls in ("Function", "Method"):
                    members[each.name] = each
                    members.update(dict.fromkeys(_DISPLAY_NAME.findall(each.header), each))
        return self._members[holder]

    @cached_property
    def _former(self) -> tuple[dict[str, list[_Holder]], dict[tuple[Item | None, str], Item]]:
        holders = self._outline.formers("Class", "SourceFile")
        members = self._outline.formers("Function", "Method")
        return (
            _by_last_word((each.qualified_name, each.path, each.item) for each in holders),
            {(each.item.whole, each.name): each.item for each in members},
        )

    def _block(self, case: Case) -> Test | None:
        ranked = {}
        for test in self._blocks.find(case.name):
            path = test.symbol.path
            is_named = _is_file(case.file_path, path) or _is_file(case.classname, path)
            if is_named or not case.file_path:
                context = f"{case.classname} {case.name}"
                groups = test.block.groups if test.block else ()
                ranked[test] = is_named, sum(len(g) if g in context else -1 for g in groups)
        return _best(ranked)

    @cached_property
    def _blocks(self) -> titles.Index[Test]:
        scripts = {
            each.path: each
            for each in self._outline.of_class("Script")
            if each.path.endswith(_JAVASCRIPT) and is_test_path(each.path)
        }
        index = titles.Index[Test]()
        for path, text in self._outline.texts(list(scripts)) if scripts else ():
            for block in titles.blocks(text):
                index.add(block, Test(scripts[path], None, block))
        return index


def _by_last_word(named: Iterable[tuple[str, str, Item]]) -> dict[str, list[_Holder]]:
    found: dict[str, list[_Holder]] = {}
    for qualified_name, path, item in named:
        for words in filter(None, _spellings(qualified_name, path, item)):
            found.setdefault(words[-1], []).append(_Holder(words, item))
    return found


def _spellings(qualified_name: str, path: str, item: Item) -> Iterator[list[str]]:
    module = _words(path.rpartition(".")[0])
    if item.cls == "Class":
        yield (words := _words(qualified_name))
        yield from (_words(each) for each in _DISPLAY_NAME.findall(item.header))
        if path.endswith(".py"):  # pytest goes by the path, and not by the import name.
            yield module + words[-sum(each.cls == "Class" for each in item.outwards()) :]
    elif path.endswith(".go"):
        packages = (each.qualified_name for each in item.parts if each.cls == "Function")
        yield _words(next(packages, "").rpartition(".")[0].removesuffix("_test"))
        yield module[:-1]
    elif path.endswith(".swift"):  # A free test goes by its target.
        yield from ([folder] for folder in module[:-1] if folder.endswith("Tests"))
    else:
        yield module


def _words(name: str) -> list[str]:
    return [each for each in _SEPARATOR.split(name) if each]


def _shared(given: list[str], own: list[str], path: str) -> int:
    """How many of their last words agree, or 0 if that is too few for them to be the same."""
    count = len(list(takewhile(lambda p: p[0] == p[1], zip(given[::-1], own[::-1], strict=False))))
    # A Swift target's name is not in the code, and pytest may be given a prefix.
    is_enough = path.endswith(".swift") or (count > 1 and not path.endswith(_JVM))
    return count if is_enough or count == min(len(given), len(own)) else 0


def _is_file(given: str, path: str) -> bool:
    return bool(given) and (f"/{given}".endswith(f"/{path}") or path.endswith(f"/{given}"))


def _best(ranked: dict[Test, tuple[bool, int]]) -> Test | None:
    """None on a tie: a guess would blame the wrong code."""
    top = max(ranked.values(), default=None)
    best = [test for test, rank in ranked.items() if rank == top]
    return best[0] if len(best) == 1 else None
