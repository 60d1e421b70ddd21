"""schema.org 30.0 and air-routes 1.0, which are not part of this repository."""

import os
from pathlib import Path

import pytest

import graphdb

SCHEMA_ORG, AIR_ROUTES = os.environ.get("SCHEMA_ORG"), os.environ.get("AIR_ROUTES")


@pytest.mark.skipif(not SCHEMA_ORG, reason="set SCHEMA_ORG to a folder with schemaorg-30.0.ttl")
def test_schema_org(env, db, rows):
    report = db.import_graph(Path(SCHEMA_ORG, "schemaorg-30.0.ttl"))
    iris = {name: env.get_class(name)["iri"] for name in report.classes}
    own = {name: iri for name, iri in iris.items() if iri.startswith("https://schema.org/")}
    assert len(own) == 933
    assert all(iri == "https://schema.org/" + name for name, iri in own.items())
    assert all("_" in name for name in iris.keys() - own.keys())

    db.query("CREATE (:Hospital {name: 'Mercy'})-[:hasPart]->({name: 'ward'})")
    assert rows("MATCH (n:Place:Organization) RETURN n.name, n.iri") == [("Mercy", None)]
    assert rows("MATCH (a)-[:isPartOf]->(:Hospital) RETURN a.name") == [("ward",)]
    assert len(rows("MATCH (n:DayOfWeek) RETURN n.name")) == 8
    assert "address" in report.attributes and "address" in report.relationships
    assert "telephone" not in report.relationships
    assert "telephone" in [each.name for each in env.inherited_attributes("Hospital")]


@pytest.mark.skipif(not AIR_ROUTES, reason="set AIR_ROUTES to a folder with air-routes' CSV files")
def test_air_routes_survives(db, contents, tmp_path):
    db.import_csv(Path(AIR_ROUTES, "nodes.csv"), Path(AIR_ROUTES, "edges.csv"))
    assert db.export(tmp_path / "air.ttl", "turtle").notes == []
    with graphdb.temporary() as other:
        report = other.project().import_graph(tmp_path / "air.ttl")
        assert report.stats["relationships_created"] == 57645
        assert contents(other.project()) == contents(db)
