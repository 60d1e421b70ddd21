"""Steps through the tokens of one statement."""

from __future__ import annotations

from collections.abc import Collection

from graphdb.code.sql.summary import Name, qualified
from graphdb.code.sql.tokens import NOTHING, Token

_DEPTH = {"(": 1, "[": 1, ")": -1, "]": -1}


class Unreadable(Exception):
    """A statement can't be parsed. The message says why."""


class Cursor:
    def __init__(self, tokens: list[Token], dialect: str) -> None:
        self.tokens = tokens
        self.dialect = dialect
        self.at = 0

    def __bool__(self) -> bool:
        return self.at < len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        at = self.at + ahead
        return self.tokens[at] if at < len(self.tokens) else NOTHING

    @property
    def word(self) -> str:
        return self.peek().word

    def rest(self) -> list[Token]:
        return self.tokens[self.at :]

    def take(self, *phrases: str) -> str:
        """Passes the first of the phrases that comes next, and returns it."""
        for phrase in phrases:
            words = phrase.split()
            if all(self.peek(ahead).word == word for ahead, word in enumerate(words)):
                self.at += len(words)
                return phrase
        return ""

    def expected(self, what: str) -> Unreadable:
        found = repr(self.peek().source[:40]) if self else "the end"
        return Unreadable(f"expected {what}, found {found}")

    def skip(self) -> None:
        """Passes a token, or all that is in a pair of brackets."""
        depth = 0
        while self:
            depth += _DEPTH.get(self.word, 0)
            self.at += 1
            if depth <= 0:
                return
        if depth:
            raise Unreadable("a bracket is not closed")

    def until(self, words: Collection[str]) -> list[Token]:
        """Passes and returns all before the first of the words that is outside brackets."""
        start = self.at
        while self and self.word not in words:
            self.skip()
        return self.tokens[start : self.at]

    def items(self) -> list[Cursor]:
        """The rest, split at its commas."""
        found = []
        while self:
            if tokens := self.until((",",)):
                found.append(Cursor(tokens, self.dialect))
            self.take(",")
        return found

    def group(self) -> list[Cursor]:
        """The items of a list in parentheses."""
        if self.word != "(":
            raise self.expected("'('")
        start = self.at
        self.skip()
        return Cursor(self.tokens[start + 1 : self.at - 1], self.dialect).items()

    def identifier(self) -> str:
        """Empty for one that is filled in later."""
        token = self.peek()
        if token.kind not in ("word", "quoted", "string", "hole"):
            raise self.expected("a name")
        self.at += 1
        if token.kind == "hole":
            return ""
        if token.kind == "word" and self.dialect in ("postgres", "oracle"):
            return token.text.lower()
        # Oracle folds to upper case, and its dumps quote the result.
        return (
            token.text.lower() if self.dialect == "oracle" and token.text.isupper() else token.text
        )

    def parts(self) -> list[str]:
        parts = [self.identifier()]
        while self.take("."):
            parts.append("" if self.word == "." else self.identifier())
        return parts

    def name(self) -> Name:
        parts = self.parts()
        quoted = self.tokens[self.at - 1].kind == "quoted"
        return self.named(parts, quoted and self.dialect in ("postgres", "oracle"))

    def named(self, parts: list[str], exact: bool = False) -> Name:
        if self.dialect == "mysql" and len(parts) == 2:
            parts = [parts[0], "", parts[1]]
        return qualified(parts, exact)
