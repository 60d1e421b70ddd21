"""A dump's framing: the header, one record to a line, and the closing counts and checksum."""

from __future__ import annotations

import codecs
import hashlib
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import IO

import msgspec

from graphdb.errors import ValidationError
from graphdb.formats.dump.records import FORMAT, VERSION, Content, End, Header, tally

_LONGEST_HEADER = 4096  # So that a foreign file without line ends is not read whole.
_UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_UNKNOWN = re.compile(r"Invalid value .* - at `\$\.type`|Object contains unknown field .*", re.S)

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Content | End).decode


def write_lines(records: Iterable[Content], write: Callable[[bytes], object]) -> dict[str, int]:
    """Write a whole dump, and return its counts."""
    counts: dict[str, int] = {}
    line = _encode(Header(FORMAT, VERSION)) + b"\n"
    checksum = hashlib.sha256(line)
    write(line)
    for record in records:
        tally(counts, record)
        line = _encode(record) + b"\n"
        checksum.update(line)
        write(line)
    write(_encode(End(counts, checksum.hexdigest())) + b"\n")
    return counts


class LineReader:
    """Gives a dump's records. It ends without an error only if the file is whole and unchanged.

    What an editor or a transfer as text does is no change: a byte order mark, CRLF, blank lines,
    and white space around a line.
    """

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.counts: dict[str, int] = {}
        self.number = 0  # Of the latest line.
        self.size = 0  # Its bytes.
        self._name = name
        self._file = file

    def error(self, cause: object, line: int | None = None) -> ValidationError:
        return ValidationError(f"{self._name}, line {line or self.number}: {cause}")

    def __iter__(self) -> Iterator[Content]:
        checksum = hashlib.sha256(self._header() + b"\n")
        while line := self._next():
            record = self._record(line)
            if isinstance(record, End):
                self._check_end(record, checksum.hexdigest())
                return
            checksum.update(line)
            checksum.update(b"\n")
            tally(self.counts, record)
            yield record
        raise self.error("the file is cut short: its closing line is missing")

    def _next(self, limit: int = -1) -> bytes:
        """The next line that is not blank, or nothing at the end of the file."""
        while True:
            try:
                line = self._file.readline(limit)
            except EOFError:
                raise self.error("the compressed file is cut short", self.number + 1) from None
            except (OSError, zlib.error) as error:
                cause = getattr(error, "strerror", None) or error
                raise self.error(f"can't read it: {cause}", self.number + 1) from None
            if not line:
                return line
            self.number, self.size = self.number + 1, len(line)
            if self.number == 1:
                line = line.removeprefix(codecs.BOM_UTF8)
            if line := line.strip():
                return line

    def _header(self) -> bytes:
        line = self._next(_LONGEST_HEADER)
        if not line:
            raise self.error("the file is empty", 1)
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise self.error("this is UTF-16 text, but a dump is UTF-8")
        try:
            header = msgspec.json.decode(line, type=Header)
        except _UNDECODABLE:
            header = None
        if header is None or header.format != FORMAT or header.version < 1:
            expected = _encode(Header(FORMAT, VERSION)).decode()
            raise self.error(f"this is not a graphdb dump, which starts with the line {expected}")
        if header.version > VERSION:
            raise self.error(
                f"the dump has version {header.version!s:.20}, but this graphdb reads up to "
                f"version {VERSION}; upgrade graphdb"
            )
        return line

    def _record(self, line: bytes) -> Content | End:
        try:
            record: Content | End = _decode(line)
        except msgspec.ValidationError as error:
            hint = "; a newer graphdb may have written it" if _UNKNOWN.fullmatch(str(error)) else ""
            raise self.error(f"not a valid record: {error!s:.200}{hint}") from None
        except _UNDECODABLE as error:
            raise self.error(f"the line is damaged or cut short: {error!s:.200}") from None
        return record

    def _check_end(self, end: End, checksum: str) -> None:
        for name in sorted(end.counts.keys() | self.counts.keys()):
            stated, found = end.counts.get(name, 0), self.counts.get(name, 0)
            if stated != found:
                raise self.error(
                    f"the file was changed: it holds {found} of {name!r:.40}, "
                    f"but this line counts {stated!s:.20}"
                )
        if end.sha256 != checksum:
            raise self.error("the file was changed or damaged: its checksum doesn't match")
        closing = self.number
        if self._next(_LONGEST_HEADER):
            raise self.error("the file goes on after its closing line")
        self.number = closing
