"""Parses a query: the shift-reduce loop over the tables that Lark builds from the grammar.

The loop is here, and not Lark's own, because each token's meaning depends on the parser's state,
and because it lets a process start without importing Lark.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from typing import Any

from graphdb.query.syntax import (
    actions,
    command_actions,
    expression_actions,
    label_actions,
    limits,
    predicate_actions,
    rule_actions,
    tables,
)
from graphdb.query.syntax.diagnosis import diagnose
from graphdb.query.syntax.lexer import tokenize
from graphdb.query.syntax.lookahead import Lookahead
from graphdb.query.syntax.tree import Statement

Reduction = tuple[str, int, tuple[int, ...], Callable[..., Any] | None]

_ACTIONS = (
    actions,
    command_actions,
    expression_actions,
    label_actions,
    predicate_actions,
    rule_actions,
)


class Parser:
    """It keeps nothing between calls, so threads can share it."""

    def __init__(self, source: tables.Tables) -> None:
        self._tables = source
        functions = {name: value for module in _ACTIONS for name, value in vars(module).items()}
        self._reductions: list[Reduction] = [
            (r.symbol, r.length, r.kept, functions[r.action] if r.action else None)
            for r in source.rules
        ]

    def parse(self, text: str) -> Statement:
        tokens, closers = tokenize(text)
        classify = Lookahead(tokens, closers).terminal
        moves, gotos, reductions = self._tables.moves, self._tables.gotos, self._reductions

        # Three stacks in step: for each symbol its state, its value and where its text starts.
        states = [self._tables.start]
        values: list[Any] = [None]
        starts = [0]
        taken: list[str] = []
        end = 0
        for index, token in enumerate(tokens):
            terminal = classify(index, moves[states[-1]])
            while (move := moves[states[-1]].get(terminal)) is not None and move < 0:
                symbol, length, kept, action = reductions[~move]
                if action is None and length == 1:
                    states[-1] = gotos[states[-2]][symbol]
                    continue
                base = len(states) - length
                start = starts[base] if length else token.start
                parts = [values[base + position] for position in kept]
                value = action(actions.Span(text, start, end), *parts) if action else parts[0]
                states[base:] = (gotos[states[base - 1]][symbol],)
                values[base:] = (value,)
                starts[base:] = (start,)
            if move is None:
                break
            if len(states) > limits.MAX_PENDING:
                raise limits.too_deep()
            states.append(move)
            values.append(token.value)
            starts.append(token.start)
            taken.append(terminal)
            end = token.end

        if states[-1] != self._tables.accept:
            raise diagnose(text, tokens, taken, self._tables)
        statement: Statement = values[-1]
        limits.check_shape(statement, len(tokens))
        return statement


_parser: Parser | None = None
_loading: dict[int, threading.Lock] = {}  # By process: a forked child could inherit one, held.


def parse(text: str) -> Statement:
    """The syntax tree of a query. Raises `QueryError`, or `LimitError` if it is too large."""
    global _parser
    if _parser is None:
        with _loading.setdefault(os.getpid(), threading.Lock()):
            if _parser is None:
                _parser = Parser(tables.load())
    return _parser.parse(text)
