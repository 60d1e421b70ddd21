"""Statements that define the schema.

sqlglot gives up on a whole statement at the first vendor's clause that it doesn't know, and dumps
are full of them. So these are read from tokens, passing over what says nothing about the graph.
"""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from graphdb.code.sql.cursor import Cursor, Unreadable
from graphdb.code.sql.elements import column, data_type, element, index_fields, initial_value
from graphdb.code.sql.statements import words
from graphdb.code.sql.summary import PRIMARY, Action, Change, Name
from graphdb.code.sql.tokens import Token

_KINDS = words("TABLE TABLES VIEW INDEX SEQUENCE DATABASE SCHEMA")
_MODIFIERS = words(
    "OR REPLACE ALTER GLOBAL LOCAL PRIVATE TEMP TEMPORARY UNLOGGED VIRTUAL FOREIGN EXTERNAL UNIQUE"
    " MATERIALIZED RECURSIVE CLUSTERED NONCLUSTERED COLUMNSTORE BITMAP FULLTEXT SPATIAL FORCE NO"
    " NOFORCE EDITIONABLE NONEDITIONABLE EDITIONING TRANSIENT SECURE IGNORE ONLINE"
)
_NO_FIELD = words("PARTITION PARTITIONING SYSTEM PERIOD CHECK SUPPLEMENTAL UNUSED")
_SERVERS_OWN = words("master tempdb msdb postgres template1 mysql")
_NAMELESS = Name("")


