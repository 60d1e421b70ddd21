from collections import Counter

import pytest

PREFIXES = """\
@prefix : <http://example.org/> . @prefix other: <http://other.example/ns#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


@pytest.fixture
def read(db, tmp_path, monkeypatch):
    """Import text or bytes as a file of that name."""
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return db.import_graph(name, **options)

    return read


@pytest.fixture
def turtle(read):
    """Import Turtle, which starts on line 5, after the usual prefixes."""
    return lambda text, **options: read("a.ttl", PREFIXES + text, **options)


@pytest.fixture
def rows(db):
    return lambda text: sorted(map(tuple, db.query(text)), key=repr)


@pytest.fixture(scope="session")
def contents():
    """A project's graph without its nrefs. Values go by their repr, which tells 1 from 1.0."""

    def contents(db):
        def shown(values):
            return repr(sorted(values.items()))

        nodes = {
            n.nref: (tuple(n.labels), shown(n.properties))
            for (n,) in db.query("MATCH (n) RETURN n")
        }
        edges = Counter(
            (nodes[a], type_, shown(near), shown(far), nodes[b])
            for pattern in ("r", "r:Child")
            for a, type_, near, far, b in db.query(
                f"MATCH (a)-[{pattern}]->(b) "
                "RETURN id(a), type(r), properties(r), reciprocal(r), id(b)"
            )
            if a in nodes and b in nodes
        )
        return Counter(nodes.values()), edges

    return contents
