"""Gradle's modules and source sets, as paths tell them, to choose among things of one name."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import takewhile
from typing import TypeVar

_T = TypeVar("_T")
_SOURCE_SET = re.compile(
    r"(?:(.*?)/)??src/([^/]+)/(?:(?:java|kotlin|res[^/]*)/|AndroidManifest\.xml$)"
)
_FLAT = re.compile(r"(?:(.*?)/)??(?:(?:src|java|res)/|[^/]*$)")  # As before Gradle.
_TESTS = re.compile(r"test([A-Z]\w*)?|\w+Test([A-Z]\w*)?")


@lru_cache(maxsize=4096)
def home(path: str) -> tuple[str, str]:
    """The directory of a file's module, and its source set."""
    if match := _SOURCE_SET.match(path):
        return match[1] or "", match[2]
    match = _FLAT.match(path)
    return (match and match[1]) or "", "main"


def is_test(path: str) -> bool:
    return bool(_TESTS.fullmatch(home(path)[1]))


def nearest(path: str, found: Iterable[_T], path_of: Callable[[_T], str]) -> list[_T]:
    """Those that the file at `path` would see. None, if several modules are as likely."""
    module, source_set = home(path)

    def rank(each: _T) -> tuple[bool, int, bool, bool]:
        other, its_set = home(path_of(each))
        shared = list(takewhile(bool, map(str.__eq__, module.split("/"), other.split("/"))))
        return other == module, len(shared), its_set == source_set, its_set == "main"

    ranked = [(rank(each), each) for each in found]
    best = max((each[0] for each in ranked), default=None)
    chosen = [each for its, each in ranked if its == best]
    return chosen if len({home(path_of(each))[0] for each in chosen}) == 1 else []
