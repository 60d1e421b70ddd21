"""The keys of every table. `docs/format.md` is the specification."""

from __future__ import annotations

import enum
from struct import Struct
from typing import Any, Final

from graphdb.values.special import Unknown, Vector
from graphdb.values.types import TYPE_CODES

FORMAT_VERSION: Final = 1
MAX_KEY_SIZE: Final = 511
TEXT_LIMIT: Final = 200

META = b"\x01"
COUNTS = b"\x02"
CHANGES = b"\x03"
VOCABULARY = b"\x04"
AUXILIARY = b"\x05"
RECORDS = b"\x10"
INDEX = b"\x20"
EDGE_VALUES = b"\x30"
ADJACENCY = b"\x40"

FORMAT = META + b"format"
IDENTITY = META + b"identity"
GENERATION = META + b"generation"
NEXT_NREF = META + b"nref"
NEXT_PAIR_ID = META + b"pair"

CONSTRAINTS = AUXILIARY + b"C"
UNIQUE_PAIRS = AUXILIARY + b"U"
TEXT_INDEXES = AUXILIARY + b"F"
POSTINGS = AUXILIARY + b"T"

FIRST_ROW: Final = 0
SECOND_ROW: Final = 1
# Among relationships' values only: true under a template's nref, for the pairs made under it.
TEMPLATE_ROW: Final = 2

# A value key's tag is the code of its type. Floats file as integers, and vectors as lists.
UNKNOWN_TAG, BOOLEAN_TAG, NUMBER_TAG, STRING_TAG, BYTES_TAG, LIST_TAG = (
    bytes([TYPE_CODES[type_]]) for type_ in (Unknown, bool, int, str, bytes, list)
)


class Count(enum.IntEnum):
    """What a row of COUNTS counts, and the numbers that follow in its key."""

    INSTANCES = 0
    MEMBERS = 1  # class
    PAIRS = 2  # label
    LOOPS = 3  # label
    VALUES = 4  # attribute, type code
    DISTINCT_VALUES = 5  # attribute
    EDGE_VALUES = 6  # label, attribute, row, type code


I64 = Struct(">q")
record_key = Struct(">cq").pack  # RECORDS, node id
index_prefix = record_key  # INDEX, attribute
adjacency_key = Struct(">cqBq").pack  # ADJACENCY, label, row, node id
edge_values_key = Struct(">cqqBq").pack  # EDGE_VALUES, label, attribute, row, chunk

NUMBER = Struct(">QH")
_DOUBLE = Struct(">d")
_SIGN = 1 << 63
_ALL_BITS = (1 << 64) - 1
EXACT = 1 << 15
_WHOLE = 2**53  # A double holds every integer up to here.
_unsigned_key = Struct(">cdH").pack
_LIST_ITEMS = 8


def sortable(*numbers: int) -> bytes:
    """Signed integers as bytes that sort as they do."""
    key = b""
    for number in numbers:
        key += (number + _SIGN).to_bytes(8)
    return key


def value_key(value: Any) -> bytes:
    actual = type(value)
    if actual is int and 0 <= value <= _WHOLE:
        return _unsigned_key(NUMBER_TAG, -float(value), EXACT)  # The sign bit is turned round.
    if actual is str:
        if len(value) <= TEXT_LIMIT // 4 and value.isprintable():  # Nothing to escape or cut.
            return b"%b%b\x00\x00" % (STRING_TAG, value.encode())
        return STRING_TAG + _text_key(value.encode(errors="surrogatepass"))
    if actual is int or actual is float:
        return NUMBER_TAG + _number_key(value)
    if actual is bool:
        return BOOLEAN_TAG + bytes([value])
    if actual is bytes:
        return BYTES_TAG + _text_key(value)
    if actual is list or actual is Vector:
        start = b"".join(map(value_key, value[:_LIST_ITEMS]))
        return LIST_TAG + _hash(I64.pack(len(value)) + start)
    if actual is Unknown:
        return UNKNOWN_TAG
    return bytes([TYPE_CODES[actual]]) + sortable(*value.sort_key())


def key_stem(value: Any) -> bytes:
    """The start of a value's key that bounds a range. For text, it starts every longer one too."""
    if type(value) is str:
        return STRING_TAG + _escaped(value.encode(errors="surrogatepass"))[:TEXT_LIMIT]
    if type(value) is bytes:
        return BYTES_TAG + _escaped(value)[:TEXT_LIMIT]
    return value_key(value)


def decode_string(key: bytes) -> str | None:
    """The string that a string's key stands for, or None if it was cut."""
    if len(key) > TEXT_LIMIT + 3:
        return None
    body = key[1:-2]
    if 1 in body:
        body = body.replace(b"\x01\x01", b"\x00").replace(b"\x01\x02", b"\x01")
    return body.decode()


def decode_strings(index_keys: list[bytes]) -> list[str] | None:
    """The same for all the keys of one attribute in INDEX, or None if any was cut."""
    prefix = index_keys[0][:10]
    if max(map(len, index_keys)) > len(prefix) + TEXT_LIMIT + 2:
        return None
    text = b"".join(index_keys)[len(prefix) : -2].replace(b"\x00\x00" + prefix, b"\x00").decode()
    strings = text.split("\x00")
    if "\x01" in text:
        return [each.replace("\x01\x01", "\x00").replace("\x01\x02", "\x01") for each in strings]
    return strings


def decode_number(key: bytes) -> tuple[float, int]:
    """The double in a number's key, and what an integer differs from it."""
    bits, remainder = NUMBER.unpack_from(key, 1)
    bits ^= _SIGN if bits & _SIGN else _ALL_BITS
    return _DOUBLE.unpack(bits.to_bytes(8))[0], remainder - EXACT


def _number_key(number: float) -> bytes:
    if number != number:
        return NUMBER.pack(_ALL_BITS, EXACT)
    nearest = number + 0.0  # This also turns -0.0 into 0.0.
    remainder = number - int(nearest) if type(number) is int else 0
    bits = int.from_bytes(_DOUBLE.pack(nearest))
    return NUMBER.pack(bits ^ (_ALL_BITS if bits & _SIGN else _SIGN), remainder + EXACT)


def _text_key(data: bytes) -> bytes:
    body = _escaped(data)
    if len(body) <= TEXT_LIMIT:
        return body + b"\x00\x00"
    return body[:TEXT_LIMIT] + b"\x00\x01" + _hash(data)


def _escaped(data: bytes) -> bytes:
    return data[: TEXT_LIMIT + 1].replace(b"\x01", b"\x01\x02").replace(b"\x00", b"\x01\x01")


def _hash(data: bytes) -> bytes:
    import hashlib  # It loads OpenSSL, and only long values need it.

    return hashlib.blake2b(data, digest_size=8).digest()
