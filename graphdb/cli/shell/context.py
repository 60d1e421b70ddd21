"""What may come next in a statement that is only half written, and so can't be parsed."""

from __future__ import annotations

from graphdb.cli.shell.splitting import Lexeme
from graphdb.query.syntax.lexer import CLOSING, OPENING

_SUBQUERIES = frozenset(["CALL", "EXISTS", "COUNT", "COLLECT"])
_LABEL_OPERATORS = frozenset(["|", "&", "!"])


class Nesting:
    """Follows brackets, to tell a label's colon from a map's, and a relationship from a list."""

    def __init__(self) -> None:
        self.words: list[str] = []  # The tokens so far, in upper case.
        self.expects_label = False
        self._brackets: list[tuple[str, str]] = []  # What each open one is, and the word before.
        self._closed_after = ""  # The word before the bracket that was closed last.
        self._after_label = False
        self._in_key = False

    @property
    def last(self) -> str:
        return self.words[-1] if self.words else ""

    @property
    def inside(self) -> str:
        """`relationship`, `map`, `other`, or "" outside all brackets."""
        return self._brackets[-1][0] if self._brackets else ""

    @property
    def expects_key(self) -> bool:
        return self.inside == "map" and self.last in ("{", ",")

    def take(self, lexeme: Lexeme) -> None:
        if lexeme.kind == "blank":
            return
        word = lexeme.text.upper()
        if word == ":":
            expects_label = not self._in_key
        else:
            expects_label = word in _LABEL_OPERATORS and (self._after_label or self.expects_label)
        self._after_label, self._in_key = self.expects_label, self.expects_key
        self.expects_label = expects_label
        if word in OPENING:
            self._brackets.append((self._opened_by(word), self.last))
        elif word in CLOSING and self._brackets:
            self._closed_after = self._brackets.pop()[1]
        self.words.append(word)

    def _opened_by(self, bracket: str) -> str:
        if bracket == "[" and self.last == "-":
            return "relationship"
        is_subquery = self.last in _SUBQUERIES or (self.last, self._closed_after) == (")", "CALL")
        is_label = self.words[-2:-1] == [":"] and self.inside != "map"  # As in (:Call {...}).
        return "map" if bracket == "{" and (is_label or not is_subquery) else "other"
