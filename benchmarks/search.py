"""Search against SQLite's FTS5 and plain NumPy: `python -m benchmarks.search [INSTANCES]`."""

from __future__ import annotations

import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import count
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import graphdb

WORDS = 30  # In a text, drawn by Zipf's law.
VOCABULARY = 50_000
DIMENSIONS = 384
REPEATS = 21

_LETTERS = str.maketrans("0123456789", "abcdefghij")


def word(rank: int) -> str:
    return str(rank).translate(_LETTERS)


def cpu_time(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return median(times)


def compare(
    task: str, ours: Callable[[], object], peers: Callable[[], object], repeats: int = REPEATS
) -> None:
    own, other = (1000 * cpu_time(call, repeats) for call in (ours, peers))
    print(f"| {task} | {own:,.2f} | {other:,.2f} | {own / other:.2f} |")


def text(db: graphdb.Project, peer: sqlite3.Connection, size: int) -> None:
    weights = 1 / np.arange(1, VOCABULARY + 1)
    ranks = np.random.default_rng(0).choice(VOCABULARY, (size, WORDS), p=weights / weights.sum())
    texts = [" ".join(map(word, row)) for row in ranks.tolist()]
    with db.bulk() as bulk:
        bulk.create_instances(["Note"] * size, {"body": texts})
    peer.execute("PRAGMA synchronous = OFF")
    peer.execute("CREATE VIRTUAL TABLE notes USING fts5(body)")

    def insert(rows: list[str]) -> None:
        with peer:
            peer.executemany("INSERT INTO notes VALUES (?)", zip(rows))

    def match(terms: list[str]) -> list[Any]:
        query = "SELECT body, rank FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 10"
        return peer.execute(query, [" OR ".join(f'"{term}"' for term in terms)]).fetchall()

    compare("Index", partial(db.create_text_index, "notes", "body"), partial(insert, texts), 1)
    for task, chosen in ("rare", (900, 2000, 5000)), ("common", (0, 1, 2)):
        terms = list(map(word, chosen))
        ours = partial(db.search_text, " ".join(terms), "body")
        compare(f"Search for three {task} terms", ours, partial(match, terms))
    own, other = count(), count()
    compare(
        "Commit one new text",
        lambda: db.create_instance(None, "Note", values={"body": texts[next(own) % size]}),
        lambda: insert([texts[next(other) % size]]),
    )


def vectors(db: graphdb.Project, size: int) -> None:
    rows = np.random.default_rng(0).standard_normal((size, DIMENSIONS), np.float32)
    rows /= np.linalg.norm(rows, axis=1)[:, None]
    with db.bulk() as bulk:
        bulk.create_instances(["Point"] * size, {"v": list(rows)})

    def nearest() -> Any:
        return np.argpartition(rows @ rows[0], -10)[-10:]

    ours = partial(db.search_vectors, rows[0], "v")
    compare("Nearest vectors, the first time", ours, nearest, 1)
    compare("Nearest vectors", ours, nearest)
    if {hit.node.nref - 1 for hit in ours()} != set(nearest().tolist()):
        sys.exit("the nearest vectors differ")


def main(size: int = 50_000) -> None:
    print("| Task | graphdb, ms | Peer, ms | Ratio |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as folder, graphdb.open(f"{folder}/db", sync=False) as env:
        with closing(sqlite3.connect(f"{folder}/peer")) as peer:
            text(env.project("text"), peer, size)
        vectors(env.project("vectors"), size)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
