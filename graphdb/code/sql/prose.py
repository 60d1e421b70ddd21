"""Tells SQL from English. "Select a file from the list" is valid in both."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from graphdb.code.sql.statements import words
from graphdb.code.sql.summary import Change
from graphdb.code.sql.tokens import Token

if TYPE_CHECKING:
    from graphdb.code.sql.queries import Touched

Verdict = Literal["sql", "doubtful", "prose"]

_NEEDS = {
    "SELECT": words("FROM"),
    "UPDATE": words("SET"),
    "DELETE": words("FROM WHERE"),
    "INSERT": words("INTO VALUES SELECT"),
    "REPLACE": words("INTO"),
    "MERGE": words("USING"),
    "WITH": words("("),
}
_DETERMINERS = words("the an this that these those your my our their its each any which here")
_TYPES = (
    *("INT", "CHAR", "TEXT", "SERIAL", "REAL", "FLOAT", "DOUBLE", "NUM", "DEC", "BOOL"),
    *("DATE", "TIME", "LOB", "UUID", "JSON", "BINARY", "BYTEA", "STRING"),
)


def may_be_query(tokens: list[Token]) -> bool:
    """Spares most messages the parser, and so most processes its import."""
    needed = _NEEDS.get(tokens[0].word)
    if needed and not any(token.word in needed for token in tokens):
        return False
    return not _is_sentence(tokens) or _has_syntax(tokens)


def is_surely_sql(tokens: list[Token]) -> bool:
    """Enough to read the start of a statement whose end can't be parsed."""
    return _is_shouted(tokens) or any(token.word in ("*", "=") for token in tokens)


def judge_query(tokens: list[Token], found: Touched) -> Verdict:
    if any(name.folded in _DETERMINERS for _, name in found.accesses):
        return "prose"
    idle = any(len(alias) > 2 for alias in found.idle_aliases)  # "delete from cart failed"
    if _has_syntax(tokens) and (_is_shouted(tokens) or not (idle and found.partial)):
        return "sql"
    if idle:
        return "prose"
    names = "".join(token.text for token in tokens if token.kind in ("word", "mark"))
    marked = "_" in names or "," in names or "." in names or "(" in names
    clauses = any(token.word in ("TABLE", "BY", "LIMIT", "WHERE") for token in tokens)
    return "sql" if _is_shouted(tokens) or marked or clauses else "doubtful"


def is_definition(tokens: list[Token], changes: list[Change]) -> bool:
    """Not for "Create table first (see the manual)"."""
    types = [change.values.get("data_type") for change in changes if change.action == "add field"]
    if any(name in (given or "") for given in types for name in _TYPES):
        return True
    if changes[0].action == "create sequence":
        return _is_shouted(tokens) or (not _is_sentence(tokens) and "_" in changes[0].table.name)
    if changes[-1].action == "create table":
        return False
    return _is_shouted(tokens) or not (_is_sentence(tokens) or any(types))


def _is_sentence(tokens: list[Token]) -> bool:
    keywords = [token.text for token in tokens[1:] if token.word in ("FROM", "INTO", "TABLE")]
    return tokens[0].text.istitle() and not any(text.isupper() for text in keywords)


def _is_shouted(tokens: list[Token]) -> bool:
    return tokens[0].text.isupper()


def _has_syntax(tokens: list[Token]) -> bool:
    plain = [token.word for token in tokens]
    pairs = set(pairwise(plain))
    if pairs & {("VALUES", "("), ("IN", "("), ("IS", "NULL"), ("(", "SELECT"), (")", "VALUES")}:
        return True
    return bool({"*", "=", "<", ">"}.intersection(plain)) or {"INSERT", "SELECT"} <= set(plain)
