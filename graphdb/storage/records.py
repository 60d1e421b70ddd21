"""A node's record, and values as msgpack.

The types that msgpack lacks are extensions whose code is the type's own (`TYPE_CODES`).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from types import NoneType
from typing import Any

import msgspec
from msgspec.msgpack import Decoder, Encoder, Ext

from graphdb.values.special import UNKNOWN, Unknown, Vector
from graphdb.values.types import TYPE_CODES

_PLAIN = frozenset({bool, int, float, str, bytes, Ext, msgspec.Raw})
_TYPES: dict[int, Any] = {code: type_ for type_, code in TYPE_CODES.items()}

# Stands in a shared chunk for a value that is stored by itself.
ELSEWHERE = Ext(127, b"")


class Record(msgspec.Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    """All that is true of one node. The index, the counts and the parent rows follow from it."""

    values: dict[int, Any]
    classes: tuple[int, ...] = ()
    parents: tuple[int, ...] = ()  # Node ids. Only a class has several.
    kind: str = "instance"
    traits: dict[str, Any] = {}  # The engine's notes on a node of the environment.


class _Unparented(msgspec.Struct, array_like=True, gc=False):
    """An instance's record, with its values left encoded."""

    values: msgspec.Raw
    classes: tuple[int, ...] = ()


def _packable(value: Any) -> Any:
    actual = type(value)
    if actual in _PLAIN:
        return value
    if actual is list:
        return value if _PLAIN.issuperset(map(type, value)) else list(map(_packable, value))
    if actual is Unknown:
        return Ext(TYPE_CODES[actual], b"")
    if actual is Vector:
        return Ext(TYPE_CODES[actual], bytes(value))
    return Ext(TYPE_CODES[actual], _encode(value.to_fields()))


def _unpacked(code: int, data: memoryview) -> Any:
    if code == ELSEWHERE.code:
        return ELSEWHERE
    if code not in _TYPES:
        raise msgspec.DecodeError(f"unknown value type {code}")
    type_ = _TYPES[code]
    if type_ is Unknown:
        return UNKNOWN
    if type_ is Vector:
        return Vector.from_bytes(bytes(data))
    return type_.from_fields(tuple(msgspec.msgpack.decode(data)))


def _packable_values(values: Mapping[int, Any]) -> dict[int, Any]:
    return {key: _packable(value) for key, value in values.items()}


_encode = Encoder().encode
decode_record = Decoder(Record, ext_hook=_unpacked).decode
_decode_unparented: Any = Decoder(_Unparented).decode
decode_value = Decoder(ext_hook=_unpacked).decode


def encode_record(record: Record) -> bytes:
    if not _PLAIN.issuperset(map(type, record.values.values())):
        record = msgspec.structs.replace(record, values=_packable_values(record.values))
    return _encode(record)


def encode_instances(
    classes: Sequence[tuple[int, ...]], columns: Mapping[int, Sequence[Any]]
) -> Iterator[bytes]:
    """The record of each row. A column has None where a row has no value."""
    packable, has_gaps = [], False
    for column in columns.values():
        types = set(map(type, column))
        has_gaps |= NoneType in types
        is_plain = types - {NoneType} <= _PLAIN
        packable.append(column if is_plain else [v if v is None else _packable(v) for v in column])
    rows = zip(*packable, strict=True) if packable else repeat((), len(classes))
    pairs: Iterator[Any] = map(zip, repeat(tuple(columns)), rows)
    values: Iterator[dict[int, Any]] = map(dict, pairs)
    if has_gaps:
        values = ({a: value for a, value in row if value is not None} for row in pairs)
    return map(_encode, map(Record, values, classes))


def with_parents(records: Iterable[bytes], parents: Iterable[int]) -> list[bytes]:
    """Encoded records of instances, each given a parent."""
    rows = zip(map(_decode_unparented, records), parents, strict=True)
    return [_encode(Record(old.values, old.classes, (parent,))) for old, parent in rows]


def encode_value(value: Any) -> bytes:
    return _encode(_packable(value))


def encode_values(values: Mapping[int, Any]) -> bytes:
    plain = _PLAIN.issuperset(map(type, values.values()))
    return _encode(values if plain else _packable_values(values))
