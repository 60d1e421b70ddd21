"""Walking JSON text in bounded memory. The `json` module decodes each value that is asked for."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats.decoding import Decoder
from graphdb.formats.sources import Source
from graphdb.values.types import brief

BLOCK_BYTES = 1 << 18
_SOMETHING = re.compile(r"[^ \t\r\n]")
# Where a value is cut short by the end of the block, the decoder complains within this reach.
_LONGEST_TOKEN = 16
_HINTS = {
    "/": "JSON has no comments",
    "#": "JSON has no comments",
    "'": "JSON's strings have double quotes",
    "`": "remove the Markdown fence",
    "]": "JSON has no comma after the last item",
    "}": "JSON has no comma after the last item",
}


class Scanner:
    def __init__(self, source: Source, decoder: Decoder) -> None:
        self._source, self._decoder = source, decoder
        self._decode = json.JSONDecoder(object_pairs_hook=_object).raw_decode
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0  # The line at a place in the text.

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while not (match := _SOMETHING.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read():
                return ""
        self._at = match.start()
        return match[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
                if end + _LONGEST_TOKEN < len(self._text) or not self._read():
                    self._at = end
                    return value
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated")
                if not ((is_cut or error.pos + _LONGEST_TOKEN > len(self._text)) and self._read()):
                    self._at = error.pos
                    cause = error.msg.removesuffix(" at").removesuffix(" starting")
                    raise self.malformed(cause[0].lower() + cause[1:]) from None
            except ValidationError as error:
                raise self._source.error(self.line, error) from None
            except RecursionError:
                raise self._source.error(self.line, "the value is nested too deeply") from None
            except ValueError:
                raise self._source.error(self.line, "a number has thousands of digits") from None

    def items(self) -> Iterator[None]:
        """Stop before each item of the array or object that comes next. The caller reads it."""
        closing = {"[": "]", "{": "}"}[self.peek()]
        self._at += 1
        if self.peek() != closing:
            yield
            while self.peek() != closing:
                self._expect(",")
                yield
        self._at += 1

    def key(self) -> str:
        if self.peek() != '"':
            raise self.malformed("expecting a name in double quotes")
        key: str = self.value()
        self._expect(":")
        return key

    def malformed(self, cause: str) -> ValidationError:
        found = self._text[self._at : self._at + 20].partition("\n")[0]
        if self._at == len(self._text):
            cause += ", but the file ends; it may have been cut short"
        elif found:
            hint = _HINTS.get(found[0]) if cause.startswith("expecting") else None
            cause += f" at {found!r}" + (f"; {hint}" if hint else "")
        return self._source.error(self.line, f"this is not valid JSON: {cause}")

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self.malformed(f"expecting {character!r}")
        self._at += 1

    def _read(self) -> bool:
        if self._decoder.ended:
            return False
        line, rest = self.line, self._text[self._at :]
        # Doubling keeps the time linear when one value is far longer than a block.
        size = max(BLOCK_BYTES, len(rest))
        self._text = rest + self._decoder.read(size, lambda text: line + (rest + text).count("\n"))
        self._at = self._counted = 0
        return True


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValidationError(f"an object has the key {brief(key)} twice")
    return found
