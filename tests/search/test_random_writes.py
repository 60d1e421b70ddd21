"""Both searches against naive ones, under random writes by every route."""

import math
import random
from collections import Counter
from contextlib import suppress

import pytest

import graphdb
from graphdb.storage import blocks, matrices, postings

WORDS = ["the"] * 6 + ["red", "van", "door", "cat", "x" * 600, "x" * 601]
CLASSES = ["Car", "Taxi", "Door"]
FAMILIES = {None: CLASSES, "Car": ["Car", "Taxi"], "Door": ["Door"]}


class Undo(Exception):
    pass


def text(rng):
    words = rng.choices(WORDS, k=rng.randrange(6))
    return rng.choice([" ".join(words)] * 4 + [words, 7, None])


def vector(rng):
    numbers = [rng.randint(-3, 3) for _ in range(3)]
    odd = rng.choice([None, "text", [0, 0, 0], [math.nan, 1, 1], [math.inf, 1, 1], ["a"], []])
    return rng.choice([numbers, graphdb.Vector(numbers), graphdb.Vector(numbers), odd])


def values(rng):
    return {"a": text(rng), "b": text(rng), "v": vector(rng)}


def write(db, rng):
    nodes = [row[0] for row in db.query("MATCH (n) RETURN id(n)")]
    some = rng.sample(nodes, min(len(nodes), rng.choice([2, 50])))
    rows = [values(rng) for _ in range(rng.choice([2, 50]))]
    match rng.randrange(11) if nodes else 0:
        case 0:
            db.query("UNWIND $rows AS r CREATE (n:Taxi) SET n = r SET n.a = r.b", {"rows": rows})
        case 1:
            db.create_instance(None, rng.choice(CLASSES), values=rows[0])
        case 2:
            db.update_node_avps(some[0], rows[0])
        case 3:
            db.set_value(some[0], "a", graphdb.UNKNOWN)
        case 4:
            pairs = [list(each) for each in zip(some, rows, strict=False)]
            db.query("UNWIND $p AS p MATCH (n) WHERE id(n) = p[0] SET n += p[1]", {"p": pairs})
        case 5:
            db.query("MATCH (n) WHERE id(n) IN $ids DETACH DELETE n", {"ids": some})
        case 6:
            db.set_classes(some[0], rng.sample(CLASSES, 2))
        case 7:
            with db.bulk() as bulk:
                columns = {key: [row[key] for row in rows] for key in "abv"}
                bulk.create_instances(rng.choices(CLASSES, k=len(rows)), columns)
        case 8:
            db.query("DROP INDEX other")
            if rng.random() < 0.7:
                db.create_text_index("other", rng.choice(["b", ["a", "b"]]), cls="Door")
        case _:
            with suppress(Undo), db.transaction() as tx:
                write(tx, rng)
                write(tx, rng)
                compare(tx, rng)
                if rng.random() < 0.5:
                    raise Undo


def bm25(nodes, words, attribute):
    texts = {}
    for node in nodes:
        value = node.properties.get(attribute)
        if own := value.split() if isinstance(value, str) else isinstance(value, list) and value:
            texts[node.nref] = own
    scores, average = Counter(), sum(map(len, texts.values())) / max(len(texts), 1)
    for word in set(words):
        having = [nref for nref, own in texts.items() if word in own]
        idf = math.log(1 + (len(texts) - len(having) + 0.5) / (len(having) + 0.5))
        for nref in having:
            tf, length = texts[nref].count(word), len(texts[nref])
            scores[nref] += idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * length / average))
    return scores


def cosines(nodes, wanted):
    scores = {}
    for node in nodes:
        own = node.properties.get("v")
        if own and len(own) == 3 and 0 < math.hypot(*own) < math.inf:
            product = sum(x * y for x, y in zip(own, wanted, strict=True))
            scores[node.nref] = product / math.hypot(*own) / math.hypot(*wanted)
    return scores


def compare(db, rng):
    nodes = [row[0] for row in db.query("MATCH (n) RETURN n")]
    cls, limit = rng.choice(list(FAMILIES)), rng.choice([0, 1, 5])
    scope = {node.nref for node in nodes if set(node.labels) & set(FAMILIES[cls])}
    words, wanted = rng.choices(WORDS, k=3), [rng.uniform(-1, 1) for _ in range(3)]
    for search, arguments, expected in (
        (db.search_text, (" ".join(words), "a"), a := bm25(nodes, words, "a")),
        (db.search_text, (" ".join(words), ["b", "a"]), a + bm25(nodes, words, "b")),
        (db.search_vectors, (wanted, "v"), cosines(nodes, wanted)),
    ):
        hits = search(*arguments, cls=cls, limit=None)
        right = {nref: score for nref, score in expected.items() if nref in scope}
        assert {hit.node.nref: hit.score for hit in hits} == pytest.approx(right, abs=1e-6)
        assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.node.nref))
        assert search(*arguments, cls=cls, limit=limit) == hits[:limit]


@pytest.mark.parametrize("seed", range(6))
def test_searches_agree_with_naive_ones(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(matrices, "SLAB", 48)
    monkeypatch.setattr(postings, "_EDITS_AT_ONCE", 100)
    rng = random.Random(seed)
    with graphdb.open(tmp_path / "db", sync=False, cache_size=1 << 20 if seed else 0) as env:
        db = env.project()
        env.create_class("Taxi", env.create_class("Car"))
        env.create_class("Door")
        for name in "abv":
            env.create_literal_attribute(name)
        db.create_text_index("main", "a")
        for _ in range(25):
            write(db, rng)
            compare(db, rng)
        assert env.check().damage == []


def test_a_term_of_many_blocks(env, db):
    rng, count = random.Random(0), 6 * blocks.BLOCK_SIZE // 16
    db.create_text_index("main", "a")
    with db.bulk() as bulk:
        column = [text(rng) for _ in range(count)]
        bulk.create_instances(["Car"] * count, {"a": column, "b": column})
    for statement in (
        "MATCH (n) WHERE id(n) % 3 = 0 SET n.a = 'the the van', n.b = 'the the van'",
        "MATCH (n) WHERE id(n) < 700 REMOVE n.a, n.b",
        "MATCH (n) WHERE id(n) % 2 = 0 SET n.a = 'the', n.b = 'the'",
        "MATCH (n) WHERE id(n) % 4 <> 0 DETACH DELETE n",
        "MATCH (n) DETACH DELETE n",
    ):
        db.query(statement)
        indexed, scanned = (db.search_text("the van", each, limit=None) for each in "ab")
        assert indexed == scanned
        assert env.check().damage == []
