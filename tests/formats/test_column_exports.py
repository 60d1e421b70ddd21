"""The exports to CSV, Neo4j and Parquet, and their way back."""

import csv
import itertools
import os
import re
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import graphdb
from graphdb import UNKNOWN, ValidationError, Vector
from graphdb.formats.formulas import guard, unguard
from graphdb.formats.graphs import parquet_reader, parquet_writer
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

FORMATS = ["csv", "neo4j", "parquet"]
TEXTS = [
    *("", " ", " a ", "007", "NA", "null", "a,b", "a;b", "a|b", 'say "hi"', '"', "a\\", "é😀"),
    *("a\nb", "\r\n", "\r", "\t", "\0", "=1+1", "'=1", "'", "-", "+1", "@x", " =1", "[1]", "%41"),
]
SCALARS = [
    *(True, False, 0, -1, 2**63 - 1, -(2**63), 0.1, -0.0, 1e300, 5e-324),
    *map(float, ("nan", "inf", "-inf")),
    *(Date(2020, 2, 29), Date(-44, 3, 15), Date(10**6), LocalTime(1, 2, 3, 4), LocalTime(0)),
    *(Time(1, zone="-03:30"), LocalDateTime(2020), LocalDateTime(1, nanosecond=1), DateTime(2020)),
    *(DateTime(2020, zone="+05:30"), DateTime(1850, zone="Europe/Paris")),
    DateTime.parse("2020-10-25T02:30+01:00[Europe/Paris]"),
    *(Duration(), Duration(-1, 2, -3, 4), Duration(seconds=172_800)),
    *TEXTS,
]
ARRAYS = [b"\0\x80\xff", *([each, each] for each in SCALARS), [" "], ["|", ";", "\x1f"]]
BEYOND_NEO4J = [
    *(b"", [], [""], [[]], [[1], []], [[], [["a"]]], [1, "a"], [1, 2.5], [b"a"], [Vector([1])]),
    *(Vector([]), Vector([0.1, -2]), Vector([float("inf")]), [Date(1), Date(-1)]),
]
PLAIN_NAMES = ["a", "A", "a_", "a_string", "id", "ID", "src", "dst", "type", "labels", "name"]
PLAIN_NAMES += [
    "relationship",
    "~id",
    "~label",
    ":ID",
    "a:int",
    "a;b",
    "a,b",
    '"',
    "=a",
    "a.b/../c",
]
NAMES = [*PLAIN_NAMES, " ", " a", "a\n", "a\\", "a\\:b", "a(b)", "{a:b}", "x:END_ID", "%3B", "'-"]


def fill(db, nodes, edges=()):
    with db.transaction():
        nrefs = []
        for number, (labels, values) in enumerate(nodes):
            pattern = "".join(f":`{label}`" for label in labels)
            nrefs.append(db.query(f"CREATE (n{pattern}) RETURN n").scalar().nref)
            db.update_node_avps(nrefs[-1], {"number": number, **values})
        for start, type_, end, values in edges:
            db.add_relationship(nrefs[start], type_, nrefs[end], values=values)


def contents(db, key="number"):
    """The graph as text, which tells 1 from 1.0 and true, and in which NaN equals itself."""
    nodes = db.query("MATCH (n) RETURN n")
    query = "MATCH (a)-[r{}]->(b) RETURN a[$key], type(r), b[$key], properties(r)"
    edges = [row for type_ in ("", ":Child") for row in db.query(query.format(type_), {"key": key})]
    return (
        sorted(repr((sorted(n.labels), sorted(n.properties.items()))) for (n,) in nodes),
        sorted(repr((*row[:3], sorted(row[3].items()))) for row in edges),
    )


def round_trip(db, to, key="number"):
    with tempfile.TemporaryDirectory() as directory, graphdb.temporary() as env:
        notes = db.export(directory, to).notes
        env.project().import_graph(directory)
        return contents(env.project(), key), notes


def column(values, name="x"):
    return [([], {name: value}) for value in values]


def graphs(names, values):
    name = st.sampled_from(names)
    held = st.dictionaries(name, st.sampled_from(values), max_size=4)
    nodes = st.lists(st.tuples(st.lists(name, max_size=2), held), min_size=2, max_size=5)
    end = st.integers(0, 1)
    return st.tuples(nodes, st.lists(st.tuples(end, name, end, held), max_size=4))