class Definition:
    """One statement's `changes`, and what else it says."""

    def __init__(self, tokens: list[Token], dialect: str) -> None:
        self.database = ""  # It is in use from here on.
        self.table = _NAMELESS  # The one that it creates.
        self.temporary = False
        self.view = False
        self.query: list[Token] = []  # What fills the table, or makes the view.
        self._line = tokens[0].line
        self._cursor = Cursor(tokens, dialect)
        self.changes = list(self._read(self._cursor))

    def _read(self, cursor: Cursor) -> Iterator[Change]:
        verb = cursor.take("CREATE", "ALTER", "DROP", "RENAME", "USE", "COMMENT ON COLUMN")
        if verb == "USE":
            self._use()
        elif verb == "COMMENT ON COLUMN":
            *table, name = cursor.parts()
            cursor.take("IS")
            label = cursor.peek().text if cursor.peek().kind == "string" else None
            yield Change("alter field", self._line, cursor.named(table), name, {"label": label})
        elif verb == "RENAME":
            cursor.take("TABLE")
            for item in cursor.items() if cursor.word != "USER" else ():
                old = item.name()
                item.take("TO")
                yield Change("rename table", self._line, old, other=item.name())
        elif verb:
            modifiers = self._modifiers()
            kind = cursor.take(*_KINDS).removesuffix("S")
            cursor.take("CONCURRENTLY")
            cursor.take("IF NOT EXISTS", "IF EXISTS")
            if verb == "CREATE" or (kind == "VIEW" and _has_query(cursor)):
                yield from self._create(kind, modifiers)
            elif kind and verb == "ALTER":
                yield from self._alter(kind)
            elif kind and "TEMPORARY" not in modifiers:
                yield from self._drop(kind)
        else:
            yield from self._procedure()

    def _modifiers(self) -> set[str]:
        cursor, found = self._cursor, set()
        while cursor.word in _MODIFIERS:
            found.add(cursor.word)
            cursor.skip()
        if cursor.word in ("ALGORITHM", "DEFINER", "SQL"):
            cursor.until(("VIEW",))
        return found

    def _use(self) -> None:
        name = self._cursor.identifier()
        self.database = "" if name.lower() in _SERVERS_OWN else name

    def _create(self, kind: str, modifiers: set[str]) -> Iterator[Change]:
        cursor = self._cursor
        if kind == "DATABASE" or (kind == "SCHEMA" and cursor.dialect == "mysql"):
            if cursor.word != "LINK":
                self._use()
        elif kind == "SEQUENCE":
            yield Change("create sequence", self._line, cursor.name())
        elif kind == "INDEX":
            name = "" if cursor.word == "ON" else cursor.name().name
            cursor.until(("ON",))
            if not cursor.take("ON ONLY", "ON"):
                raise cursor.expected("ON")
            table = cursor.name()
            cursor.until(("(", "WITH"))
            fields = (
                [] if "COLUMNSTORE" in modifiers and cursor.word != "(" else index_fields(cursor)
            )
            values = {"unique": "UNIQUE" in modifiers, "primary": False}
            yield Change("add index", self._line, table, name, values, fields)
        elif kind in ("TABLE", "VIEW"):
            self.temporary = bool(modifiers & {"TEMP", "TEMPORARY"}) and cursor.dialect != "oracle"
            self.view = kind == "VIEW"
            yield from self._table()
        elif cursor.peek(2).word == "(" and _is_misspelt(cursor.word):
            raise cursor.expected("TABLE")

    def _table(self) -> Iterator[Change]:
        cursor, line = self._cursor, self._line
        table = self.table = cursor.name()
        if self.view:  # It replaces any of its name, such as mysqldump's stand-in.
            yield Change("drop table", line, table, values={"replaced": True})
        yield Change("create table", line, table, values={"view": self.view})
        if cursor.take("LIKE", "PARTITION OF", "CLONE"):
            yield Change("copy fields", line, table, other=cursor.name())
            return
        if cursor.take("USING"):  # SQLite's virtual tables, whose options look like `a=b`.
            cursor.skip()
            for item in cursor.group() if cursor else ():
                if item.peek(1).word != "=":
                    yield Change("add field", item.peek().line, table, item.identifier())
            return
        listed = cursor.word == "(" and cursor.peek(1).word not in ("SELECT", "WITH")
        for item in cursor.group() if listed else ():
            yield from element(item, table)
        if cursor.take("INHERITS"):
            for item in cursor.group():
                yield Change("copy fields", line, table, other=item.name())
        typed = cursor.word == "OF"
        cursor.until(("AS", "SELECT"))
        cursor.take("AS")
        if cursor.take("TABLE"):
            yield Change("copy fields", line, table, other=cursor.name())
        elif cursor.word in ("SELECT", "WITH", "("):
            self.query = _without_options(cursor.rest())
        elif not (listed or typed or cursor.word == "VALUES" or cursor.peek().kind == "hole"):
            raise Unreadable("expected a list of fields, or AS and a query")

    def _drop(self, kind: str) -> Iterator[Change]:
        for item in self._cursor.items():
            if kind in ("TABLE", "VIEW"):
                yield Change("drop table", self._line, item.name())
            elif kind == "SEQUENCE":
                yield Change("drop sequence", self._line, item.name())
            elif kind == "INDEX":
                name = item.name().name
                table = item.name() if item.take("ON") else _NAMELESS
                yield Change("drop constraint", self._line, table, name)

    def _alter(self, kind: str) -> Iterator[Change]:
        cursor = self._cursor
        if kind in ("DATABASE", "SCHEMA"):
            return
        cursor.take("ONLY")
        table = cursor.name()
        cursor.take("*")
        if kind == "INDEX":
            if cursor.take("RENAME TO"):
                new = cursor.identifier()
                yield Change("rename index", self._line, _NAMELESS, table.name, fields=[new])
        elif kind == "SEQUENCE":
            if cursor.take("RENAME TO"):
                yield Change("rename sequence", self._line, table, other=cursor.name())
        elif not cursor:
            raise cursor.expected("a change to the table")
        else:
            verb = ""
            for item in cursor.items():
                item.take("WITH CHECK", "WITH NOCHECK")
                # T-SQL says `ADD a int, b int`, and the others repeat the verb.
                repeated = verb if cursor.dialect in ("tsql", "") else ""
                verb = (
                    item.take("ADD", "DROP", "ALTER", "MODIFY", "CHANGE", "RENAME", "SET")
                    or repeated
                )
                yield from _alteration(verb, item, table)

    def _procedure(self) -> Iterator[Change]:
        """T-SQL renames and comments by calling procedures."""
        cursor = self._cursor
        called = {token.text.lower() for token in cursor.tokens[:6]}
        strings = [token.text for token in cursor.tokens if token.kind == "string"]
        kinds = [text.upper() for text in strings]
        if "sp_rename" in called and len(strings) > 1:
            *table, old = (part.strip("[]") for part in strings[0].split("."))
            if "COLUMN" in kinds[2:] or "INDEX" in kinds[2:]:
                action: Action = "rename field" if "COLUMN" in kinds[2:] else "rename index"
                yield Change(action, self._line, cursor.named(table), old, fields=[strings[1]])
            else:
                yield Change(
                    "rename table", self._line, cursor.named([*table, old]), other=Name(strings[1])
                )
        elif "sp_addextendedproperty" in called and kinds[::2] == _DESCRIPTION and len(kinds) == 8:
            label, schema, name, field = strings[1::2]
            yield Change(
                "alter field", self._line, cursor.named([schema, name]), field, {"label": label}
            )


