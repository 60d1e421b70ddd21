"""A file's summary, which a language model writes once for each content."""

from __future__ import annotations

import os
import posixpath
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from graphdb import Environment, Project
from graphdb.assistant import summary_cache, summary_prompt
from graphdb.assistant.client import ChatModel, chosen
from graphdb.assistant.errors import ContextOverflowError
from graphdb.assistant.prompts import budgets, complete
from graphdb.assistant.summary_prompt import Neighbour
from graphdb.code.answers.question import within
from graphdb.code.answers.scope import Scope, reading
from graphdb.code.history import chunks, records
from graphdb.code.history.reading import FileContent, cat
from graphdb.code.retrieval.entities import text_of
from graphdb.code.retrieval.sources import decoded
from graphdb.errors import NotFoundError, StorageError, ValidationError

_NEIGHBOURS = 10
_FIRST_LINES = 8
_TEMPERATURE = 0.2
_MAX_TOKENS = 400

_HOLDER = """MATCH (n) WHERE id(n) = $nref
MATCH (n)-[:Parent*0..]->(file:SourceFile)-[:Parent*]->(r:Repository)
RETURN r.name, file.path, file.stale"""
_FILES = f"""MATCH (file:SourceFile) WHERE file.stale IS NULL AND {within("file")}
RETURN file.path, id(file)"""
_PROSE = """MATCH (file) WHERE id(file) = $nref
OPTIONAL MATCH (file)-[:Child]->(script:Script) WHERE script.stale IS NULL
RETURN [file.description, file.docstring, script.docstring]"""


class Summary(Struct, frozen=True):
    """`cached` says that no model was asked. `model` is the name of the one that wrote it."""

    path: str
    repository: str
    content_hash: str
    summary: str
    model: str | None
    cached: bool


class _File(NamedTuple):
    repository: str
    content: FileContent


def summarise(
    db: Project | Environment,
    file: str | os.PathLike[str] | int,
    *,
    model: ChatModel | None = None,
    force: bool = False,
    repository: str | None = None,
) -> Summary:
    """What a file does, as it was last indexed.

    `file` is a path in the repository, or the nref of a file or of anything in one. `model` is by
    default the configured one, and a cached summary needs none. `force` has it written again.
    Raises `ModelError`, and then the cache is as it was.
    """
    if type(force) is not bool:
        raise ValidationError("force must be True or False")
    model = None if model is None else chosen(model)
    db = db.project(create=False) if isinstance(db, Environment) else db
    # The model may take minutes, so no snapshot or transaction stays open for it.
    with reading(db, repository, "regex") as scope:
        found = _find(scope, file)
        path, content_hash = found.content.path, found.content.content_hash
        about = path, found.repository, content_hash
        if not force and (entry := summary_cache.read(scope.db, content_hash)):
            return Summary(*about, entry.text, entry.model, cached=True)
        text = _text(path, found.content.data)
        if "\0" in text or not text.strip():
            kind = "binary" if "\0" in text else "empty"
            raise ValidationError(f"{path} is {kind}, so there is nothing to summarise")
        model = chosen(model)
        neighbours = _neighbours(scope.only(found.repository), found)
    started_at = datetime.now(UTC)
    summary = _written(model, path, text, neighbours)
    summary_cache.write(db, content_hash, summary_cache.Entry(summary, model.name, started_at))
    return Summary(*about, summary, model.name, cached=False)


def _written(model: ChatModel, path: str, text: str, neighbours: list[Neighbour]) -> str:
    messages = partial(summary_prompt.messages, path, text, neighbours)
    try:
        return complete(model, messages, temperature=_TEMPERATURE, max_tokens=_MAX_TOKENS)
    except ContextOverflowError as last:
        whole, half, quarter = budgets(model)
        raise ContextOverflowError(
            f"{path} was not summarised at a budget of {whole}, {half} or {quarter} tokens; "
            f"lower GRAPHDB_MODEL_BUDGET, or give the model more context. At the last, {last}"
        ) from None


def _find(scope: Scope, file: object) -> _File:
    """From the history, and never from the disk: a database can't name a file to be sent."""
    names = [scope.repository] if scope.repository else scope.repositories
    if isinstance(file, int) and not isinstance(file, bool):
        nref = scope.db.get_instance(file).nref
        rows = [row for row in scope.query(_HOLDER, nref=nref) if row[0] in names]
        if not rows:
            raise NotFoundError(f"node {nref} is neither a source file nor part of one")
        name, file, is_stale = rows[0]
        if is_stale:
            raise NotFoundError(f"{file} is no longer in {name}")
        names = [name]
    if not isinstance(file, str | os.PathLike):
        raise ValidationError(f"file must be a path or an nref, not {file!r:.60}")
    found, misses = [], []
    for name in names:
        try:
            found.append(_File(name, cat(scope.db, file, repository=name)))
        except NotFoundError as error:
            misses.append(str(error))
    if not found:
        raise NotFoundError("\n".join(misses))
    if len(found) > 1:
        raise ValidationError(
            f"{found[0].content.path} is in {' and '.join(each.repository for each in found)}; "
            "choose one with --repository (repository= in Python)"
        )
    return found[0]


def _neighbours(scope: Scope, file: _File) -> list[Neighbour]:
    from graphdb.assistant.similar_files import most_similar  # It imports NumPy.

    at = file.content.sync_id
    versions = {v.file_path: v for v in records.versions(scope.db, file.repository, at, at)}
    nrefs = {path: nref for path, nref in scope.query(_FILES) if text_of(path) in versions}
    found = []
    for path in most_similar(scope, file.content.path, versions, nrefs, _NEIGHBOURS):
        try:
            text = _text(path, chunks.read(scope.db, versions[path]))
        except StorageError:  # Another file's damage need not cost this one its summary.
            text = ""
        lines = [] if "\0" in text else text.removesuffix("\n").split("\n", _FIRST_LINES)
        description = _description(scope.db, nrefs[path], versions[path])
        found.append(Neighbour(path, description, lines[:_FIRST_LINES]))
    return found


def _description(db: Project, nref: int, version: records.Version) -> str:
    """Its own summary, or else what its author says of it, or else what it defines."""
    if entry := summary_cache.read(db, version.content_hash):
        return entry.text
    for (given,) in records.query(db, _PROSE, nref=nref):
        if prose := next(filter(None, map(text_of, given)), ""):
            return prose
    symbols = sorted(zip(version.symbol_lines, version.symbol_names, strict=False))
    names = dict.fromkeys(name.rpartition(".")[2] for _, name in symbols)
    if defined := ", ".join(name for name in names if name.isidentifier()):
        return f"Defines {defined}."
    return f"A file of {version.byte_count:,} bytes."


def _text(path: str, data: bytes) -> str:
    return decoded(data, "python" if posixpath.splitext(path)[1] in (".py", ".pyi") else "")
