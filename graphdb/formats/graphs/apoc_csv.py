"""The CSV of `apoc.export.csv.*`: nodes and relationships in one table, without types.

Columns before `_start` are the nodes', and those from it on the relationships'. APOC writes a
missing value as `""`, and a list or a point as JSON.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats.delimited import Batch, Reader
from graphdb.formats.graphs.elements import Edge, Vertex, flattened
from graphdb.formats.graphs.json_values import as_declared
from graphdb.formats.graphs.loader import Loader
from graphdb.formats.job import Job
from graphdb.formats.sources import Source
from graphdb.values.types import INT64_MAX, INT64_MIN, brief

_BATCH_BYTES = 1 << 20
# As Java prints them, so that `007`, `1e5` and `1.50` stay text.
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,6})\.(?:0|[0-9]{0,20}[1-9])(?:E-?[0-9]{1,3})?")
_NUMBER_LIKE = re.compile(r"[-+\u2212]?\d[\d.,\s]*(?:[eE][-+]?\d+)?")
# What `useTypes` puts after a name.
_TYPE = re.compile(r":(id|label|string|int|long|short|byte|float|double|boolean)$")
_OWN = ("_id", "_labels", "_start", "_end", "_type")


def load(job: Job, sources: Sequence[Source]) -> None:
    loader, done, total = Loader(job), 0, sum(source.size for source in sources)
    for source in sources:
        file = _File(job, source)
        for batch, position in _batches(source):
            loader.add(source, file.elements(batch))
            job.progress(done + position, total)
        done += source.size
    loader.finish()
    job.notes.append("APOC's CSV has no types, so each column got the type that all its cells have")


def _batches(source: Source) -> Iterator[tuple[Batch, int]]:
    with source.open() as stream:
        reader = Reader(source, stream)
        for batch in reader.batches(_BATCH_BYTES, trim=reader.is_spaced):
            yield batch, reader.position


class _File:
    def __init__(self, job: Job, source: Source) -> None:
        self._job, self._source = job, source
        with source.open() as stream:
            reader = Reader(source, stream)
        names = [_TYPE.sub("", title) for title in reader.header]
        self._names = names = [name.lower() if name.lower() in _OWN else name for name in names]
        self._split = names.index("_start") if "_start" in names else len(names)
        nodes, edges = names[: self._split], names[self._split :]
        if (nodes and nodes[:2] != ["_id", "_labels"]) or (
            edges and edges[1:3] != ["_end", "_type"]
        ):
            cause = "APOC's header starts with _id,_labels and goes on with _start,_end,_type"
            raise source.error(reader.header_line, cause)
        kinds: list[set[type]] = [set() for _ in names]
        texts: dict[int, tuple[int, str]] = {}  # Each column's first, with its line.
        for batch, _ in _batches(source):
            for column, (found, cells) in enumerate(zip(kinds, batch.columns, strict=True)):
                if str not in found:
                    found.update(type(_parsed(cell)) for cell in set(cells) if cell)
                    if str in found:
                        lined = zip(batch.lines, cells, strict=True)
                        texts[column] = next((n, c) for n, c in lined if c and _parsed(c) is c)
        ontology = job.writer.ontology
        for column, (found, name, title) in enumerate(
            zip(kinds, names, reader.header, strict=True)
        ):
            known = ontology.names["property"].get(name)
            if title.endswith(":string") or (known and ontology.trait(known, "type") == "string"):
                found.add(str)
            elif column in texts and name not in _OWN:
                line, text = texts[column]
                if found & {int, float} or _NUMBER_LIKE.fullmatch(text):
                    job.notes.append(
                        f"{source.name}: column {brief(name)} is text, because line {line} has "
                        f"{brief(text)}, which is not how APOC writes a number"
                    )
        self._is_text = [
            str in found or (len(found) > 1 and found != {int, float}) for found in kinds
        ]

    def elements(self, batch: Batch) -> Iterator[Vertex | Edge]:
        for line, row in zip(batch.lines, zip(*batch.columns, strict=True), strict=True):
            try:
                element = self._element(row, line)
            except ValidationError as error:
                raise self._source.error(line, error) from None
            yield element

    def _element(self, row: Sequence[str | None], line: int) -> Vertex | Edge:
        split = self._split
        if split and row[0] and not any(row[split:]):
            labels = list(filter(None, (row[1] or "").split(":")))
            return Vertex(row[0], labels, self._values(row, range(2, split)), line)
        ends = list(filter(None, row[split : split + 3]))
        if split and row[0] and not ends:
            name = next(n for n, cell in zip(self._names[split:], row[split:], strict=True) if cell)
            cause = f"a node has a value in {brief(name)}"
            raise ValidationError(f"{cause}, but the columns after _start are for relationships")
        if len(ends) < 3 or any(row[:split]):
            raise ValidationError("a row has either an _id, or a _start, an _end and a _type")
        values = self._values(row, range(split + 3, len(row)))
        return Edge(ends[2], ends[0], ends[1], values, place=line)

    def _values(self, row: Sequence[str | None], columns: range) -> dict[str, Any]:
        values = {
            self._names[column]: cell if self._is_text[column] else _parsed(cell)
            for column in columns
            if (cell := row[column])
        }
        return as_declared(self._job.writer.ontology, flattened(values))


def _parsed(cell: str) -> Any:
    if _INTEGER.fullmatch(cell):
        return int(cell) if INT64_MIN <= int(cell) <= INT64_MAX else cell
    if _FLOAT.fullmatch(cell):
        return float(cell)
    if cell in ("true", "false") or cell.startswith(("[", '{"crs"')):
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            pass
    return cell
