import pytest

import graphdb

FLEET = [
    "CREATE ATTRIBUTE color STRING INHERIT PARENT",
    "CREATE ATTRIBUTE region STRING INHERIT CONNECTED",
    "CREATE RELATIONSHIP GROUP Supply",
    "CREATE RELATIONSHIP MAKES RECIPROCAL MADE_BY IN Supply",
    "CREATE RELATIONSHIP SELLS RECIPROCAL SOLD_BY TARGET CLASS",
    "CREATE ABSTRACT CLASS Vehicle HAS color {wheels: 4}",
    "CREATE CLASS Car EXTENDS Vehicle",
    "CREATE CLASS Truck EXTENDS Vehicle",
    """CREATE (m:Maker {name: 'Volta Works', region: 'north', _seen: 'volta secret'}),
      (v:Car:Truck {name: 'Van 7', color: 'red', seats: 2}), (c:Car {name: 'Volta', seats: 4.5}),
      (d:Door {name: 'rear door', note: 'Squeaks in Ärmelkanal fog'})-[:Parent]->(v),
      (m)-[:MAKES {since: 1999}]->(v), (m)-[:MAKES]->(c), (v)-[:TOWS]->(c), (:_Ledger), ({x: 1})""",
]


@pytest.fixture(scope="package")
def fleet(tmp_path_factory):
    """Tests only read it. Its handle may load files, and it has another project beside it."""
    files = tmp_path_factory.mktemp("files")
    (files / "a.csv").write_text("secret\n")
    with graphdb.temporary(import_dir=files) as env:
        env.project("hidden-tenant").query("CREATE (:Car {name: 'Volta hidden'})")
        db = env.project()
        for statement in FLEET:
            db.query(statement)
        db.add_relationship(db.nodes_named("Volta Works")[0], "SELLS", env.get_class("Car"))
        yield db


@pytest.fixture(scope="package")
def ids(fleet):
    return {name: str(n) for name, n in fleet.query("MATCH (n) RETURN n.name, id(n)")}