@pytest.mark.parametrize("to", FORMATS)
@settings(max_examples=15)
@given(data=st.data())
def test_an_awkward_graph_comes_back(to, data):
    if to == "neo4j":
        graph = data.draw(graphs(PLAIN_NAMES, SCALARS + ARRAYS))
    else:
        graph = data.draw(graphs(NAMES, SCALARS + ARRAYS + BEYOND_NEO4J))
    with graphdb.temporary() as env:
        fill(db := env.project(), *graph)
        found, notes = round_trip(db, to)
        if not any("integers as floats" in note for note in notes):
            assert found == contents(db)


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("together", [False, True])
def test_every_value_comes_back(db, to, together):
    values = SCALARS + ARRAYS + ([] if to == "neo4j" else BEYOND_NEO4J)
    apart = {f"x{number}": value for number, value in enumerate(values)}
    nodes = column(values) if together else [([], apart), ([], {})]
    fill(db, nodes, [(0, "R", 1, held) for _, held in nodes])
    assert round_trip(db, to)[0] == contents(db)


@pytest.mark.parametrize("to", FORMATS)
def test_every_name_comes_back(db, to):
    names = PLAIN_NAMES if to == "neo4j" else NAMES
    values = {name: number for number, name in enumerate(names)}
    fill(db, [(names, values), ([], {})], [(0, name, 1, values) for name in [*names, "Child"]])
    assert round_trip(db, to)[0] == contents(db)


@pytest.mark.parametrize("to", FORMATS)
def test_an_empty_project(db, to):
    assert round_trip(db, to)[0] == ([], [])


@pytest.mark.parametrize("to", FORMATS)
def test_the_cluster_formats_write_out_what_is_inherited(env, db, to):
    env.query("CREATE CLASS Vehicle {wheels: 4}")
    env.query("CREATE CLASS Car EXTENDS Vehicle")
    db.query("CREATE (:Car)")
    expected = (["Car"], []) if to == "csv" else (["Car", "Vehicle"], [("wheels", 4)])
    assert round_trip(db, to)[0] == ([repr(expected)], [])


@pytest.fixture(scope="module")
def air_routes():
    if not (folder := os.environ.get("AIR_ROUTES")):
        pytest.skip("set AIR_ROUTES to a folder with air-routes' nodes.csv and edges.csv")
    with graphdb.temporary() as env:
        env.project().import_csv(Path(folder, "nodes.csv"), Path(folder, "edges.csv"))
        yield env.project(), contents(env.project(), "code")


@pytest.mark.parametrize("to", FORMATS)
def test_air_routes_comes_back(air_routes, to):
    db, expected = air_routes
    assert tuple(map(len, expected)) == (3749, 57645)
    assert round_trip(db, to, "code")[0] == expected


