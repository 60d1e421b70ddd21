"""Making a write again after it outgrew the memory map, which takes a limited address space."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from graphdb.storage.store import MapOutgrown

P = ParamSpec("P")
R = TypeVar("R")


def retried(write: Callable[P, R]) -> Callable[P, R]:
    """The map can't grow under the caller's own transaction, so there the error stands."""

    @functools.wraps(write)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        while True:
            try:
                return write(*arguments, **options)
            except MapOutgrown as error:
                if not error.grow():
                    raise

    return call
