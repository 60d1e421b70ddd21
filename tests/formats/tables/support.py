import re
from contextlib import contextmanager

import pytest

import graphdb


def stored(db, cls="Thing"):
    return [node.properties for node in db.instances(cls)]


def typed(values):
    """So that 1, 1.0 and True differ."""
    return repr(values)


def state(db):
    queries = (
        "MATCH (n) RETURN labels(n), properties(n), [(n)-[:Parent]->(p) | id(p)] ORDER BY id(n)",
        "MATCH ()-[r]->() RETURN id(r), properties(r) ORDER BY id(r)",
        "SHOW CLASSES",
        "SHOW ATTRIBUTES",
        "SHOW RELATIONSHIPS",
    )
    return [repr(list(db.query(query))) for query in queries]


@contextmanager
def fails(db, message, error=graphdb.ValidationError):
    """The block raises this, and changes nothing."""
    before = state(db)
    with pytest.raises(error, match=re.escape(message)):
        yield
    assert state(db) == before
