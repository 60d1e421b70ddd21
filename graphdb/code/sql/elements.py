"""The fields and constraints of a table, as `CREATE TABLE` and `ALTER TABLE` write them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from graphdb.code.sql.cursor import Cursor
from graphdb.code.sql.statements import words
from graphdb.code.sql.summary import Change, Name
from graphdb.code.sql.tokens import Token, written

_AFTER_TYPE = words(
    "NOT NULL DEFAULT PRIMARY UNIQUE REFERENCES CHECK CONSTRAINT COLLATE COMMENT GENERATED AS"
    " IDENTITY AUTO_INCREMENT AUTOINCREMENT ON CHARSET FOREIGN ENABLE DISABLE FIRST AFTER USING"
    " SPARSE ROWGUIDCOL VISIBLE INVISIBLE ENCODE STORAGE COMPRESSION MASKED FILESTREAM INDEX KEY"
)
_SIZED = words(
    "VARCHAR VARCHAR2 NVARCHAR CHAR NCHAR CHARACTER VARBINARY BINARY DECIMAL NUMERIC NUMBER ENUM"
)


def element(item: Cursor, table: Name) -> Iterator[Change]:
    line = item.peek().line
    name = ""
    if item.take("CONSTRAINT") and item.word not in ("PRIMARY", "UNIQUE", "FOREIGN", "CHECK"):
        name = item.identifier()
    after = item.peek(1).word
    if item.take("PRIMARY KEY"):
        yield _index(item, table, line, name, unique=True, primary=True)
    elif item.take("UNIQUE"):
        yield _index(item, table, line, name, unique=True)
    elif item.take("FOREIGN KEY"):
        item.until(("(",))
        fields = index_fields(item)
        if not item.take("REFERENCES"):
            raise item.expected("REFERENCES")
        yield _foreign_key(item, table, line, name, fields)
    elif _is_index(item):
        item.take("FULLTEXT", "SPATIAL")
        yield _index(item, table, line, name)
    elif item.take("LIKE"):
        yield Change("copy fields", line, table, other=item.name())
    elif item.word == "DEFAULT" and item.take("DEFAULT"):  # T-SQL's `DEFAULT 0 FOR field`.
        value = initial_value(item.until(("FOR",)))
        item.take("FOR")
        yield Change("alter field", line, table, item.identifier(), {"initial_value": value})
    elif not (
        name
        or item.take("CHECK", "PERIOD FOR", "SUPPLEMENTAL LOG")
        or (item.word == "EXCLUDE" and after in ("USING", "("))
    ):
        yield from column(item, table)


def _is_index(item: Cursor) -> bool:
    """Outside MySQL, `key` and `index` are also the names of fields."""
    if item.word in ("FULLTEXT", "SPATIAL"):
        return item.peek(1).word in ("KEY", "INDEX", "(") or item.peek(2).word == "("
    if item.word not in ("KEY", "INDEX") or item.peek(1).word in _SIZED:
        return False
    if item.peek(2).word == "(":
        return item.peek(3).kind != "number"
    return item.peek(1).word in ("(", "IF") or item.peek(2).word in words(
        "USING CLUSTERED NONCLUSTERED UNIQUE"
    )


def _index(
    item: Cursor, table: Name, line: int, name: str, unique: bool = False, primary: bool = False
) -> Change:
    item.take("KEY", "INDEX")
    item.take("IF NOT EXISTS")
    if item.take("USING INDEX"):
        values = {"unique": True, "primary": primary, "using": item.identifier()}
        return Change("add index", line, table, name, values)
    if item.word not in ("(", "USING", "CLUSTERED", "NONCLUSTERED", "NULLS"):
        name = item.identifier() or name
    unique |= any(token.word == "UNIQUE" for token in item.until(("(",)))
    values = {"unique": unique, "primary": primary}
    return Change("add index", line, table, name, values, index_fields(item))


def index_fields(cursor: Cursor) -> list[str]:
    """An expression stands as its text."""
    fields = []
    for item in cursor.group():
        after = item.peek(1)
        prefix = after.word == "(" and item.peek(2).kind == "number"  # MySQL's `name(10)`.
        if item.peek().kind in ("word", "quoted", "string") and (prefix or after.kind != "mark"):
            fields.append(item.identifier())
        else:
            fields.append(written(item.until(("ASC", "DESC"))))
    return fields


def _foreign_key(item: Cursor, table: Name, line: int, name: str, fields: list[str]) -> Change:
    other = item.name()
    theirs = index_fields(item) if item.word == "(" else []
    return Change("add foreign key", line, table, name, {}, fields, other, theirs)


def column(item: Cursor, table: Name) -> list[Change]:
    """The field first, then its keys."""
    line = item.peek().line
    name = item.identifier()
    values = data_type(item)
    if values.get("data_type", "").endswith("SERIAL"):
        values["mandatory"] = True
    changes = [Change("add field", line, table, name, values)]
    constraint = ""
    while item:
        if item.take("CONSTRAINT"):
            constraint = item.identifier()
            continue
        if item.take("NOT NULL", "IDENTITY"):
            values["mandatory"] = True
        elif item.take("NULL"):
            values["mandatory"] = False
        elif item.take("BY DEFAULT ON NULL", "BY DEFAULT", "SET DEFAULT", "SET NULL"):
            pass
        elif item.take("DEFAULT ON NULL", "DEFAULT"):
            start = item.at
            item.skip()
            item.until(_AFTER_TYPE)
            values["initial_value"] = initial_value(item.tokens[start : item.at])
        elif item.take("COMMENT"):
            values["label"] = item.peek().text
        elif key := item.take("PRIMARY KEY", "UNIQUE"):
            flags = {"unique": True, "primary": key != "UNIQUE"}
            changes.append(Change("add index", line, table, constraint, flags, [name]))
        elif item.take("REFERENCES"):
            changes.append(_foreign_key(item, table, line, constraint, [name]))
        else:
            item.skip()
            continue
        constraint = ""
    return changes if name else []


def data_type(item: Cursor) -> dict[str, Any]:
    """The type as written but in upper case, and as `format` its length or precision."""
    tokens = item.until(_AFTER_TYPE)
    plain = [token.word for token in tokens]
    if "SET" in plain[1:]:  # Of `CHARACTER SET`.
        tokens = tokens[: plain.index("SET", 1) - 1]
    if not tokens:
        return {}
    if tokens[0].kind not in ("word", "quoted", "hole"):
        raise Cursor(tokens, item.dialect).expected("a type")
    text = ""
    for token in tokens:
        spaced = token.spaced and token.kind != "mark" and text[-1:] not in ("", "(", ",")
        text += " " * spaced + (token.source if token.kind == "string" else token.text.upper())
    size = text.partition("(")[2].rpartition(")")[0]
    return {"data_type": text.replace("\0", "?"), "format": size.replace("\0", "?") or None}


def initial_value(tokens: list[Token]) -> str | None:
    """A literal without its quotes, brackets and cast; any other expression as written."""
    while len(tokens) > 2 and tokens[0].word == "(":
        cursor = Cursor(tokens, "")
        cursor.skip()
        if cursor:
            break
        tokens = tokens[1:-1]
    if not tokens or tokens[0].word == "NULL" or any(token.kind == "hole" for token in tokens):
        return None
    cast = (
        len(tokens) > 1 and tokens[1].word == ":" and not any(t.word in ("|", "+") for t in tokens)
    )
    if tokens[0].kind in ("string", "quoted") and (len(tokens) == 1 or cast):
        return tokens[0].text
    return written(tokens)
