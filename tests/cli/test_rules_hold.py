"""An enforced rule holds on each way of writing that the commands offer, and survives copies."""

import json
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

from graphdb.api.exchange import GRAPH_FORMATS
from tests.copies.support import records_of, sealed

SETUP = """
CREATE (:Car {name: 'Van 7', vin: 'V7'})-[:MADE_BY]->(:Company {name: 'Acme'});
CREATE (:Company {name: 'Bolt'});
CREATE RULE 'one maker' FOR (c:Car)
REQUIRE COUNT { (c)-[:MADE_BY]->(:Company) } = 1
ENFORCED;
"""
BROKEN = "breaks rule 'one maker': expected exactly 1 MADE_BY to a Company, found"
SYNTAX = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
TRIPLE = f"<http://example.org/cab> <{SYNTAX}type> <http://example.org/Car> .\n"
CAB = {
    **dict.fromkeys(["rdf", "turtle", "ntriples", "nquads", "n3", "trig"], TRIPLE),
    "rdfxml": f'<rdf:RDF xmlns:rdf="{SYNTAX}"><Car xmlns="http://example.org/"/></rdf:RDF>',
    "jsonld": '{"@id": "http://example.org/cab", "@type": "http://example.org/Car"}',
    "apoc": "_id,_labels,vin,_start,_end,_type\n0,:Car,V8,,,\n",
}


@pytest.fixture(autouse=True)
def fleet(run, empty_directory):
    run("shell", input=SETUP)


def data(run):
    text = "MATCH (n) RETURN n, [(n)-[r]->() | r] AS links ORDER BY id(n)"
    return run("query", text, "--format", "json").stdout


@pytest.fixture
def refused(run):
    def refused(*arguments, **options):
        before = data(run)
        message = run(*arguments, status=1, **options).stderr
        assert BROKEN in message
        assert data(run) == before
        run("rules", "check")
        return message

    return refused


@pytest.mark.parametrize(
    "text",
    [
        "CREATE (:Car)",
        "MERGE (:Car {vin: 'V8'})",
        "MATCH (c:Company) DETACH DELETE c",
        "MATCH (c:Company) REMOVE c:Company",
        "MATCH (c:Company) SET c:Car",
        "ALTER CLASS Company ADD SUPERCLASS Car",
        "LOAD CSV WITH HEADERS FROM 'file:///cars.csv' AS row CREATE (:Car {vin: row.vin})",
    ],
)
def test_a_statement(refused, text):
    Path("cars.csv").write_text("vin\nV8\n")
    refused("query", text, "--import-dir", ".")
    Path("one.cypher").write_text(f"RETURN 1;\n{text};\nCREATE (:Company);")
    assert "one.cypher, line 2" in refused("shell", "one.cypher", "--import-dir", ".")
    refused("shell", "--import-dir", ".", input=":source one.cypher")


def test_a_transaction_has_until_its_commit(run, refused):
    begin = ":begin\nCREATE (:Company);\nCREATE (:Car {vin: 'V8'});\n"
    assert "rolled back" in refused("shell", input=f"{begin}:commit\n")
    mend = "MATCH (c {vin: 'V8'}), (m {name: 'Bolt'}) CREATE (c)-[:MADE_BY]->(m);\n"
    run("shell", input=f"{begin}{mend}:commit\n")
    assert "V8" in data(run)


def test_a_refused_write_leaves_no_new_project(run, refused):
    refused("query", "CREATE (:Car)", "--project", "depot")
    assert "depot" not in run("query", "SHOW PROJECTS").stdout


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
def test_a_table(refused, suffix, dry_run):
    path, row = Path(f"cars.{suffix}"), {"vin": "V8"}
    if suffix == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), path)
    elif suffix == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(["vin"])
        book.active.append(["V8"])
        book.save(path)
    else:
        texts = {"json": json.dumps([row]), "jsonl": json.dumps(row)}
        path.write_text(texts.get(suffix, "vin\nV8\n"))
    refused("import", str(path), "--class", "Car", *dry_run)


def test_a_table_of_relationships(refused):
    Path("made.csv").write_text("vin,maker\nV7,Bolt\n")
    ends = "--from", "Car.vin=vin", "--to", "Company.name=maker"
    assert "found 2" in refused("import", "made.csv", "--relationship", "MADE_BY", *ends)


@pytest.mark.parametrize("format_", [*GRAPH_FORMATS, "neo4j"])
def test_a_graph(run, refused, format_):
    if format_ in CAB:
        Path("cars").write_text(CAB[format_])
    else:
        run("query", "CREATE (:Car {vin: 'V8'})", "--db", "other")
        run("export", "cars", "--to", format_, "--db", "other")
    found = Path("cars").glob(f"*.{format_.replace('neo4j', 'csv')}")
    files = sorted(map(str, found)) if Path("cars").is_dir() else ["cars"]
    refused("import", *files, "--input-format", format_.replace("neo4j", "csv"))


def test_a_dump_whose_data_breaks_a_rule(run):
    run("query", "ALTER RULE 'one maker' NOT ENFORCED")
    run("query", "CREATE (:Car {name: 'Cab 2'})")
    records = records_of(run("dump", "-").stdout_bytes)
    (rule,) = (each for each in records if each.get("traits", {}).get("role") == "rule")
    rule["traits"]["enforced"] = True
    Path("edited.jsonl").write_bytes(sealed(records))
    assert BROKEN in run("restore", "edited.jsonl", "--db", "copy", status=1).stderr
    assert not Path("copy").exists()


@pytest.mark.parametrize(
    "commands",
    [
        ["dump out.jsonl.gz", "restore out.jsonl.gz --db copy"],
        ["export out.terms --to terms", "init --bootstrap out.terms --db copy"],
        ["backup copy"],
    ],
)
def test_rules_survive_a_copy(run, commands):
    script = """
    CREATE CLASS Wheel;
    CREATE RULE `all "kinds"; é` FOR (c:Car) REQUIRE
      c.vin IS NOT NULL, c.vin <> ';', NOT (c)<-[:MADE_BY]-(),
      COUNT { (c)-[:Child]->(:Wheel) } = 4 CREATE PARTS,
      COUNT { (c)-[:MADE_BY]->()<-[:MADE_BY]-(x:Car) } >= 2 IMPLIES (c)-[:MADE_BY]->(x)
    SUPPORT 12 CONFIDENCE 0.75;
    """
    run("shell", input=script)
    for command in commands:
        run(*command.split())
    listed = run("rules", "list", "--format", "json").stdout
    assert len(json.loads(listed)) == 2
    assert run("rules", "list", "--format", "json", "--db", "copy").stdout == listed
    assert BROKEN in run("query", "CREATE (:Car)", "--db", "copy", status=1).stderr