_DESCRIPTION = ["MS_DESCRIPTION", "SCHEMA", "TABLE", "COLUMN"]


def _is_misspelt(word: str) -> bool:
    return word != "TYPE" and len(set(word) ^ set("TABLE")) <= 1


def _has_query(cursor: Cursor) -> bool:
    return any(token.word == "SELECT" for token in cursor.rest())


def _without_options(tokens: list[Token]) -> list[Token]:
    """Without a last `WITH CHECK OPTION`, `WITH NO DATA` or `WITH READ ONLY`."""
    for at in range(max(1, len(tokens) - 6), len(tokens) - 1):
        after = tokens[at + 1].word
        if tokens[at].word == "WITH" and after in words("CHECK CASCADED LOCAL NO DATA READ"):
            return tokens[:at]
    return tokens


def _alteration(verb: str, item: Cursor, table: Name) -> Iterator[Change]:
    line = item.peek().line
    if verb == "SET":
        if item.take("SCHEMA"):
            moved = item.named([item.identifier(), table.name], table.exact)
            yield Change("rename table", line, table, values={"moved": True}, other=moved)
        return
    if verb == "RENAME":
        yield _rename(item, table)
        return
    is_column = item.take("COLUMN")
    if not verb or (not is_column and item.word in _NO_FIELD):
        return
    item.take("IF NOT EXISTS", "IF EXISTS")
    start, parts = item.at, [item]
    if item.word == "(":  # Oracle's lists.
        parts = item.group()
    for part in parts:
        if verb == "ADD":
            yield from column(part, table) if is_column else element(part, table)
        elif verb == "DROP":
            yield _removal(part, table, bool(is_column))
        elif not is_column and part.word in ("CONSTRAINT", "INDEX", "PRIMARY", "LOB"):
            continue
        elif verb == "CHANGE":
            old = part.identifier()
            new = Cursor(part.tokens[start + 1 :], part.dialect).identifier()
            yield Change("rename field", line, table, old, fields=[new])
            yield from _redefinition(part, table, whole=True)
        elif verb == "ALTER" and part.peek(1).word in words("SET DROP TYPE ADD RESTART RESET"):
            yield _setting(part, table)
        else:
            # Oracle's MODIFY changes only what it names.
            whole = verb == "MODIFY" and part.dialect != "oracle" and part is item
            yield from _redefinition(part, table, whole)


def _rename(item: Cursor, table: Name) -> Change:
    line = item.peek().line
    if item.take("TO", "AS") or not any(token.word == "TO" for token in item.rest()):
        return Change("rename table", line, table, other=item.name())
    action: Action = "rename index" if item.take("CONSTRAINT", "INDEX", "KEY") else "rename field"
    item.take("COLUMN")
    old = item.identifier()
    item.take("TO")
    return Change(action, line, table, old, fields=[item.identifier()])


def _removal(item: Cursor, table: Name, is_column: bool) -> Change:
    line = item.peek().line
    if not is_column and item.take("PRIMARY KEY"):
        return Change("drop constraint", line, table, PRIMARY)
    if not is_column and item.take("CONSTRAINT", "FOREIGN KEY", "INDEX", "KEY"):
        item.take("IF EXISTS")
        return Change("drop constraint", line, table, item.identifier())
    return Change("drop field", line, table, item.identifier())


def _redefinition(item: Cursor, table: Name, whole: bool) -> Iterator[Change]:
    for change in column(item, table):
        if change.action == "add field":
            unsaid = {"mandatory": False, "initial_value": None, "label": None} if whole else {}
            change = replace(change, action="alter field", values=unsaid | change.values)
        yield change


def _setting(item: Cursor, table: Name) -> Change:
    change = Change("alter field", item.peek().line, table, item.identifier())
    if item.take("SET DATA TYPE", "TYPE"):
        change.values = data_type(item)
    elif said := item.take("SET NOT NULL", "DROP NOT NULL"):
        change.values = {"mandatory": said == "SET NOT NULL"}
    elif item.take("SET DEFAULT", "DROP DEFAULT"):
        change.values = {"initial_value": initial_value(item.rest())}
    return change
