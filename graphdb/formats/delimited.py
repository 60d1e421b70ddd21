"""Reading RFC 4180 text as batches of columns.

The `csv` module can't do this job: before Python 3.13 it doesn't reliably tell `""` from an empty
cell, its limit on a field's size is global to the process, and it works a row at a time.

A block of text is first reduced to a *skeleton*, in which a lone `"` stands for each quoted
field. Every delimiter and line break left in it is a real one, so `str.split` does the rest.
Most blocks are plain enough for `spans`, which is quicker still.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from graphdb.formats import spans
from graphdb.formats.decoding import Decoder, count_breaks
from graphdb.formats.sources import Source

Cells = Sequence[str | None]

DELIMITERS = ",\t;|"
_QUOTED = '"'
_HEADER_BLOCK = 1 << 14
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n)")
EXCEL_DELIMITER = re.compile(rf'"?sep=([{DELIMITERS}])"?')
_ENCLOSED = re.compile(r'"[^"]*"|\{[^{}]*\}')


@dataclass(frozen=True, slots=True)
class Batch:
    """Consecutive rows. An empty cell is None, and `lines` has the line that each starts on."""

    columns: Sequence[Cells]
    lines: Sequence[int]


class Reader:
    """A file's header, and then its rows.

    Unless they are given, the header is the first line that says something, and it decides the
    delimiter. `header` is a range of lines, as a quoted name may hold a line break; an empty one
    leaves every line to `rows`.
    """

    def __init__(
        self,
        source: Source,
        file: BinaryIO,
        decoder: Decoder | None = None,
        *,
        delimiter: str | None = None,
        header: range | None = None,
    ) -> None:
        self.decoder = decoder or Decoder(source, file)
        self._source = source
        self._file = file
        self._text = ""  # Decoded and not yet parsed. It starts at the start of a row.
        self._line = 1  # The line that it starts on.
        self._ended = False

        self.header_line, text = self._read_header() if header is None else self._read_lines(header)
        self._delimiter = delimiter or max(DELIMITERS, key=_ENCLOSED.sub("", text).count)
        ends = rf"{re.escape(self._delimiter)}\r\n"
        # Two groups: a field up to its closing quote, and that quote if the field ends there.
        pad = "" if self._delimiter == " " else " *"
        self._quoted = re.compile(rf'(?<![^{ends}]){pad}("[^"]*(?:""[^"]*)*)("{pad}(?=[{ends}]))?')
        skeleton, quoted = self._skeleton(self._quoted.split(text + "\n"), self.header_line)
        cells = self._cells(skeleton[:-1].split(self._delimiter), iter(quoted), trim=True)
        self.header = [(cell or "").strip() for cell in cells]
        # With a space after each of the header's delimiters, those in the rows are layout too.
        self.is_spaced = _ENCLOSED.sub("", text).count(f"{self._delimiter} ") == len(cells) - 1 > 0

    @property
    def position(self) -> int:
        """How many bytes have been read."""
        return self._file.tell()

    def batches(self, size: int, *, trim: bool) -> Iterator[Batch]:
        """The rows, about `size` bytes at a time. `trim` drops spaces around unquoted cells."""
        while self._text or not self._ended:
            # Doubling keeps the time linear when one row is far longer than a block.
            self._read(max(size, len(self._text)))
            if batch := self._plain(trim):
                yield batch
                continue
            skeleton, quoted = self._take_whole_rows()
            padded = trim and self._has_padding(skeleton)
            batch = self._regular(skeleton, quoted, padded)
            batch = batch or self._row_by_row(skeleton, quoted, padded)
            if batch.lines:
                yield batch

    def rows(self, size: int) -> Iterator[tuple[int, Cells]]:
        """Each row as it stands, blank or of any width, after the line that it starts on."""
        while self._text or not self._ended:
            self._read(max(size, len(self._text)))
            skeleton, quoted = self._take_whole_rows()
            values = iter(quoted)
            for row in skeleton.split("\n")[:-1]:
                cells = self._cells(row.split(self._delimiter), values, trim=False)
                yield self._line, cells
                self._pass_row(row, cells)

    def _take_whole_rows(self) -> tuple[str, list[str]]:
        parts = self._quoted.split(self._text) if '"' in self._text else [self._text]
        self._text = "" if self._ended else _take_unfinished_row(parts)
        return self._skeleton(parts, self._line)

    def _pass_row(self, row: str, cells: Cells) -> None:
        self._line += 1
        if _QUOTED in row:
            self._line += count_breaks(" ".join(filter(None, cells)))

    def _read(self, size: int) -> None:
        self._text += self.decoder.read(
            size, lambda text: self._line + count_breaks(self._text + text)
        )
        self._ended = self.decoder.ended
        if self._ended and self._text and not self._text.endswith("\n"):
            self._text += "\n"

    def _read_header(self) -> tuple[int, str]:
        """The first line that says something, and its number."""
        while True:
            text = self._read_line()
            if text.strip(f'{DELIMITERS} "') and not EXCEL_DELIMITER.fullmatch(text):
                return self._line - 1, text

    def _read_lines(self, lines: range) -> tuple[int, str]:
        while self._line < lines.start:
            self._read_line()
        return lines.start, "\n".join(self._read_line() for _ in lines)

    def _read_line(self) -> str:
        while True:
            match = _LINE.match(self._text)
            # A CR at the very end may be half of a CRLF.
            if not self._ended and (match is None or match.end() == len(self._text)):
                self._read(max(_HEADER_BLOCK, len(self._text)))
            elif match is None:
                raise self._source.error(1, "the file is empty; it needs at least a header")
            else:
                self._text = self._text[match.end() :]
                self._line += 1
                return match[1]

    def _skeleton(self, parts: list[str], line: int) -> tuple[str, list[str]]:
        """Text split at its quoted fields, as a skeleton with LF breaks and the fields' values."""
        closings = parts[2::3]
        if not all(closings):
            field = 3 * [bool(closing) for closing in closings].index(False) + 1
            line += count_breaks("".join(parts[:field]))
            if not any(parts[field + 2 :]):
                raise self._source.error(line, "a quote opens here and is never closed")
            last = line + count_breaks(parts[field])
            where = "" if last == line else f" on line {last}"
            raise self._source.error(
                line,
                f"a quoted field has text after its closing quote{where}; close every quote, "
                'and write one inside a field as ""',
            )
        skeleton = _QUOTED.join(parts[::3])
        if "\r" in skeleton:
            skeleton = skeleton.replace("\r\n", "\n").replace("\r", "\n")
        return skeleton, [field[1:].replace('""', '"') for field in parts[1::3]]

    def _has_padding(self, skeleton: str) -> bool:
        edges = (f" {self._delimiter}", f"{self._delimiter} ", " \n", "\n ")
        return " " in skeleton and (skeleton[0] == " " or any(edge in skeleton for edge in edges))

    def _plain(self, trim: bool) -> Batch | None:
        """All the whole lines in hand, if NumPy can cut them."""
        cut = self._text.rfind("\n") + 1
        columns = spans.split(self._text[:cut], self._delimiter, len(self.header), trim=trim)
        if columns is None:
            return None
        lines = range(self._line, self._line + len(columns[0]))
        self._text, self._line = self._text[cut:], lines.stop
        return Batch(columns, lines)

    def _regular(self, skeleton: str, quoted: list[str], trim: bool) -> Batch | None:
        """A whole block in one split, if each line of it is a row of the right width."""
        delimiter, width, rows = self._delimiter, len(self.header), skeleton.count("\n")
        if width == 1 or count_breaks("".join(quoted)):
            return None
        # Each line break becomes a cell, so the breaks form a last column if all widths are right.
        fields = skeleton.replace("\n", f"{delimiter}\n{delimiter}").split(delimiter)
        fields.pop()
        step = width + 1
        if len(fields) != rows * step or fields[width::step].count("\n") != rows:
            return None
        cells = self._cells(fields, iter(quoted), trim) if quoted or trim else fields
        columns: list[Cells] = [cells[index::step] for index in range(width)]
        gaps = [index for index, column in enumerate(columns) if not all(column)]
        if len(gaps) == width:
            return None  # There may be a row of empty cells to skip.
        if cells is fields:
            for index in gaps:
                columns[index] = [cell or None for cell in columns[index]]
        self._line += rows
        return Batch(columns, range(self._line - rows, self._line))

    def _row_by_row(self, skeleton: str, quoted: list[str], trim: bool) -> Batch:
        rows, lines, values = [], [], iter(quoted)
        for row in skeleton.split("\n")[:-1]:
            cells = self._cells(row.split(self._delimiter), values, trim)
            if any(cells) and not row.isspace():
                if len(cells) != len(self.header):
                    raise self._wrong_width(cells)
                rows.append(cells)
                lines.append(self._line)
            self._pass_row(row, cells)
        return Batch(list(zip(*rows, strict=True)), lines)

    @staticmethod
    def _cells(fields: list[str], quoted: Iterator[str], trim: bool) -> Cells:
        if trim:
            fields = [field.strip(" ") for field in fields]
        return [next(quoted) if field == _QUOTED else field or None for field in fields]

    def _wrong_width(self, cells: Cells) -> Exception:
        found = len(cells)
        cause = f"the header has {len(self.header)} fields, but this row has {found}"
        if found > len(self.header):
            cause += f"; put quotes around a value that contains {self._delimiter!r}"
        elif found == 1:
            cause += f": {cells[0]!r:.60}"
        return self._source.error(self._line, cause)


def _take_unfinished_row(parts: list[str]) -> str:
    """Remove and return what follows the last line break that is outside quotes."""
    last = len(parts) - 1
    for index in range(last, -1, -3):
        text = parts[index]
        # A CR at the very end may be half of a CRLF.
        cut = 1 + max(text.rfind("\n"), text.rfind("\r", 0, -1 if index == last else None))
        if cut:
            break
    rest = text[cut:] + "".join(filter(None, parts[index + 1 :]))
    parts[index:] = [text[:cut]]
    return rest
