"""Parses a file, and gathers what is found in it."""

from __future__ import annotations

import ast
import warnings
import zlib

from msgspec import Raw, msgpack

from graphdb.code.analysis import Outline
from graphdb.code.facts import Facts, Problem
from graphdb.code.python import ir
from graphdb.code.python.parsing.definitions import Definitions
from graphdb.code.python.parsing.scopes import File
from graphdb.code.python.parsing.symbols import Symbols
from graphdb.code.python.parsing.texts import sql_texts

_encode = msgpack.Encoder(order="deterministic").encode


def outline(path: str, module: str, data: bytes, statements: bool = False) -> Outline:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _outline(path, module, data, ast.parse(data), statements)
    except SyntaxError as error:
        problem = Problem(path, max(error.lineno or 0, 0), f"not valid Python: {error.msg}")
    except ValueError as error:
        problem = Problem(path, 0, f"not valid Python: {error}")
    except (RecursionError, MemoryError):  # The second is how the parser's own stack overflows.
        problem = Problem(path, 0, "the code is nested too deeply")
    empty = _outline(path, module, data, ast.Module([], []), False)
    empty.facts.problems.append(problem)
    return empty


def _outline(path: str, module: str, data: bytes, tree: ast.Module, statements: bool) -> Outline:
    symbols = Symbols(path, module, tree, len(data.splitlines()))
    file = File(symbols, has_nonlocal=b"nonlocal" in data)
    Definitions.lower_module(file, tree)
    summary = ir.Summary(
        Raw(_encode(file.interface)),
        [Raw(msgpack.encode(unit.operations)) for unit in file.units if unit.matters()],
        file.class_lines,
        file.orm.finish(),
    )
    problems = [
        Problem(path, line, "part of an expression is nested too deeply to be indexed")
        for line in sorted(file.too_deep)
    ]
    facts = Facts(list(symbols.entities.values()), problems=problems)
    if statements:
        from graphdb.code.flow.statements import add_statements

        add_statements(facts, path, data, tree, symbols.script)
    return Outline(
        facts,
        zlib.compress(msgpack.encode(summary), 1),  # Keys repeat, so it shrinks a lot.
        sql_texts(tree, symbols) if file.may_have_sql else [],
    )
