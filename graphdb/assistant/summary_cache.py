"""Summaries by content hash: in the graph, or else in the project's cache or the user's."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import msgspec

from graphdb import DateTime, Project, Snapshot, log
from graphdb.code import ontology
from graphdb.code.history.records import query
from graphdb.errors import BusyError, ImmutableError, StorageError, ValidationError

_READ = """MATCH (s:FileSummary {content_hash: $hash})
RETURN s.summary_text, s.summary_model, s.started_at"""
# The content may have been forgotten while the model wrote, and then so is its summary.
_WRITE = """MATCH (:FileVersion {content_hash: $hash}) WITH 1 AS one LIMIT 1
MERGE (s:FileSummary {content_hash: $hash})
SET s.summary_text = $text, s.summary_model = $model, s.started_at = $at"""


class Entry(msgspec.Struct, frozen=True):
    text: str
    model: str | None
    started_at: Annotated[datetime, msgspec.Meta(tz=True)]


def read(db: Project, content_hash: str) -> Entry | None:
    """The newest, since a reader may have renewed one that the graph has. Damage is a miss."""
    found = []
    for text, model, at in query(db, _READ, hash=content_hash):
        if isinstance(at, DateTime):
            with suppress(msgspec.ValidationError):
                values = {"text": text, "model": model, "started_at": at.to_python()}
                found.append(msgspec.convert(values, Entry))
    for path in _paths(db, content_hash):
        with suppress(OSError, ValueError, RecursionError):
            if path.is_file():
                found.append(msgspec.json.decode(path.read_bytes(), type=Entry))
    return max(found, key=lambda each: each.started_at, default=None)


def write(db: Project, content_hash: str, entry: Entry) -> None:
    """To the first place that takes it. If none does, the caller still has its summary."""
    if not isinstance(db, Snapshot):
        with suppress(BusyError, ImmutableError, StorageError, ValidationError):
            ontology.declare(db)
            given = {"text": entry.text, "model": entry.model, "at": entry.started_at}
            db.query(_WRITE, {"hash": content_hash, **given})
            return
    for path in _paths(db, content_hash):
        with suppress(OSError):
            _replace(path, msgspec.json.encode(entry))
            return
    if logger := log.heard("graphdb.assistant"):
        logger.warning("a summary was not cached, as there is nowhere to write it")


def _paths(db: Project, content_hash: str) -> list[Path]:
    """The hash is a value in the graph, where anything may have been put, so it names no file."""
    name, own = f"{_digest(content_hash)}.json", os.path.realpath(db.cache_directory)
    paths = [Path(own, "summaries", name)]
    for home in os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache"):
        if os.path.isabs(home):
            return [*paths, Path(home, "graphdb", "summaries", _digest(own), name)]
    return paths


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _replace(path: Path, data: bytes) -> None:
    """Others see the old file or the new one. Only its owner may read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
