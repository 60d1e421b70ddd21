"""Turns a file of SQL, or the strings of a file of code, into a summary."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from graphdb.code.analysis import Text, may_be_sql
from graphdb.code.facts import Key
from graphdb.code.sql import prose
from graphdb.code.sql.cursor import Cursor, Unreadable
from graphdb.code.sql.ddl import Definition
from graphdb.code.sql.dialects import detect
from graphdb.code.sql.elements import index_fields
from graphdb.code.sql.plain import CLAUSES, rewrite
from graphdb.code.sql.statements import QUERIES, Statement, split
from graphdb.code.sql.summary import Access, Change, Mention, Name, Summary, Use, qualified
from graphdb.code.sql.tokens import Token, tokenize, written
from graphdb.extras import require

if TYPE_CHECKING:
    from graphdb.code.sql.queries import Touched

_DUMPED = re.compile(r"^-- Host: .*\bDatabase: (\S+)", re.MULTILINE)
_MOST_CUTS = 4


class Reader:
    def __init__(self) -> None:
        self.summary = Summary()
        self.problems: list[tuple[int, str]] = []
        self._database = self._schema = ""
        self._temporary: set[str] = set()
        self._in_schema: set[tuple[str, Name]] = set()  # Created under a search path.

    def script(self, text: str, owner: Key) -> None:
        dialect = detect(text)
        if header := _DUMPED.search(text, 0, 1000):
            self._use(header[1])
        for statement in split(tokenize(text, dialect, script=True), dialect):
            tokens = statement.tokens
            try:
                self._statement(statement, dialect, owner, tokens[0].line, embedded=False)
            except Unreadable as error:
                start = written(tokens[:5])[:60]
                self.problems.append((tokens[0].line, f"can't parse the SQL `{start}`: {error}"))

    def string(self, text: Text, stored: bool = False) -> None:
        """A string that can't be parsed is no problem: most likely it is not SQL."""
        dialect = detect(text.text)
        for number, statement in enumerate(
            split(tokenize(text.text, dialect), dialect, False, stored)
        ):
            try:
                self._statement(statement, dialect, text.owner, text.line, embedded=True)
            except Unreadable:
                self._temporary |= _cte_names(statement.tokens)  # Another string may go on from it.
                if not number and not prose.is_surely_sql(statement.tokens):
                    return

    def finish(self) -> Summary:
        """Without the temporary tables, which are no part of any schema."""
        summary, gone = self.summary, self._temporary | {""}
        summary.changes = [
            change
            for change in summary.changes
            if change.table.folded not in gone
            or (not change.table.name and change.action in ("drop constraint", "rename index"))
        ]
        for use in summary.uses:
            use.accesses = [pair for pair in use.accesses if pair[1].folded not in gone]
            use.mentions = [m for m in use.mentions if m.tables[0][0].folded not in gone]
        summary.uses = [use for use in summary.uses if use.accesses]
        return summary

    def _statement(
        self, statement: Statement, dialect: str, owner: Key, line: int, embedded: bool
    ) -> None:
        tokens = statement.tokens
        if not statement.known:
            raise Unreadable("no statement starts like this")
        if bad := next((token for token in tokens if token.kind == "bad"), None):
            if not embedded:
                raise Unreadable(f"{bad.source} is not closed")
            tokens = [*tokens[: tokens.index(bad)], _HOLE]  # The rest is added to it later.
            statement = statement._replace(tokens=tokens)
        verb = tokens[0].word
        if verb in QUERIES:
            self._query(statement, dialect, owner, line, embedded)
        elif verb in ("COPY", "LOAD"):
            self._copy(Cursor(tokens, dialect), owner, line)
        elif verb == "SET":  # Of the search path, which old dumps use instead of qualified names.
            schemas = [
                token.text for token in tokens[3:] if token.kind in ("word", "quoted", "string")
            ]
            first = "".join(schemas[:1]).split(",")[0]
            self._schema = (
                "" if first.lower() in ("$user", "default") else qualified([first, ""]).schema
            )
        else:
            self._definition(statement, dialect, owner, line, embedded)
        if verb in ("EXEC", "EXECUTE"):
            for token in [token for token in tokens[1:8] if token.kind == "string"][:1]:
                joined = any(other.word in ("|", "+") for other in tokens)
                if may_be_sql(token.text):
                    self.string(Text(owner, line, token.text + "\0" * joined), statement.stored)

    def _query(
        self, statement: Statement, dialect: str, owner: Key, line: int, embedded: bool
    ) -> None:
        tokens = statement.tokens
        if embedded and not prose.may_be_query(tokens):
            raise Unreadable("it is prose")
        if tokens[0].word in ("SELECT", "PERFORM") and all(t.word != "FROM" for t in tokens):
            return
        if tokens[1:2] and tokens[1].word == "STATISTICS":
            return
        found = _touched(tokens, dialect, statement.procedural, lenient=embedded)
        verdict = prose.judge_query(tokens, found) if embedded else "sql"
        if verdict == "prose":
            raise Unreadable("it is prose")
        accesses = list(found.accesses)
        if tokens[0].word == "REPLACE":
            accesses += [("WRITES", name) for kind, name in found.accesses if kind == "CREATES"]
        if statement.stored and dialect == "tsql":  # A trigger's rows.
            accesses = [pair for pair in accesses if pair[1].folded not in ("inserted", "deleted")]
        self._add(Use(owner, line, accesses, found.mentions, verdict == "doubtful"))
        if found.into and not statement.stored and not embedded:
            created = Change("create table", line, found.into, values={"view": False})
            self._change([created, *_results(found, found.into, line)])

    def _copy(self, cursor: Cursor, owner: Key, line: int) -> None:
        loads = cursor.word == "LOAD"
        if loads:
            cursor.until(("TABLE",))
        if not cursor.take("COPY", "TABLE"):
            return
        if cursor.word == "(":
            start = cursor.at
            cursor.skip()
            query = Statement(cursor.tokens[start + 1 : cursor.at - 1] or cursor.tokens[start:])
            self._query(query, cursor.dialect, owner, line, embedded=False)
            return
        table = cursor.name()
        fields = index_fields(cursor) if cursor.word == "(" else []
        kind: Access = "CREATES" if loads or cursor.word == "FROM" else "READS"
        self._add(
            Use(owner, line, [(kind, table)], [Mention(f, ((table,),), True) for f in fields])
        )

    def _definition(
        self, statement: Statement, dialect: str, owner: Key, line: int, embedded: bool
    ) -> None:
        read = Definition(statement.tokens, dialect)
        changes = read.changes
        if read.temporary:
            self._temporary.add(read.table.folded)
        if read.database and not embedded:
            self._use(read.database)
        if read.query:
            try:
                found = _touched(read.query, dialect, statement.procedural, lenient=embedded)
            except Unreadable:
                if not embedded and not statement.stored:
                    self._change(changes)  # It is there, whatever its fields are.
                raise
            if embedded and prose.judge_query(read.query, found) == "prose":
                return
            filled: list[tuple[Access, Name]] = [] if read.view else [("CREATES", read.table)]
            self._add(Use(owner, line, found.accesses + filled, found.mentions))
            if all(change.action != "add field" for change in changes):
                changes += _results(found, read.table, line)
        elif embedded and changes and not prose.is_definition(statement.tokens, changes):
            return
        if embedded:
            changes = [replace(change, line=line) for change in changes]
        if not statement.stored:
            self._change(changes)

    def _use(self, database: str) -> None:
        self._database = database
        if database not in self.summary.databases:
            self.summary.databases.append(database)

    def _placed(self, name: Name) -> Name:
        return (
            name if name.database or not self._database else replace(name, database=self._database)
        )

    def _change(self, changes: list[Change]) -> None:
        for change in changes:
            change.table = self._placed(change.table)
            if self._schema and not change.table.schema and change.action.startswith("create"):
                self._in_schema.add((self._schema, change.table))
            if (self._schema, change.table) in self._in_schema:
                change.table = replace(change.table, schema=self._schema)
            if change.other and not change.action.startswith("rename"):
                change.other = self._placed(change.other)
        self.summary.changes += changes

    def _add(self, use: Use) -> None:
        use.accesses = [(kind, self._placed(name)) for kind, name in use.accesses]
        use.mentions = [
            replace(m, tables=tuple(tuple(map(self._placed, group)) for group in m.tables))
            for m in use.mentions
        ]
        self.summary.uses.append(use)


