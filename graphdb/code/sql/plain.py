"""Rewrites a query as SQL that sqlglot can parse, and that names the same tables and fields."""

from __future__ import annotations

from typing import NamedTuple

from graphdb.code.sql.cursor import Cursor
from graphdb.code.sql.statements import words
from graphdb.code.sql.tokens import NOTHING, Token

UNKNOWN = "__unknown__"  # Stands for a placeholder, a variable, or a name that is filled in later.
CLAUSES = words(
    "WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH FOR RETURNING ON UNION OPTION WINDOW JOIN"
)
_BEFORE_OPERAND = words(
    "SELECT FROM JOIN INTO UPDATE TABLE WHERE AND OR NOT ON BY HAVING LIMIT OFFSET WHEN THEN ELSE"
    " CASE LIKE ILIKE BETWEEN AS DISTINCT ALL USING RETURNING IS FIRST NEXT INTERVAL ESCAPE ONLY"
    " TRUNCATE MATCH REGEXP ZONE COLLATE AGAINST TO OF"
)
_HINTS = words("LOW_PRIORITY HIGH_PRIORITY DELAYED QUICK SQL_CALC_FOUND_ROWS SQL_NO_CACHE")
_QUOTES = {"mysql": ("`", "`"), "tsql": ("[", "]")}


class Plain(NamedTuple):
    pieces: tuple[tuple[str, bool], ...]  # Each with whether it is a quoted name.
    partial: bool  # A clause that is filled in later was left out.

    def text(self, dialect: str) -> str:
        left, right = _QUOTES.get(dialect, ('"', '"'))
        return "".join(
            left + text.replace(right, right * 2) + right if quoted else text
            for text, quoted in self.pieces
        )


def rewrite(tokens: list[Token], dialect: str, procedural: bool) -> Plain:
    """Literals are all made alike, so the many rows of a dump are parsed once."""
    tokens = _trimmed(tokens, dialect, procedural)
    pieces: list[tuple[str, bool]] = []
    partial = setting = False
    depth, before = 0, NOTHING
    for token, after in zip(tokens, [*tokens[1:], NOTHING], strict=True):
        text, quoted = token.text, token.kind == "quoted"
        depth += (token.word == "(") - (token.word == ")")
        if not depth and token.word in ("SET", "WHERE", "FROM", "RETURNING"):
            setting = token.word == "SET"
        compared = before.word in ("=", "LIKE") and after.word != "."
        if token.kind == "string" or (
            token.source[0] == '"' and compared and dialect in ("", "mysql", "sqlite")
        ):
            text, quoted = "'1'", False
        elif token.kind == "number":
            text = "1"
        elif token.word in ("LOCK", "ROLLBACK") and after.word != "IN":
            quoted = True  # sqlglot reserves them, though databases don't.
        elif token.kind == "hole":
            if before.word in ("IN", "VALUES"):
                text = f"({UNKNOWN})"
            elif (
                setting
                and not depth
                and before.word in ("SET", ",")
                and after.word not in ("=", ".")
            ):
                text = f"{UNKNOWN} = 1"
            elif (
                before.word in _BEFORE_OPERAND
                or before.word == "SET"
                or _is_operator(before, pieces)
            ):
                text = UNKNOWN
            elif (
                after.kind in ("hole", "string", "number")
                and after.source != "\0"
                and before.kind != "hole"
            ):
                text, token = "=", token._replace(kind="mark")
            else:
                partial = True
                continue
        pieces += [(" " if token.spaced or token.kind != "mark" else "", False), (text, quoted)]
        before = token
    return Plain(tuple(pieces), partial)


def _is_operator(token: Token, pieces: list[tuple[str, bool]]) -> bool:
    star = token.word == "*" and len(pieces) > 2 and pieces[-3][0].upper() in ("SELECT", ".")
    return token.kind == "mark" and token.word not in (")", "]") and not star


def _word(text: str) -> Token:
    return Token("word", text, text, 0, text, True)


def _trimmed(tokens: list[Token], dialect: str, procedural: bool) -> list[Token]:
    """Without the clauses that sqlglot refuses or mistakes, none of which names a table."""
    cursor = Cursor(tokens, dialect)
    kept: list[Token] = []
    verb = ""
    while cursor:
        start, word = cursor.at, cursor.word
        if not kept and word in ("PERFORM", "REPLACE"):
            verb = "SELECT" if word == "PERFORM" else "INSERT"
            kept.append(_word(verb))
            cursor.at += 1
        elif word in _HINTS:
            cursor.at += 1
        elif cursor.take(
            "BULK COLLECT", "OVERRIDING SYSTEM VALUE", "OVERRIDING USER VALUE", "WITH TIES"
        ):
            pass
        elif word == "UPDATE" and cursor.take(
            "UPDATE IGNORE", "UPDATE OR IGNORE", "UPDATE OR REPLACE"
        ):
            kept.append(tokens[start])
        elif word == "TOP" and (
            cursor.peek(1).kind in ("number", "hole") or cursor.peek(1).word == "("
        ):
            cursor.at += 1
            cursor.skip()
            cursor.take("PERCENT")
        elif cursor.take("WHERE CURRENT OF"):
            break
        elif (
            word == "INTO" and verb in ("SELECT", "RETURNING") and _is_variable(cursor, procedural)
        ):
            cursor.take("INTO STRICT", "INTO OUTFILE", "INTO DUMPFILE", "INTO")
            cursor.parts()
            while cursor.take(","):
                cursor.parts()
        elif word in ("VALUES", "VALUE") and verb == "INSERT" and cursor.peek(1).word == "(":
            kept.append(_word("VALUES"))
            cursor.at += 1
            kept += _rows(cursor)
            verb = ""
        else:
            if word in ("SELECT", "INSERT", "MERGE", "RETURNING"):
                verb = word
            kept.append(tokens[start])
            cursor.at += 1
    return kept


def _is_variable(cursor: Cursor, procedural: bool) -> bool:
    after = cursor.peek(1)
    elsewhere = after.kind == "hole" or after.word in ("OUTFILE", "DUMPFILE")
    return elsewhere or (procedural and cursor.dialect != "tsql") or cursor.dialect == "oracle"


def _rows(cursor: Cursor) -> list[Token]:
    """Only those with a query in them say anything."""
    kept: list[Token] = []
    while cursor.word == "(":
        start = cursor.at
        cursor.skip()
        row = cursor.tokens[start : cursor.at]
        if any(token.word == "SELECT" for token in row):
            kept += [*row, _word(",")]
        cursor.take(",")
    return [*kept, _word("(1)")]
