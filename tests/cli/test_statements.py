import json
from pathlib import Path

import pytest


def shown(run, what, *options):
    rows = json.loads(run("query", f"SHOW {what}", "--format", "json", *options).stdout)
    return [row["name"] for row in rows]


@pytest.mark.parametrize(
    "text",
    ["SHOW CLASSES", "DESCRIBE CLASS Car", "CREATE CLASS Car EXTENDS Nothing", "DROP CONSTRAINT c"],
)
def test_a_read_or_a_failure_creates_no_database(run, text):
    run("query", text, status=1)
    assert not Path(".graphdb").exists()


def test_the_ontology_needs_no_project(run):
    assert "already indexed" in run("query", "CREATE INDEX FOR (n:Car) ON (n.vin)").stderr
    result = run("query", "CREATE CLASS Car {wheels: $n}", "--param", "n=4")
    assert (result.stdout, result.stderr) == ("", "Done\n")
    assert "wheels" in run("query", "DESCRIBE CLASS Car").stdout
    assert shown(run, "CLASSES") == ["Car"]
    assert shown(run, "CONSTRAINTS") == shown(run, "PROJECTS") == []


def test_a_constraint_holds_in_its_project(run):
    run("query", "CREATE CONSTRAINT vin FOR (n:Car) REQUIRE n.vin IS UNIQUE", "--project", "depot")
    assert shown(run, "CONSTRAINTS", "--project", "depot") == ["vin"]
    Path("cars.csv").write_text("~id,~label,vin\n1,Car,x\n2,Car,x\n")
    failure = run("import", "cars.csv", "--project", "depot", status=1)
    assert "cars.csv, line 3: constraint 'vin'" in failure.stderr
    run("import", "cars.csv")
    run("query", "DROP PROJECT depot", "--project", "depot")
    assert shown(run, "PROJECTS") == ["default"]