def _cte_names(tokens: list[Token]) -> set[str]:
    if tokens[0].word != "WITH" or not any(token.word == "SELECT" for token in tokens):
        return set()
    return {
        name.text.lower()
        for before, name, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if before.word in ("WITH", "RECURSIVE", ",") and after.word in ("AS", "(")
    }


def _results(found: Touched, table: Name, line: int) -> list[Change]:
    copies = [Change("copy fields", line, table, other=other) for other in found.starred]
    return copies + [Change("add field", line, table, name) for name in found.outputs]


def _touched(tokens: list[Token], dialect: str, procedural: bool, lenient: bool) -> Touched:
    """Code builds statements in pieces, so a `lenient` reading may drop the last clauses."""
    require("sqlglot", "indexing SQL")
    from graphdb.code.sql.queries import touched

    for _ in range(_MOST_CUTS):
        try:
            return touched(rewrite(tokens, dialect, procedural), dialect, procedural)
        except Unreadable:
            if not (lenient and prose.is_surely_sql(tokens) and (shorter := _cut(tokens))):
                raise
            tokens = shorter
    raise Unreadable("syntax error")


def _cut(tokens: list[Token]) -> list[Token]:
    """With a hole in place of the last clause."""
    depth = last = 0
    for at, token in enumerate(tokens):
        depth += (token.word == "(") - (token.word == ")")
        if not depth and token.word in CLAUSES | {"VALUES", "SET", "AND", "OR"}:
            kept = token.word == "SET"
            if tokens[at + kept :] != [_HOLE]:
                last = at + kept
    while last and tokens[last - 1].word in ("LEFT", "RIGHT", "INNER", "OUTER", "CROSS", "FULL"):
        last -= 1
    return [*tokens[:last], _HOLE] if last else []


_HOLE = Token("hole", "\0", "", 0, "\0", True)
