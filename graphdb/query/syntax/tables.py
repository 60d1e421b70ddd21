"""The grammar's LALR tables: built by Lark, and cached per user as plain data.

Importing Lark and building them takes longer than most queries, so a process that finds them in
the cache does neither. Lark's own cache is a pickle, which would run whatever was put there.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib.resources
import importlib.util
import os
import tempfile
from pathlib import Path

import msgspec

_FORMAT = b"1"  # Changes with the layout of `Tables`, or with what `build` puts in it.
_DIGEST_SIZE = hashlib.sha256().digest_size


class Rule(msgspec.Struct, frozen=True, array_like=True):
    symbol: str
    length: int
    kept: tuple[int, ...]  # Which of its parts have a value.
    action: str | None


class Tables(msgspec.Struct, frozen=True):
    """By state, the move for each terminal and the state that follows each reduced symbol.

    A move is a state to shift to, or `~n` to reduce by rule `n`. A quoted terminal is named by
    its text, and a declared one by its name in lower case.
    """

    moves: list[dict[str, int]]
    gotos: list[dict[str, int]]
    rules: list[Rule]
    start: int
    accept: int


def grammar() -> str:
    return importlib.resources.files(__package__).joinpath("cypher.lark").read_text("utf-8")


def load() -> Tables:
    """The tables from the cache if it has them, else newly built."""
    source = grammar()
    path = _cache_path(source)
    tables = _read(path) if path else None
    if tables is None:
        tables = build(source)
        if path:
            _write(path, tables)
    return tables


def build(source: str, *, strict: bool = False) -> Tables:
    """Have Lark analyse a grammar. `strict` makes a conflict an error, and needs interegular."""
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(source, parser="lalr", lexer="basic", strict=strict)
    analysis = lark.parse_interactive("").parser_state.parse_conf
    spellings = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    symbols = {rule.origin.name for rule in lark.rules}

    moves: list[dict[str, int]] = [{} for _ in analysis.states]
    gotos: list[dict[str, int]] = [{} for _ in analysis.states]
    for state, row in analysis.states.items():
        for name, (move, target) in row.items():
            if name in symbols:
                gotos[state][str(name)] = target
            else:
                terminal = spellings.get(name) or name.lstrip("_$").lower()
                moves[state][terminal] = target if move is Shift else ~numbers[target]
    rules = [
        Rule(
            str(rule.origin.name),
            len(rule.expansion),
            tuple(i for i, part in enumerate(rule.expansion) if not getattr(part, "filter_out", 0)),
            str(rule.alias) if rule.alias else None,
        )
        for rule in lark.rules
    ]
    return Tables(moves, gotos, rules, analysis.start_state, analysis.end_state)


def _cache_path(source: str) -> Path | None:
    """The file for this grammar and this Lark, or None if there is no private place for it."""
    lark = importlib.util.find_spec("lark")
    if lark is None or lark.origin is None or not hasattr(os, "getuid"):
        return None
    try:
        # This file states Lark's version, and reading it is far quicker than asking for that.
        version = Path(lark.origin).read_bytes()
        home = Path(os.environ.get("XDG_CACHE_HOME", ""))
        directory = (home if home.is_absolute() else Path.home() / ".cache") / "graphdb" / "parser"
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not _is_private(directory.stat()):
            return None
    except (OSError, RuntimeError):
        return None
    key = hashlib.sha256(_FORMAT + version + source.encode()).hexdigest()
    return directory / f"{key[:32]}.msgpack"


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.getuid() and not status.st_mode & 0o022


def _read(path: Path) -> Tables | None:
    with contextlib.suppress(OSError, msgspec.DecodeError), path.open("rb") as file:
        digest, data = file.read(_DIGEST_SIZE), file.read()
        if _is_private(os.fstat(file.fileno())) and hashlib.sha256(data).digest() == digest:
            return msgspec.msgpack.decode(data, type=Tables)
    return None


def _write(path: Path, tables: Tables) -> None:
    data = msgspec.msgpack.encode(tables)
    with contextlib.suppress(OSError):
        descriptor, draft = tempfile.mkstemp(dir=path.parent)
        try:
            with open(descriptor, "wb") as file:
                file.write(hashlib.sha256(data).digest() + data)
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
