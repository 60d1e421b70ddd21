"""Keeps sets of values small. Many instances of a family become one of their common base.

A sort of value of which there are still too many to mean anything is dropped.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from graphdb.code.facts import Key
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.hierarchy import Hierarchy, is_ours
from graphdb.code.python.linking.values import Value, Values

# Sorts of value, and how many of each a set may hold. Tables list functions, or decorate them.
_TABLE, _FUNCTIONS, _CALLABLES, _OBJECTS, _CONTENTS, _EXTERNALS = range(6)
_MOST = (300, 64, 24, 12, 16, 4)
_MOST_PASSED = (300, 300, 300, 12, 16, 4)  # A parameter may be called, and so serve as a table.
_FEW = min(_MOST)


def widened(values: Values, hierarchy: Hierarchy) -> Values:
    return sifted(values, frozenset(), hierarchy)[0] if len(values) > _FEW else values


def as_data(passed: Values, hierarchy: Hierarchy) -> Values:
    """What a parameter holds, for uses other than being called or listed."""
    return widened(passed, hierarchy) if len(passed) > _MOST[_CALLABLES] else passed


def sifted(
    values: Values, dropped: frozenset[int], hierarchy: Hierarchy, *, is_parameter: bool = False
) -> tuple[Values, frozenset[int]]:
    """Widens, given the sorts that are already dropped. Returns those too."""
    if len(values) <= _FEW and not dropped:
        return values, dropped
    most = _MOST_PASSED if is_parameter else _MOST
    sorts = defaultdict(list)
    for value in values:
        sorts[_sort(value)].append(value)
    for sort, same in sorts.items():
        if len(same) > most[sort] and sort not in dropped:
            # What is still of many families is more likely to take anything at all.
            if sort in (_OBJECTS, _CONTENTS) and (
                len(fewer := _by_family(same, hierarchy)) <= most[sort] // 2
            ):
                values = values.difference(same).union(fewer)
                sorts[sort] = fewer
            else:
                dropped |= {sort}
    if _OBJECTS in dropped:  # It takes anything, so the rest of its data says nothing either.
        dropped |= {_CONTENTS, _EXTERNALS}
    if dropped.isdisjoint(sorts):
        return values, dropped
    return values.difference(*(sorts[sort] for sort in dropped)), dropped


def classes_consulted(values: Values) -> Iterator[Key]:
    """The classes on whose bases it may depend how a set with these values is widened."""
    for value in values:
        last = v.innermost(value) if value.inner else value
        if last.kind == v.INSTANCE:
            yield last.name


def _by_family(values: list[Value], hierarchy: Hierarchy) -> list[Value]:
    """Merges the instances that stand in the same place, such as the elements of a list."""
    found = []
    places: defaultdict[Value, set[Value]] = defaultdict(set)
    for value in values:
        last = v.innermost(value)
        if last.kind == v.INSTANCE and last.mode != v.RECEIVER:
            places[_around(value, v.PLAIN)].add(last)
        else:
            found.append(value)
    for place, instances in places.items():
        found += [_around(place, base) for base in _common_bases(instances, hierarchy)]
    return found


def _common_bases(instances: set[Value], hierarchy: Hierarchy) -> Iterable[Value]:
    """Takes the nearest base of the largest family, until only single instances are left."""
    families: dict[Key, set[Value]] = defaultdict(set)
    for instance in instances:
        for base in filter(is_ours, hierarchy.order(instance.name)):
            families[base].add(instance)
    found = set(instances)
    while families := {base: family for base, family in families.items() if len(family) > 1}:
        base = max(families, key=lambda c: (len(families[c]), len(hierarchy.order(c)), c))
        merged = families[base]
        found = found - merged | {Value(v.INSTANCE, base, v.OPEN)}
        families = {other: family - merged for other, family in families.items()}
    return found


def _around(value: Value, last: Value) -> Value:
    """A value with another in place of its innermost one."""
    if value.inner is None:
        return last
    return Value(value.kind, value.name, value.mode, _around(value.inner, last))


def _sort(value: Value) -> int:
    last, is_listed = value, value.inner is not None
    while last.inner is not None and last.kind not in (v.METHOD, v.EXTERNAL):
        is_listed = is_listed and last.kind in (v.ELEMENT, v.ENTRY)
        last = last.inner
    if last.kind in (v.FUNCTION, v.METHOD, v.CLASS):
        if (is_listed and last is not value) or value.mode == v.BARE or value.mode & v.LISTED:
            return _TABLE
        return _FUNCTIONS if value.kind == v.FUNCTION else _CALLABLES
    if last.kind == v.EXTERNAL:
        return _EXTERNALS
    return _OBJECTS if last is value else _CONTENTS
