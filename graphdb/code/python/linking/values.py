"""What an expression may be, as a set of values. The empty set says that nothing is known.

A container is the set of its entries: `{"a": f}` is `{ENTRY('a, f), PLAIN}`. So the union of two
sets is all it takes to join anything.
"""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from graphdb.code.python.ir import ANY_KEY

# Kinds, with what `name` and `inner` hold.
INSTANCE = 0  # Its class.
CLASS = 1
FUNCTION = 2
METHOD = 3  # The function, and its receiver.
MODULE = 4  # Its stem.
BUILTIN = 5
EXTERNAL = 6  # A path such as `re.compile().match`, and the class or instance of ours it starts at.
SUPER = 7  # The class to look after, and the receiver.
PARTIAL = 8  # How many arguments it has been given, and what it calls.
ELEMENT = 9  # An index, and what a sequence or iterator has there.
ENTRY = 10  # A key, and what a mapping has for it.
KEY = 11  # A mapping's key.
CALLABLE = 12  # What something that is declared `Callable` returns.
TYPE_ARGUMENT = 13  # A type variable, and what it is for the instance in the same set.
# The rest are symbolic. They keep what a function returns apart for each of its callers.
ARGUMENT = 14  # A parameter's name, a space, and its function.
DEFERRED = 15  # A step to be taken, and the symbolic value to take it from.
TYPE_VARIABLE = 16

# Modes of an instance or class.
EXACT = 0
OPEN = 1  # Or one of a subclass.
RECEIVER = 2  # The same, and it is the `self` or `cls` of the running method.
# Modes of a function or method.
DISPATCHED = 4  # It overrides the one that was named.
BARE = 8  # As its decorators get it.
LISTED = 16  # One of those that a `getattr` chooses from, which may be as many as in a table.

_DEEPEST = 3


class Value(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    kind: int
    name: str = ""
    mode: int = EXACT
    inner: Value | None = None


Values = frozenset[Value]
NOTHING: Values = frozenset()
PLAIN = Value(BUILTIN)  # A built-in value, or one of its methods.
JUST_PLAIN: Values = frozenset({PLAIN})


def innermost(value: Value) -> Value:
    while value.inner is not None:
        value = value.inner
    return value


def wrap(kind: int, name: str, values: Iterable[Value], mode: int = EXACT) -> Values:
    """Each value inside a new one. Depth is limited, so that recursive data comes to an end."""
    return frozenset(
        [Value(kind, name, mode, value) for value in values if value != PLAIN and _fits(value)]
    )


def _fits(value: Value | None) -> bool:
    for _ in range(_DEEPEST + 1):
        if value is None:
            return True
        value = value.inner
    return False


def inside(values: Iterable[Value], kind: int, key: str = ANY_KEY) -> Values:
    """What the entries of a kind hold, if they may be under `key`."""
    return frozenset(
        [
            value.inner
            for value in values
            if value.kind == kind and value.inner and (not key or value.name in (key, ANY_KEY))
        ]
    )


def is_far_outside(value: Value) -> bool:
    """Whether it is too many calls deep in a library to be passed on, or in a container too."""
    calls = 0
    while value.kind != EXTERNAL:
        if value.inner is None:
            return False
        value, calls = value.inner, calls + 1
    return calls + value.name.count("(") > _DEEPEST - (value.inner is None)


def sequence(elements: Iterable[Value]) -> Values:
    return wrap(ELEMENT, ANY_KEY, elements) | JUST_PLAIN
