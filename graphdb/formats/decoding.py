"""Turning a file's bytes into text.

A byte-order mark names the encoding. Without one a file is UTF-8, unless its first byte above
ASCII can't be: then it is Windows-1252, which is what Excel calls CSV in the West.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from typing import BinaryIO

from graphdb.formats.sources import Source

_WINDOWS = "windows-1252"
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_PACKED = {b"\x1f\x8b": "compressed with gzip", b"PK\x03\x04": "a zip archive or a workbook"}
# An accent or a quotation mark in UTF-8, or a word in some other alphabet.
_NOT_WINDOWS = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|[\xa1-\xff]{4}")


class Decoder:
    """A file's text, a block at a time. `advice` ends the message for bytes that aren't text."""

    def __init__(
        self,
        source: Source,
        file: BinaryIO,
        encoding: str | None = None,
        advice: str = "save the file as UTF-8",
    ) -> None:
        self.ended = False
        self.is_guessed = False  # Whether it has turned out to be Windows-1252.
        self._source = source
        self._file = file
        self._advice = advice
        start = source.read(file, 4)
        for magic, what in _PACKED.items():
            if start.startswith(magic):
                raise source.error(1, f"the file is {what}, not text")
        mark = next((mark for mark in _MARKS if start.startswith(mark)), b"")
        if not mark and not encoding and b"\0" in start:
            cause = f"the file is binary, or UTF-16 without a byte-order mark; {advice}"
            raise source.error(1, cause)
        file.seek(len(mark))
        self._is_open = not mark and not encoding  # Nothing has settled the encoding yet.
        self._use(_MARKS.get(mark) or encoding or "utf-8")

    def read(self, size: int, line_after: Callable[[str], int]) -> str:
        """The next `size` bytes. `line_after` tells which line follows some of their text."""
        data = self._source.read(self._file, size)
        self.ended = len(data) < size
        try:
            return self._decode(data)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(self._encoding, "replace")
            encoding = "UTF-8 or Windows-1252" if self.is_guessed else self._encoding.upper()
            cause = f"byte 0x{error.object[error.start]:02x} is not valid {encoding}"
            raise self._source.error(line_after(before), f"{cause}; {self._advice}") from None
        except UnicodeError as error:
            raise self._source.error(line_after(""), f"{error}; {self._advice}") from None

    def _use(self, encoding: str) -> None:
        self._encoding = encoding
        self._decoder = codecs.getincrementaldecoder(encoding)()

    def _decode(self, data: bytes) -> str:
        if self.is_guessed and (odd := _NOT_WINDOWS.search(data)):
            raise UnicodeDecodeError(_WINDOWS, data, odd.start(), odd.end(), "unlikely")
        try:
            text = self._decoder.decode(data, self.ended)
        except UnicodeDecodeError as error:
            if not (self._is_open and error.object[: error.start].isascii()):
                raise
            self._is_open, self.is_guessed = False, True
            self._use(_WINDOWS)
            return self._decode(error.object)
        self._is_open = self._is_open and text.isascii()
        return text


def count_breaks(text: str) -> int:
    return text.count("\n") + text.count("\r") - text.count("\r\n")
