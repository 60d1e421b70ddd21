"""Runs statements and commands, typed or from scripts, and gives each failure its place."""

from __future__ import annotations

import io
import os
import re
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from typing import Any, BinaryIO

import graphdb
from graphdb.cli import statements
from graphdb.cli.shell import commands, translating
from graphdb.cli.shell.display import Display
from graphdb.cli.shell.session import Session
from graphdb.cli.shell.splitting import Piece, split
from graphdb.cli.terminal import say
from graphdb.errors import GraphDBError, QueryError, ValidationError

MOST_COUNTED = 100_000  # Rows past the limit. Then the query is stopped, as it may never end.
MOST_NESTED = 64  # Scripts.

_UNDECODED = re.compile("[\0\udc80-\udcff]")  # UTF-16 shows as NULs.


class ScriptError(GraphDBError):
    """A failure whose message has its file and line already."""


class Interpreter:
    def __init__(self, session: Session, display: Display, parameters: dict[str, Any]) -> None:
        self.session = session
        self.display = display
        self.parameters = parameters
        self._scripts: list[str] = []  # The paths of those that are running, outermost first.
        self._absence: str | None = None  # The last that was mentioned.

    def run(self, lines: Iterable[str], name: str | None = None) -> None:
        """Run each piece until one fails. `name` is that of the lines' file."""
        for piece in split(lines):
            try:
                if piece.is_command:
                    commands.run(self, piece.text)
                elif piece.runs_into:
                    raise ValidationError(
                        f"this statement needs a semicolon before {piece.runs_into}, so neither "
                        f"was run; a class of that name is written :`{piece.runs_into[1:]}`"
                    )
                else:
                    self.execute(piece.text, f"{name}, line {piece.line}: " if name else "")
            except GraphDBError as error:
                raise _placed(error, piece, name) from None

    def run_script(self, path: str) -> None:
        """Run the one script of this process. A path of - is standard input."""
        with self._undoing_failure():
            with suppress(commands.Exit):
                self.source(path)
            if self.session.in_transaction:
                raise ValidationError(f"{_name(path)} ended without :commit")

    def source(self, path: str) -> None:
        if self._scripts and self._scripts[-1] != "-" and path != "-":
            beside = os.path.join(os.path.dirname(self._scripts[-1]), path)
            path = beside if os.path.exists(beside) else path
        if len(self._scripts) >= MOST_NESTED:
            raise ValidationError(f"scripts are nested over {MOST_NESTED} deep")
        with closing(_lines(path)) as lines, self._undoing_failure():
            if os.path.realpath(path) in map(os.path.realpath, self._scripts):
                raise ValidationError(f"{path} is running already, so this would never end")
            outer = self._scripts
            try:
                self._scripts = [*outer, path]
                self.run(lines, _name(path))
            finally:
                self._scripts = outer

    def execute(self, text: str, place: str = "") -> None:
        """Run one statement and show its rows. `place` goes before its warnings."""
        started = time.perf_counter()
        statement = graphdb.parse_query(text)
        if statement.writes:
            result = self.session.write(statement, self.parameters)
            rows, warnings = result[: self.display.limit], result.warnings
            total: int | None = len(result)
            outcome = statements.outcome(statement, result.stats)
            if self.session.in_transaction and not statements.writes_project(statement):
                outcome += "; :rollback won't undo a change to the ontology"
        else:
            self.mention_absence()
            with self.session.stream(statement, self.parameters) as result_rows:
                rows, warnings = list(islice(result_rows, self.display.limit)), result_rows.warnings
                more = sum(1 for _ in islice(result_rows, MOST_COUNTED + 1))
            total, outcome = None if more > MOST_COUNTED else len(rows) + more, ""
        seconds = time.perf_counter() - started
        columns = (result if statement.writes else result_rows).columns
        try:
            if columns and self.session.language:
                with self.session.showing() as graph:
                    rows = [translating.translated(graph, list(row)) for row in rows]
            if columns:
                self.display.rows(columns, rows, total, seconds)
        finally:
            # The writes are made, and that must be said even if the rows can't be shown.
            for warning in warnings:
                self.display.warn(place + warning)
            if outcome or not columns:
                self.display.done(outcome or "Done", None if columns else seconds)

    def mention_absence(self) -> None:
        """Say once that the database or project is missing, since it may be mistyped."""
        absence, mentioned = self.session.absence(), self._absence
        self._absence = absence
        if absence and absence != mentioned:
            stop = "" if absence.endswith("?") else "."
            self.display.warn(f"{absence}{stop} The first write creates it.")

    @contextmanager
    def _undoing_failure(self) -> Iterator[None]:
        """If the block fails, roll back a transaction that it began."""
        was_open = self.session.in_transaction
        try:
            yield
        except commands.Exit:
            raise
        except BaseException as error:
            if was_open or not self.session.in_transaction:
                raise
            self.session.rollback()
            if isinstance(error, GraphDBError):
                raise ScriptError(f"{error}\nThe transaction was rolled back.") from None
            say("The transaction was rolled back.")
            raise


def _placed(error: GraphDBError, piece: Piece, name: str | None) -> GraphDBError:
    if isinstance(error, ScriptError):
        return ScriptError(f"{error}\nSourced from {name}, line {piece.line}.") if name else error
    if isinstance(error, QueryError) and error.line and error.column and not piece.is_command:
        error.column += piece.column - 1 if error.line == 1 else 0
        error.line += piece.line - 1
        return ScriptError(f"{name}, {error}") if name else error
    message = error.message if isinstance(error, QueryError) else str(error)
    return ScriptError(f"{name}, line {piece.line}: {message}") if name else GraphDBError(message)


def _name(path: str) -> str:
    return "standard input" if path == "-" else path


def _lines(path: str) -> Generator[str, None, None]:
    try:
        with ExitStack() as stack:
            file: BinaryIO
            if path != "-":
                file = stack.enter_context(open(path, "rb"))
            elif sys.stdin is None:
                raise ValidationError("standard input is closed")
            else:
                file = sys.stdin.buffer
            text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape")
            stack.callback(text.detach)
            for number, line in enumerate(text, 1):
                if _UNDECODED.search(line):
                    raise ScriptError(f"{_name(path)}, line {number}: a script must be UTF-8 text")
                yield line
    except OSError as error:
        raise ValidationError(f"can't read {_name(path)}: {error.strerror}") from None
