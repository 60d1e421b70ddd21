"""A node's record, and values as msgpack.

The types that msgpack lacks are extensions whose code is the type's own (`TYPE_CODES`).
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.msgpack import Decoder, Encoder, Ext

from graphdb.values.special import UNKNOWN, Unknown, Vector
from graphdb.values.types import TYPE_CODES

_PLAIN = frozenset({bool, int, float, str, bytes, Ext})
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


def _packable(value: Any) -> Any:
    actual = type(value)
    if actual in _PLAIN:
        return value
    if actual is list:
        return [_packable(item) for item in value]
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
decode_value = Decoder(ext_hook=_unpacked).decode


def encode_record(record: Record) -> bytes:
    if not _PLAIN.issuperset(map(type, record.values.values())):
        record = msgspec.structs.replace(record, values=_packable_values(record.values))
    return _encode(record)


def encode_value(value: Any) -> bytes:
    return _encode(_packable(value))


def encode_values(values: Mapping[int, Any]) -> bytes:
    plain = _PLAIN.issuperset(map(type, values.values()))
    return _encode(values if plain else _packable_values(values))