@given(st.text("'=+-@ \t\ra", max_size=5))
def test_the_formula_guard_can_be_undone(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip(" ").startswith(tuple("=+-@"))


def test_no_csv_cell_is_a_formula(db, tmp_path):
    values = {f"={number}": value for number, value in enumerate(SCALARS + ARRAYS + BEYOND_NEO4J)}
    fill(db, [(["@A"], values), *column(SCALARS)], [(0, "-R", 0, values)])
    db.export(tmp_path, "csv")
    for name in "nodes.csv", "edges.csv":
        with open(tmp_path / name, newline="", encoding="utf-8") as file:
            for cell in itertools.chain(*csv.reader(file)):
                assert re.fullmatch(r"-[\d.e]+", cell) or not re.match(r"[\t\r]|\s*[-=+@]", cell)


def test_the_csv_files(db, tmp_path):
    nodes = [(["A", "B;C"], {"a": "", "b": [1, 2], "c": 1}), ([], {"a": "=1", "c": UNKNOWN})]
    fill(db, nodes, [(0, "R", 1, {"on": Date(2020)})])
    db.export(tmp_path, "csv")
    assert (tmp_path / "nodes.csv").read_text().splitlines() == [
        ":ID{escaped:true},:LABEL,number:long,a:string,b:long[],c:json",
        '1,"A;B%3BC",0,"","1;2",1',
        '2,,1,\'=1,,"{""unknown"": true}"',
    ]
    assert (tmp_path / "edges.csv").read_text().splitlines() == [
        ":START_ID{escaped:true},:END_ID,:TYPE,on:date",
        "1,2,R,2020-01-01",
    ]
    assert round_trip(db, "csv")[0] == contents(db)


def test_a_guessed_encoding_is_noted(db, tmp_path):
    (tmp_path / "nodes.csv").write_text(":ID{escaped:true},name\n1,Zoë\n", encoding="cp1252")
    assert "read as Windows-1252" in db.import_graph(tmp_path).notes[0]
    assert db.query("MATCH (n) RETURN n.name").scalar() == "Zoë"


def test_other_peoples_apostrophes_and_percent_signs_stay(db, load):
    load(":ID,:LABEL,a%20b\n1,'=%41,'=1\n")
    assert contents(db)[0] == [repr((["'=%41"], [("a%20b", "'=1")]))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,name\n1,a", "with --class or --relationship"),
        (":ID,a:json\n1,{", "line 2, column 'a:json': expected JSON"),
        (":ID,a:json\n1,{}", "line 2: .*map can't be stored"),
        (":ID,a:bytes\n1,é", "line 2, column 'a:bytes': expected bytes in base64"),
        (":ID,a:byte[]\n1,1;256", "256 does not fit in a byte"),
        (":ID{escaped:maybe}\n1", "line 1, column .*expected true or false"),
        (":ID{arrayDelimiter:ab}\n1", "line 1, column .*expected one character"),
    ],
)
def test_bad_csv(load, text, message):
    with pytest.raises(ValidationError, match=message):
        load(text)


def test_the_neo4j_files_and_their_command(db, tmp_path):
    first = {"a": "=1\n", "b": b"\xff\1", "c": ["x;y", "z"], "mass (kg)": 1.5}
    fill(db, [(["A", "B"], first), ([], {"a": 2})], [(0, "R", 1, {})])
    notes = db.export(tmp_path, "neo4j").notes
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "nodes.csv": ":ID{arrayDelimiter:U+007C},:LABEL,number:long,a:string,b:byte[],"
        'c:string[],mass _kg_:double\n1,"A|B",0,"=1\n","-1|1","x;y|z",1.5\n',
        "nodes-2.csv": ":ID{arrayDelimiter:U+007C},:LABEL,number:long,a:long\n2,,1,2\n",
        "relationships.csv": ":START_ID{arrayDelimiter:U+007C},:END_ID,:TYPE\n1,2,R\n",
    }
    assert notes == [
        "wrote the name 'mass (kg)' as 'mass _kg_', to suit neo4j-admin's files",
        f"to load it, run this in {tmp_path}: neo4j-admin database import full neo4j "
        "--nodes=nodes.csv --nodes=nodes-2.csv --relationships=relationships.csv "
        "--id-type=integer --array-delimiter=U+007C --multiline-fields=true",
    ]


@pytest.mark.parametrize(
    ("value", "back", "note"),
    [
        ([], None, "left out empty lists"),
        (Vector([0.5]), [0.5], "wrote vectors as lists"),
        ([1, 2.5], [1.0, 2.5], "wrote lists of integers and floats"),
        ([[1], "a"], '[[1], "a"]', "wrote lists that Neo4j's arrays can't hold as JSON"),
    ],
)
def test_what_neo4j_cannot_hold_is_noted(db, value, back, note):
    fill(db, column([value]))
    (nodes, _), notes = round_trip(db, "neo4j")
    assert nodes == [repr(([], [("number", 0)] + ([("x", back)] if back else [])))]
    assert notes[0].startswith(f"'x' of nodes: {note}")


def test_too_many_mixtures_for_neo4j_become_text(db, tmp_path):
    rows = itertools.product([1, "1"], repeat=7)
    fill(db, [([], dict(zip("abcdefg", row, strict=True))) for row in rows])
    assert "as their types vary: 'a', 'b'" in db.export(tmp_path, "neo4j").notes[0]
    assert sorted(os.listdir(tmp_path)) == ["nodes.csv", "relationships.csv"]
    assert '\n2,,1,1,1,1,1,1,1,"""1"""\n' in (tmp_path / "nodes.csv").read_text()


