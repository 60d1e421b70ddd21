"""Kelvin Lawrence's air-routes data set, version 1.0, which is not part of this repository."""

import os
from pathlib import Path

import pytest

import graphdb

FOLDER = os.environ.get("AIR_ROUTES")

pytestmark = pytest.mark.skipif(
    not FOLDER, reason="set AIR_ROUTES to a folder with air-routes' nodes.csv and edges.csv"
)


@pytest.fixture(scope="module")
def loaded():
    with graphdb.temporary() as env:
        db = env.project()
        yield db, db.import_csv(Path(FOLDER, "nodes.csv"), Path(FOLDER, "edges.csv"))


def test_everything_loads(loaded):
    _, stats = loaded
    assert (stats["nodes_created"], stats["relationships_created"]) == (3749, 57645)


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("MATCH (a:airport) RETURN count(a)", (3504,)),
        ("MATCH ()-[r:route]->() RETURN count(r)", (50637,)),
        (
            "MATCH (a:airport)-[:route]->() RETURN a.code, count(*) AS n ORDER BY n DESC LIMIT 1",
            ("FRA", 310),
        ),
        ("MATCH (:airport {code: 'AUS'})-[:route*1..2]->(b) RETURN count(DISTINCT b)", (1044,)),
        (
            "MATCH (a:airport {code: 'AUS'}), (b:airport {code: 'WLG'}) "
            "MATCH p = shortestPath((a)-[:route*]->(b)) RETURN length(p)",
            (3,),
        ),
    ],
)
def test_known_answers(loaded, text, row):
    db, _ = loaded
    assert list(db.query(text)) == [row]
