"""The byte layout of a dictionary. It is permanent.

    row          key                                       value
    size         prefix name FE                            8 bytes, big-endian; absent when 0
    short term   prefix name FF term                       MessagePack of the value
    long term    (prefix name FF term)[:479] SHA256(term)  MessagePack of [term as bin, value]

Names and terms are UTF-8, with lone surrogates written like any other code point, so byte order is
Python's string order. FE and FF never occur in UTF-8, so no name runs into another's rows. A name
takes at most 255 bytes, and the caller's prefix at most 128.

A term is long when its short key would pass 479 bytes. Its key is then exactly 511 bytes, LMDB's
limit. Long terms that share those 479 bytes are adjacent, but in the order of their hashes.
"""

from __future__ import annotations

from typing import Any, Final

import msgspec

from dictionary.errors import StorageError, ValidationError

SIZE_MARK: Final = b"\xfe"
TERM_MARK: Final = b"\xff"
SIZE_WIDTH: Final = 8
MAX_SHORT_KEY: Final = 479
MAX_NAME: Final = 255
MAX_PREFIX: Final = 128
MAX_DEPTH: Final = 64

_PLAIN_TYPES: Final = frozenset({type(None), bool, float, str, bytes})
_encode = msgspec.msgpack.Encoder().encode
_value_decoder = msgspec.msgpack.Decoder()
_long_decoder = msgspec.msgpack.Decoder(tuple[bytes, Any])


def encode_text(text: str, what: str = "a term") -> bytes:
    if not isinstance(text, str):
        raise ValidationError(f"{what} must be a string, not {type(text).__name__}")
    return text.encode("utf-8", "surrogatepass")


def decode_text(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError as error:
        raise StorageError(f"a stored name or term is damaged: {error}") from None


def encode_name(name: str) -> bytes:
    encoded = encode_text(name, "a dictionary's name")
    if len(encoded) > MAX_NAME:
        raise ValidationError(f"a dictionary's name takes at most {MAX_NAME} bytes of UTF-8")
    return encoded


def encode_key(head: bytes, term: str) -> bytes:
    """The key of `term`, where `head` is everything up to and including the term mark."""
    encoded = encode_text(term)
    key = head + encoded
    if len(key) <= MAX_SHORT_KEY:
        return key
    import hashlib  # It loads OpenSSL, and only long terms need it.

    return key[:MAX_SHORT_KEY] + hashlib.sha256(encoded).digest()


def encode_value(key: bytes, term: str, value: object) -> bytes:
    _check_value(value, MAX_DEPTH)
    try:
        return _encode(value if len(key) <= MAX_SHORT_KEY else (encode_text(term), value))
    except (UnicodeEncodeError, msgspec.EncodeError) as error:
        raise ValidationError(f"can't store this value: {error}") from None


def decode_value(key: bytes, data: bytes | memoryview) -> Any:
    if len(key) <= MAX_SHORT_KEY:
        return _decode(_value_decoder, data)
    return _decode(_long_decoder, data)[1]


def decode_entry(head: bytes, key: bytes, data: bytes | memoryview) -> tuple[str, Any]:
    if len(key) <= MAX_SHORT_KEY:
        return decode_text(key[len(head) :]), _decode(_value_decoder, data)
    term, value = _decode(_long_decoder, data)
    return decode_text(term), value


def _decode(decoder: msgspec.msgpack.Decoder[Any], data: bytes | memoryview) -> Any:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise StorageError(f"a stored value is damaged: {error}") from None


def _check_value(value: object, depth_left: int) -> None:
    """Allow exact types only: a tuple, a date or a subclass would come back as something else."""
    if type(value) in _PLAIN_TYPES:
        return
    if type(value) is int:
        if not -(2**63) <= value < 2**63:
            raise ValidationError("can't store an integer that needs more than 64 bits")
        return
    if type(value) is dict:
        if any(type(key) is not str for key in value):
            raise ValidationError("can't store a dict whose keys are not all strings")
        value = list(value.values())
    if type(value) is not list:
        raise ValidationError(
            f"can't store a value of type {type(value).__name__};"
            " use None, bool, int, float, str, bytes, list or dict"
        )
    if depth_left == 0:
        raise ValidationError(f"can't store a value nested more than {MAX_DEPTH} deep")
    for item in value:
        _check_value(item, depth_left - 1)
