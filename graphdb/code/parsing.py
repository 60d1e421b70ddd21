"""Parsing one file, so that whatever goes wrong costs only that file."""

from __future__ import annotations

import errno
import importlib
from hashlib import sha256
from typing import Any

from msgspec import Struct, msgpack

from graphdb.code.discovery import read_file
from graphdb.code.facts import Entity, Facts, Omission, Problem, file_key
from graphdb.errors import NotFoundError

SQL = "sql"

_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


class Task(Struct, array_like=True):
    path: str
    location: str
    analyzer: str  # "" for one that can't be loaded.
    context: str
    size: int


class Parsed(Struct, array_like=True):
    """`content_hash` is "" if it is worth trying again. `summaries` are by analyzer."""

    content_hash: str
    facts: bytes
    summaries: dict[str, bytes]


def load(analyzer: str) -> Any:
    return importlib.import_module(f"graphdb.code.{analyzer}")


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


def problem_of(path: str, error: Exception) -> Problem:
    """A missing library is no one file's problem, so it is reported once."""
    if isinstance(error, NotFoundError):
        return Problem("", 0, str(error))
    if isinstance(error, ImportError):
        library = str(error.name).partition(".")[0]
        message = f"some files were not analysed ({error}); install graphdb-engine[code]"
        return Problem("", 0, str(error) if library == "graphdb" else message)
    if isinstance(error, RecursionError):
        return Problem(path, 0, "not parsed: it is nested too deeply")
    if isinstance(error, MemoryError):
        return Problem(path, 0, "not parsed: out of memory")
    cause = f"{type(error).__name__}: {error}"[:200].encode(errors="backslashreplace").decode()
    return Problem(path, 0, f"internal error, {cause}")


def parse(task: Task, refusal: str | None = None) -> Parsed:
    """Given a `refusal`, the file is only measured, and that is its problem."""
    path = task.path
    try:
        data = read_file(task.location)
    except OSError as error:
        facts = Facts(
            [_file(path, {})], problems=[Problem(path, 0, f"not parsed: {error.strerror}")]
        )
        return Parsed("huge" if error.errno == errno.EFBIG else "", msgpack.encode(facts), {})
    values: dict[str, Any] = {"content_hash": digest(data)}
    if b"\0" in data[:8000] and not data.startswith(_UTF_16):
        refusal = "it is binary"
    else:
        ends = data.count(b"\n") or data.count(b"\r")
        values["line_count"] = ends + (data[-1:] not in (b"\n", b"\r", b""))
    facts = Facts([_file(path, values)])
    if refusal:
        facts.problems.append(Problem(path, 0, f"not parsed: {refusal}"))
    elif task.analyzer:
        try:
            found, summaries = _analyse(task, data)
            is_whole = all(isinstance(each, Omission) for each in found.problems)
            found.entities.insert(0, _file(path, values, is_whole=is_whole))
            return Parsed(values["content_hash"], msgpack.encode(found), summaries)
        except Exception as error:
            facts.problems.append(problem_of(path, error))
    return Parsed(values["content_hash"], msgpack.encode(facts), {})


def _file(path: str, values: dict[str, Any], *, is_whole: bool = False) -> Entity:
    """The layout gives it its class, names and parent. Answers warn of one that is not whole."""
    mark = {} if is_whole else {"_unparsed": True}
    return Entity(file_key(path), "SourceFile", "", "", "", values | mark)


def _analyse(task: Task, data: bytes) -> tuple[Facts, dict[str, bytes]]:
    outline = load(task.analyzer).parse(task.path, task.context, data)
    summaries = {task.analyzer: outline.summary}
    if outline.texts:
        try:
            if summary := load(SQL).summarise(task.path, outline.texts):
                summaries[SQL] = summary
        except Exception as error:
            outline.facts.problems.append(problem_of(task.path, error))
    return outline.facts, summaries