def test_the_parquet_tables(db, tmp_path):
    first = {"id": 7, "type": "a", "n": 1, "x": 1, "at": DateTime(2020), "d": Duration(days=1)}
    nodes = [(["A"], first), ([], {"n": 2.5, "x": 2, "Type": Vector([1])}), ([], {"x": "b"})]
    fill(db, nodes, [(0, "R", 1, {"src": "web"})])
    notes = db.export(tmp_path, "parquet").notes
    vertices = pq.read_table(tmp_path / "vertices.parquet")
    assert {field.name: str(field.type) for field in vertices.schema} == {
        **dict.fromkeys(("id", "number", "id_", "x"), "int64"),
        **dict.fromkeys(("type", "x_string", "d"), "string"),
        "labels": "list<element: string>",
        "Type_": "list<element: float>",
        "n": "double",
        "at": "timestamp[us, tz=UTC]",
    }
    assert pq.read_table(tmp_path / "edges.parquet").to_pylist() == [
        {"src": 1, "dst": 2, "relationship": "R", "src_": "web"}
    ]
    assert {note.split("'")[1] for note in notes} == {"id", "n", "x", "d", "Type", "src"}


def test_parquet_goes_a_row_group_at_a_time(db, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_writer, "GROUP_BYTES", 2000)
    monkeypatch.setattr(parquet_reader, "BATCH_BYTES", 500)
    fill(db, column(["a" * 1000] * 6 + [[1]]))
    db.export(tmp_path, "parquet")
    assert pq.ParquetFile(tmp_path / "vertices.parquet").num_row_groups == 4
    assert round_trip(db, "parquet")[0] == contents(db)


def test_another_programs_graphframe(db, tmp_path):
    people = {"id": ["a", "b"], "label": ["P", None], "home": [{"city": "Oslo", "zip": None}, None]}
    pq.write_table(pa.table(people), tmp_path / "v.parquet")
    edges = pa.table({"src": ["a", "b"], "dst": ["b", "a"], "relationship": ["x/y", "z"]})
    pq.write_to_dataset(edges, tmp_path / "e", partition_cols=["relationship"])
    pq.write_table(pa.table({"SRC": ["a"], "DST": ["a"], "w": [0.5]}), tmp_path / "loops.parquet")
    assert "became RELATED relationships" in db.import_graph(tmp_path).notes[0]
    assert contents(db, "id") == (
        ["(['P'], [('home.city', 'Oslo'), ('id', 'a')])", "([], [('id', 'b')])"],
        ["('a', 'RELATED', 'a', [('w', 0.5)])", "('a', 'x/y', 'b', [])", "('b', 'z', 'a', [])"],
    )


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"name": ["a"]}, "with --class or --relationship"),
        ({"id": [1, None]}, "row 2, column 'id': expected an id, got null"),
        ({"id": [1, 1]}, "row 2: an earlier node has the id 1 too"),
        ({"id": [1], "labels": [[3]]}, "row 1, column 'labels': expected the name of a class"),
        ({"id": [1, 2], "a": [[1], [None]]}, "row 2: .*can't hold null"),
        ({"id": [1], "a": [{"b": 1}], "a.b": [2]}, "another column has a value for 'a.b'"),
        ({"id": [1, 2, 3], "a": pa.array([b"", b"", b"\xff"]).view(pa.string())}, "row 3, .*UTF-8"),
        ({"src": [1], "dst": [2]}, "row 1: no node has the id 1"),
        ({"src": [1], "dst": [2], "relationship": [None]}, "expected a relationship's name"),
    ],
)
def test_bad_parquet(db, tmp_path, columns, message):
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    with pytest.raises(ValidationError, match=rf"t\.parquet.*{message}"):
        db.import_graph(tmp_path)
    assert contents(db) == ([], [])


def test_a_parquet_file_that_was_cut_short(db, tmp_path):
    pq.write_table(pa.table({"id": [1]}), path := tmp_path / "t.parquet")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValidationError, match="the file is damaged"):
        db.import_graph(path)
