"""Giving entities their vectors, and remembering the model that made them."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from graphdb import Environment, Project, Vector
from graphdb.code import ontology, writes
from graphdb.code.answers.scope import reading
from graphdb.code.retrieval import words
from graphdb.code.retrieval.entities import FINDABLE, PROSE_OF_N, text_of
from graphdb.code.retrieval.models import DEFAULT, Given, Matrix, Model, unit
from graphdb.code.runs import project_of
from graphdb.errors import ValidationError

_TEXTS = f"""MATCH (n:CodeEntity) WHERE {FINDABLE}
RETURN id(n), n.name, n.qualified_name, n.signature, {PROSE_OF_N},
  n._text_hash, n._text_vector, n._neighbour_vector ORDER BY n.qualified_name, n.path, id(n)"""
_LINKS = """MATCH (a:Symbol)-[:CALLS|REFERENCES|INHERITS|OVERRIDES|HAS_METHOD]->(b)
RETURN id(a), id(b)"""
_REMEMBERED = """MATCH (r:Repository) WHERE r._model_probe IS NOT NULL
RETURN r._model, r._model_probe LIMIT 1"""
_HOLDERS = "MATCH (n:CodeEntity) WHERE n._text_hash IS NOT NULL RETURN id(n)"

# A model is known by what it makes of this. A name would not tell that its files have changed.
_PROBE = "read the file, parse each line and return a list of 12 values"
_SAME = 1e-2  # The distance that rounding on another processor stays well within.
_BATCH = 32
_LONGEST_TEXT = 1000


class EmbedReport(NamedTuple):
    """`entities` have vectors, and `embedded` texts were new. A function's `model` is ""."""

    model: str
    dimensions: int
    entities: int
    embedded: int


class Remembered(NamedTuple):
    name: str
    probe: Matrix

    @classmethod
    def of(cls, db: Project) -> Remembered | None:
        for name, probe in db.query(_REMEMBERED):
            if isinstance(probe, Vector):
                return cls(text_of(name), array_of(probe))
        return None

    def model(self, given: Given | None) -> Model:
        """The one given, or else the remembered one. It is known to fit the stored vectors."""
        if given is None and not self.name:
            raise ValidationError(
                "the vectors were made by a function; pass it as model= in Python, or embed "
                "afresh with `graphdb code embed --replace`"
            )
        model = Model(self.name if given is None else given)
        self.check(model.name, model([_PROBE])[0])
        return model

    def check(self, name: str, probe: Matrix) -> None:
        if probe.shape != self.probe.shape or np.linalg.norm(probe - self.probe) > _SAME:
            raise ValidationError(
                f"the vectors were made by {self.name or 'a function'} "
                f"({len(self.probe)} dimensions), and {name or 'this function'} ({len(probe)}) now "
                "gives others; use that model, or embed afresh with --replace (replace= in Python)"
            )


def embed(
    db: Project | Environment,
    model: Given | None = None,
    *,
    replace: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> EmbedReport:
    """Bring the vectors of a project's code up to date. Only texts that are new are embedded.

    `model` is a name on Hugging Face, a folder, or a function from a list of texts to their
    vectors. By default it is the one last used, or else Xenova/all-MiniLM-L6-v2. Another than the
    last raises `ValidationError`, unless `replace` is set, which embeds everything afresh.
    """
    if type(replace) is not bool:
        raise ValidationError("replace must be True or False")
    if progress is not None and not callable(progress):
        raise ValidationError("progress must be a function of the steps done and the steps in all")
    db = project_of(db)
    # The model may run for minutes, so no transaction is open meanwhile.
    with reading(db, None, "regex") as scope:
        last = Remembered.of(scope.db)
        rows, links = scope.survey(_TEXTS), scope.survey(_LINKS)
        runs = scope.query("MATCH (r:Repository) RETURN id(r), r._graph_run")
    if last and not replace:
        encoder = last.model(model)
    else:
        encoder = Model(((last and last.name) or DEFAULT) if model is None else model)
    probe = encoder([_PROBE])[0]

    texts = [_text(*map(text_of, row[1:5])) for row in rows]
    hashes = [blake2b(text.encode(), digest_size=12).hexdigest() for text in texts]
    known = {
        text_of(digest): array_of(vector)
        for *_, digest, vector, _ in (rows if last and not replace else ())
        if isinstance(vector, Vector) and len(vector) == len(probe)
    }
    new = {digest: text for digest, text in zip(hashes, texts, strict=True) if digest not in known}
    queue = sorted(new, key=lambda digest: len(new[digest]))  # Like lengths need little padding.
    for at in range(0, len(queue), _BATCH):
        batch = queue[at : at + _BATCH]
        known.update(zip(batch, encoder([new[each] for each in batch], len(probe)), strict=True))
        if progress:
            progress(at + len(batch), len(queue))

    own = np.array([known[digest] for digest in hashes], np.float32).reshape(-1, len(probe))
    places = {row[0]: place for place, row in enumerate(rows)}
    pairs = [(places[a], places[b]) for a, b in links if a in places and b in places and a != b]
    changes: dict[int, writes.Values] = {}
    for row, digest, vector, mean in zip(rows, hashes, own, _means(own, pairs), strict=True):
        values = _values(digest, _stored(vector), _stored(mean) if mean.any() else None)
        if tuple(values.values()) != tuple(row[5:]):
            changes[row[0]] = values
    for nref, run in runs:
        changes[nref] = {
            "_model": encoder.name,
            "_model_probe": _stored(probe),
            "_embedded_run": run,
        }

    ontology.declare(db)
    with db.transaction() as tx:
        if not replace and (now := Remembered.of(tx)):
            now.check(encoder.name, probe)
        for (nref,) in tx.query(_HOLDERS):
            if nref not in places:
                changes[nref] = _values(None, None, None)
        writes.update_nodes(tx, changes)
    return EmbedReport(encoder.name, len(probe), len(rows), len(new))


def array_of(vector: Vector) -> Matrix:
    return np.frombuffer(bytes(vector), np.float32)


def _stored(row: Matrix) -> Vector:
    return Vector.from_bytes(row.tobytes())


def _values(digest: str | None, own: Vector | None, mean: Vector | None) -> writes.Values:
    return {"_text_hash": digest, "_text_vector": own, "_neighbour_vector": mean}


def _text(name: str, qualified_name: str, signature: str, docstring: str) -> str:
    """Identifiers are spelled out, as sentence models have learnt from prose."""
    names = " ".join(qualified_name.split(".")[-2:]), signature.replace(name, "", 1)
    spelled = [" ".join(part for part in words.parts(each) if part != "self") for each in names]
    return ". ".join(filter(None, [*spelled, " ".join(docstring.split())]))[:_LONGEST_TEXT]


def _means(own: Matrix, pairs: list[tuple[int, int]]) -> Matrix:
    """The direction of the mean of each one's neighbours, or zeros if it has none."""
    sums = np.zeros_like(own)
    for a, b in sorted({*pairs, *((b, a) for a, b in pairs)}):  # The order settles the rounding.
        sums[a] += own[b]
    return unit(sums)
