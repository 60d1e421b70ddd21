"""A trail is listed only for a row that reads it, or a chain would cost its length squared."""

import pytest

from graphdb.instances import paths


@pytest.mark.parametrize(
    ("text", "answer", "copies"),
    [
        ("MATCH (:A)-[:R*]->(b) RETURN count(b)", 3, 0),
        ("MATCH (:A)-[r:R*]->(b) RETURN sum(size(r))", 6, 3),
        ("MATCH p = (:A)-[:R*]->(b) WHERE (b)-[:S]->() RETURN length(p)", 2, 1),
        ("MATCH (:A)-[r:R*]->(b) WHERE size(r) > 2 RETURN size(r)", 3, 3),
    ],
)
def test_which_trails_are_copied(db, monkeypatch, text, answer, copies):
    made, trails = [], paths.Search.trails

    class Trail(list):
        def __getitem__(self, part):
            made.append(part)
            return super().__getitem__(part)

    def counted(*arguments):
        return ((node, Trail(trail)) for node, trail in trails(*arguments))

    monkeypatch.setattr(paths.Search, "trails", counted)
    db.query("CREATE (a:A)-[:R]->()-[:R]->(c)-[:R]->(a), (c)-[:S]->()")
    assert (db.query(text).scalar(), len(made)) == (answer, copies)
